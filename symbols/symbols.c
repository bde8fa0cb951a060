/* Sorts a recording's mappings into binaries and address spaces. */
#include "symbols/symbols.h"

#include "base/error.h"
#include "base/file.h"
#include "base/index.h"
#include "symbols/binary.h"
#include "symbols/elf/fit.h"
#include "symbols/file_kinds.h"
#include "symbols/hash.h"
#include "symbols/jit/replay.h"
#include "symbols/jit/search.h"
#include "symbols/space.h"
#include "symbols/unwind/unwinder.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define KERNEL_PATH "[kernel.kallsyms]"
#define DELETED " (deleted)"

enum {
    /* One for the kernel's table, which is slow to come, and one for the rest. */
    LOADING_THREADS = 2
};

struct TdSymbols {
    TdBinaryContext context;
    GStringChunk *strings;
    GPtrArray *binaries;
    TdIndex binary_numbers;   /* by the hash of an Identity */
    GHashTable *expected;     /* a path, to the TdWanted that the list of build-ids makes of it */
    GHashTable *unidentified; /* a path, to the last binary that was mapped without a build-id */
    TdBinary *kernel;
    TdIndex space_numbers; /* by process */
    GPtrArray *spaces;
    uint64_t last_version;
    TdUnwinder *unwinder;
    TdJitReplays replays;
};

static const char *keep(TdSymbols *symbols, const char *text) {
    return text ? g_string_chunk_insert_const(symbols->strings, text) : NULL;
}

/* As in perf, a folder that does not exist counts as an empty one. */
static bool check_folder(const char *path, GError **error) {
    return !path || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
           td_fail(error, TD_ERROR_SYSTEM, "%s: not a directory; unpack an archive into one first",
                   path);
}

static bool check_file(const char *path, GError **error) {
    int fd = path ? td_open_regular(path, error) : -1;
    if (fd >= 0)
        close(fd);
    return !path || fd >= 0;
}

static bool check_kernel_image(const char *path, GError **error) {
    if (!check_file(path, error))
        return false;
    g_autoptr(TdElfFile) image = path ? td_elf_file_open(path) : NULL;
    return !path || image ||
           td_fail(error, TD_ERROR_MALFORMED,
                   "%s: not an ELF file; --vmlinux needs the unpacked kernel, with its symbols",
                   path);
}

static const char *cache_folder(TdSymbols *symbols, const TdSymbolOptions *options) {
    const char *chosen = options->buildid_dir ? options->buildid_dir : g_getenv("PERF_BUILDID_DIR");
    g_autofree char *usual = g_build_filename(g_get_home_dir(), ".debug", NULL);
    return keep(symbols, chosen && *chosen ? chosen : usual);
}

static void load_in_background(void *binary, void *data G_GNUC_UNUSED) {
    td_binary_load(binary);
}

/* Kernel-mode addresses that no module claims are the kernel's, whatever its mapping says. */
static void add_kernel(TdSymbols *symbols) {
    symbols->context.kernel = td_kernel_new(&symbols->context.options);
    symbols->kernel =
        td_binary_new(&symbols->context, TD_BINARY_KIND_KERNEL, KERNEL_PATH, &(TdWanted){0});
    td_address_space_map(td_symbols_space(symbols, TD_KERNEL_PID),
                         &(TdRange){.end = UINT64_MAX, .value = symbols->kernel});
}

TdSymbols *td_symbols_new(const TdSymbolOptions *options, GError **error) {
    if (!check_folder(options->symfs, error) || !check_folder(options->buildid_dir, error) ||
        !check_file(options->kallsyms, error) || !check_kernel_image(options->vmlinux, error))
        return NULL;
    TdSymbols *symbols = g_new0(TdSymbols, 1);
    symbols->strings = g_string_chunk_new(4096);
    symbols->context.options = *options;
    symbols->context.options.buildid_dir = cache_folder(symbols, options);
    symbols->context.pool =
        g_thread_pool_new(load_in_background, NULL, LOADING_THREADS, false, NULL);
    symbols->binaries = g_ptr_array_new_with_free_func((GDestroyNotify)td_binary_free);
    symbols->expected = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    symbols->unidentified = g_hash_table_new(g_str_hash, g_str_equal);
    symbols->spaces = g_ptr_array_new_with_free_func((GDestroyNotify)td_address_space_free);
    symbols->unwinder = td_unwinder_new(options->arch);
    add_kernel(symbols);
    return symbols;
}

