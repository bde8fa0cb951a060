#include "cli/messages.h"

#include "base/text.h"
#include "cli/notice_pages.h"
#include "render/common/notices.h"
#include "render/common/wrap.h"

#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    USUAL_COLUMNS = 80,
    WIDEST_PARAGRAPH = 100,
    QUIET_MICROSECONDS = 500000,
    REFRESH_MICROSECONDS = 100000,
};

gboolean td_quiet;

/* Downloads report from other threads, so this guards the line that rewrites itself. */
static GMutex progress_lock;
static bool progress_shows;

int td_terminal_columns(int fd) {
    struct winsize size;
    if (ioctl(fd, TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col ? size.ws_col : USUAL_COLUMNS;
}

void td_clear_progress(void) {
    g_mutex_lock(&progress_lock);
    if (progress_shows)
        fputs("\r\033[K", stderr);
    progress_shows = false;
    g_mutex_unlock(&progress_lock);
}

static void refresh_progress(const char *verb, const char *path, const char *amount) {
    static int64_t due;
    int64_t now = g_get_monotonic_time();
    g_mutex_lock(&progress_lock);
    if (due == 0)
        due = !td_quiet && isatty(STDERR_FILENO) ? now + QUIET_MICROSECONDS : INT64_MAX;
    if (now >= due) {
        due = now + REFRESH_MICROSECONDS;
        g_autofree char *base = g_path_get_basename(path);
        g_autofree char *name = td_printable(base);
        fprintf(stderr, "\r\033[K%s %s: %s", verb, name, amount);
        progress_shows = true;
    }
    g_mutex_unlock(&progress_lock);
}

void td_show_progress(const char *path, uint64_t done, uint64_t total) {
    g_autofree char *amount = total
                                  ? g_strdup_printf("%.0f%%", 100.0 * (double)done / (double)total)
                                  : g_strdup_printf("%.0f MB", (double)done / 1e6);
    refresh_progress("Reading", path, amount);
}

static void print_line(const char *start, const char *bytes) {
    g_autofree char *text = td_printable(bytes);
    fprintf(stderr, "%s%s\n", start, text);
}

void td_show_download(const char *name, uint64_t done, uint64_t total) {
    static guint announced;
    g_autofree char *amount =
        total ? g_strdup_printf("%.1f of %.1f MB", (double)done / 1e6, (double)total / 1e6)
              : g_strdup("waiting for a server");
    refresh_progress("Downloading for", name, amount);
    guint download = g_str_hash(name) ^ (guint)total;
    if (total && !td_quiet && download != announced && !isatty(STDERR_FILENO)) {
        g_autofree char *line = g_strdup_printf("%.1f MB for %s", (double)total / 1e6, name);
        print_line("debuginfod: downloading ", line);
        announced = download;
    }
}

void td_print_download_failure(const char *name, const char *cause) {
    if (td_quiet)
        return;
    g_autofree char *line = g_strdup_printf("nothing for %s: %s", name, cause);
    td_clear_progress();
    print_line("debuginfod: ", line);
}

void td_print_error(const char *cause) {
    td_clear_progress();
    print_line("tdreport: ", cause);
}

void td_print_remedy(const char *remedy, const char *command) {
    print_line("", remedy);
    if (command)
        print_line("    ", command);
}

void td_print_next_command(const char *command) {
    if (!td_quiet)
        print_line("Next: ", command);
}

/* Wraps on a terminal alone, so that logs keep one line for each notice. */
static void print_paragraph(const char *text) {
    int columns = MIN(td_terminal_columns(STDERR_FILENO), WIDEST_PARAGRAPH);
    g_autofree char *wrapped = columns > 0 ? td_wrap_hanging(text, 0, 2, columns - 1) : NULL;
    fprintf(stderr, "%s\n", wrapped ? wrapped : text);
}

void td_print_notice(const TdNotice *notice, const char *runs) {
    if (td_quiet)
        return;
    g_autofree char *line = g_strdup_printf("notice [%s] %s%s%s", notice->code, runs ? runs : "",
                                            runs ? ": " : "", notice->text);
    g_autofree char *text = td_printable(line);
    td_clear_progress();
    print_paragraph(text);
}

void td_print_notices(const GPtrArray *own, const TdRun *runs, size_t n_runs) {
    g_autoptr(GArray) notices = td_share_notices(own, runs, n_runs);
    if (notices->len == 0 || td_quiet)
        return;
    g_autoptr(GArray) pages = td_notice_pages();
    const char *example = NULL; /* a user's model file may have codes of its own */
    for (guint i = 0; i < notices->len; i++) {
        const TdSharedNotice *shared = &g_array_index(notices, TdSharedNotice, i);
        td_print_notice(shared->notice, shared->runs);
        /* A machine without counters always has that one, and its user can do little about it. */
        if ((!example || g_str_equal(example, "no-topdown-events")) &&
            td_find_notice_page(pages, shared->notice->code))
            example = shared->notice->code;
    }
    if (example)
        print_line("More: tdreport explain ", example);
}
