#include "metrics/engine/grouping.h"

#include <string.h>

static void group_clear(void *data) {
    g_free(((TdEventGroup *)data)->counts);
}

static bool has(const TdEventGroup *group, size_t event) {
    return group->counts[event] != TD_NONE;
}

/* Each box of an uncore PMU counts its own part of an event. Any other repeat is a copy. */
static bool repeats(const TdModel *model, const TdEventGroup *group, const bool *matches) {
    for (size_t i = 0; i < model->n_events; i++)
        if (matches[i] && has(group, i) && !model->events[i].pmu)
            return true;
    return false;
}

/* Events that stand alone are taken together, until one comes a second time: perf stat's text does
 * not show its groups, but each begins with its own copy of the events that they share. */
static TdEventGroup *group_for(TdGrouping *grouping, TdEventGroup wanted, const bool *matches) {
    for (guint i = grouping->groups->len; i-- > 0;) {
        TdEventGroup *group = td_grouping_at(grouping, i);
        if (group->leader != wanted.leader || group->scope != wanted.scope ||
            group->run != wanted.run)
            continue;
        if (wanted.leader != TD_NONE || !repeats(grouping->model, group, matches))
            return group;
        break;
    }
    wanted.counts = g_new(uint32_t, grouping->model->n_events);
    for (size_t i = 0; i < grouping->model->n_events; i++)
        wanted.counts[i] = TD_NONE;
    wanted.time_share = wanted.chain = wanted.family = TD_NONE;
    g_array_append_val(grouping->groups, wanted);
    return td_grouping_at(grouping, grouping->groups->len - 1);
}

static void take_counter(TdEventGroup *group, const TdEvent *event, const TdModelEvent *known) {
    if (event->kind > TD_EVENT_CORE || (known && known->metrics_register))
        return;
    uint32_t fixed = known && known->fixed >= 0 ? 1U << known->fixed : 0;
    if (!fixed || group->fixed & fixed)
        group->demand += known && known->paired ? 2 : 1;
    group->fixed |= fixed;
}

static void add_event(TdGrouping *grouping, TdEventGroup *group, const TdEvent *event, size_t index,
                      const bool *matches) {
    const TdModel *model = grouping->model;
    uint32_t first = TD_NONE;
    grouping->is_cycles[index] = matches[model->cycles] && !has(group, model->cycles);
    for (size_t i = 0; i < model->n_events; i++) {
        if (!matches[i])
            continue;
        first = MIN(first, (uint32_t)i);
        uint32_t count = td_program_input(grouping->program, index);
        if (!has(group, i))
            group->counts[i] = count;
        else if (model->events[i].pmu)
            group->counts[i] =
                td_program_apply(grouping->program, TD_OP_ADD, group->counts[i], count);
    }
    take_counter(group, event, first == TD_NONE ? NULL : &model->events[first]);
}

static bool alike(const TdEventGroup *a, const TdEventGroup *b) {
    return a->scope == b->scope && a->run == b->run;
}

/* The first group of the same run and scope whose share of the time is known, or NULL. */
static const TdEventGroup *placed_neighbour(const TdGrouping *grouping, const TdEventGroup *group) {
    for (guint i = 0; i < grouping->groups->len; i++)
        if (td_grouping_at(grouping, i)->chain != TD_NONE &&
            alike(td_grouping_at(grouping, i), group))
            return td_grouping_at(grouping, i);
    return NULL;
}

