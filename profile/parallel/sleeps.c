#include "profile/parallel/sleeps.h"

#include "base/clock.h"
#include "base/error.h"
#include "profile/tally/sums.h"

#include <linux/perf_event.h>
#include <string.h>

bool td_counts_switches(const TdEvent *event) {
    return (event->kind == TD_EVENT_SOFTWARE && event->config == PERF_COUNT_SW_CONTEXT_SWITCHES) ||
           (event->kind == TD_EVENT_TRACEPOINT && strcmp(event->name, "sched:sched_switch") == 0);
}

uint32_t td_sleep_event(const TdProfile *profile) {
    uint32_t found = TD_NONE;
    for (uint32_t i = profile->n_events; i-- > 0;) {
        const TdEvent *event = &profile->events[i];
        if (td_is_off_cpu(event->name))
            return i;
        /* With a longer period, or in a group that takes turns, most sleeps would have no stack. */
        if (td_counts_switches(event) && event->period == 1 && !event->by_frequency &&
            (event->method != TD_METHOD_LEADER || profile->n_series == 1))
            found = i;
    }
    return found;
}

bool td_is_kernel_frame(const TdLabel *label) {
    const char *dso = label->dso ? label->dso : "";
    return *dso == '[' ? !g_str_equal(dso, "[vdso]") && !td_label_is_broken_stack(label)
                       : g_str_has_suffix(dso, ".ko") || strstr(td_base_name(dso), ".ko.");
}

void td_add_own_sleeps(const TdTally *sleeps, uint32_t key, uint64_t *count,
                       uint64_t *nanoseconds) {
    const TdCellLayout *layout = td_tally_layout(sleeps);
    const uint64_t *cells[TD_N_BLOCKS + 1];
    bool has_any = td_tally_own_cells(sleeps, key, cells) & 1;
    for (size_t series = 0; has_any && series < layout->n_series; series++) {
        *count += cells[0][layout->offsets[series]];
        *nanoseconds += cells[0][layout->offsets[series] + 1];
    }
}

static void add_sleeps(TdTally *into, uint32_t into_key, const TdTally *sleeps, uint32_t key) {
    uint64_t *sums = td_tally_open_cell(into, into_key, 0);
    td_add_own_sleeps(sleeps, key, &sums[0], &sums[1]);
}

TdProfile *td_profile_of_sleeps(const TdProfile *profile, GError **error) {
    const TdTally *sleeps = td_profile_tally(profile, TD_SLEEPS_SHAPE);
    if (!sleeps || td_tally_n_keys(sleeps) == 1) {
        g_set_error_literal(error, TD_ERROR, TD_ERROR_UNSUPPORTED,
                            "--off-cpu needs the stacks of sleeping threads, and there are none; "
                            "record with tdreport record --off-cpu");
        return NULL;
    }
    TdEvent event = {.name = TD_OFF_CPU_EVENT, .kind = TD_EVENT_TRACEPOINT, .period = 1};
    TdProfile *view = td_profile_new(&profile->machine, &event, 1);
    view->program = g_strdup(profile->program);
    td_filters_add(&view->filters, &profile->filters);
    TdTally *stacks = td_profile_open_tally(view, td_rows_shape(TD_BY_STACK));
    TdTally *functions = td_profile_open_tally(view, td_rows_shape(TD_BY_FUNCTION));
    /* For each key: its copy, and the row of the innermost function outside the kernel. */
    g_autofree uint32_t *copies = g_new0(uint32_t, td_tally_n_keys(sleeps));
    g_autofree uint32_t *rows = g_new0(uint32_t, td_tally_n_keys(sleeps));
    for (uint32_t key = 1; key < td_tally_n_keys(sleeps); key++) {
        uint32_t parent = td_tally_parent(sleeps, key);
        if (parent == TD_TALLY_ROOT)
            continue;
        TdLabel function = td_label_as(TD_BY_FUNCTION,
                                       td_labels_get(profile->labels, td_tally_label(sleeps, key)));
        uint32_t label = td_labels_intern(view->labels, &function);
        copies[key] = td_tally_key(stacks, copies[parent], label);
        rows[key] = rows[parent] && td_is_kernel_frame(&function)
                        ? rows[parent]
                        : td_tally_key(functions, TD_TALLY_ROOT, label);
        add_sleeps(stacks, copies[key], sleeps, key);
        add_sleeps(functions, rows[key], sleeps, key);
    }
    const TdSource *original = &g_array_index(profile->sources, TdSource, 0);
    TdSource *source = td_profile_add_source(view, original->name);
    source->identity = original->identity;
    source->elapsed = original->elapsed;
    td_tally_add_plain(functions, TD_TALLY_ROOT, &view->sums->total, &source->samples);
    *source->totals = *source->sound = view->sums->total;
    view->sums->readings = view->health[TD_HEALTH_SAMPLES] = source->samples;
    view->health[TD_HEALTH_STACKS] = MIN(profile->health[TD_HEALTH_STACKS], source->samples);
    return view;
}
