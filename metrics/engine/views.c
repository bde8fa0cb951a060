#include "metrics/engine/views.h"

struct TdViews {
    TdGrouping *grouping;
    unsigned scope;
    TdNameResolver *resolver;
    GHashTable *copies; /* from a view's key to the copy that it has of each resolved step */
};

/* The model's events that a traced formula reads. */
static GArray *events_read(const TdProgram *program, const GArray *trace) {
    GArray *events = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < trace->len; i++) {
        const TdStep *step = td_program_step(program, g_array_index(trace, uint32_t, i));
        if (step->op == TD_OP_INPUT)
            g_array_append_val(events, step->index);
    }
    return events;
}

static void rank_groups(const TdViews *views) {
    const TdModel *model = views->resolver->model;
    g_autofree bool *first_level = g_new0(bool, model->n_events);
    for (size_t quantity = 0; quantity < model->n_quantities; quantity++) {
        uint32_t result = td_resolve(views->resolver, quantity);
        if (result == TD_NONE || model->quantities[quantity].level != 1)
            continue;
        g_autoptr(GArray) trace = td_program_trace(views->resolver->program, result);
        g_autoptr(GArray) events = events_read(views->resolver->program, trace);
        for (guint i = 0; i < events->len; i++)
            first_level[g_array_index(events, uint32_t, i)] = true;
    }
    for (guint i = 0; i < views->grouping->groups->len; i++) {
        TdEventGroup *group = td_grouping_at(views->grouping, i);
        for (size_t event = 0; group->scope == views->scope && event < model->n_events; event++)
            group->rank += first_level[event] && group->counts[event] != TD_NONE;
    }
}