void td_symbols_free(TdSymbols *symbols) {
    if (!symbols)
        return;
    g_thread_pool_free(symbols->context.pool, true, true);
    td_outcome_free(symbols->context.outcome);
    td_jit_replays_clear(&symbols->replays);
    td_unwinder_free(symbols->unwinder);
    g_ptr_array_unref(symbols->spaces);
    td_index_clear(&symbols->space_numbers);
    g_hash_table_unref(symbols->unidentified);
    g_hash_table_unref(symbols->expected);
    g_ptr_array_unref(symbols->binaries);
    td_index_clear(&symbols->binary_numbers);
    td_binary_free(symbols->kernel);
    td_kernel_free(symbols->context.kernel);
    g_string_chunk_free(symbols->strings);
    g_free(symbols);
}

void td_symbols_set_provenance(TdSymbols *symbols, const TdProvenance *provenance,
                               TdOutcome *outcome) {
    symbols->context.outcome = outcome;
    symbols->context.provenance = *provenance;
}

void td_symbols_advance(TdSymbols *symbols, uint64_t time) {
    TdBinaryContext *context = &symbols->context;
    if (time != UINT64_MAX)
        context->now = MAX(context->now, time);
    if (G_UNLIKELY(context->now >= symbols->replays.due))
        td_jit_replays_advance(&symbols->replays, &context->provenance, context->now);
}

TdAddressSpace *td_symbols_space(TdSymbols *symbols, int32_t pid) {
    uint32_t number = td_index_get(&symbols->space_numbers, (uint32_t)pid);
    if (number == TD_NONE) {
        number = symbols->spaces->len;
        td_index_set(&symbols->space_numbers, (uint32_t)pid, number);
        g_ptr_array_add(symbols->spaces, td_address_space_new(&symbols->last_version));
    }
    return symbols->spaces->pdata[number];
}

/* perf lists the kernel under the path of its image if it found one. */
static bool is_kernel_path(const char *path) {
    return g_str_has_prefix(path, "[kernel.kallsyms") ||
           (strstr(path, "vmlinux") && g_regex_match_simple("^vmlinux(-[0-9].*|\\..*|_s?text)?$",
                                                            td_base_name(path), G_REGEX_RAW, 0));
}

void td_symbols_expect_build_id(TdSymbols *symbols, const char *path, const TdBuildId *id) {
    if (id->size == 0 || td_build_id_equal(id, &(TdBuildId){0}))
        return;
    if (is_kernel_path(path)) {
        td_kernel_expect_build_id(symbols->context.kernel, path, id);
        return;
    }
    TdBinary *mapped = g_hash_table_lookup(symbols->unidentified, path);
    if (mapped)
        td_binary_expect_build_id(mapped, id);
    TdWanted *known = g_hash_table_lookup(symbols->expected, path);
    if (known)
        known->ambiguous |= !td_build_id_equal(&known->id, id);
    else
        g_hash_table_insert(
            symbols->expected, (char *)keep(symbols, path),
            g_memdup2(&(TdWanted){.id = *id, .id_is_listed = true}, sizeof(TdWanted)));
}

static TdWanted wanted_for(TdSymbols *symbols, const char *path, const TdBuildId *id) {
    const TdWanted *expected = id->size ? NULL : g_hash_table_lookup(symbols->expected, path);
    TdWanted wanted = expected ? *expected : (TdWanted){.id = *id};
    wanted.deleted = g_str_has_suffix(path, DELETED);
    g_autofree char *file = wanted.deleted ? g_strndup(path, strlen(path) - strlen(DELETED)) : NULL;
    wanted.path = keep(symbols, file ? file : path);
    return wanted;
}

/* What tells binaries apart. Its bytes are hashed, so it must have no padding. */
typedef struct {
    uint64_t path, build_id; /* their hashes */
    uint64_t kind, pid, device, inode, generation;
    uint64_t era; /* one inode may hold several builds in turn, and one pid several processes */
    uint64_t ambiguous;
    uint64_t opened; /* apart from any recording */
} Identity;

