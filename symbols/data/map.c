#include "symbols/data/map.h"

#include "symbols/file_kinds.h"
#include "symbols/ranges.h"

#include <inttypes.h>

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)

#define SMALLEST_BLOCK (128 * KIB)     /* from which glibc's malloc maps a block by itself */
#define LARGEST_FIRST_HEAP (264 * KIB) /* a smaller block, and malloc's padding */
#define FARTHEST_HEAP (GIB + MIB)      /* from the program, under address randomisation */
#define THREAD_HEAP_SIZE (64 * MIB)    /* glibc's, which it aligns them to as well */
#define LARGEST_GUARD (64 * KIB)       /* below a thread's stack: one page */
#define ROOM_FOR_STACK (128 * MIB)     /* that the kernel keeps free below the main one */

typedef struct {
    TdRanges *regions; /* the values are TdDataRegions */
    TdRanges *code;    /* those of them that are a file's code */
    TdRanges *areas;   /* anonymous memory, as the kernel last reported it */
    TdRanges *sizes;   /* at each size of block, `bias` counts those that it has had */
    const char *program;
    uint64_t program_end; /* with its .bss */
    bool is_loaded;       /* the kernel has finished the exec */
    bool has_heap;
    TdRange stack;   /* which is mapped before the program */
    TdRange guarded; /* the last block that was opened above a guard page */
} Process;

struct TdDataMap {
    bool has_tags; /* the top byte of an address is the program's to use */
    GHashTable *processes;
    GHashTable *regions; /* by a text of their fields */
    GStringChunk *strings;
    const TdDataRegion *unknown, *kernel;
};

static const char *keep(TdDataMap *map, const char *text) {
    return text ? g_string_chunk_insert_const(map->strings, text) : NULL;
}

static TdDataRegion *region_of(TdDataMap *map, TdDataRegion wanted) {
    wanted.name = keep(map, wanted.name);
    wanted.path = keep(map, wanted.path);
    g_autofree char *key = g_strdup_printf("%d %p %p %" PRIx64, wanted.kind, (void *)wanted.name,
                                           (void *)wanted.path, wanted.inode);
    TdDataRegion *region = g_hash_table_lookup(map->regions, key);
    if (!region) {
        region = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_insert(map->regions, g_steal_pointer(&key), region);
    }
    return region;
}

static void process_free(void *data) {
    Process *process = data;
    td_ranges_free(process->regions);
    td_ranges_free(process->code);
    td_ranges_free(process->areas);
    td_ranges_free(process->sizes);
    g_free(process);
}

TdDataMap *td_data_map_new(const char *arch) {
    TdDataMap *map = g_new0(TdDataMap, 1);
    map->has_tags = g_strcmp0(arch, "aarch64") == 0 || g_strcmp0(arch, "arm64") == 0;
    map->processes = g_hash_table_new_full(NULL, NULL, NULL, process_free);
    map->regions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    map->strings = g_string_chunk_new(4096);
    map->unknown = region_of(map, (TdDataRegion){TD_DATA_UNKNOWN, .name = "[unmapped]"});
    map->kernel = region_of(map, (TdDataRegion){TD_DATA_KERNEL, .name = "[kernel]"});
    return map;
}

void td_data_map_free(TdDataMap *map) {
    g_hash_table_unref(map->processes);
    g_hash_table_unref(map->regions);
    g_string_chunk_free(map->strings);
    g_free(map);
}

static Process *process_of(TdDataMap *map, int32_t pid) {
    Process *process = g_hash_table_lookup(map->processes, GINT_TO_POINTER(pid));
    if (!process) {
        process = g_new0(Process, 1);
        g_hash_table_insert(map->processes, GINT_TO_POINTER(pid), process);
    }
    return process;
}

static void set_region(TdDataMap *map, Process *process, TdRange range, TdDataKind kind,
                       const char *name) {
    range.value = region_of(map, (TdDataRegion){kind, name, process->program, 0});
    td_ranges_set(&process->regions, &range);
}

/* Its size and its place among the blocks of that size are the same in each run and rank, as its
 * address is not. */
