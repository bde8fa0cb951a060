#include "symbols/binary.h"

#include "base/index.h"
#include "symbols/elf/sections.h"
#include "symbols/file_kinds.h"
#include "symbols/image.h"
#include "symbols/jit/map.h"
#include "symbols/jit/names.h"
#include "symbols/jit/search.h"
#include "symbols/ranges.h"

#include <string.h>

struct TdBinary {
    TdBinaryContext *context;
    TdBinaryKind kind;
    const char *path;
    uint64_t start; /* of its mapping, for a module */
    struct {
        bool has_process;
        uint64_t began;
        TdBinary *inherited; /* older than this one */
        TdBinaryStatus dump_status;
        bool is_first;
    } jit;
    bool prefetched;
    TdIndex rule_numbers; /* by offset */
    GPtrArray *rules;

    GMutex lock; /* for what follows, once it is prefetched */
    TdWanted wanted;
    TdResolver *resolver;
    TdResolver *discarded;
    TdJitNames *injected_names; /* NULL for other binaries */
    char *build_id;             /* NULL until it is asked for */
};

typedef struct {
    TdResolver resolver;
    const char *name;
} Function;

TdBinary *td_binary_new(TdBinaryContext *context, TdBinaryKind kind, const char *path,
                        const TdWanted *wanted) {
    TdBinary *binary = g_new(TdBinary, 1);
    *binary = (TdBinary){.context = context, .kind = kind, .path = path, .wanted = *wanted};
    binary->rules = g_ptr_array_new_with_free_func(g_free);
    binary->jit.dump_status = TD_BINARY_MISSING;
    if (td_is_injected_path(path)) {
        binary->injected_names = td_jit_names_new();
        binary->wanted.seen = (TdSighting){0};
    }
    g_mutex_init(&binary->lock);
    return binary;
}

TdBinary *td_binary_of_jit_dump(TdBinaryContext *context, const char *path, TdResolver *resolver) {
    TdBinary *binary = td_binary_new(context, TD_BINARY_KIND_JIT_DUMP, path, &(TdWanted){0});
    binary->resolver = resolver;
    binary->prefetched = true;
    return binary;
}

void td_binary_free(TdBinary *binary) {
    td_resolver_free(binary->resolver);
    td_resolver_free(binary->discarded);
    td_jit_names_free(binary->injected_names);
    td_index_clear(&binary->rule_numbers);
    g_ptr_array_unref(binary->rules);
    g_free(binary->build_id);
    g_mutex_clear(&binary->lock);
    g_free(binary);
}

TdBinaryKind td_binary_kind(const TdBinary *binary) {
    return binary->kind;
}

const char *td_binary_path(const TdBinary *binary) {
    return binary->path;
}

bool td_binary_is_file(const TdBinary *binary) {
    return binary->kind == TD_BINARY_KIND_FILE;
}

void td_binary_note_mapping(TdBinary *binary, const TdMapping *mapping) {
    /* Later mappings are left out, or the result would depend on when the loading ran. */
    if (binary->prefetched)
        return;
    TdWanted *wanted = &binary->wanted;
    wanted->mapped_from =
        wanted->mapped_to ? MIN(wanted->mapped_from, mapping->offset) : mapping->offset;
    wanted->mapped_to = MAX(wanted->mapped_to, td_range_end(mapping->offset, mapping->length));
    binary->start = mapping->start;
}

void td_binary_note_process(TdBinary *binary, uint64_t began, TdBinary *inherited) {
    if (binary->prefetched || binary->jit.has_process)
        return;
    binary->jit.has_process = true;
    binary->jit.began = began;
    binary->jit.inherited = inherited;
}

void td_binary_note_jit_dump(TdBinary *binary, TdBinaryStatus status) {
    if (!binary->prefetched)
        binary->jit.dump_status = status;
}

void td_binary_expect_build_id(TdBinary *binary, const TdBuildId *id) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&binary->lock);
    if (binary->wanted.id.size || binary->wanted.id_is_listed)
        return;
    binary->wanted.id_is_listed = true;
    binary->wanted.id = *id;
    binary->discarded = g_steal_pointer(&binary->resolver);
}