/* perf stat has scaled its groups already, so there only whole runs need a share of the time. */
static void place_by_cycles(TdGrouping *grouping, unsigned scope) {
    size_t cycles = grouping->model->cycles;
    g_autoptr(GPtrArray) placed = g_ptr_array_new();
    uint32_t total = TD_NONE;
    for (guint i = 0; i < grouping->groups->len; i++) {
        TdEventGroup *group = td_grouping_at(grouping, i);
        if (group->scope != scope || !has(group, cycles) ||
            (grouping->counting && placed_neighbour(grouping, group)))
            continue;
        total = total == TD_NONE
                    ? group->counts[cycles]
                    : td_program_apply(grouping->program, TD_OP_ADD, total, group->counts[cycles]);
        g_ptr_array_add(placed, group);
        group->chain = group->family = grouping->groups->len + scope;
    }
    for (guint i = 0; placed->len > 1 && i < placed->len; i++) {
        TdEventGroup *group = g_ptr_array_index(placed, i);
        group->time_share =
            td_program_apply(grouping->program, TD_OP_DIVIDE, group->counts[cycles], total);
    }
}

/* Slots are the steadiest measure after cycles. Otherwise the model's order decides, which begins
 * with instructions. */
static uint32_t shared_event(const TdModel *model, const TdEventGroup *a, const TdEventGroup *b) {
    uint32_t found = TD_NONE;
    for (uint32_t i = 0; i < model->n_events; i++)
        if (has(a, i) && has(b, i) && (found == TD_NONE || model->events[i].leads_metrics))
            found = i;
    return found;
}

static void place_by_shared_event(TdGrouping *grouping, TdEventGroup *group,
                                  const TdEventGroup *placed, uint32_t event) {
    group->time_share = td_program_apply(grouping->program, TD_OP_DIVIDE, group->counts[event],
                                         placed->counts[event]);
    if (placed->time_share != TD_NONE)
        group->time_share = td_program_apply(grouping->program, TD_OP_MULTIPLY, group->time_share,
                                             placed->time_share);
    group->chain = placed->chain;
    group->family = placed->family;
}

/* Gives a share of the time to every group that is tied, directly or not, to one in `queue`.
 * Empties the queue. */
static void spread(TdGrouping *grouping, GQueue *queue) {
    for (const TdEventGroup *placed; (placed = g_queue_pop_head(queue));) {
        for (guint i = 0; !grouping->counting && i < grouping->groups->len; i++) {
            TdEventGroup *group = td_grouping_at(grouping, i);
            uint32_t event = group->chain == TD_NONE && alike(group, placed)
                                 ? shared_event(grouping->model, group, placed)
                                 : TD_NONE;
            if (event != TD_NONE) {
                place_by_shared_event(grouping, group, placed, event);
                g_queue_push_tail(queue, group);
            }
        }
    }
}

static void place_groups(TdGrouping *grouping) {
    for (unsigned scope = 0; scope < TD_N_SCOPES; scope++)
        place_by_cycles(grouping, scope);
    GQueue queue = G_QUEUE_INIT;
    for (guint i = 0; i < grouping->groups->len; i++)
        if (td_grouping_at(grouping, i)->chain != TD_NONE)
            g_queue_push_tail(&queue, td_grouping_at(grouping, i));
    spread(grouping, &queue);

    /* A group that is tied to none is taken to have counted as long as another of its run and
     * scope. That holds unless they were multiplexed. */
    for (guint i = 0; i < grouping->groups->len; i++) {
        TdEventGroup *group = td_grouping_at(grouping, i);
        if (group->chain != TD_NONE)
            continue;
        const TdEventGroup *neighbour = placed_neighbour(grouping, group);
        group->time_share = neighbour ? neighbour->time_share : TD_NONE;
        group->family = neighbour ? neighbour->family : i;
        group->chain = i;
        g_queue_push_tail(&queue, group);
        spread(grouping, &queue);
    }
}

