#include "metrics/time_ranges.h"

#include "metrics/broken_stacks.h"
#include "profile/parts.h"

#include <math.h>

/* A tally that repeats one of the whole run under each step. A key's copies are its twins. */
typedef struct {
    TdGroups groups; /* holds the tally alone */
    TdRowSet set;
    uint32_t *first_twin; /* by the whole run's key; 0 for none */
    uint32_t *next_twin;  /* this and the next by the tally's own key */
    uint8_t *step;
} Twins;

struct TdTimeRanges {
    const TdCore *core;
    Twins *twins[TD_N_DIMENSIONS]; /* made when first needed */
    size_t n_steps;
    TdRow row; /* the latest that was made */
};

/* A row or a frame: keys of a tally of the whole run. */
typedef struct {
    Twins *twins;
    GArray *keys;
} Subject;

static void subject_deinit(Subject *subject) {
    g_array_unref(subject->keys);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Subject, subject_deinit)

TdRangeSupport td_range_support(const TdReport *report, const TdCore *core) {
    const TdProfile *profile = core->state->profile;
    if (td_profile_is_counting(profile))
        return TD_RANGES_NO_SAMPLES;
    if (!td_rows_have_steps(report->by))
        return TD_RANGES_OTHER_ROWS;
    return td_profile_tally(profile, td_steps_shape(TD_BY_FUNCTION)) ? TD_RANGES_KNOWN
                                                                     : TD_RANGES_SAVED_PROFILE;
}

static void link_twins(TdCoreState *state, const TdTally *whole, Twins *twins) {
    const TdTally *tally = twins->groups.tally;
    uint32_t n_keys = td_tally_n_keys(tally);
    g_autofree uint32_t *original = g_new0(uint32_t, n_keys);
    twins->first_twin = td_core_allocate(state, td_tally_n_keys(whole), sizeof(uint32_t));
    twins->next_twin = td_core_allocate(state, n_keys, sizeof(uint32_t));
    twins->step = td_core_allocate(state, n_keys, sizeof(uint8_t));
    for (uint32_t key = 1; key < n_keys; key++) {
        uint32_t parent = td_tally_parent(tally, key), label = td_tally_label(tally, key);
        if (parent == TD_TALLY_ROOT) {
            twins->step[key] = (uint8_t)td_labels_get(state->profile->labels, label)->number;
        } else {
            twins->step[key] = twins->step[parent];
            original[key] = td_tally_find(whole, original[parent], label);
        }
        g_assert(original[key] != TD_NONE);
        twins->next_twin[key] = twins->first_twin[original[key]];
        twins->first_twin[original[key]] = key;
    }
}

static Subject subject_in(TdTimeRanges *ranges, const TdTally *whole) {
    TdCoreState *state = ranges->core->state;
    TdDimension by = td_tally_shape(whole).dimensions[0];
    if (!ranges->twins[by]) {
        Twins *twins = ranges->twins[by] = td_core_allocate(state, 1, sizeof *twins);
        twins->groups.tally = td_profile_tally(state->profile, td_steps_shape(by));
        twins->set.groups = &twins->groups;
        twins->set.estimator =
            td_estimator_new(state->profile, twins->groups.tally, state->binding, state->raw);
        link_twins(state, whole, twins);
    }
    return (Subject){ranges->twins[by], g_array_new(FALSE, FALSE, sizeof(uint32_t))};
}

static Subject subject_of_row(TdTimeRanges *ranges, const TdRow *row) {
    TdCoreState *state = ranges->core->state;
    TdLabel useful = {.kind = td_activity_name(TD_USEFUL)};
    const TdRowSet *set = row->label ? state->shown : td_core_row_set(state, TD_BY_ACTIVITY, false);
    Subject subject = subject_in(ranges, set->groups->tally);
    if (row == &ranges->core->total)
        g_array_append_vals(subject.keys, &(uint32_t){TD_TALLY_ROOT}, 1);
    else
        td_groups_append_keys(
            set->groups,
            td_labels_intern(state->profile->labels, row->label ? row->label : &useful),
            subject.keys);
    return subject;
}

static Subject subject_of_frame(TdTimeRanges *ranges, uint32_t frame) {
    TdFrameKeys own = td_frame_keys(ranges->core->state, frame);
    Subject subject = subject_in(ranges, own.set->groups->tally);
    g_array_append_vals(subject.keys, own.keys, (guint)own.count);
    return subject;
}