static void prefetch(TdBinary *binary) {
    binary->prefetched = true;
    binary->wanted.from_loader = binary->context->has_loader_mappings;
    if (!binary->wanted.seen.time)
        binary->wanted.seen.time = binary->context->now;
    if (binary->kind == TD_BINARY_KIND_JIT) {
        binary->jit.is_first = !binary->context->has_run_jit;
        binary->context->has_run_jit = true;
    }
    if (binary->kind != TD_BINARY_KIND_FUNCTION)
        g_thread_pool_push(binary->context->pool, binary, NULL);
}

void td_binary_prefetch(TdBinary *binary) {
    for (; binary && !binary->prefetched; binary = binary->jit.inherited)
        prefetch(binary);
}

static size_t resolve_function(TdResolver *resolver, uint64_t offset G_GNUC_UNUSED,
                               TdDetail detail G_GNUC_UNUSED, TdSourceFrame *frames,
                               size_t limit G_GNUC_UNUSED) {
    frames->symbol = ((Function *)resolver)->name;
    return 1;
}

static TdResolver *function_resolver(const char *name) {
    Function *function = g_new(Function, 1);
    *function = (Function){{.resolve = resolve_function}, name};
    return &function->resolver;
}

static TdResolver *open_jit_map(const TdBinary *binary) {
    const TdSighting *seen = &binary->wanted.seen;
    TdProcess process = {seen->provenance, binary->context->outcome, seen->pid, binary->jit.began,
                         seen->time};
    bool stale = false;
    g_autofree char *path = td_search_jit_map(&binary->context->options, &process, binary->path,
                                              binary->jit.is_first, &stale);
    return path ? td_jit_map_open(path)
                : td_resolver_none(stale ? TD_BINARY_MISMATCH : binary->jit.dump_status);
}

static TdResolver *open_resolver(TdBinary *binary) {
    const TdBinaryContext *context = binary->context;
    switch (binary->kind) {
    case TD_BINARY_KIND_FILE:
        td_search_check_listed_id(&context->options, &binary->wanted);
        return td_image_of_binary(&context->options, &binary->wanted);
    case TD_BINARY_KIND_VDSO:
        return td_image_of_vdso(&context->options, &binary->wanted);
    case TD_BINARY_KIND_JIT:
        return open_jit_map(binary);
    case TD_BINARY_KIND_KERNEL:
        return td_kernel_resolver(context->kernel);
    case TD_BINARY_KIND_MODULE: {
        g_autofree char *name = g_strndup(binary->path + 1, strlen(binary->path) - 2);
        return td_kernel_module_resolver(context->kernel, &binary->wanted, name, binary->start);
    }
    default:
        return function_resolver(binary->path);
    }
}

/* The caller unlocks the binary. */
static TdResolver *lock_resolver(TdBinary *binary) {
    g_mutex_lock(&binary->lock);
    if (!binary->resolver)
        binary->resolver = open_resolver(binary);
    return binary->resolver;
}

void td_binary_load(TdBinary *binary) {
    lock_resolver(binary);
    g_mutex_unlock(&binary->lock);
}

TdBinaryStatus td_binary_status(TdBinary *binary) {
    TdBinaryStatus status = lock_resolver(binary)->status;
    g_mutex_unlock(&binary->lock);
    return status;
}

const char *td_binary_build_id(TdBinary *binary) {
    const TdResolver *resolver = lock_resolver(binary);
    const TdBuildId *id = resolver->id.size ? &resolver->id : &binary->wanted.id;
    if (!binary->build_id && id->size)
        binary->build_id = td_build_id_text(id, id->size);
    g_mutex_unlock(&binary->lock);
    return binary->build_id;
}

static size_t resolve(TdBinary *binary, uint64_t offset, TdDetail detail, TdSourceFrame *frames,
                      size_t limit) {
    frames[0] = (TdSourceFrame){0};
    TdResolver *resolver = lock_resolver(binary);
    size_t count =
        resolver->resolve ? resolver->resolve(resolver, offset, detail, frames, limit) : 1;
    for (size_t i = 0; binary->injected_names && i < count; i++)
        td_jit_names_fill(binary->injected_names, frames[i].symbol, &frames[i]);
    g_mutex_unlock(&binary->lock);
    return count;
}

