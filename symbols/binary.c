#include "symbols/binary.h"

#include "base/index.h"
#include "symbols/image.h"
#include "symbols/jit_map.h"
#include "symbols/ranges.h"

#include <string.h>

struct TdBinary {
    TdBinaryContext *context;
    TdBinaryKind kind;
    const char *path;
    uint64_t start; /* of its mapping, for a module */
    const char *jit_dump;
    bool prefetched;
    TdIndex rule_numbers; /* by offset */
    GPtrArray *rules;

    GMutex lock; /* for what follows, once it is prefetched */
    TdWanted wanted;
    TdResolver *resolver;
    TdResolver *discarded;
    char *build_id; /* NULL until it is asked for */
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
    g_mutex_init(&binary->lock);
    return binary;
}

void td_binary_free(TdBinary *binary) {
    td_resolver_free(binary->resolver);
    td_resolver_free(binary->discarded);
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

void td_binary_note_jit_dump(TdBinary *binary, const char *path) {
    if (!binary->prefetched)
        binary->jit_dump = path;
}

void td_binary_expect_build_id(TdBinary *binary, const TdBuildId *id) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&binary->lock);
    if (binary->wanted.id.size)
        return;
    binary->wanted.id = *id;
    binary->discarded = g_steal_pointer(&binary->resolver);
}

void td_binary_prefetch(TdBinary *binary) {
    if (binary->prefetched)
        return;
    binary->prefetched = true;
    binary->wanted.from_loader = binary->context->has_loader_mappings;
    if (binary->kind != TD_BINARY_KIND_FUNCTION)
        g_thread_pool_push(binary->context->pool, binary, NULL);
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

static TdResolver *open_resolver(const TdBinary *binary) {
    const TdBinaryContext *context = binary->context;
    switch (binary->kind) {
    case TD_BINARY_KIND_FILE:
        return td_image_of_binary(&context->options, &binary->wanted);
    case TD_BINARY_KIND_VDSO:
        return td_image_of_vdso(&context->options, &binary->wanted);
    case TD_BINARY_KIND_JIT:
        return td_jit_map_open(&context->options, binary->path, binary->jit_dump);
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

size_t td_binary_resolve(TdBinary *binary, uint64_t offset, TdDetail detail, TdSourceFrame *frames,
                         size_t limit) {
    frames[0] = (TdSourceFrame){0};
    TdResolver *resolver = lock_resolver(binary);
    size_t count =
        resolver->resolve ? resolver->resolve(resolver, offset, detail, frames, limit) : 1;
    g_mutex_unlock(&binary->lock);
    return count;
}

const TdFrameRule *td_binary_frame_rule(TdBinary *binary, uint64_t offset) {
    if (binary->kind != TD_BINARY_KIND_FILE && binary->kind != TD_BINARY_KIND_VDSO)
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
