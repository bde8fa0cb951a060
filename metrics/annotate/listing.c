/* Weighs a function's instructions, and chooses those to show. */
#include "metrics/annotate/steps.h"
#include "metrics/memory/steps.h"
#include "profile/memory/instructions.h"
#include "profile/tally/moves.h"

#include <string.h>

enum {
    CONTEXT = 3,     /* instructions on each side of a hot one */
    WHOLE_LOOP = 64, /* a hot loop with no more instructions is not folded */
    SHORTEST_FOLD = 3,
};

/* In percent of the function's time: instructions are shown until they cover so much, and beyond
 * that if they have so much each. */
static const double enough_shown = 98, least_hot = 0.5;
/* In percent of its sampled latency. */
static const double least_slow = 5;

static void part_free(void *data) {
    g_array_unref(((TdListedPart *)data)->steps);
}

TdListing *td_listing_new(const TdCore *core, uint32_t function, TdCodeState state) {
    TdListing *listing = g_new(TdListing, 1);
    *listing = (TdListing){core,
                           td_core_function(core, function),
                           state,
                           .parts = g_ptr_array_new_with_free_func(part_free),
                           .loops = g_ptr_array_new(),
                           .lines = g_ptr_array_new(),
                           .files = g_ptr_array_new()};
    return listing;
}

void td_listing_free(TdListing *listing) {
    g_ptr_array_unref(listing->parts);
    g_ptr_array_unref(listing->loops);
    g_ptr_array_unref(listing->lines);
    g_ptr_array_unref(listing->files);
    g_free(listing);
}

void td_add_cost(TdCoreState *state, TdCost *sum, const TdCost *more) {
    if (!more->counts)
        return;
    if (!sum->counts)
        sum->counts = td_core_allocate(state, state->profile->n_events, sizeof *sum->counts);
    for (size_t event = 0; event < state->profile->n_events; event++)
        sum->counts[event] += more->counts[event];
    sum->samples += more->samples;
    sum->weight += more->weight;
    sum->memory = td_add_memory(state, sum->memory, more->memory);
}

int td_compare_costs(const TdCost *a, const TdCost *b) {
    return a->weight != b->weight ? TD_COMPARE(b->weight, a->weight)
                                  : TD_COMPARE(b->samples, a->samples);
}

static void copy_deinit(void *data) {
    TdCopy *copy = data;
    g_free(copy->shown);
    td_index_clear(&copy->hits);
}

static TdCopy *copy_at(const TdLister *lister, uint32_t number) {
    return &g_array_index(lister->copies, TdCopy, number);
}

static uint32_t find_copy(TdLister *lister, const TdShift *shift) {
    for (uint32_t number = 0; number < lister->copies->len; number++)
        if (copy_at(lister, number)->body == shift->body)
            return number;
    TdBody *body = shift->body;
    TdCopy copy = {*shift, body, !lister->options->quick || td_binary_has_quick_lines(body->binary),
                   .shown = g_new0(bool, body->code->n_instructions)};
    g_array_append_val(lister->copies, copy);
    return lister->copies->len - 1;
}

/* Gives a tally whose labels are 0 for unread code, and else one more than an index into `places`.
 * Counts are dealt out as for the rows of instructions. `accesses` gets the same labels. */
static TdTally *charge(TdLister *lister, uint32_t function, GArray *places, TdTally **accesses) {
    const TdMachineCode *code = lister->code;
    TdIndex functions = {0}, labels = {0}, at_addresses = {0};
    td_index_set(&functions, function, 0);
    g_autoptr(GArray) shifts =
        td_shift_samples(code->profile, code->addresses, code->bodies, &functions, code->raw);
    g_autoptr(TdMoves) moves = td_moves_new(code->profile->n_series);
    for (guint i = 0; i < shifts->len; i++) {
        const TdShift *shift = &g_array_index(shifts, TdShift, i);
        uint32_t label = 0;
        if (shift->body) {
            TdHit hit = {find_copy(lister, shift), .instruction = shift->charged};
            uint64_t key = td_pair_key(hit.copy, hit.instruction);
            if (td_index_get(&labels, key) == TD_NONE)
                td_index_set(&labels, key, g_array_append_val(places, hit)->len);
            label = td_index_get(&labels, key);
        }
        td_moves_add(moves, shift->address, (TdRoute){1, 1, &label}, shift->series, shift->samples);
        td_note_instruction(code, shift, label, &at_addresses);
    }
    /* It takes a pass over all accesses, and a function with no readable code is not listed. */
    *accesses = places->len ? td_accesses_by_instruction(code, &at_addresses) : NULL;
    td_index_clear(&at_addresses);
    TdTally *tally =
        td_tally_new_like(code->addresses->tally, (TdShape){1, {TD_BY_INSTRUCTION}, 0});
    td_tally_move(tally, code->addresses->tally, moves, false);
    td_index_clear(&functions);
    td_index_clear(&labels);
    return tally;
}

