/* Everything that goes to standard error. */
#pragma once

#include "metrics/compare/compare.h"

/* --quiet: only errors and their remedies are printed. */
extern gboolean td_quiet;

/* One line, whatever `cause` holds. */
void td_print_error(const char *cause);

/* To follow an error. `command` is to paste into a shell, or NULL. */
void td_print_remedy(const char *remedy, const char *command);

void td_print_next_command(const char *command);

/* `runs` names those that it is about, or is NULL. */
void td_print_notice(const TdNotice *notice, const char *runs);

/* Those of `own` and of any runs, each once, and then where to read more. */
void td_print_notices(const GPtrArray *own, const TdRun *runs, size_t n_runs);

/* One line that rewrites itself, on a terminal, once the work has taken a while. `total` may be 0.
 * Any other message clears it. */
void td_show_progress(const char *path, uint64_t done, uint64_t total);
void td_clear_progress(void);

/* As a TdDownloadObserver. Away from a terminal, each file that comes gets one line. */
void td_show_download(const char *name, uint64_t done, uint64_t total);
void td_print_download_failure(const char *name, const char *cause);

/* The width of the terminal at `fd`, or 0 if it is not one. */
int td_terminal_columns(int fd);