static TdBinary *find_binary(const TdSymbols *symbols, const Identity *identity) {
    uint32_t number =
        td_index_get(&symbols->binary_numbers, td_hash_bytes(identity, sizeof *identity));
    return number == TD_NONE ? NULL : symbols->binaries->pdata[number];
}

static TdBinary *add_binary(TdSymbols *symbols, const Identity *identity, TdBinary *binary) {
    td_index_set(&symbols->binary_numbers, td_hash_bytes(identity, sizeof *identity),
                 symbols->binaries->len);
    g_ptr_array_add(symbols->binaries, binary);
    return binary;
}

/* `name` is NULL where the path serves as one. */
static TdBinary *binary_for(TdSymbols *symbols, TdBinaryKind kind, const char *name, int32_t pid,
                            const TdMapping *mapping) {
    TdWanted wanted = wanted_for(symbols, mapping->path, &mapping->build_id);
    wanted.outcome = symbols->context.outcome;
    wanted.seen =
        (TdSighting){&symbols->context.provenance, mapping->inode, symbols->context.now, pid};
    Identity identity = {
        .kind = kind,
        .path = td_hash_string(mapping->path),
        .build_id = td_hash_bytes(wanted.id.bytes, sizeof wanted.id.bytes),
        .device = mapping->inode.device,
        .inode = mapping->inode.number,
        /* perf's own records lack the generation, which would load each system library twice. */
        .generation = td_is_system_path(wanted.path) ? 0 : mapping->inode.generation,
        .era = kind == TD_BINARY_KIND_JIT ? td_symbols_space(symbols, pid)->began
                                          : td_was_overwritten(&wanted.seen, wanted.path),
        .ambiguous = wanted.ambiguous,
    };
    TdBinary *binary = find_binary(symbols, &identity);
    if (!binary) {
        binary = td_binary_new(&symbols->context, kind, name ? keep(symbols, name) : wanted.path,
                               &wanted);
        add_binary(symbols, &identity, binary);
        if (wanted.id.size == 0)
            g_hash_table_insert(symbols->unidentified, (char *)keep(symbols, mapping->path),
                                binary);
    }
    td_binary_note_mapping(binary, mapping);
    return binary;
}

TdBinary *td_symbols_open(TdSymbols *symbols, const char *path, const char *build_id) {
    Identity identity = {.path = td_hash_string(path),
                         .build_id = td_hash_string(build_id ? build_id : ""),
                         .opened = true};
    TdBinary *binary = find_binary(symbols, &identity);
    if (binary)
        return binary;
    TdWanted wanted = {.path = keep(symbols, path)};
    TdBuildId *id = &wanted.id;
    for (const char *at = build_id; at && at[0] && at[1] && id->size < sizeof id->bytes; at += 2)
        id->bytes[id->size++] = (uint8_t)((unsigned)g_ascii_xdigit_value(at[0]) << 4 |
                                          (unsigned)g_ascii_xdigit_value(at[1]));
    return add_binary(symbols, &identity,
                      td_binary_new(&symbols->context, TD_BINARY_KIND_FILE, wanted.path, &wanted));
}

static TdRange range_of(const TdMapping *mapping, TdBinary *binary) {
    return (TdRange){mapping->start, td_range_end(mapping->start, mapping->length),
                     mapping->start - mapping->offset, binary};
}

/* The path ends in the name of a symbol, and the offset is that symbol's address. Both address and
 * start are zero if the kernel hid them, and the start is unreliable before Linux 3.10. */
static void map_kernel(TdSymbols *symbols, const TdMapping *mapping) {
    const char *underscore = strrchr(td_base_name(mapping->path), '_');
    const char *suffix = underscore ? underscore : "_text";
    g_autofree char *anchor = g_strndup(suffix, strcspn(suffix, "]"));
    uint64_t address = mapping->offset ? mapping->offset : mapping->start;
    if (address)
        td_kernel_expect_layout(symbols->context.kernel, anchor, address,
                                td_range_end(mapping->start, mapping->length));
    td_symbols_expect_build_id(symbols, KERNEL_PATH, &mapping->build_id);
}

