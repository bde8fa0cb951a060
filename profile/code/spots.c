#include "profile/code/spots.h"

#include "profile/code/arithmetic.h"
#include "profile/tally/moves.h"

enum {
    MOST_FUNCTIONS = 6
};

/* These are well below what findings ask for, since a merge needs each rank's part. */
static const double LEAST_OF_RUN = 0.025;
static const double LEAST_OF_FUNCTION = 0.1;
static const double LEAST_OF_COPIES = 0.02;
/* The part of its function's time below which an instruction's line is not looked up. */
static const double LEAST_FOR_A_LINE = 0.01;

/* Of a scalar loop's instructions, and of its arithmetic. */
static const double LEAST_ARITHMETIC = 0.15;
static const double MOST_PACKED = 0.25;

typedef struct {
    uint64_t samples;
    const TdLabel *label;
    uint32_t number;
} Candidate;

static int by_falling_samples(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    return a->samples != b->samples ? TD_COMPARE(b->samples, a->samples)
                                    : td_label_compare(a->label, b->label);
}

static uint64_t samples_of(const TdProfile *profile, TdTally *tally, uint32_t key) {
    g_autofree uint64_t *sums = g_new0(uint64_t, profile->n_events + profile->n_series);
    td_tally_add_plain(tally, key, sums, sums + profile->n_events);
    uint64_t samples = 0;
    for (size_t series = 0; series < profile->n_series; series++)
        samples += profile->series[series].aside ? 0 : sums[profile->n_events + series];
    return samples;
}

/* Candidates, the hottest first. */
static GArray *find_hot_functions(const TdProfile *profile) {
    TdTally *tally = td_profile_rows(profile, TD_BY_FUNCTION);
    double least = LEAST_OF_RUN * (double)samples_of(profile, tally, TD_TALLY_ROOT);
    GArray *hot = g_array_new(FALSE, FALSE, sizeof(Candidate));
    for (uint32_t key = 1; key < td_tally_n_keys(tally); key++) {
        uint32_t number = td_tally_label(tally, key);
        Candidate candidate = {samples_of(profile, tally, key),
                               td_labels_get(profile->labels, number), number};
        if ((double)candidate.samples >= least && candidate.label->symbol)
            g_array_append_val(hot, candidate);
    }
    g_array_sort(hot, by_falling_samples);
    return g_array_set_size(hot, MIN(hot->len, MOST_FUNCTIONS));
}

TdIndex td_find_hot_functions(const TdProfile *profile) {
    g_autoptr(GArray) hot = find_hot_functions(profile);
    TdIndex set = {0};
    for (uint32_t i = 0; i < hot->len; i++)
        td_index_set(&set, g_array_index(hot, Candidate, i).number, i);
    return set;
}

/* In samples, of an instruction, a line or a loop. */
typedef struct {
    double time, arithmetic, packed;
} Sums;

/* What has no sums yet gets zeros. */
static Sums *sums_of(GHashTable *all, const void *thing) {
    Sums *sums = g_hash_table_lookup(all, thing);
    if (!sums)
        g_hash_table_insert(all, (void *)thing, sums = g_new0(Sums, 1));
    return sums;
}

typedef struct {
    TdLabels *labels;
    const Candidate *function;
    GHashTable *sums;
} Search;

static bool holds(const Search *search, const void *thing, double part) {
    return sums_of(search->sums, thing)->time >= part * (double)search->function->samples;
}

static const TdInstruction *charged(const TdShift *shift) {
    return &shift->body->code->instructions[shift->charged];
}

static const TdLoop *loop_around(const TdShift *shift) {
    uint32_t loop = td_code_loop_of(shift->body->code, shift->charged);
    return loop == TD_CODE_NONE ? NULL : &shift->body->code->loops[loop];
}

static void add_up(const Search *search, const TdShift *shift) {
    const TdCode *code = shift->body->code;
    sums_of(search->sums, charged(shift))->time += (double)shift->samples;
    Sums *loop = sums_of(search->sums, loop_around(shift));
    TdNeighbours around = td_neighbours(code, shift->charged);
    double each = (double)shift->samples / (around.end - around.first);
    loop->time += (double)shift->samples;
    for (uint32_t i = around.first; i < around.end; i++) {
        loop->arithmetic += each * code->instructions[i].float_arithmetic;
        loop->packed += each * code->instructions[i].packed;
    }
}

/* Without a line, the address tells spots apart. */
static uint32_t label_spot(const Search *search, const char *kind, const char *file, uint32_t line,
                           uint64_t address) {
    TdLabel label = {
        .kind = kind, .file = file, .number = (int32_t)line, .offset = file ? 0 : address};
    return td_labels_intern(search->labels, &label);
}

static uint32_t scalar_loop(const Search *search, const TdShift *shift) {
    const TdLoop *loop = loop_around(shift);
    const Sums *sums = sums_of(search->sums, loop);
    if (!loop || !loop->innermost || !holds(search, loop, LEAST_OF_FUNCTION) ||
        sums->arithmetic < LEAST_ARITHMETIC * sums->time ||
        sums->packed > MOST_PACKED * sums->arithmetic)
        return TD_NONE;
    const TdCode *code = shift->body->code;
    const TdNamedLoop *named = td_binary_has_quick_lines(shift->body->binary)
                                   ? td_body_loop(shift->body, (uint32_t)(loop - code->loops))
                                   : &(TdNamedLoop){0};
    return label_spot(search, sums->packed > 0 ? TD_SPOT_MOSTLY_SCALAR : TD_SPOT_SCALAR,
                      named->file, named->line, code->instructions[loop->header].address);
}

