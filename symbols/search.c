#include "symbols/search.h"

#include "symbols/elf/fit.h"
#include "symbols/evidence/clocks.h"
#include "symbols/file_kinds.h"

#include <elfutils/libdwelf.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <zlib.h>

#define DEBUG_ROOT "/usr/lib/debug"

bool td_trusts_paths(const TdSymbolOptions *options) {
    return g_strcmp0(options->symfs, "/") == 0;
}

static GPtrArray *new_paths(void) {
    return g_ptr_array_new_with_free_func(g_free);
}

#define add_path(paths, ...) g_ptr_array_add(paths, g_build_filename(__VA_ARGS__, NULL))

/* Takes `path`. Debug files, which an id or a checksum vouches for, may come from outside --symfs
 * too. */
static void add_in_roots(GPtrArray *paths, const TdSymbolOptions *options, char *path) {
    if (options->symfs)
        add_path(paths, options->symfs, path);
    g_ptr_array_add(paths, path);
}

static char *id_link(const char *root, const TdBuildId *id, size_t size, const char *suffix) {
    g_autofree char *digits = td_build_id_text(id, size);
    return g_strdup_printf("%s/.build-id/%.2s/%s%s", root, digits, digits + 2, suffix);
}

/* An entry is a folder of files called `name`, or in an old cache the file itself. An id of 8 or
 * 16 bytes is padded or not, by the version of perf that made the cache. */
static void add_cache_entries(GPtrArray *paths, const TdSymbolOptions *options, const TdBuildId *id,
                              const char *name) {
    static const uint8_t PADDING[sizeof id->bytes];
    g_autofree char *in_symfs =
        options->symfs ? g_build_filename(options->symfs, ".debug", NULL) : NULL;
    const char *roots[] = {options->buildid_dir, in_symfs};
    for (size_t root = 0; root < G_N_ELEMENTS(roots) && roots[root] && id->size; root++) {
        for (size_t size = 1; size <= sizeof id->bytes; size++) {
            bool usual = size == id->size || size == 8 || size == 16 || size == 20;
            if (!usual || memcmp(id->bytes + size, PADDING, sizeof id->bytes - size) != 0)
                continue;
            char *entry = id_link(roots[root], id, size, "");
            add_path(paths, entry, name);
            g_ptr_array_add(paths, entry);
        }
    }
}

static void add_debug_id_links(GPtrArray *paths, const TdSymbolOptions *options,
                               const TdBuildId *id) {
    if (id->size == 0)
        return;
    add_in_roots(paths, options, id_link(DEBUG_ROOT, id, id->size, ".debug"));
    g_ptr_array_add(paths, id_link(options->buildid_dir, id, id->size, ".debug"));
}

static TdElfFile *open_with_id(const GPtrArray *paths, const TdBuildId *id, bool *mismatch) {
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(TdElfFile) file = td_elf_file_open(paths->pdata[i]);
        if (file && td_build_id_equal(&file->id, id))
            return g_steal_pointer(&file);
        if (file && mismatch)
            *mismatch = true;
    }
    return NULL;
}

static bool fits_mappings(const TdSymbolOptions *options, const TdWanted *wanted,
                          const TdElfFile *file) {
    return td_elf_runs_on(file, options->arch) &&
           (!wanted->from_loader || td_elf_fits(file, wanted->mapped_from, wanted->mapped_to));
}

static bool is_plausible(const TdSymbolOptions *options, const TdWanted *wanted,
                         const TdElfFile *file) {
    bool system = !options->symfs && td_is_system_path(wanted->path);
    if (wanted->deleted || wanted->ambiguous ||
        (system && options->kernel_release && !td_is_running_release(options->kernel_release)) ||
        (wanted->wrong_id.size && td_build_id_equal(&file->id, &wanted->wrong_id)))
        return false;
    return (!system && !wanted->from_loader) || fits_mappings(options, wanted, file);
}