static int compare_copies(const TdCopy *a, const TdCopy *b) {
    int order =
        TD_COMPARE(a->body->code->instructions->address, b->body->code->instructions->address);
    return order ? order
                 : g_strcmp0(td_binary_build_id(a->body->binary),
                             td_binary_build_id(b->body->binary));
}

static int by_heat(const void *left, const void *right, void *lister) {
    const TdHit *a = left, *b = right;
    int order = td_compare_costs(&a->cost, &b->cost);
    if (!order && a->copy != b->copy)
        order = compare_copies(copy_at(lister, a->copy), copy_at(lister, b->copy));
    return order ? order : TD_COMPARE(a->instruction, b->instruction);
}

static void find_hits(TdLister *lister, uint32_t function) {
    TdCoreState *state = lister->state;
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(TdHit));
    g_autoptr(TdTally) accesses = NULL;
    g_autoptr(TdTally) tally = charge(lister, function, places, &accesses);
    g_autoptr(GHashTable) index = accesses ? td_index_accesses(state, accesses, TD_BY_TOTAL) : NULL;
    for (uint32_t key = 1; key < td_tally_n_keys(tally); key++) {
        uint64_t *counts = td_core_allocate(state, state->profile->n_events, sizeof *counts);
        TdVolume volume = td_core_measure(state, tally, &key, 1, counts);
        uint32_t label = td_tally_label(tally, key);
        TdCost cost = {volume.samples, volume.weight, counts,
                       index ? td_indexed_accesses(state, accesses, index, &label, 1) : NULL};
        if (label == 0) {
            lister->listing->unread = cost;
        } else if (cost.samples) {
            TdHit hit = g_array_index(places, TdHit, label - 1);
            hit.cost = cost;
            g_array_append_val(lister->hits, hit);
        }
    }
    g_array_sort_with_data(lister->hits, by_heat, lister);
    for (guint i = 0; i < lister->hits->len; i++) {
        const TdHit *hit = &g_array_index(lister->hits, TdHit, i);
        td_index_set(&copy_at(lister, hit->copy)->hits, hit->instruction, i);
    }
}

static bool is_in_small_loop(const TdCode *code, uint32_t middle) {
    uint32_t loop = td_code_loop_of(code, middle), count = 0;
    uint32_t end = MIN(middle + WHOLE_LOOP + 1, code->n_instructions);
    for (uint32_t i = middle - MIN(middle, WHOLE_LOOP); i < end; i++)
        count += td_code_loop_of(code, i) == loop;
    return loop != TD_CODE_NONE && count <= WHOLE_LOOP;
}

/* Shows an instruction with its neighbours in the same loop, and gives how many are new. */
static size_t show_hit(TdCopy *copy, uint32_t middle, bool is_hot) {
    const TdCode *code = copy->body->code;
    uint32_t reach = is_hot && is_in_small_loop(code, middle) ? WHOLE_LOOP : CONTEXT;
    uint32_t end = MIN(middle + reach + 1, code->n_instructions);
    size_t count = 0;
    for (uint32_t i = middle - MIN(middle, reach); i < end; i++)
        if (!copy->shown[i] && td_code_loop_of(code, i) == td_code_loop_of(code, middle)) {
            copy->shown[i] = true;
            count++;
        }
    return count;
}

/* A fold takes a line too. */
static void open_short_folds(TdCopy *copy) {
    const TdCode *code = copy->body->code;
    for (uint32_t i = 0, last = TD_NONE; i < code->n_instructions; i++) {
        if (last != TD_NONE && td_code_loop_of(code, i) != td_code_loop_of(code, last))
            last = TD_NONE;
        if (!copy->shown[i])
            continue;
        if (last != TD_NONE && i - last <= SHORTEST_FOLD)
            memset(copy->shown + last, true, i - last);
        last = i;
    }
}