static uint32_t waiting_line(const Search *search, const TdShift *shift) {
    const TdInstruction *instruction = charged(shift);
    TdInstructionKind kind = instruction->kind;
    bool can_wait = kind == TD_INSTRUCTION_LOAD || kind == TD_INSTRUCTION_STORE ||
                    kind == TD_INSTRUCTION_DIVIDE || kind == TD_INSTRUCTION_ATOMIC;
    if (!can_wait || !holds(search, instruction, LEAST_FOR_A_LINE))
        return TD_NONE;
    TdSourceFrame source = {0};
    if (td_binary_has_quick_lines(shift->body->binary))
        td_binary_resolve(shift->body->binary, td_body_location(shift->body, shift->charged).offset,
                          TD_DETAIL_LINES, &source, 1);
    bool on_operand = kind == TD_INSTRUCTION_LOAD && instruction->computes;
    return label_spot(search, on_operand ? TD_SPOT_OPERAND : td_instruction_kind_name(kind),
                      source.file, source.line, instruction->address);
}

static void route_function(TdLabels *labels, const Candidate *function, const GPtrArray *shifts,
                           TdMoves *moves) {
    g_autoptr(GHashTable) sums = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Search search = {labels, function, sums};
    const TdShift **all = (const TdShift **)shifts->pdata;
    for (size_t i = 0; i < shifts->len; i++)
        if (all[i]->body)
            add_up(&search, all[i]);
    g_autofree uint32_t *lines = g_new(uint32_t, shifts->len + 1);
    for (size_t i = 0; i < shifts->len; i++)
        if ((lines[i] = all[i]->body ? waiting_line(&search, all[i]) : TD_NONE) != TD_NONE)
            sums_of(sums, td_labels_get(labels, lines[i]))->time += (double)all[i]->samples;

    for (size_t i = 0; i < shifts->len; i++) {
        uint32_t path[3] = {function->number}, length = 1;
        if (all[i]->body && (path[length] = scalar_loop(&search, all[i])) != TD_NONE)
            length++;
        if (lines[i] != TD_NONE &&
            holds(&search, td_labels_get(labels, lines[i]), LEAST_OF_FUNCTION))
            path[length++] = lines[i];
        td_moves_add(moves, all[i]->address, (TdRoute){1, length, path}, all[i]->series,
                     all[i]->samples);
    }
}

/* An inlined function may lie in thousands of bodies, and only those that hold a fair part of it
 * are worth decoding. The others' addresses lose their binary. */
static void pass_over_small_bodies(const TdProfile *profile, TdAddresses *addresses) {
    TdAddress *all = (TdAddress *)addresses->all->data;
    g_autofree Sums **body_of = g_new0(Sums *, addresses->all->len + 1);
    g_autoptr(GHashTable) bodies = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) functions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (uint32_t i = 0; i < addresses->all->len; i++) {
        TdExtent extents[TD_MOST_EXTENTS] = {{0}};
        uint64_t address = 0;
        TdBinary *binary = all[i].location.binary;
        if (binary && td_binary_address_of(binary, all[i].location.offset, &address))
            td_binary_extents(binary, address, extents);
        double samples = (double)samples_of(profile, addresses->tally, i + 1);
        body_of[i] =
            sums_of(bodies, GSIZE_TO_POINTER(td_hash_mix(all[i].function, extents->address)));
        body_of[i]->time += samples;
        sums_of(functions, GUINT_TO_POINTER(all[i].function))->time += samples;
    }
    for (uint32_t i = 0; i < addresses->all->len; i++)
        if (body_of[i]->time <
            LEAST_OF_COPIES * sums_of(functions, GUINT_TO_POINTER(all[i].function))->time)
            all[i].location.binary = NULL;
}

void td_find_spots(TdProfile *profile, TdAddresses *addresses, TdBodies *bodies) {
    pass_over_small_bodies(profile, addresses);
    g_autoptr(GArray) hot = find_hot_functions(profile);
    g_autoptr(GArray) shifts = td_shift_samples(profile, addresses, bodies, NULL, false);
    g_autoptr(TdMoves) moves = td_moves_new(profile->n_series);
    for (uint32_t i = 0; i < hot->len; i++) {
        const Candidate *function = &g_array_index(hot, Candidate, i);
        g_autoptr(GPtrArray) own = g_ptr_array_new();
        for (size_t at = 0; at < shifts->len; at++) {
            TdShift *shift = &g_array_index(shifts, TdShift, at);
            if (g_array_index(addresses->all, TdAddress, shift->address).function ==
                    function->number &&
                !profile->series[shift->series].aside)
                g_ptr_array_add(own, shift);
        }
        route_function(profile->labels, function, own, moves);
    }
    td_tally_move(td_profile_open_tally(profile, TD_SPOTS_SHAPE), addresses->tally, moves, false);
}