/* A process that still runs leads to its container's files, and to its program even if deleted. */
static void add_process_paths(GPtrArray *paths, const TdWanted *wanted) {
    g_ptr_array_add(paths, g_strdup_printf("/proc/%d/root%s", wanted->seen.pid, wanted->path));
    g_ptr_array_add(paths, g_strdup_printf("/proc/%d/exe", wanted->seen.pid));
}

static TdElfFile *open_mapped_inode(const TdSymbolOptions *options, const TdWanted *wanted) {
    g_autoptr(GPtrArray) paths = new_paths();
    add_path(paths, wanted->path);
    add_process_paths(paths, wanted);
    for (guint i = 0; i < paths->len; i++) {
        if (td_judge_file(&wanted->seen, paths->pdata[i]) != TD_FILE_SAME)
            continue;
        g_autoptr(TdElfFile) file = td_elf_file_open(paths->pdata[i]);
        if (file && fits_mappings(options, wanted, file))
            return g_steal_pointer(&file);
    }
    return NULL;
}

/* Of several files that one path held in turn, a copy is at most one. A program's builds are rarely
 * in system folders, which do not earn a second pass. */
static TdTurn turn_of(const TdSymbolOptions *options, const TdWanted *wanted) {
    return td_trusts_paths(options) || td_is_system_path(wanted->path)
               ? TD_TURN_ONLY
               : td_outcome_turn(wanted->outcome, wanted->path, &wanted->seen.inode);
}

static TdElfFile *search_without_id(const TdSymbolOptions *options, const TdWanted *wanted,
                                    bool *mismatch) {
    if (wanted->path[0] == '[')
        return NULL;
    g_autoptr(TdElfFile) file = options->symfs ? NULL : open_mapped_inode(options, wanted);
    if (file)
        return g_steal_pointer(&file);
    g_autofree char *path =
        g_build_filename(options->symfs ? options->symfs : "", wanted->path, NULL);
    file = td_elf_file_open(path);
    /* What lies under --symfs is a copy, whose inode and times say nothing. */
    if (file && is_plausible(options, wanted, file) &&
        (options->symfs || td_judge_file(&wanted->seen, path) == TD_FILE_UNKNOWN) &&
        (wanted->wrong_id.size || turn_of(options, wanted) == TD_TURN_ONLY))
        return g_steal_pointer(&file);
    *mismatch |= file || wanted->ambiguous || wanted->wrong_id.size;
    return NULL;
}

/* Judges the file from which perf read the id. The cache keeps a hard link to that, which outlasts
 * further rebuilds. Where neither is left, the recording's later mappings may tell. */
static TdFileVerdict judge_listed_file(const TdSymbolOptions *options, const TdWanted *wanted) {
    const TdSighting *seen = &wanted->seen;
    TdFileVerdict verdict = td_judge_file(seen, wanted->path);
    if (verdict == TD_FILE_SAME)
        return verdict;
    g_autoptr(TdElfFile) file = td_elf_file_open(wanted->path);
    bool at_path = file && td_build_id_equal(&file->id, &wanted->id);
    if (at_path && verdict != TD_FILE_UNKNOWN && td_predates_end(seen->provenance, file->path))
        return verdict;
    g_autoptr(GPtrArray) paths = new_paths();
    add_cache_entries(paths, options, &wanted->id, "elf");
    g_autoptr(TdElfFile) cached = open_with_id(paths, &wanted->id, NULL);
    if (cached && td_judge_file(seen, cached->path) == TD_FILE_SAME)
        return TD_FILE_SAME;
    bool rebuilt =
        (cached && td_was_built_meanwhile(seen, cached->path)) ||
        ((at_path || cached || options->symfs) && turn_of(options, wanted) == TD_TURN_EARLIER);
    return rebuilt ? TD_FILE_NEWER : TD_FILE_UNKNOWN;
}

