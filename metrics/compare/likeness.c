#include "metrics/compare/likeness.h"

#include "base/clock.h"
#include "metrics/compare/repeats.h"
#include "metrics/rank_names.h"
#include "profile/gaps.h"

#include <string.h>

static const double MOST_SPAN_DIFFERENCE = 0.02;

static bool is_user_only(const char *event_name) {
    const char *modifiers = strchr(event_name, ':');
    return modifiers && strchr(modifiers, 'u') && !strchr(modifiers, 'k');
}

static bool weighs_alike(const TdCore *a, const TdCore *b) {
    const char *one = a->info->weight_name, *other = b->info->weight_name;
    /* perf falls back to either clock, under several spellings, but :u leaves the kernel out. */
    return g_str_equal(one, other) ||
           (td_is_clock(one) && td_is_clock(other) && is_user_only(one) == is_user_only(other));
}

/* The first event that measures the core's time. The others count the same privilege levels. */
static size_t clock_of(const TdComparedCore *core, size_t run) {
    size_t event = 0;
    while (event + 1 < core->runs[run].profile->n_events && !core->cores[run]->info->weighs[event])
        event++;
    return event;
}

static bool is_incomplete(const TdComparedCore *core, size_t run) {
    return td_misses_samples(core->runs[run].profile, clock_of(core, run));
}

static bool holds_all_tasks(const TdProfile *profile) {
    return profile->machine.system_wide && !td_filters_choose_tasks(&profile->filters);
}

/* Such a recording lasts as long as its user chose, and not as long as the work. */
static bool watches_a_while(const TdProfile *profile) {
    return profile->machine.attached || (holds_all_tasks(profile) && !profile->program);
}

static bool span_alike(const TdRun *a, const TdRun *b) {
    double x = a->report->seconds, y = b->report->seconds;
    return !(watches_a_while(a->profile) || watches_a_while(b->profile)) ||
           MAX(x, y) - MIN(x, y) <= MOST_SPAN_DIFFERENCE * MAX(x, y);
}

/* Merged recordings may be the ranks of one job, whose times add up, or repeats, whose times do
 * not. Where all files merge equally many, the ratio is the same either way. */
static bool merge_alike(const TdRun *a, const TdRun *b, bool merges_are_jobs) {
    bool all_jobs = true, equal = true;
    size_t count = td_repeat(a, 0)->sources->len;
    for (size_t i = 0; i < a->repeats + b->repeats; i++) {
        const TdProfile *file = i < a->repeats ? td_repeat(a, i) : td_repeat(b, i - a->repeats);
        all_jobs &= td_is_one_job(file);
        equal &= file->sources->len == count;
    }
    return merges_are_jobs || all_jobs || equal;
}

TdUnlikeness td_find_unlikeness(const TdComparedCore *core, size_t run, bool merges_are_jobs) {
    if (!core->cores[0] || !core->cores[run])
        return TD_UNLIKE_CORES;
    const TdProfile *a = core->runs[0].profile, *b = core->runs[run].profile;
    const TdEvent *x = &a->events[clock_of(core, 0)], *y = &b->events[clock_of(core, run)];
    if (x->method != TD_METHOD_COUNTING && y->method != TD_METHOD_COUNTING &&
        (x->exclude_kernel != y->exclude_kernel || x->exclude_user != y->exclude_user))
        return TD_UNLIKE_PRIVILEGE;
    if (!weighs_alike(core->cores[0], core->cores[run]))
        return TD_UNLIKE_CLOCK;
    if (a->filters.mixed || !td_filters_agree(&a->filters, &b->filters))
        return TD_UNLIKE_FILTERS;
    if (holds_all_tasks(a) != holds_all_tasks(b))
        return TD_UNLIKE_TASKS;
    if (!span_alike(&core->runs[0], &core->runs[run]))
        return TD_UNLIKE_SPANS;
    if (!merge_alike(&core->runs[0], &core->runs[run], merges_are_jobs))
        return TD_UNLIKE_MERGES;
    if (!core->cores[0]->weight_known || !core->cores[run]->weight_known)
        return TD_UNLIKE_OVERLAP;
    return is_incomplete(core, 0) || is_incomplete(core, run) ? TD_UNLIKE_INCOMPLETE : TD_ALIKE;
}

static bool spans_its_work(const TdRun *run) {
    const TdProfile *profile = run->profile;
    return run->report->parallel.elapsed > 0 && !watches_a_while(profile) &&
           !profile->health[TD_HEALTH_TRUNCATED] && !td_filters_choose_code(&profile->filters);
}

bool td_elapsed_compares(const TdRun *a, const TdRun *b) {
    return spans_its_work(a) && spans_its_work(b) && !a->profile->filters.mixed &&
           td_filters_agree(&a->profile->filters, &b->profile->filters);
}

void td_notice_unlikeness(const TdComparedCore *core, size_t run, GPtrArray *notices) {
    static const char same_command[] = "Record both alike.";
    static const char *const reasons[][2] = {
        [TD_UNLIKE_CLOCK] = {"measure time with different events", same_command},
        [TD_UNLIKE_PRIVILEGE] = {"differ in counting kernel or user code", same_command},
        [TD_UNLIKE_FILTERS] = {"have different filters", "Give the filter to compare."},
        [TD_UNLIKE_TASKS] = {"differ in the use of -a", "Choose the program in both with --comms."},
        [TD_UNLIKE_SPANS] = {"watched tasks (-p, -a) for unequal times",
                             "Let perf start the program."},
        [TD_UNLIKE_MERGES] = {"merge different numbers of recordings",
                              "For the ranks of a job, add --ranks."},
        [TD_UNLIKE_OVERLAP] = {"do not both show whether their groups took turns",
                               "Record with a shorter period, or with :S and --running-time."},
        [TD_UNLIKE_INCOMPLETE] = {"are not both whole",
                                  "One was cut short, throttled or lost samples."},
    };
    TdUnlikeness reason = core->unlikeness[run];
    if (!reasons[reason][0])
        return;
    g_autofree char *text =
        g_strdup_printf("%s and %s %s, so no change in time is given. %s", core->runs[0].label,
                        core->runs[run].label, reasons[reason][0], reasons[reason][1]);
    bool of_clocks = reason == TD_UNLIKE_CLOCK || reason == TD_UNLIKE_PRIVILEGE;
    if (of_clocks && !td_notices_have(notices, "different-clocks"))
        td_notices_add(notices, "different-clocks", "%s", text);
    if (!of_clocks && !td_notices_have(notices, "unlike-runs"))
        td_notices_add(notices, "unlike-runs", "%s", text);
}