size_t td_binary_resolve(TdBinary *binary, uint64_t offset, TdDetail detail, TdSourceFrame *frames,
                         size_t limit) {
    bool inherited = binary->kind == TD_BINARY_KIND_JIT && offset & TD_INHERITED_MEMORY;
    if (inherited)
        offset -= TD_INHERITED_MEMORY;
    size_t count = resolve(binary, offset, detail, frames, limit);
    while (inherited && !frames->symbol && (binary = binary->jit.inherited))
        count = resolve(binary, offset, detail, frames, limit);
    return count;
}

bool td_binary_variable(TdBinary *binary, uint64_t offset, uint64_t distance,
                        TdVariable *variable) {
    TdResolver *resolver = lock_resolver(binary);
    bool found =
        resolver->find_variable && resolver->find_variable(resolver, offset, distance, variable);
    g_mutex_unlock(&binary->lock);
    return found;
}

const TdFrameRule *td_binary_frame_rule(TdBinary *binary, uint64_t offset) {
    if (binary->kind != TD_BINARY_KIND_FILE && binary->kind != TD_BINARY_KIND_VDSO &&
        binary->kind != TD_BINARY_KIND_JIT_DUMP)
        return NULL;
    uint32_t number = td_index_get(&binary->rule_numbers, offset);
    if (number == TD_NONE) {
        number = binary->rules->len;
        td_index_set(&binary->rule_numbers, offset, number);
        TdResolver *resolver = lock_resolver(binary);
        g_ptr_array_add(binary->rules,
                        resolver->frame_rule ? resolver->frame_rule(resolver, offset) : NULL);
        g_mutex_unlock(&binary->lock);
    }
    return binary->rules->pdata[number];
}

static const TdElfFile *code_file(TdBinary *binary) {
    if (!td_binary_is_file(binary))
        return NULL;
    const TdElfFile *file = lock_resolver(binary)->code;
    g_mutex_unlock(&binary->lock);
    return file;
}

bool td_binary_address_of(TdBinary *binary, uint64_t offset, uint64_t *address) {
    const TdElfFile *file = code_file(binary);
    return file && td_elf_address_of(file, offset, address);
}

bool td_binary_offset_of(TdBinary *binary, uint64_t address, uint64_t *offset) {
    const TdElfFile *file = code_file(binary);
    const GElf_Phdr *segment = file ? td_elf_segment_at(file, address) : NULL;
    if (segment)
        *offset = address - segment->p_vaddr + segment->p_offset;
    return segment != NULL;
}

const uint8_t *td_binary_bytes(TdBinary *binary, uint64_t address, size_t size) {
    const TdElfFile *file = code_file(binary);
    TdElfCursor bytes = file ? td_elf_bytes_at(file, address) : (TdElfCursor){0};
    return !bytes.failed && size <= bytes.left ? bytes.at : NULL;
}

const char *td_binary_architecture(TdBinary *binary) {
    const TdElfFile *file = code_file(binary);
    unsigned machine = file ? file->header.e_machine : EM_NONE;
    return machine == EM_X86_64    ? "x86_64"
           : machine == EM_386     ? "i686"
           : machine == EM_AARCH64 ? "aarch64"
                                   : NULL;
}

size_t td_binary_extents(TdBinary *binary, uint64_t address, TdExtent extents[TD_MOST_EXTENTS]) {
    TdResolver *resolver = lock_resolver(binary);
    size_t count = resolver->code ? resolver->extents(resolver, address, extents) : 0;
    g_mutex_unlock(&binary->lock);
    return count;
}

uint64_t td_binary_main(TdBinary *binary) {
    TdResolver *resolver = lock_resolver(binary);
    uint64_t address = resolver->code ? resolver->find_main(resolver) : 0;
    g_mutex_unlock(&binary->lock);
    return address;
}

bool td_binary_has_quick_lines(TdBinary *binary) {
    TdResolver *resolver = lock_resolver(binary);
    bool quick = resolver->code && resolver->has_quick_lines(resolver);
    g_mutex_unlock(&binary->lock);
    return quick;
}
