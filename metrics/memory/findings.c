#include "metrics/memory/steps.h"

enum {
    FEWEST_SAMPLES = 10,
    MOST_CANDIDATES = 20, /* of the functions with the most latency */
    MOST_SHARING_FINDINGS = 2,
};

/* In percent of the sampled latency. A cache line needs less, since padding it is easy. */
static const double least_of_function = 10, least_of_line = 2;

static bool is_under(const TdCore *core, int node, const char *id) {
    const TdQuantity *nodes = core->info->quantities;
    for (; node >= 0; node = nodes[node].parent)
        if (g_str_equal(nodes[node].id, id) || g_strcmp0(nodes[node].parent_id, id) == 0)
            return true;
    return false;
}

static bool is_memory_bound(const TdCore *core, const TdRow *row) {
    return is_under(core, row->bound, "memory_bound");
}

/* Out-of-order execution hides much latency, which only the top-down figures can tell. */
static bool has_other_bottleneck(const TdCore *core, const TdRow *row) {
    return row->bound >= 0 && !is_memory_bound(core, row) &&
           (!is_under(core, row->bound, "backend_bound") ||
            is_under(core, row->bound, "core_bound"));
}

static bool deserves_finding(const TdCore *core, const TdRow *row) {
    if (td_memory_sums(row->memory)->samples < FEWEST_SAMPLES || !row->label->symbol ||
        row->activity != TD_USEFUL)
        return false;
    if (is_memory_bound(core, row) && row->share >= TD_LEAST_SHARE)
        return true;
    return !has_other_bottleneck(core, row) && td_chief_level(row->memory)->level != TD_LEVEL_L1 &&
           td_chief_level(row->memory)->level != TD_LEVEL_L0 &&
           td_memory_share(&row->memory->all, &core->total.memory->all) >= least_of_function;
}

/* The data that costs the function most, and the line that waits most for that. */
static TdFinding explain(const TdCore *core, TdTally *tally, const TdKeyGroup *function,
                         const TdRow *row) {
    TdCoreState *state = core->state;
    uint32_t by = TD_BIT(TD_BY_FUNCTION) | TD_BIT(TD_BY_DATA);
    g_autoptr(GArray) data = td_group_keys(state, tally, function->keys, by);
    const GArray *keys = g_array_index(data, TdKeyGroup, 0).keys;
    g_autoptr(GArray) sites = td_group_keys(state, tally, keys, by | TD_BIT(TD_BY_SITE));
    const TdMemory *on_data =
        td_measure_accesses(state, tally, (const uint32_t *)keys->data, keys->len);
    TdDataUse *use = td_core_allocate(state, 1, sizeof *use);
    *use = td_describe_use(state, tally, &g_array_index(sites, TdKeyGroup, 0));
    use->share = td_memory_share(td_memory_sums(use->memory), &row->memory->all);
    return (TdFinding){.row = row,
                       .kind = TD_FINDING_DATA,
                       .part = td_memory_share(td_memory_sums(on_data), &row->memory->all),
                       .place = use->place,
                       .has_line = use->file != NULL,
                       .is_memory_bound = is_memory_bound(core, row),
                       .use = use};
}

static void add_data_findings(const TdCore *core, TdFindings *findings) {
    TdTally *tally = td_profile_tally(core->state->profile, TD_USES_SHAPE);
    if (!tally)
        return;
    g_autoptr(GArray) functions = td_group_keys(core->state, tally, NULL, TD_BIT(TD_BY_FUNCTION));
    size_t limit = findings->count + TD_MOST_OF_A_KIND;
    /* First those whose verdict asks for the explanation. */
    for (int bound = 1; bound >= 0; bound--) {
        for (size_t i = 0; i < MIN(functions->len, MOST_CANDIDATES) && findings->count < limit;
             i++) {
            const TdKeyGroup *function = &g_array_index(functions, TdKeyGroup, i);
            const TdRow *row = td_core_function(core, function->labels[TD_BY_FUNCTION]);
            if (is_memory_bound(core, row) == bound && deserves_finding(core, row))
                findings->items[findings->count++] = explain(core, tally, function, row);
        }
    }
}

/* A barrier's flag is contended by design, and no padding shortens the wait. */
static bool holds_up_work(const TdCore *core, const TdContendedLine *line) {
    for (size_t i = 0; i < line->n_uses; i++)
        if (td_core_function(core, line->uses[i].function_label)->activity == TD_USEFUL)
            return true;
    return false;
}

void td_add_memory_findings(const TdCore *core, TdFindings *findings) {
    if (!core->total.memory)
        return;
    add_data_findings(core, findings);
    size_t n_lines = 0;
    const TdContendedLine *lines = td_core_contended_lines(core, &n_lines);
    for (size_t i = 0; i < MIN(n_lines, MOST_SHARING_FINDINGS); i++)
        if (lines[i].share >= least_of_line && lines[i].memory->all.contended >= FEWEST_SAMPLES &&
            holds_up_work(core, &lines[i]))
            findings->items[findings->count++] =
                (TdFinding){.row = &core->total, .kind = TD_FINDING_CONTENTION, .line = &lines[i]};
}
