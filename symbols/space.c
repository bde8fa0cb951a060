#include "symbols/space.h"

#include "symbols/binary.h"
#include "symbols/file_kinds.h"

#include <string.h>

enum {
    PAGE_BITS = 12,
    HUGE_PAGE_SIZE = 2 << 20,
};

TdAddressSpace *td_address_space_new(uint64_t *last_version) {
    TdAddressSpace *space = g_new0(TdAddressSpace, 1);
    space->last_version = last_version;
    return space;
}

void td_address_space_free(TdAddressSpace *space) {
    td_address_space_reset(space);
    g_free(space);
}

void td_address_space_reset(TdAddressSpace *space) {
    td_ranges_free(space->lasting);
    td_ranges_free(space->ordinary);
    td_ranges_free(space->compiled);
    *space = (TdAddressSpace){.last_version = space->last_version};
}

void td_address_space_inherit(TdAddressSpace *space, TdAddressSpace *parent) {
    parent->owns_version = false;
    TdAddressSpace copy = *parent;
    td_ranges_copy(copy.lasting);
    td_ranges_copy(copy.ordinary);
    td_ranges_copy(copy.compiled);
    td_address_space_reset(space);
    *space = copy;
}

uint64_t td_address_space_version(const TdAddressSpace *space) {
    return space->version;
}

static bool same_placement(const TdRange *a, const TdRange *b) {
    return a && b && a->value == b->value && a->bias == b->bias;
}

static bool may_have_been_located(const TdAddressSpace *space, const TdRange *range) {
    uint64_t first = range->start >> PAGE_BITS, last = (range->end - 1) >> PAGE_BITS;
    if (last - first >= TD_PAGE_MARKS)
        return true;
    for (uint64_t page = first; page <= last; page++)
        if (space->located[page % TD_PAGE_MARKS / 64] >> page % 64 & 1)
            return true;
    return false;
}

static void note_change(TdAddressSpace *space, const TdRange *range) {
    space->recent = (TdRange){0};
    if (space->owns_version && !may_have_been_located(space, range))
        return;
    space->version = ++*space->last_version;
    space->owns_version = true;
    memset(space->located, 0, sizeof space->located);
}

/* JITs change their pages' protection all the time, which moves nothing. */
static void set(TdAddressSpace *space, TdRanges **ranges, const TdRange *range) {
    const TdRange *old = td_ranges_find(*ranges, range->start);
    if (same_placement(old, range) && old->end >= range->end)
        return;
    td_ranges_set(ranges, range);
    note_change(space, range);
}

void td_address_space_map(TdAddressSpace *space, const TdRange *range) {
    set(space, &space->ordinary, range);
}

static bool is_huge_pages(const TdRange *range) {
    return range->start % HUGE_PAGE_SIZE == 0 && range->end % HUGE_PAGE_SIZE == 0;
}

static bool is_anonymous(const TdRange *range) {
    return td_binary_kind(range->value) == TD_BINARY_KIND_JIT;
}

static const TdRange *find(const TdAddressSpace *space, uint64_t address) {
    const TdRange *range = td_ranges_find(space->lasting, address);
    return range ? range : td_ranges_find(space->ordinary, address);
}

/* Text that was moved to huge pages before perf attached shows as a hole in the file's mapping. */
static uint64_t start_with_moved_text(const TdAddressSpace *space, const TdRange *range) {
    const TdRange *hole = find(space, range->start - 1);
    bool moved = hole && is_anonymous(hole) && is_huge_pages(hole) &&
                 same_placement(find(space, hole->start - 1), range);
    return moved ? hole->start : range->start;
}

void td_address_space_map_file(TdAddressSpace *space, const TdRange *range) {
    const char *path = td_binary_path(range->value);
    if (!space->has_files && !td_is_library_path(path))
        space->program = range->value;
    space->has_files = true;

    TdRange whole = *range;
    whole.start = start_with_moved_text(space, range);
    /* `perf inject --jit` lays a file over each function of a JIT's anonymous memory. */
    if (range->value == space->program || td_is_injected_path(path)) {
        set(space, &space->lasting, &whole);
        return;
    }
    td_ranges_set(&space->lasting, &(TdRange){.start = whole.start, .end = whole.end});
    td_ranges_set(&space->ordinary, &whole);
    note_change(space, &whole);
}

void td_address_space_set_jit(TdAddressSpace *space, TdBinary *jit) {
    if (space->jit && space->jit != jit)
        note_change(space, &(TdRange){.end = UINT64_MAX});
    space->jit = jit;
}

void td_address_space_map_anonymous(TdAddressSpace *space, const TdRange *range) {
    /* Unmapping is not recorded, so a library under other anonymous memory has been closed. */
    const TdRange *old = td_ranges_find(space->ordinary, range->start);
    bool moved_text = old && !is_anonymous(old) && is_huge_pages(range) && range->end <= old->end;
    if (!moved_text)
        set(space, &space->ordinary, range);
}

void td_address_space_map_compiled(TdAddressSpace *space, const TdRange *range) {
    if (range->start < range->end)
        set(space, &space->compiled, range);
}

/* Leaves out the parts of an ordinary range that a lasting one covers. */
static void remember(TdAddressSpace *space, TdRange range, uint64_t address) {
    const TdRange *below = td_ranges_near(space->lasting, address, false);
    const TdRange *above = td_ranges_near(space->lasting, address, true);
    if (below && below->end <= address)
        range.start = MAX(range.start, below->end);
    if (above && above->start > address)
        range.end = MIN(range.end, above->start);
    space->recent = range;
}

static G_GNUC_NO_INLINE TdLocation search(TdAddressSpace *space, uint64_t address) {
    const TdRange *range = find(space, address);
    if (!range)
        return (TdLocation){.offset = address};
    TdLocation location = {range->value, address - range->bias};
    if (space->jit && is_anonymous(range)) {
        const TdRange *function = td_ranges_find(space->compiled, address);
        if (function)
            location = (TdLocation){function->value, address - function->bias};
        else if (range->value != space->jit)
            location = (TdLocation){space->jit, address | TD_INHERITED_MEMORY};
    } else {
        remember(space, *range, address);
    }
    td_binary_prefetch(location.binary);
    return location;
}

TdLocation td_address_space_locate(TdAddressSpace *space, uint64_t address) {
    uint64_t page = address >> PAGE_BITS;
    space->located[page % TD_PAGE_MARKS / 64] |= UINT64_C(1) << page % 64;
    const TdRange *recent = &space->recent;
    return address - recent->start < recent->end - recent->start
               ? (TdLocation){recent->value, address - recent->bias}
               : search(space, address);
}