void td_search_check_listed_id(const TdSymbolOptions *options, TdWanted *wanted) {
    if (!wanted->id_is_listed || wanted->ambiguous || !wanted->seen.inode.number ||
        td_trusts_paths(options))
        return;
    TdFileVerdict verdict = judge_listed_file(options, wanted);
    if (verdict == TD_FILE_NEWER)
        wanted->wrong_id = wanted->id;
    /* The host's file in place of a container's may yet be the same build. */
    if (verdict == TD_FILE_NEWER || verdict == TD_FILE_OTHER)
        wanted->id = (TdBuildId){0};
}

TdElfFile *td_search_binary(const TdSymbolOptions *options, const TdWanted *wanted,
                            bool *mismatch) {
    if (wanted->id.size == 0 || wanted->ambiguous)
        return search_without_id(options, wanted, mismatch);
    /* Linkers leave symbols out of the id, so a file that has replaced the mapped one may have the
     * same id and other names. It comes last. */
    TdFileVerdict verdict =
        options->symfs ? TD_FILE_UNKNOWN : td_judge_file(&wanted->seen, wanted->path);
    bool replaced = verdict == TD_FILE_NEWER || verdict == TD_FILE_OTHER;
    g_autoptr(GPtrArray) paths = new_paths();
    if (!replaced)
        add_path(paths, options->symfs ? options->symfs : "", wanted->path);
    add_cache_entries(paths, options, &wanted->id, "elf");
    if (options->symfs)
        add_path(paths, options->symfs, td_base_name(wanted->path));
    TdElfFile *file = open_with_id(paths, &wanted->id, mismatch);
    if (file || options->symfs)
        return file;
    g_ptr_array_set_size(paths, 0);
    add_process_paths(paths, wanted);
    if (replaced)
        add_path(paths, wanted->path);
    *mismatch |= replaced;
    return open_with_id(paths, &wanted->id, NULL);
}

static TdElfFile *host_vdso(void) {
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return NULL;
    return td_elf_file_from_memory(header,
                                   header->e_shoff + (size_t)header->e_shnum * header->e_shentsize);
}

TdElfFile *td_search_vdso(const TdSymbolOptions *options, const TdWanted *wanted) {
    g_autoptr(GPtrArray) paths = new_paths();
    add_cache_entries(paths, options, &wanted->id, "vdso");
    TdElfFile *cached = open_with_id(paths, &wanted->id, NULL);
    if (cached)
        return cached;
    g_autoptr(TdElfFile) own = host_vdso();
    if (!own)
        return NULL;
    bool same = wanted->id.size ? td_build_id_equal(&own->id, &wanted->id)
                                : g_str_equal(wanted->path, "[vdso]") &&
                                      td_is_running_release(options->kernel_release) &&
                                      td_elf_runs_on(own, options->arch);
    return same ? g_steal_pointer(&own) : NULL;
}

