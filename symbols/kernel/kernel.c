#include "symbols/kernel/kernel.h"

#include "base/file.h"
#include "symbols/clones.h"
#include "symbols/elf/symtab.h"
#include "symbols/evidence/clocks.h"
#include "symbols/image.h"
#include "symbols/kernel/kallsyms.h"

#include <string.h>

#define LIVE_TABLE "/proc/kallsyms"

enum {
    LARGEST_NOTES = 1 << 16,
    PAGE_SIZE = 4096,
    LARGEST_GROWTH = 2 << 20,
};

struct TdKernel {
    const TdSymbolOptions *options;
    GMutex lock; /* the resolvers of the kernel and of its modules are used side by side */
    GStringChunk *strings;

    TdWanted wanted;
    const char *anchor; /* NULL if the recording hides the kernel's addresses */
    uint64_t anchor_address, end;

    bool loaded;
    TdBinaryStatus status;
    TdKallsyms *table;
    bool table_is_live;
    uint64_t table_shift; /* added to recorded addresses */
    bool sought_vmlinux;
    TdResolver *vmlinux;
    uint64_t vmlinux_shift;
};

typedef struct {
    TdResolver resolver;
    TdKernel *kernel;
    const char *module;    /* NULL for the core kernel */
    uint64_t module_start; /* in the table */
} KernelResolver;

TdKernel *td_kernel_new(const TdSymbolOptions *options) {
    TdKernel *kernel = g_new0(TdKernel, 1);
    kernel->options = options;
    kernel->strings = g_string_chunk_new(4096);
    kernel->wanted.path = "[kernel.kallsyms]";
    kernel->status = TD_BINARY_MISSING;
    g_mutex_init(&kernel->lock);
    return kernel;
}

void td_kernel_free(TdKernel *kernel) {
    td_resolver_free(kernel->vmlinux);
    td_kallsyms_free(kernel->table);
    g_string_chunk_free(kernel->strings);
    g_mutex_clear(&kernel->lock);
    g_free(kernel);
}

void td_kernel_expect_build_id(TdKernel *kernel, const char *path, const TdBuildId *id) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&kernel->lock);
    kernel->wanted.path = g_string_chunk_insert_const(kernel->strings, path);
    kernel->wanted.id = *id;
}

void td_kernel_expect_layout(TdKernel *kernel, const char *anchor, uint64_t address, uint64_t end) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&kernel->lock);
    kernel->anchor = g_string_chunk_insert_const(kernel->strings, anchor);
    kernel->anchor_address = address;
    kernel->end = end;
}

/* Whether the ELF notes that the running kernel shows at `path` hold this build-id. */
static bool is_running(const char *path, const TdBuildId *id) {
    size_t size = 0;
    g_autofree char *notes = td_read_regular(path, LARGEST_NOTES, &size, NULL);
    GElf_Nhdr note;
    for (size_t at = 0; notes && at + sizeof note <= size;) {
        memcpy(&note, notes + at, sizeof note);
        size_t name = at + sizeof note;
        size_t value = name + ((size_t)note.n_namesz + 3) / 4 * 4;
        at = value + ((size_t)note.n_descsz + 3) / 4 * 4;
        if (at <= size && note.n_type == NT_GNU_BUILD_ID && g_str_equal(notes + name, "GNU")) {
            TdBuildId running = td_build_id_from(notes + value, note.n_descsz);
            return td_build_id_equal(&running, id);
        }
    }
    return false;
}

/* Takes `table`. One that the user or the recording supplied may do without the anchor. */
static bool use_table(TdKernel *kernel, TdKallsyms *table, bool supplied) {
    g_autoptr(TdKallsyms) owned = table;
    if (table && td_kallsyms_is_zeroed(table))
        kernel->status = TD_BINARY_RESTRICTED;
    if (!table || td_kallsyms_is_empty(table))
        return false;
    uint64_t anchor = kernel->anchor ? td_kallsyms_address_of(table, kernel->anchor) : 0;
    if (!anchor && !supplied)
        return false;
    kernel->table_shift = anchor ? anchor - kernel->anchor_address : 0;
    kernel->table = g_steal_pointer(&owned);
    return true;
}

