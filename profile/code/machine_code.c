#include "profile/code/machine_code.h"

#include "base/error.h"
#include "profile/code/builds.h"
#include "profile/memory/instructions.h"
#include "profile/tally/moves.h"

/* `opened` has the binaries by td_build_of(). */
static TdBinary *open_binary(const TdMachineCode *code, GHashTable *opened,
                             const TdLabel *location) {
    void *key = GSIZE_TO_POINTER(td_build_of(location));
    TdBinary *binary = g_hash_table_lookup(opened, key);
    if (!binary) {
        binary = td_symbols_open(code->symbols, location->dso, location->build_id);
        g_hash_table_insert(opened, key, binary);
    }
    return binary;
}

static void list_addresses(TdMachineCode *code, const TdTally *stored, bool is_fresh) {
    const TdLabels *labels = code->profile->labels;
    g_autoptr(GHashTable) opened = g_hash_table_new(NULL, NULL);
    for (uint32_t key = 1; key < td_tally_n_keys(stored); key++) {
        uint32_t parent = td_tally_parent(stored, key), location = td_tally_label(stored, key);
        if (parent == TD_TALLY_ROOT)
            continue;
        const TdLabel *label = td_labels_get(labels, location);
        TdAddress address = {{NULL, label->offset}, td_tally_label(stored, parent)};
        if (td_labels_get(labels, address.function)->symbol && label->offset && label->dso &&
            (label->build_id || is_fresh))
            address.location.binary = open_binary(code, opened, label);
        td_tally_merge_key(code->addresses->tally, td_addresses_add(code->addresses, address),
                           stored, key, NULL);
        g_array_append_val(code->locations, location);
    }
}

TdMachineCode *td_machine_code_open(TdProfile *profile, const TdSymbolOptions *options,
                                    bool is_fresh, bool raw, GError **error) {
    const TdTally *stored = td_profile_tally(profile, TD_LOCATIONS_SHAPE);
    if (!stored) {
        g_set_error_literal(
            error, TD_ERROR, TD_ERROR_UNSUPPORTED,
            td_profile_is_counting(profile)
                ? "instructions need samples, and perf stat takes none; use perf record"
                : "the saved profile does not keep the addresses of its samples; use the "
                  "recording, or save it again from that");
        return NULL;
    }
    TdSymbolOptions own = *options;
    own.arch = profile->machine.arch;
    own.kernel_release = profile->machine.kernel_release;
    TdSymbols *symbols = td_symbols_new(&own, error);
    if (!symbols)
        return NULL;
    TdMachineCode *code = g_new(TdMachineCode, 1);
    *code = (TdMachineCode){profile,
                            symbols,
                            td_bodies_new(),
                            td_addresses_new(profile),
                            g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                            raw};
    list_addresses(code, stored, is_fresh);
    return code;
}

void td_machine_code_free(TdMachineCode *code) {
    g_array_unref(code->locations);
    td_addresses_free(code->addresses);
    td_bodies_free(code->bodies);
    td_symbols_free(code->symbols);
    g_free(code);
}

uint32_t td_machine_code_row(const TdMachineCode *code, TdDimension by, const TdShift *shift,
                             uint32_t instruction) {
    TdLabels *labels = code->profile->labels;
    TdBody *body = shift->body;
    uint32_t function = g_array_index(code->addresses->all, TdAddress, shift->address).function;
    if (by == TD_BY_FUNCTION)
        return function;
    TdLabel whole = *td_labels_get(labels, function);
    g_autofree char *text = NULL;
    if (body && by == TD_BY_LOOP) {
        TdSourceFrame own;
        td_binary_resolve(body->binary, td_body_location(body, instruction).offset, 0, &own, 1);
        whole = td_loop_label(&own, whole.dso,
                              td_body_loop(body, td_code_loop_of(body->code, instruction)));
    } else if (body && td_dimensions[by].fields & TD_LABEL_FILE) {
        TdSourceFrame source;
        td_binary_resolve(body->binary, td_body_location(body, instruction).offset, TD_DETAIL_LINES,
                          &source, 1);
        whole.file = source.file;
        whole.number = (int32_t)source.line;
    }
    if (body && by == TD_BY_INSTRUCTION) {
        whole.offset = body->code->instructions[instruction].address;
        whole.build_id = td_binary_build_id(body->binary);
        whole.kind = td_instruction_kind_name(body->code->instructions[instruction].kind);
        text = td_code_text(body->code, instruction);
        whole.text = text;
    }
    TdLabel label = td_label_as(by, &whole);
    return td_labels_intern(labels, &label);
}

void td_machine_code_add_instructions(const TdMachineCode *code) {
    TdProfile *profile = code->profile;
    g_autoptr(GArray) shifts =
        td_shift_samples(profile, code->addresses, code->bodies, NULL, code->raw);
    g_autoptr(TdMoves) moves = td_moves_new(profile->n_series);
    TdIndex rows = {0};
    for (size_t i = 0; i < shifts->len; i++) {
        const TdShift *shift = &g_array_index(shifts, TdShift, i);
        uint32_t row = td_machine_code_row(code, TD_BY_INSTRUCTION, shift, shift->charged);
        td_moves_add(moves, shift->address, (TdRoute){1, 1, &row}, shift->series, shift->samples);
        td_note_instruction(code, shift, row, &rows);
    }
    td_tally_move(td_profile_open_tally(profile, (TdShape){1, {TD_BY_INSTRUCTION}, 0}),
                  code->addresses->tally, moves, false);
    TdTally *accesses = td_accesses_by_instruction(code, &rows);
    if (accesses)
        g_ptr_array_add(profile->tallies, accesses);
    td_index_clear(&rows);
}