TdElfFile *td_search_vmlinux(const TdSymbolOptions *options, const TdWanted *wanted,
                             bool *mismatch) {
    if (wanted->id.size == 0)
        return options->vmlinux ? td_elf_file_open(options->vmlinux) : NULL;
    g_autoptr(GPtrArray) paths = new_paths();
    if (options->vmlinux)
        add_path(paths, options->vmlinux);
    add_cache_entries(paths, options, &wanted->id, "elf");
    add_debug_id_links(paths, options, &wanted->id);
    if (wanted->path[0] == '/')
        add_in_roots(paths, options, g_strdup(wanted->path));
    static const char *const PLACES[][2] = {
        {DEBUG_ROOT "/boot/vmlinux-", ""},
        {DEBUG_ROOT "/lib/modules/", "/vmlinux"},
        {"/boot/vmlinux-", ""},
        {"/lib/modules/", "/build/vmlinux"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(PLACES) && options->kernel_release; i++)
        add_in_roots(paths, options,
                     g_strconcat(PLACES[i][0], options->kernel_release, PLACES[i][1], NULL));
    return open_with_id(paths, &wanted->id, mismatch);
}

static void add_debug_link_places(GPtrArray *paths, const TdSymbolOptions *options,
                                  const char *binary_path, const char *link) {
    g_autofree char *folder = g_path_get_dirname(binary_path);
    add_in_roots(paths, options, g_build_filename(folder, link, NULL));
    add_in_roots(paths, options, g_build_filename(folder, ".debug", link, NULL));
    add_in_roots(paths, options, g_build_filename(DEBUG_ROOT, folder, link, NULL));
    /* Packages install under /lib what the kernel knows as /usr/lib. */
    if (g_str_has_prefix(folder, "/usr/"))
        add_in_roots(paths, options, g_build_filename(DEBUG_ROOT, folder + 4, link, NULL));
}

static bool has_checksum(const TdElfFile *file, uint32_t checksum) {
    size_t size = 0;
    const char *bytes = elf_rawfile(file->elf, &size);
    return bytes && crc32_z(0, (const Bytef *)bytes, size) == checksum;
}

/* How much a file adds to `binary`: 2 for DWARF, 1 for symbols alone. A link or a cache entry may
 * lead back to the stripped file itself, which adds nothing. */
static int debug_worth(const TdElfFile *file, const TdElfFile *binary) {
    if (td_elf_has_dwarf(file))
        return 2;
    return td_elf_section_of_type(file, SHT_SYMTAB) &&
           !(binary && td_elf_section_of_type(binary, SHT_SYMTAB));
}

TdElfFile *td_search_debug_file(const TdSymbolOptions *options, const TdWanted *wanted,
                                const TdElfFile *binary) {
    const TdBuildId *id = binary ? &binary->id : &wanted->id;
    GElf_Word checksum = 0;
    const char *link = binary ? dwelf_elf_gnu_debuglink(binary->elf, &checksum) : NULL;
    if (id->size == 0 && !link)
        return NULL;
    g_autoptr(GPtrArray) paths = new_paths();
    add_debug_id_links(paths, options, id);
    add_cache_entries(paths, options, id, "debug");
    add_cache_entries(paths, options, id, "elf");
    if (link)
        add_debug_link_places(paths, options, wanted->path, link);
    if (link && binary->path)
        add_debug_link_places(paths, options, binary->path, link);
    g_autofree char *usual_name = g_strconcat(td_base_name(wanted->path), ".debug", NULL);
    add_debug_link_places(paths, options, wanted->path, usual_name);
    add_in_roots(paths, options, g_build_filename(DEBUG_ROOT, wanted->path, NULL));

    TdElfFile *best = NULL;
    int best_worth = 0;
    for (guint i = 0; i < paths->len && best_worth < 2; i++) {
        g_autoptr(TdElfFile) file = td_elf_file_open(paths->pdata[i]);
        int worth = file ? debug_worth(file, binary) : 0;
        if (worth <= best_worth ||
            !(id->size ? td_build_id_equal(&file->id, id) : has_checksum(file, checksum)))
            continue;
        td_elf_file_free(best);
        best = g_steal_pointer(&file);
        best_worth = worth;
    }
    return best;
}

TdElfFile *td_search_shared_debug_file(const TdSymbolOptions *options, const TdElfFile *debug,
                                       const char *link, const TdBuildId *id) {
    g_autoptr(GPtrArray) paths = new_paths();
    add_debug_id_links(paths, options, id);
    g_autofree char *real_path = debug->path ? realpath(debug->path, NULL) : NULL;
    if (g_path_is_absolute(link)) {
        add_in_roots(paths, options, g_strdup(link));
    } else if (real_path) {
        g_autofree char *folder = g_path_get_dirname(real_path);
        add_path(paths, folder, link);
    }
    return open_with_id(paths, id, NULL);
}

GPtrArray *td_search_kallsyms_paths(const TdSymbolOptions *options, const TdBuildId *id) {
    GPtrArray *paths = new_paths();
    if (id->size == 0)
        return paths;
    g_autofree char *digits = td_build_id_text(id, id->size);
    add_path(paths, options->buildid_dir, "[kernel.kallsyms]", digits, "kallsyms");
    add_path(paths, options->buildid_dir, "[kernel.kallsyms]", digits);
    add_cache_entries(paths, options, id, "kallsyms");
    return paths;
}