/* [nf_nat], for that or for /lib/modules/6.1.0/kernel/net/nf-nat.ko.xz */
static char *module_name(const char *path) {
    const char *name = path[0] == '[' ? path + 1 : td_base_name(path);
    return g_strdelimit(g_strdup_printf("[%.*s]", (int)strcspn(name, ".]"), name), "-", '_');
}

static void map_in_kernel(TdSymbols *symbols, const TdMapping *mapping) {
    if (is_kernel_path(mapping->path)) {
        map_kernel(symbols, mapping);
        return;
    }
    if (mapping->start == 0)
        return;
    /* What is not a module is a second view of the kernel's code: x86's entry trampolines. */
    TdMapping part = *mapping;
    TdBinary *binary = symbols->kernel;
    if (mapping->path[0] == '/' || mapping->path[0] == '[') {
        g_autofree char *name = module_name(mapping->path);
        part.offset = 0;
        binary = binary_for(symbols, TD_BINARY_KIND_MODULE, name, TD_KERNEL_PID, &part);
    }
    TdRange range = range_of(&part, binary);
    td_address_space_map(td_symbols_space(symbols, TD_KERNEL_PID), &range);
}

static bool is_anonymous(const char *path) {
    static const char *const PREFIXES[] = {"//anon", "/anon_hugepage", "/dev/zero",
                                           "/SYSV",  "/memfd:",        "[anon",
                                           "[heap]", "[stack",         NULL};
    return !*path || td_path_has_prefix(path, PREFIXES) || strstr(path, "/libhugetlbfs.tmp.") ||
           (g_str_has_prefix(path, "/tmp/perf-") && g_str_has_suffix(path, ".map"));
}

static char *usual_map_path(int32_t pid) {
    return g_strdup_printf("/tmp/perf-%" PRId32 ".map", pid);
}

/* `path` may name the map itself, as converters have it. */
static TdBinary *jit_of(TdSymbols *symbols, int32_t pid, const char *path) {
    g_autofree char *own_map = usual_map_path(pid);
    TdBinary *jit =
        binary_for(symbols, TD_BINARY_KIND_JIT, NULL, pid,
                   &(TdMapping){.path = g_str_has_suffix(path, ".map") ? path : own_map});
    const TdAddressSpace *space = td_symbols_space(symbols, pid);
    td_binary_note_process(jit, space->began, space->jit);
    return jit;
}

/* A JIT maps its dump only to have it recorded. Its functions join the map's in one binary's rows.
 */
static void map_jit_dump(TdSymbols *symbols, int32_t pid, const TdMapping *mapping) {
    TdBinaryContext *context = &symbols->context;
    TdAddressSpace *space = td_symbols_space(symbols, pid);
    Identity identity = {.kind = TD_BINARY_KIND_JIT_DUMP,
                         .path = td_hash_string(mapping->path),
                         .pid = (uint32_t)pid,
                         .era = space->began};
    if (find_binary(symbols, &identity))
        return;
    TdProcess process = {&context->provenance, context->outcome, pid, space->began, context->now};
    bool stale = false;
    g_autofree char *path = td_search_jit_dump(&context->options, &process, mapping, &stale);
    TdBinary *jit = jit_of(symbols, pid, mapping->path);
    TdJitDump dump;
    if (!path || !td_jit_dump_read(path, td_elf_machine_of(context->options.arch), &dump)) {
        td_binary_note_jit_dump(jit, stale ? TD_BINARY_MISMATCH : TD_BINARY_MISSING);
        return;
    }
    td_binary_note_jit_dump(jit, TD_BINARY_OK);
    TdBinary *binary = td_binary_of_jit_dump(context, td_binary_path(jit), dump.resolver);
    add_binary(symbols, &identity, binary);
    td_jit_replays_add(&symbols->replays, space, binary, &dump, context->now);
}

static void map_anonymous(TdSymbols *symbols, int32_t pid, const TdMapping *mapping) {
    TdRange range = range_of(mapping, jit_of(symbols, pid, mapping->path));
    range.bias = 0;
    td_address_space_set_jit(td_symbols_space(symbols, pid), range.value);
    td_address_space_map_anonymous(td_symbols_space(symbols, pid), &range);
}

