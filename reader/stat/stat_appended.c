#include "reader/stat/stat_appended.h"

#include <math.h>

/* Counters of one run are started and stopped in turn, so their enabled times may differ by this
 * fraction, plus this many times the least difference between neighbours. */
static const double SKEW = 1e-3;
static const double STEPS = 10;

/* How long a counter was enabled, and the error that its rounded percentage leaves in that. */
typedef struct {
    double time, error;
} Enabled;

static bool has_time(const TdStatLine *line) {
    return line->numbers.running > 0 && !g_str_has_suffix(line->event, "_time");
}

/* Many versions of perf round the percentage down to a whole one. */
static Enabled enabled(const TdStatLine *line) {
    double coverage = line->numbers.coverage, time = (double)line->numbers.running / coverage;
    double step = lround(coverage * 1e4) % 100 ? 1e-4 : 1e-2;
    return (Enabled){time, coverage < 1 ? time * step / coverage : 0};
}

static double distance(const TdStatLine *a, const TdStatLine *b) {
    return fabs(enabled(a).time - enabled(b).time);
}

/* The first line of the next run, or `n`. An event that comes again and was enabled for another
 * time is in another run. */
static size_t find_jump(const TdStatLine *lines, size_t n) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const TdStatLine *previous = NULL;
    double step = INFINITY; /* the least between neighbours, which shows this run's skew */
    for (size_t i = 0; i < n; i++) {
        const TdStatLine *line = &lines[i];
        if (!has_time(line) || line->place != lines->place || line->cgroup != lines->cgroup)
            continue;
        const TdStatLine *earlier = g_hash_table_lookup(seen, line->key);
        if (!earlier) {
            g_hash_table_insert(seen, (void *)line->key, (void *)line);
            step = previous ? fmin(step, distance(line, previous)) : step;
            previous = line;
            continue;
        }
        if (distance(line, earlier) <= SKEW * enabled(line).time +
                                           (isinf(step) ? 0 : STEPS * step) + enabled(line).error +
                                           enabled(earlier).error)
            continue;
        /* The new run may have begun with events of its own. */
        size_t start = i;
        for (size_t at = i - 1; &lines[at] > earlier; at--) {
            if (has_time(&lines[at]) && distance(&lines[at], line) >= distance(&lines[at], earlier))
                break;
            start = has_time(&lines[at]) ? at : start;
        }
        return start;
    }
    return n;
}

/* The length of the shortest list of which the lines are whole repeats, by Knuth, Morris and
 * Pratt's table of borders. */
static size_t find_period(const TdStatLine *lines, size_t n) {
    g_autofree size_t *border = g_new0(size_t, n);
    for (size_t i = 1, length = 0; i < n; i++) {
        while (length && lines[i].key != lines[length].key)
            length = border[length - 1];
        border[i] = length += lines[i].key == lines[length].key;
    }
    size_t period = n - border[n - 1];
    return period > 0 && n % period == 0 ? period : n;
}

/* Whether the repeats are of one run. Nobody lists several events twice in the same order, but
 * `-e cycles,cycles` tests a counter, and then gives equal times and nearly equal counts. */
static bool is_listed_again(const TdStatLine *lines, size_t period) {
    for (size_t i = 1; i < period; i++)
        if (lines[i].event != lines->event)
            return false;
    const TdStatNumbers *a = &lines->numbers, *b = &lines[period].numbers;
    return a->running == b->running &&
           (a->coverage < 1 ||
            fabs((double)a->value - (double)b->value) <= 0.05 * (double)a->value);
}

static bool mark_repeats(TdStatLine *lines, size_t n) {
    size_t period = find_period(lines, n);
    if (period == n || is_listed_again(lines, period))
        return false;
    for (size_t i = period; i < n; i += period)
        lines[i].begins_run = true;
    return true;
}

void td_mark_appended_runs(TdStatLine *lines, size_t n_lines) {
    if (n_lines == 0 || mark_repeats(lines, n_lines))
        return;
    for (size_t start = 0, length; start < n_lines; start += length) {
        length = find_jump(lines + start, n_lines - start);
        lines[start].begins_run = start > 0;
        mark_repeats(lines + start, length);
    }
}
