#include "profile/load/mappings.h"

static void observe_mapping(TdSymbols *symbols, const TdRecord *record) {
    if (!record->mmap.executable || record->mode == TD_MODE_GUEST_KERNEL ||
        record->mode == TD_MODE_GUEST_USER)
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