TdViews *td_views_new(TdGrouping *grouping, unsigned scope, TdNameResolver *resolver) {
    TdViews *views = g_new(TdViews, 1);
    *views = (TdViews){grouping, scope, resolver,
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    rank_groups(views);
    return views;
}

void td_views_free(TdViews *views) {
    if (!views)
        return;
    g_hash_table_unref(views->copies);
    g_free(views);
}

/* The groups that have all of `events`; with `ranked`, only the best of them. */
static GPtrArray *groups_with(const TdViews *views, const uint32_t *events, size_t n_events,
                              bool ranked) {
    GPtrArray *found = g_ptr_array_new();
    unsigned best = 0;
    for (guint i = 0; i < views->grouping->groups->len; i++) {
        TdEventGroup *group = td_grouping_at(views->grouping, i);
        bool complete = group->scope == views->scope && group->rank >= best;
        for (size_t j = 0; complete && j < n_events; j++)
            complete = group->counts[events[j]] != TD_NONE;
        if (!complete)
            continue;
        if (ranked && group->rank > best) {
            best = group->rank;
            g_ptr_array_set_size(found, 0);
        }
        g_ptr_array_add(found, group);
    }
    return found;
}

static GPtrArray *home_groups(const TdViews *views, uint32_t event) {
    GPtrArray *homes = groups_with(views, &event, 1, true);
    const TdEventGroup *first = g_ptr_array_index(homes, 0);
    for (guint i = homes->len; i-- > 0;)
        if (((const TdEventGroup *)g_ptr_array_index(homes, i))->chain != first->chain)
            g_ptr_array_remove_index(homes, i);
    return homes;
}

static uint32_t plus(TdProgram *program, uint32_t sum, uint32_t term) {
    return sum == TD_NONE ? term : td_program_apply(program, TD_OP_ADD, sum, term);
}

static uint32_t summed_count(TdProgram *program, const GPtrArray *groups, uint32_t event) {
    uint32_t sum = TD_NONE;
    for (guint i = 0; i < groups->len; i++)
        sum =
            plus(program, sum, ((const TdEventGroup *)g_ptr_array_index(groups, i))->counts[event]);
    return sum;
}

static uint32_t normalised_count(const TdViews *views, uint32_t event) {
    TdProgram *program = views->grouping->program;
    g_autoptr(GPtrArray) homes = home_groups(views, event);
    uint32_t parts = TD_NONE;
    for (guint i = 0; i < homes->len; i++) {
        uint32_t part = ((const TdEventGroup *)g_ptr_array_index(homes, i))->time_share;
        parts = plus(program, parts, part == TD_NONE ? td_program_number(program, 1) : part);
    }
    return td_program_apply(program, TD_OP_DIVIDE, summed_count(program, homes, event), parts);
}

/* False if one formula may not combine the events. Ungrouped events count as untied, since the
 * kernel multiplexes each of them on its own. */
static bool check_ties(const TdViews *views, const GPtrArray *complete, const GArray *events,
                       bool *untied) {
    const TdEventGroup *first = NULL;
    size_t on_counters = 0;
    bool loose = false;
    for (guint i = 0; i < events->len; i++) {
        uint32_t event = g_array_index(events, uint32_t, i);
        g_autoptr(GPtrArray) homes = complete->len ? NULL : home_groups(views, event);
        const TdEventGroup *home = g_ptr_array_index(homes ? homes : complete, 0);
        first = first ? first : home;
        if (home->family != first->family)
            return false;
        loose |= home->chain != first->chain || home->leader == TD_NONE;
        on_counters += views->resolver->model->events[event].kind <= TD_EVENT_CORE;
    }
    *untied |= loose && on_counters > 1;
    return true;
}

/* `complete` is empty for the view in which every event comes from its home. */
static uint32_t *copies_for(const TdViews *views, const GPtrArray *complete) {
    g_autoptr(GString) key = g_string_new(NULL);
    for (guint i = 0; i < complete->len; i++)
        g_string_append_printf(key, "%p ", g_ptr_array_index(complete, i));
    uint32_t *copies = g_hash_table_lookup(views->copies, key->str);
    if (!copies) {
        copies = g_new(uint32_t, views->resolver->program->len);
        for (guint i = 0; i < views->resolver->program->len; i++)
            copies[i] = TD_NONE;
        g_hash_table_insert(views->copies, g_strdup(key->str), copies);
    }
    return copies;
}

static uint32_t copy_step(const TdViews *views, const GPtrArray *complete, TdStep step,
                          const uint32_t *copies) {
    if (step.op == TD_OP_INPUT)
        return complete->len ? summed_count(views->grouping->program, complete, step.index)
                             : normalised_count(views, step.index);
    if (step.op == TD_OP_FORM)
        return copies[step.operands[0]];
    for (size_t i = 0; i < G_N_ELEMENTS(step.operands); i++)
        if (step.operands[i] != TD_NONE)
            step.operands[i] = copies[step.operands[i]];
    return td_program_add(views->grouping->program, step);
}

uint32_t td_views_compile(TdViews *views, size_t quantity, bool *untied) {
    const TdProgram *resolved = views->resolver->program;
    const TdQuantity *described = &views->resolver->model->quantities[quantity];
    uint32_t result = td_resolve(views->resolver, quantity);
    if (result == TD_NONE)
        return TD_NONE;
    g_autoptr(GArray) trace = td_program_trace(resolved, result);
    g_autoptr(GArray) events = events_read(resolved, trace);
    if (events->len == 0)
        return TD_NONE;
    g_autoptr(GPtrArray) complete =
        groups_with(views, (const void *)events->data, events->len, described->level > 0);
    /* Unlike a ratio, a count must be scaled up from its group's share to the whole time. */
    if (described->unit == TD_UNIT_COUNT)
        g_ptr_array_set_size(complete, 0);
    if (!check_ties(views, complete, events, untied))
        return TD_NONE;

    uint32_t *copies = copies_for(views, complete);
    for (guint i = 0; i < trace->len; i++) {
        uint32_t at = g_array_index(trace, uint32_t, i);
        if (copies[at] == TD_NONE)
            copies[at] = copy_step(views, complete, *td_program_step(resolved, at), copies);
    }
    return copies[result];
}