static char *name_block(Process *process, uint64_t size) {
    if (size < SMALLEST_BLOCK)
        return g_strdup("[anon]");
    uint64_t unit = size >= 10 * GIB ? GIB : size >= MIB ? MIB : KIB;
    uint64_t amount = size / unit + (size % unit >= unit / 2);
    const TdRange *earlier = td_ranges_find(process->sizes, amount * unit);
    uint64_t number = earlier ? earlier->bias + 1 : 1;
    td_ranges_set(&process->sizes, &(TdRange){amount * unit, amount * unit + 1, number, process});
    return g_strdup_printf("[anon %" PRIu64 " %s #%" PRIu64 "]", amount,
                           unit == GIB   ? "GiB"
                           : unit == MIB ? "MiB"
                                         : "KiB",
                           number);
}

/* The kernel reports the heap's first pages before it knows them for the heap. */
static bool begins_heap(const Process *process, TdRange block) {
    return process->is_loaded && !process->has_heap && process->program_end &&
           block.start - process->program_end <= FARTHEST_HEAP &&
           block.end - block.start <= LARGEST_FIRST_HEAP;
}

static bool ends_program(const Process *process, TdRange block) {
    const TdRange *below = td_ranges_find(process->regions, block.start - 1);
    const TdDataRegion *region = below ? below->value : NULL;
    return !process->is_loaded && region && !region->name && region->path == process->program;
}

static void add_block(TdDataMap *map, Process *process, TdRange block) {
    if (begins_heap(process, block)) {
        process->has_heap = true;
        set_region(map, process, block, TD_DATA_HEAP, "[heap]");
        return;
    }
    bool is_bss = ends_program(process, block);
    if (is_bss)
        process->program_end = MAX(process->program_end, block.end);
    g_autofree char *name =
        is_bss ? g_strdup("[bss]") : name_block(process, block.end - block.start);
    set_region(map, process, block, TD_DATA_ANONYMOUS, name);
}

/* glibc reserves twice the size, gives back what is out of line, and opens the first pages.
 * Less than that is new where the reserve covers what another thread has just given back. */
static bool begins_thread_heap(TdRange reserved, TdRange opened) {
    uint64_t size = reserved.end - reserved.start;
    return opened.start % THREAD_HEAP_SIZE == 0 && opened.end - opened.start < THREAD_HEAP_SIZE &&
           size >= THREAD_HEAP_SIZE && size <= 2 * THREAD_HEAP_SIZE;
}

/* An area that now begins inside a known one has lost what lay below. */
static void cut_area(TdDataMap *map, Process *process, TdRange known, TdRange area) {
    TdRange block = *td_ranges_find(process->regions, area.start);
    const TdDataRegion *region = block.value;
    /* The kernel joins the unopened rest of a thread's heap to the next one's reserve. */
    if (region->kind == TD_DATA_HEAP)
        return;
    if (region->kind == TD_DATA_ANONYMOUS && begins_thread_heap(block, area)) {
        TdRange heap = {area.start, td_range_end(area.start, THREAD_HEAP_SIZE), 0, process};
        set_region(map, process, heap, TD_DATA_HEAP, "[thread heaps]");
        td_ranges_set(&process->areas, &(TdRange){.start = block.start, .end = block.end});
        td_ranges_set(&process->areas, &heap);
        return;
    }
    td_ranges_set(&process->areas, &(TdRange){.start = known.start, .end = area.start});
    if (block.start == area.start)
        return;
    TdRange opened = {.start = area.start, .end = MIN(area.end, block.end)};
    if (opened.start - block.start <= LARGEST_GUARD)
        process->guarded = opened;
    add_block(map, process, opened);
}

static void add_anonymous(TdDataMap *map, Process *process, TdRange area) {
    const TdRange *known = td_ranges_find(process->areas, area.start);
    if (known)
        cut_area(map, process, *known, area);
    for (uint64_t at = area.start; at < area.end;) {
        known = td_ranges_near(process->areas, at, true);
        uint64_t gap_end = known ? MIN(known->start, area.end) : area.end;
        if (at < gap_end)
            add_block(map, process, (TdRange){.start = at, .end = gap_end});
        at = known ? known->end : area.end;
    }
    area.value = process;
    td_ranges_set(&process->areas, &area);
}

static void add_file(TdDataMap *map, Process *process, const TdMapping *mapping, TdRange range,
                     bool executable) {
    static const char *const shared[] = {"/dev/shm/", "/dev/zero", "/SYSV", "/memfd:", NULL};
    bool is_shared = td_path_has_prefix(mapping->path, shared);
    TdDataRegion *file =
        region_of(map, (TdDataRegion){is_shared ? TD_DATA_SHARED : TD_DATA_FILE, NULL,
                                      mapping->path, is_shared * mapping->inode.number});
    range.value = file;
    td_ranges_set(&process->regions, &range);
    if (executable)
        td_ranges_set(&process->code, &range);
    if (!process->program && !is_shared && !td_is_library_path(file->path)) {
        process->program = file->path;
        set_region(map, process, process->stack, TD_DATA_STACK, "[stack]");
    }
    if (file->path == process->program && !process->is_loaded)
        process->program_end = MAX(process->program_end, range.end);
}

