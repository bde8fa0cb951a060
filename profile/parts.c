#include "profile/parts.h"

/* What a saved profile keeps besides the rows of every kind and the call tree. */
static const TdShape SAVED[] = {
    {2, {TD_BY_FUNCTION, TD_BY_LOCATION}, 0},
    {3, {TD_BY_FUNCTION, TD_BY_LOCATION, TD_BY_DATA_SOURCE}, TD_SUM_LATENCY},
};

bool td_parts_have(const TdProfileParts *parts, TdShape shape) {
    for (size_t i = 0; i < parts->n_shapes; i++)
        if (td_same_dimensions(parts->shapes[i], shape))
            return true;
    return false;
}

void td_parts_add(TdProfileParts *parts, TdShape shape) {
    if (td_parts_have(parts, shape))
        return;
    g_assert(parts->n_shapes < TD_MOST_TALLIES);
    parts->shapes[parts->n_shapes++] = shape;
}

TdProfileParts td_choose_parts(const TdNeeds *needs) {
    bool shown = needs->saving || needs->children || needs->stacks == TD_STACKS_SHOWN;
    /* Only functions have callers. */
    TdStackUse otherwise = needs->by == TD_BY_FUNCTION ? needs->stacks : TD_STACKS_UNUSED;
    TdProfileParts parts = {
        .stacks = shown ? TD_STACKS_SHOWN : otherwise,
        .source_evidence = needs->lines || needs->saving,
        .stack_lines = needs->children && td_dimensions[needs->by].fields & TD_LABEL_FILE,
    };
    for (TdDimension by = 0; by < TD_N_DIMENSIONS; by++)
        if (td_dimensions[by].is_row && by != TD_BY_TOTAL && (by == needs->by || needs->saving))
            td_parts_add(&parts, td_rows_shape(by));
    if (needs->lines)
        td_parts_add(&parts, td_rows_shape(TD_BY_LINE));
    if (needs->timeline || needs->saving)
        td_parts_add(&parts, TD_TIMELINE_SHAPE);
    if (needs->saving)
        td_parts_add(&parts, TD_TASKS_SHAPE);
    for (size_t i = 0; needs->saving && i < G_N_ELEMENTS(SAVED); i++)
        td_parts_add(&parts, SAVED[i]);
    return parts;
}

static bool needs_stacks(const TdProfile *profile, TdStackUse use) {
    size_t n_hardware = 0;
    bool has_group = false;
    for (size_t i = 0; i < profile->n_events; i++) {
        const TdEvent *event = &profile->events[i];
        has_group |= event->method == TD_METHOD_LEADER;
        n_hardware += event->method != TD_METHOD_COUNTING && td_event_is_hardware(event);
    }
    /* Skid blends ratios as windows do, and it takes two events to make one. */
    bool blends = has_group || n_hardware > 1;
    return use == TD_STACKS_SHOWN || (blends && use == TD_STACKS_FOR_CALLERS) ||
           (blends && n_hardware > 0 && use == TD_STACKS_FOR_VERDICTS);
}

TdProfileParts td_parts_for(const TdProfileParts *parts, const TdProfile *profile) {
    TdProfileParts whole = *parts;
    td_parts_add(&whole, td_rows_shape(TD_BY_FUNCTION));
    /* Counts from perf stat have no rows, so their timeline is all that there is to show. */
    if (td_profile_is_counting(profile))
        td_parts_add(&whole, TD_TIMELINE_SHAPE);
    /* Any other tally of stacks takes its nodes from the call tree. */
    bool stacks = needs_stacks(profile, parts->stacks);
    for (size_t i = 0; i < parts->n_shapes; i++)
        stacks |= td_shape_has(parts->shapes[i], TD_BY_STACK);
    if (stacks)
        td_parts_add(&whole, td_rows_shape(TD_BY_STACK));
    return whole;
}