static void choose_shown(TdLister *lister) {
    const TdListing *listing = lister->listing;
    size_t count = 0;
    double covered = td_listing_share(listing, listing->unread.weight);
    for (guint i = 0; i < lister->hits->len && count < lister->options->most_instructions; i++) {
        const TdHit *hit = &g_array_index(lister->hits, TdHit, i);
        double share = td_listing_share(listing, hit->cost.weight);
        if (i > 0 && covered >= enough_shown && share < least_hot)
            break;
        count += show_hit(copy_at(lister, hit->copy), hit->instruction, share >= least_hot);
        covered += share;
    }
    /* A slow load takes little time itself where a later instruction waits for it. */
    for (guint i = 0; i < lister->hits->len && listing->function->memory; i++) {
        const TdHit *hit = &g_array_index(lister->hits, TdHit, i);
        if (td_memory_share(td_memory_sums(hit->cost.memory), &listing->function->memory->all) >=
            least_slow)
            show_hit(copy_at(lister, hit->copy), hit->instruction, false);
    }
}

static int by_line_cost(const void *left, const void *right) {
    return td_compare_costs(&(*(TdListedLine *const *)left)->cost,
                            &(*(TdListedLine *const *)right)->cost);
}

static void weigh_lines(TdLister *lister) {
    TdListing *listing = lister->listing;
    for (guint i = 0; i < lister->hits->len; i++) {
        const TdHit *hit = &g_array_index(lister->hits, TdHit, i);
        TdListedLine *line = td_lister_line(lister, copy_at(lister, hit->copy), hit->instruction);
        if (line && !line->cost.samples)
            g_ptr_array_add(listing->lines, line);
        td_add_cost(lister->state, line ? &line->cost : &listing->lineless, &hit->cost);
    }
    g_ptr_array_sort(listing->lines, by_line_cost);
}

static int by_part_cost(const void *left, const void *right) {
    return td_compare_costs(&(*(TdListedPart *const *)left)->cost,
                            &(*(TdListedPart *const *)right)->cost);
}

static int by_loop_weight(const void *left, const void *right) {
    return TD_COMPARE((*(TdListedLoop *const *)right)->weight,
                      (*(TdListedLoop *const *)left)->weight);
}

/* Each loop goes straight after its parent, the lightest first, which leaves the heaviest there. */
static void order_loops(TdListing *listing) {
    g_autoptr(GPtrArray) sorted = g_steal_pointer(&listing->loops);
    g_ptr_array_sort(sorted, by_loop_weight);
    listing->loops = g_ptr_array_new();
    for (guint next = 0; next <= listing->loops->len; next++) {
        const TdListedLoop *parent = next ? listing->loops->pdata[next - 1] : NULL;
        for (guint i = sorted->len; i-- > 0;)
            if (((const TdListedLoop *)sorted->pdata[i])->parent == parent)
                g_ptr_array_insert(listing->loops, (gint)next, sorted->pdata[i]);
    }
}

void td_listing_fill(TdListing *listing, uint32_t function, const TdMachineCode *code,
                     const TdAnnotationOptions *options, GPtrArray *lines) {
    g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof(TdCopy));
    g_autoptr(GArray) hits = g_array_new(FALSE, FALSE, sizeof(TdHit));
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    g_array_set_clear_func(copies, copy_deinit);
    TdLister lister = {listing, listing->core->state, code, options, copies, hits, files, lines,
                       {0}};
    find_hits(&lister, function);
    choose_shown(&lister);
    weigh_lines(&lister);
    /* In the order of their hottest instructions, so that ties do not depend on the input's. */
    for (guint i = 0; i < hits->len; i++) {
        TdCopy *copy = copy_at(&lister, g_array_index(hits, TdHit, i).copy);
        if (!copy->shown)
            continue;
        open_short_folds(copy);
        td_lister_add_parts(&lister, copy);
        g_clear_pointer(&copy->shown, g_free);
        listing->n_copies++;
        listing->lines_skipped |= !copy->has_lines;
    }
    g_ptr_array_sort(listing->parts, by_part_cost);
    order_loops(listing);
    td_index_clear(&lister.line_numbers);
}
