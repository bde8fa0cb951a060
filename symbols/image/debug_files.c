#include "symbols/image/debug_files.h"

#include "symbols/elf/debuginfod.h"
#include "symbols/file_kinds.h"

#include <string.h>

enum {
    MOST_QUICKLY_UNPACKED = 1 << 19 /* compressed bytes; they take a few milliseconds */
};

void td_debug_files_init(TdDebugFiles *files, const TdSymbolOptions *options,
                         const TdWanted *wanted, TdElfFile *binary) {
    *files = (TdDebugFiles){
        .options = options,
        .wanted = *wanted,
        .from_jit = td_is_injected_path(wanted->path),
        .binary = binary,
    };
}

void td_debug_files_deinit(TdDebugFiles *files) {
    td_debug_info_free(files->info);
    td_elf_file_free(files->downloaded);
    td_elf_file_free(files->debug);
    td_elf_file_free(files->binary);
}

const TdElfFile *td_debug_files_local(TdDebugFiles *files) {
    if (!files->sought_debug)
        files->debug = td_search_debug_file(files->options, &files->wanted, files->binary);
    files->sought_debug = true;
    return files->debug;
}

const TdElfFile *td_debug_files_downloaded(TdDebugFiles *files) {
    if (!files->sought_download && !files->from_jit)
        files->downloaded = td_debuginfod_fetch(files->options->debuginfod, TD_DOWNLOAD_DEBUG_FILE,
                                                &files->binary->id, files->wanted.path);
    files->sought_download = true;
    return files->downloaded;
}

uint64_t td_debug_files_shift(const TdDebugFiles *files, const TdElfFile *other) {
    if (other->segments->len == 0 || files->binary->segments->len == 0)
        return 0;
    return g_array_index(other->segments, GElf_Phdr, 0).p_vaddr -
           g_array_index(files->binary->segments, GElf_Phdr, 0).p_vaddr;
}

static const TdElfFile *choose_file_with_dwarf(TdDebugFiles *files) {
    if (td_elf_has_dwarf(files->binary))
        return files->binary;
    if (td_debug_files_local(files) && td_elf_has_dwarf(files->debug))
        return files->debug;
    if (td_debug_files_downloaded(files))
        return files->downloaded;
    return files->debug ? files->debug : files->binary;
}

const TdElfFile *td_debug_files_with_dwarf(TdDebugFiles *files) {
    if (!files->with_dwarf) {
        GElf_Shdr header;
        files->with_dwarf = choose_file_with_dwarf(files);
        files->has_slow_lines =
            gelf_getshdr(td_elf_section_named(files->with_dwarf, ".debug_info"), &header) &&
            header.sh_flags & SHF_COMPRESSED && header.sh_size > MOST_QUICKLY_UNPACKED;
    }
    return files->with_dwarf;
}

/* The paths after which a package of split DWARF may be named. */
static GPtrArray *homes_of(const TdDebugFiles *files, const TdElfFile *debug) {
    GPtrArray *homes = g_ptr_array_new_with_free_func(g_free);
    const char *symfs = files->options->symfs ? files->options->symfs : "";
    g_ptr_array_add(homes, g_build_filename(symfs, files->wanted.path, NULL));
    if (files->binary->path && !g_str_equal(files->binary->path, homes->pdata[0]))
        g_ptr_array_add(homes, g_strdup(files->binary->path));
    if (debug != files->binary && debug->path) {
        g_ptr_array_add(homes, g_strdup(debug->path));
        if (g_str_has_suffix(debug->path, ".debug"))
            g_ptr_array_add(homes, g_strndup(debug->path, strlen(debug->path) - strlen(".debug")));
    }
    return homes;
}

TdDebugInfo *td_debug_files_info(TdDebugFiles *files) {
    if (files->sought_info)
        return files->info;
    files->sought_info = true;
    const TdElfFile *file = td_debug_files_with_dwarf(files);
    files->info_shift = td_debug_files_shift(files, file);
    files->info = td_debug_info_open(files->options, file, files->units, homes_of(files, file));
    return files->info;
}
