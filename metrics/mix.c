#include "metrics/mix.h"

#include "profile/code/arithmetic.h"

#include <math.h>

enum {
    /* Packed arithmetic is summed by the length in bits of its width, and scalar under 0. */
    N_WIDTHS = 17
};

/* In the core's weight. */
typedef struct {
    double kinds[TD_INSTRUCTION_KINDS], unknown;
    double arithmetic[N_WIDTHS];
} Sums;

typedef struct {
    TdCoreState *state;
    const TdMachineCode *code;
    TdDimension by;
    const TdShift *shifts;
    uint32_t *first_shift; /* for each address, and then the end */
} Mixer;

static Sums *sums_of(const Mixer *mixer, uint32_t label) {
    TdCoreState *state = mixer->state;
    void *group = GUINT_TO_POINTER(td_group_of_label(state->profile->labels, label, mixer->by));
    Sums *sums = g_hash_table_lookup(state->mixes, group);
    if (!sums)
        g_hash_table_insert(state->mixes, group, sums = td_core_allocate(state, 1, sizeof *sums));
    return sums;
}

static Sums *row_of(const Mixer *mixer, const TdShift *shift, uint32_t instruction) {
    return sums_of(mixer, td_machine_code_row(mixer->code, mixer->by, shift, instruction));
}

/* `row` is NULL where each instruction decides its own. */
static void add_shift(const Mixer *mixer, const TdShift *shift, double weight, Sums *row) {
    Sums *own = row ? row : row_of(mixer, shift, shift->charged);
    if (!shift->body) {
        own->unknown += weight;
        return;
    }
    const TdCode *code = shift->body->code;
    own->kinds[code->instructions[shift->charged].kind] += weight;
    /* A block lies in one function and one loop, but on many lines. */
    bool in_parts =
        !row && mixer->by != TD_BY_LOOP && td_dimensions[mixer->by].fields & TD_LABEL_FILE;
    TdNeighbours around = td_neighbours(code, shift->charged);
    for (uint32_t i = around.first; i < around.end; i++) {
        const TdInstruction *instruction = &code->instructions[i];
        if (instruction->float_arithmetic)
            (in_parts ? row_of(mixer, shift, i) : own)
                ->arithmetic[instruction->packed ? g_bit_storage(instruction->vector_bits) : 0] +=
                weight / (around.end - around.first);
    }
}

/* The time at one address goes where the samples that measure time went. */
static void add_address(const Mixer *mixer, uint32_t address, TdTally *tally, uint32_t key,
                        Sums *row) {
    const TdProfile *profile = mixer->state->profile;
    double weight = (double)td_core_measure(mixer->state, tally, &key, 1, NULL).weight;
    const TdShift *first = mixer->shifts + mixer->first_shift[address];
    const TdShift *end = mixer->shifts + mixer->first_shift[address + 1];
    g_autofree double *parts = g_new0(double, end - first + 1);
    double all = 0;
    for (const TdShift *shift = first; shift < end; shift++) {
        const TdSeries *series = &profile->series[shift->series];
        for (uint32_t i = 0; i < series->n_events; i++)
            if (mixer->state->weights[series->first_event + i] > 0)
                parts[shift - first] = (double)shift->samples;
        all += parts[shift - first];
    }
    for (const TdShift *shift = first; shift < end; shift++)
        if (parts[shift - first] > 0)
            add_shift(mixer, shift, weight * parts[shift - first] / all, row);
}

/* Rows such as threads share their addresses. */
static void add_by_location(const Mixer *mixer) {
    TdIndex addresses = {0};
    for (uint32_t i = 0; i < mixer->code->locations->len; i++)
        td_index_set(&addresses, g_array_index(mixer->code->locations, uint32_t, i), i);
    TdTally *tally = td_profile_tally(mixer->state->profile, td_locations_shape(mixer->by));
    for (uint32_t key = 1; key < td_tally_n_keys(tally); key++) {
        uint32_t parent = td_tally_parent(tally, key);
        uint32_t address = td_index_get(&addresses, td_tally_label(tally, key));
        if (parent != TD_TALLY_ROOT && address != TD_NONE)
            add_address(mixer, address, tally, key, sums_of(mixer, td_tally_label(tally, parent)));
    }
    td_index_clear(&addresses);
}

static const TdMix *finish(TdCoreState *state, const Sums *sums) {
    double time = sums->unknown, packed = 0;
    for (size_t kind = 0; kind < TD_INSTRUCTION_KINDS; kind++)
        time += sums->kinds[kind];
    if (time == 0)
        return NULL;
    TdMix *mix = td_core_allocate(state, 1, sizeof *mix);
    for (size_t kind = 0; kind < TD_INSTRUCTION_KINDS; kind++)
        mix->kinds[kind] = 100 * sums->kinds[kind] / time;
    mix->unknown = 100 * sums->unknown / time;
    size_t commonest = 1;
    for (size_t width = 1; width < N_WIDTHS; width++) {
        packed += sums->arithmetic[width];
        commonest = sums->arithmetic[width] > sums->arithmetic[commonest] ? width : commonest;
    }
    double arithmetic = packed + sums->arithmetic[0];
    mix->vector_share = arithmetic > 0 ? 100 * packed / arithmetic : NAN;
    mix->vector_bits = packed > 0 ? 1U << (commonest - 1) : 0;
    return mix;
}

const TdMix *td_core_mix(TdCoreState *state, const uint32_t *groups, size_t n_groups) {
    Sums all = {0};
    for (size_t i = 0; state->mixes && i < n_groups; i++) {
        const Sums *sums = g_hash_table_lookup(state->mixes, GUINT_TO_POINTER(groups[i]));
        for (size_t kind = 0; sums && kind < TD_INSTRUCTION_KINDS; kind++)
            all.kinds[kind] += sums->kinds[kind];
        for (size_t width = 0; sums && width < N_WIDTHS; width++)
            all.arithmetic[width] += sums->arithmetic[width];
        all.unknown += sums ? sums->unknown : 0;
    }
    return finish(state, &all);
}

void td_core_add_mix(TdCore *core, TdDimension by, const TdMachineCode *code,
                     const GArray *shifts) {
    uint32_t n_addresses = code->addresses->all->len;
    g_autofree uint32_t *first_shift = g_new0(uint32_t, n_addresses + 1);
    for (size_t i = 0; i < shifts->len; i++)
        first_shift[g_array_index(shifts, TdShift, i).address + 1]++;
    for (uint32_t address = 0; address < n_addresses; address++)
        first_shift[address + 1] += first_shift[address];

    core->state->mixes = g_hash_table_new(NULL, NULL);
    Mixer mixer = {core->state, code, by, (const TdShift *)shifts->data, first_shift};
    Sums total = {0};
    for (uint32_t address = 0; address < n_addresses; address++) {
        add_address(&mixer, address, code->addresses->tally, address + 1, &total);
        if (td_dimensions[by].fields & TD_LABEL_DSO)
            add_address(&mixer, address, code->addresses->tally, address + 1, NULL);
    }
    if (td_dimensions[by].source == TD_FROM_SAMPLE)
        add_by_location(&mixer);
    core->total.mix = finish(core->state, &total);
}