static GArray *twins_in_range(const Subject *subject, TdTimeRange range) {
    const Twins *twins = subject->twins;
    GArray *found = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < subject->keys->len; i++)
        for (uint32_t key = twins->first_twin[g_array_index(subject->keys, uint32_t, i)]; key;
             key = twins->next_twin[key])
            if (twins->step[key] >= range.first && twins->step[key] < range.end)
                g_array_append_val(found, key);
    return found;
}

static TdStepWeights weigh(const TdTimeRanges *ranges, const Subject *subject) {
    TdStepWeights weights = {0};
    g_autoptr(GArray) keys = twins_in_range(subject, (TdTimeRange){0, TD_N_STEPS});
    for (guint i = 0; i < keys->len; i++) {
        const uint32_t *key = &g_array_index(keys, uint32_t, i);
        weights.in[subject->twins->step[*key]] +=
            td_core_measure(ranges->core->state, subject->twins->groups.tally, key, 1, NULL).weight;
    }
    return weights;
}

static TdRow *estimate(TdTimeRanges *ranges, const Subject *subject, TdTimeRange range) {
    g_autoptr(GArray) keys = twins_in_range(subject, range);
    ranges->row = (TdRow){.counts = ranges->row.counts, .values = ranges->row.values};
    td_core_fill_row(ranges->core->state, &subject->twins->set, (const uint32_t *)keys->data,
                     keys->len, &ranges->row);
    return &ranges->row;
}

TdTimeRanges *td_time_ranges_new(const TdCore *core) {
    TdTimeRanges *ranges = g_new0(TdTimeRanges, 1);
    ranges->core = core;
    ranges->row.counts = g_new(uint64_t, core->state->profile->n_events);
    ranges->row.values = g_new(TdValue, core->info->n_quantities);
    TdStepWeights total = td_row_steps(ranges, &core->total);
    for (size_t step = 0; step < TD_N_STEPS; step++)
        ranges->n_steps = total.in[step] ? step + 1 : ranges->n_steps;
    return ranges;
}

void td_time_ranges_free(TdTimeRanges *ranges) {
    for (TdDimension by = 0; by < TD_N_DIMENSIONS; by++) {
        if (ranges->twins[by]) {
            td_estimator_free(ranges->twins[by]->set.estimator);
            g_clear_pointer(&ranges->twins[by]->set.waits, g_hash_table_unref);
        }
    }
    g_free(ranges->row.counts);
    g_free(ranges->row.values);
    g_free(ranges);
}

size_t td_count_steps(const TdTimeRanges *ranges) {
    return ranges->n_steps;
}

double td_step_seconds(const TdTimeRanges *ranges) {
    const TdSlicing *slicing = &ranges->core->state->profile->slicing;
    return ldexp(1e-9 * TD_SLICES_PER_STEP * (double)slicing->finest, (int)slicing->doublings);
}

uint64_t td_weight_in_range(const TdStepWeights *weights, TdTimeRange range) {
    uint64_t weight = 0;
    for (size_t step = range.first; step < range.end; step++)
        weight += weights->in[step];
    return weight;
}

TdStepWeights td_row_steps(TdTimeRanges *ranges, const TdRow *row) {
    g_auto(Subject) subject = subject_of_row(ranges, row);
    return weigh(ranges, &subject);
}

TdStepWeights td_frame_steps(TdTimeRanges *ranges, uint32_t frame) {
    g_auto(Subject) subject = subject_of_frame(ranges, frame);
    return weigh(ranges, &subject);
}

const TdRow *td_row_in_range(TdTimeRanges *ranges, const TdRow *row, TdTimeRange range) {
    TdCoreState *state = ranges->core->state;
    g_auto(Subject) subject = subject_of_row(ranges, row);
    TdRow *part = estimate(ranges, &subject, range);
    if (row->label && state->shown->with_callees && part->quality == TD_QUALITY_OK &&
        td_may_lack_callees(state, row, subject.keys))
        part->quality = TD_QUALITY_BROKEN_STACKS;
    return part;
}

const TdRow *td_frame_in_range(TdTimeRanges *ranges, uint32_t frame, TdTimeRange range) {
    g_auto(Subject) subject = subject_of_frame(ranges, frame);
    return estimate(ranges, &subject, range);
}