void td_data_map_add(TdDataMap *map, int32_t pid, const TdMapping *mapping, bool executable) {
    static const char *const anonymous[] = {"//anon", "/anon_hugepage", NULL};
    Process *process = process_of(map, pid);
    const char *path = mapping->path;
    TdRange range = {mapping->start, td_range_end(mapping->start, mapping->length),
                     mapping->start - mapping->offset, NULL};
    if (range.start == range.end)
        return;
    if (!*path || td_path_has_prefix(path, anonymous)) {
        td_ranges_set(&process->code, &range);
        add_anonymous(map, process, range);
        return;
    }
    td_ranges_set(&process->areas, &range);
    if (*path != '[') {
        add_file(map, process, mapping, range, executable);
        return;
    }
    bool is_stack = g_str_has_prefix(path, "[stack"), is_heap = g_str_equal(path, "[heap]");
    if (is_stack)
        process->stack = range;
    /* Older kernels take .bss for the heap while they load the program. */
    process->has_heap |= is_heap && process->is_loaded;
    process->is_loaded |= g_str_equal(path, "[vdso]");
    if (is_heap && !process->is_loaded)
        process->program_end = MAX(process->program_end, range.end);
    set_region(map, process, range,
               is_stack  ? TD_DATA_STACK
               : is_heap ? TD_DATA_HEAP
                         : TD_DATA_ANONYMOUS,
               is_stack ? "[stack]" : path);
}

void td_data_map_fork(TdDataMap *map, int32_t parent_pid, int32_t pid) {
    Process *parent = process_of(map, parent_pid);
    if (pid == parent_pid) {
        set_region(map, parent, parent->guarded, TD_DATA_STACK, "[thread stacks]");
        parent->guarded = (TdRange){0};
        return;
    }
    Process *child = g_memdup2(parent, sizeof *parent);
    td_ranges_copy(child->regions);
    td_ranges_copy(child->code);
    td_ranges_copy(child->areas);
    td_ranges_copy(child->sizes);
    g_hash_table_insert(map->processes, GINT_TO_POINTER(pid), child);
}

void td_data_map_exec(TdDataMap *map, int32_t pid) {
    g_hash_table_remove(map->processes, GINT_TO_POINTER(pid));
}

/* A fault that makes the stack grow is sampled before it has grown. */
static const TdRange *find_range(const Process *process, uint64_t address) {
    const TdRange *range = td_ranges_near(process->regions, address, true);
    if (!range || range->start <= address)
        return range;
    const TdDataRegion *region = range->value;
    return g_strcmp0(region->name, "[stack]") == 0 && range->start - address <= ROOM_FOR_STACK
               ? range
               : NULL;
}

/* Variables follow their file's code, in its mappings or, for .bss, past them. Some linkers put
 * constants before it. */
static const TdRange *find_code(const Process *process, const TdDataRegion *region,
                                uint64_t address) {
    const TdRange *code = td_ranges_near(process->code, address, false);
    if (region->kind != TD_DATA_FILE)
        return region->kind == TD_DATA_STACK || region->kind == TD_DATA_SHARED ? NULL : code;
    if (!code || code->value != region)
        code = td_ranges_near(process->code, address, true);
    return code && code->value == region ? code : NULL;
}

TdDataLocation td_data_map_locate(TdDataMap *map, int32_t pid, TdAddressSpace *space,
                                  uint64_t address) {
    const uint64_t tag = UINT64_C(0xff) << 56;
    if (map->has_tags)
        address = address >> 55 & 1 ? address | tag : address & ~tag;
    if (address > INT64_MAX)
        return (TdDataLocation){.region = map->kernel, .address = address};
    const Process *process = process_of(map, pid);
    const TdRange *range = find_range(process, address);
    TdDataLocation location = {.region = range ? range->value : map->unknown, .address = address};
    if (range && location.region->kind == TD_DATA_SHARED)
        location.address -= range->bias;
    const TdRange *code = find_code(process, location.region, address);
    if (code) {
        location.code = td_address_space_locate(space, code->start);
        location.distance = address - code->start;
    }
    return location;
}