static bool use_supplied_table(TdKernel *kernel) {
    const TdSymbolOptions *options = kernel->options;
    /* The running kernel's table can be checked, so it is, even when it is asked for. */
    if (options->kallsyms &&
        !(g_str_equal(options->kallsyms, LIVE_TABLE) && kernel->wanted.id.size))
        return use_table(kernel, td_kallsyms_open(options->kallsyms, false), true);
    if (!options->kcore_dir)
        return false;
    g_autofree char *path = g_build_filename(options->kcore_dir, "kallsyms", NULL);
    return use_table(kernel, td_kallsyms_open(path, true), true);
}

static bool use_cached_table(TdKernel *kernel) {
    g_autoptr(GPtrArray) paths = td_search_kallsyms_paths(kernel->options, &kernel->wanted.id);
    for (guint i = 0; i < paths->len; i++)
        if (use_table(kernel, td_kallsyms_open(paths->pdata[i], true), false))
            return true;
    return false;
}

static uint64_t distance_to(const TdKernel *kernel, const char *symbol, uint64_t address) {
    uint64_t other = td_kallsyms_address_of(kernel->table, symbol);
    return MAX(other, address) - MIN(other, address);
}

/* Without a build-id, two of three must agree: the release, the address and the size. An old perf
 * gives an end that is far off. One that is only a little off is another build's. */
static bool resembles_recorded_kernel(const TdKernel *kernel) {
    uint64_t end = kernel->end + kernel->table_shift;
    uint64_t from_text = distance_to(kernel, "_etext", end);
    uint64_t from_data = distance_to(kernel, "_edata", end);
    uint64_t off = MIN(from_text, from_data);
    int agreed =
        td_is_running_release(kernel->options->kernel_release) + (kernel->table_shift == 0);
    return off == 0 ? agreed > 0 : agreed == 2 && off > LARGEST_GROWTH;
}

static bool use_live_table(TdKernel *kernel) {
    const TdBuildId *id = &kernel->wanted.id;
    if (id->size ? !is_running("/sys/kernel/notes", id)
                 : kernel->options->kernel_release &&
                       !td_is_running_release(kernel->options->kernel_release))
        return false;
    if (!use_table(kernel, td_kallsyms_open(LIVE_TABLE, true), false))
        return false;
    kernel->table_is_live = id->size || resembles_recorded_kernel(kernel);
    if (!kernel->table_is_live)
        g_clear_pointer(&kernel->table, td_kallsyms_free);
    return kernel->table_is_live;
}

static TdResolver *vmlinux(TdKernel *kernel) {
    if (kernel->sought_vmlinux || (!kernel->anchor && !kernel->options->vmlinux))
        return kernel->vmlinux;
    kernel->sought_vmlinux = true;
    bool mismatch = false;
    g_autoptr(TdElfFile) file = td_search_vmlinux(kernel->options, &kernel->wanted, &mismatch);
    if (mismatch)
        kernel->status = TD_BINARY_MISMATCH;
    TdSymtab symtab = td_symtab_open(file, SHT_SYMTAB);
    uint64_t anchor = 0;
    if (!file || (kernel->anchor && !td_symtab_value_of(&symtab, kernel->anchor, &anchor)))
        return NULL;
    kernel->vmlinux_shift = anchor - kernel->anchor_address;
    kernel->vmlinux = td_image_by_address(kernel->options, &kernel->wanted, g_steal_pointer(&file));
    return kernel->vmlinux;
}

static void load_table(TdKernel *kernel) {
    if (kernel->loaded)
        return;
    kernel->loaded = true;
    if (use_supplied_table(kernel))
        return;
    /* A table from another boot would give believable names that are all wrong. */
    if (!kernel->anchor)
        kernel->status = TD_BINARY_RESTRICTED;
    else if (!use_cached_table(kernel))
        use_live_table(kernel);
}