TdGrouping *td_grouping_new(const TdModel *model, TdSmt smt, const TdEvent *events,
                            const bool *included, size_t n_events, TdProgram *program) {
    TdGrouping *grouping = g_new(TdGrouping, 1);
    *grouping = (TdGrouping){
        .model = model,
        .program = program,
        .groups = g_array_new(FALSE, FALSE, sizeof(TdEventGroup)),
        .counting = n_events > 0 && events[0].method == TD_METHOD_COUNTING,
        .counters = smt == TD_SMT_ON ? model->counters : model->counters_smt_off,
        .is_cycles = g_new0(bool, n_events),
    };
    g_array_set_clear_func(grouping->groups, group_clear);
    g_autofree bool *has_members = g_new0(bool, n_events);
    for (size_t i = 0; i < n_events; i++)
        has_members[events[i].group] |= events[i].group != i;
    g_autofree bool *matches = g_new(bool, model->n_events);
    for (size_t i = 0; i < n_events; i++) {
        if (!included[i])
            continue;
        td_model_match(model, &events[i], matches);
        TdEventGroup wanted = {.scope = td_event_scope(&events[i]),
                               .run = events[i].run,
                               .leader = has_members[events[i].group] ? events[i].group : TD_NONE};
        add_event(grouping, group_for(grouping, wanted, matches), &events[i], i, matches);
    }
    place_groups(grouping);
    return grouping;
}

void td_grouping_free(TdGrouping *grouping) {
    if (!grouping)
        return;
    g_array_unref(grouping->groups);
    g_free(grouping->is_cycles);
    g_free(grouping);
}

bool *td_grouping_available(const TdGrouping *grouping, unsigned scope) {
    bool *available = g_new0(bool, grouping->model->n_events);
    for (guint i = 0; i < grouping->groups->len; i++) {
        const TdEventGroup *group = td_grouping_at(grouping, i);
        for (size_t event = 0; group->scope == scope && event < grouping->model->n_events; event++)
            available[event] |= has(group, event);
    }
    return available;
}

static unsigned run_demand(const TdGrouping *grouping, uint32_t run) {
    unsigned demand = 0;
    uint32_t fixed = 0;
    for (guint i = 0; i < grouping->groups->len; i++) {
        const TdEventGroup *group = td_grouping_at(grouping, i);
        if (group->run != run)
            continue;
        demand += group->demand + (unsigned)__builtin_popcount(fixed & group->fixed);
        fixed |= group->fixed;
    }
    return demand;
}

bool td_grouping_take_turns(const TdGrouping *grouping) {
    /* A lone group that counted did fit, whatever the model allows for. */
    if (grouping->groups->len == 1 && td_grouping_at(grouping, 0)->leader != TD_NONE)
        return false;
    for (guint i = 0; grouping->counters && i < grouping->groups->len; i++)
        if (run_demand(grouping, td_grouping_at(grouping, i)->run) > grouping->counters)
            return true;
    return false;
}

/* Events that stand alone are scheduled one by one, so some of them may always fit. */
static bool fit_together(const TdGrouping *grouping, const TdEventGroup *a, const TdEventGroup *b) {
    unsigned demand = a->demand + b->demand + (unsigned)__builtin_popcount(a->fixed & b->fixed);
    return !grouping->counters || a->leader == TD_NONE || b->leader == TD_NONE ||
           demand <= grouping->counters;
}

bool td_grouping_never_overlap(const TdGrouping *grouping) {
    size_t cycles = grouping->model->cycles;
    for (guint i = 0; i < grouping->groups->len; i++) {
        const TdEventGroup *a = td_grouping_at(grouping, i);
        for (guint j = 0; has(a, cycles) && j < i; j++) {
            const TdEventGroup *b = td_grouping_at(grouping, j);
            if (has(b, cycles) && alike(a, b) && fit_together(grouping, a, b))
                return false;
        }
    }
    return true;
}

void td_grouping_find_displacers(const TdGrouping *grouping, bool *displaces) {
    guint n = grouping->groups->len;
    for (guint i = 0; i < n; i++) {
        const TdEventGroup *group = td_grouping_at(grouping, i);
        for (guint back = 1; back < n; back++) {
            const TdEventGroup *before = td_grouping_at(grouping, (i + n - back) % n);
            if (before->run != group->run || !(before->demand || before->fixed))
                continue;
            if (!fit_together(grouping, group, before))
                displaces[group->leader] = true;
            break;
        }
    }
}