/* A child may compile into the memory that it inherits, and then writes a map of its own. */
static void follow_forked_jit(TdSymbols *symbols, int32_t pid, TdAddressSpace *space) {
    TdBinaryContext *context = &symbols->context;
    TdProcess process = {&context->provenance, context->outcome, pid, space->began, context->now};
    g_autofree char *usual = usual_map_path(pid);
    g_autofree char *found =
        td_search_jit_map(&context->options, &process, usual, false, &(bool){0});
    if (found)
        td_address_space_set_jit(space, jit_of(symbols, pid, usual));
}

/* `parent` is NULL for a space that begins empty. */
static void begin_process(TdSymbols *symbols, int32_t pid, TdAddressSpace *parent) {
    if (pid == TD_KERNEL_PID)
        return;
    TdAddressSpace *space = td_symbols_space(symbols, pid);
    td_jit_replays_forget(&symbols->replays, space);
    if (parent)
        td_address_space_inherit(space, parent);
    else
        td_address_space_reset(space);
    space->began = symbols->context.now;
    if (space->jit)
        follow_forked_jit(symbols, pid, space);
}

void td_symbols_fork(TdSymbols *symbols, int32_t parent_pid, int32_t pid) {
    begin_process(symbols, pid,
                  parent_pid == TD_KERNEL_PID ? NULL : td_symbols_space(symbols, parent_pid));
}

void td_symbols_exec(TdSymbols *symbols, int32_t pid) {
    begin_process(symbols, pid, NULL);
}

/* A 32-bit process under a 64-bit kernel gets another vdso by the same name. */
static void map_vdso(TdSymbols *symbols, int32_t pid, const TdMapping *mapping) {
    int machine = td_elf_machine_of(symbols->context.options.arch);
    TdMapping vdso = *mapping;
    vdso.offset = 0;
    if ((machine == EM_X86_64 || machine == EM_AARCH64) && vdso.start <= UINT32_MAX)
        vdso.path = "[vdso32]";
    TdRange range = range_of(&vdso, binary_for(symbols, TD_BINARY_KIND_VDSO, NULL, pid, &vdso));
    td_address_space_map(td_symbols_space(symbols, pid), &range);
    /* The kernel gives one to every process; converters and simulators do not bother. */
    symbols->context.has_loader_mappings = true;
}

void td_symbols_map(TdSymbols *symbols, int32_t pid, const TdMapping *mapping) {
    if (pid == TD_KERNEL_PID) {
        map_in_kernel(symbols, mapping);
    } else if (g_str_equal(mapping->path, "[vdso]")) {
        map_vdso(symbols, pid, mapping);
    } else if (mapping->build_id.size == 0 && is_anonymous(mapping->path)) {
        map_anonymous(symbols, pid, mapping);
    } else if (g_str_has_suffix(mapping->path, ".dump") && strstr(mapping->path, "/jit-")) {
        map_jit_dump(symbols, pid, mapping);
    } else {
        TdRange range =
            range_of(mapping, binary_for(symbols, TD_BINARY_KIND_FILE, NULL, pid, mapping));
        td_address_space_map_file(td_symbols_space(symbols, pid), &range);
    }
}

void td_symbols_add_kernel_symbol(TdSymbols *symbols, uint64_t start, uint64_t length,
                                  const char *name) {
    TdMapping code = {.start = start, .length = length, .path = name};
    TdRange range =
        range_of(&code, binary_for(symbols, TD_BINARY_KIND_FUNCTION, NULL, TD_KERNEL_PID, &code));
    td_address_space_map(td_symbols_space(symbols, TD_KERNEL_PID), &range);
}

size_t td_symbols_unwind(TdSymbols *symbols, TdAddressSpace *space, const TdUserState *state,
                         uint64_t *addresses, size_t limit) {
    return td_unwinder_walk(symbols->unwinder, space, state, addresses, limit);
}

uint64_t td_symbols_leaf_caller(TdSymbols *symbols, TdAddressSpace *space, uint64_t ip,
                                const TdUserState *state) {
    return td_unwinder_leaf_caller(symbols->unwinder, space, ip, state);
}