static void name_from_table(TdKernel *kernel, uint64_t address, const char *module,
                            TdSourceFrame *frame) {
    TdKernelSymbol symbol;
    if (!kernel->table || !td_kallsyms_find(kernel->table, address, &symbol) ||
        g_strcmp0(symbol.module, module) != 0)
        return;
    const char *name = g_string_chunk_insert_const(kernel->strings, symbol.name);
    frame->symbol = td_source_symbol(name, kernel->strings);
    if (symbol.ordinal > 1) {
        g_autofree char *unit = g_strdup_printf("#%u", symbol.ordinal);
        frame->unit = g_string_chunk_insert_const(kernel->strings, unit);
    }
}

static bool names_from_vmlinux(TdKernel *kernel) {
    return (!kernel->table || (kernel->options->vmlinux && !kernel->options->kallsyms)) &&
           vmlinux(kernel);
}

static size_t resolve(TdResolver *resolver, uint64_t offset, TdDetail detail, TdSourceFrame *frames,
                      size_t limit) {
    const KernelResolver *part = (KernelResolver *)resolver;
    TdKernel *kernel = part->kernel;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&kernel->lock);
    if (part->module)
        name_from_table(kernel, part->module_start + offset, part->module, frames);
    else if (names_from_vmlinux(kernel) || (detail && vmlinux(kernel)))
        return kernel->vmlinux->resolve(kernel->vmlinux, offset + kernel->vmlinux_shift, detail,
                                        frames, limit);
    else
        name_from_table(kernel, offset + kernel->table_shift, NULL, frames);
    return 1;
}

static TdResolver *new_resolver(TdKernel *kernel, const char *module, uint64_t module_start) {
    KernelResolver *part = g_new(KernelResolver, 1);
    *part = (KernelResolver){{.resolve = resolve}, kernel, module, module_start};
    return &part->resolver;
}

TdResolver *td_kernel_resolver(TdKernel *kernel) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&kernel->lock);
    load_table(kernel);
    if (!names_from_vmlinux(kernel) && !kernel->table)
        return td_resolver_none(kernel->status);
    return new_resolver(kernel, NULL, 0);
}

/* Where the table has the module that was recorded at `start`, or 0. */
static uint64_t module_start_in_table(TdKernel *kernel, const TdWanted *wanted, const char *name,
                                      uint64_t start, bool other_build_seen) {
    uint64_t first = kernel->table ? td_kallsyms_module_start(kernel->table, name) : 0;
    bool in_place = first - start < wanted->mapped_to && kernel->table_shift == 0;
    uint64_t moved_start = first - first % PAGE_SIZE;
    if (kernel->table_is_live && wanted->id.size) {
        g_autofree char *notes = g_strdup_printf("/sys/module/%s/notes/.note.gnu.build-id", name);
        return is_running(notes, &wanted->id) ? moved_start : 0;
    }
    /* A module can be rebuilt under a kernel that stays the same. */
    if (other_build_seen && !in_place)
        return 0;
    bool same_place = in_place && (moved_start == start || start % PAGE_SIZE != 0);
    return same_place ? start : moved_start;
}

TdResolver *td_kernel_module_resolver(TdKernel *kernel, const TdWanted *wanted, const char *name,
                                      uint64_t start) {
    TdResolver *file = td_image_of_binary(kernel->options, wanted);
    if (file->status == TD_BINARY_OK && wanted->id.size)
        return file;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&kernel->lock);
    load_table(kernel);
    uint64_t in_table =
        module_start_in_table(kernel, wanted, name, start, file->status == TD_BINARY_MISMATCH);
    if (!in_table)
        return file;
    td_resolver_free(file);
    return new_resolver(kernel, g_string_chunk_insert_const(kernel->strings, name), in_table);
}
