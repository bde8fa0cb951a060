#include "profile/load/mappings.h"

static bool maps_host_code(const TdRecord *record) {
    return record->mmap.executable && record->mode != TD_MODE_GUEST_KERNEL &&
           record->mode != TD_MODE_GUEST_USER;
}

/* A fault is reported by the main pass. */
static void look_ahead(const char *path, TdOutcome *outcome) {
    g_autoptr(TdReader) reader = td_reader_open(path, NULL);
    for (const TdRecord *record; reader && (record = td_reader_next(reader, NULL));) {
        if (record->type == TD_RECORD_MMAP && maps_host_code(record))
            td_outcome_note_mapping(outcome, record->mmap.path, &record->mmap.inode);
        else if (record->type == TD_RECORD_EXIT && record->pid == record->tid)
            td_outcome_note_exit(outcome, record->pid);
    }
}

void td_begin_mappings(TdSymbols *symbols, const TdReader *reader, const char *path) {
    const TdProvenance *provenance = &td_reader_info(reader)->provenance;
    bool is_file = provenance->file.inode.number && !g_str_equal(path, "-");
    td_symbols_set_provenance(symbols, provenance,
                              is_file ? td_outcome_new(look_ahead, path) : NULL);
}

static void observe_mapping(TdSymbols *symbols, const TdRecord *record) {
    if (!maps_host_code(record))
        return;
    TdMapping mapping = {record->mmap.start, record->mmap.length,   record->mmap.offset,
                         record->mmap.path,  record->mmap.build_id, record->mmap.inode};
    td_symbols_map(symbols, record->mode == TD_MODE_KERNEL ? TD_KERNEL_PID : record->pid, &mapping);
}

void td_observe_mappings(TdSymbols *symbols, const TdRecord *record) {
    td_symbols_advance(symbols, record->time);
    switch (record->type) {
    case TD_RECORD_MMAP:
        observe_mapping(symbols, record);
        break;
    case TD_RECORD_BUILD_ID:
        if (record->mode != TD_MODE_GUEST_KERNEL && record->mode != TD_MODE_GUEST_USER)
            td_symbols_expect_build_id(symbols, record->build_id.path, &record->build_id.id);
        break;
    case TD_RECORD_KERNEL_SYMBOL:
        if (!record->kernel_symbol.removed)
            td_symbols_add_kernel_symbol(symbols, record->kernel_symbol.start,
                                         record->kernel_symbol.length, record->kernel_symbol.name);
        break;
    default:
        break;
    }
}
