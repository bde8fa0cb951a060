#include "symbols/image.h"

#include "symbols/clones.h"
#include "symbols/dwarf/debug_info.h"
#include "symbols/elf/cold_parts.h"
#include "symbols/elf/debuginfod.h"
#include "symbols/elf/fit.h"
#include "symbols/elf/functions.h"
#include "symbols/elf/go_table.h"
#include "symbols/elf/plt.h"
#include "symbols/elf/references.h"
#include "symbols/elf/units.h"

#include <fnmatch.h>

enum {
    MOST_NESTED_REGIONS = 8,
    MOST_QUICKLY_UNPACKED = 1 << 19, /* compressed bytes; they take a few milliseconds */
};

typedef struct {
    TdResolver resolver;
    const TdSymbolOptions *options;
    TdWanted wanted;
    bool by_address;
    bool from_jit; /* written by perf inject */
    GStringChunk *strings;

    TdElfFile *binary;
    TdElfFile *debug;      /* NULL if there is none, or until it is needed */
    TdElfFile *downloaded; /* the same, from debuginfod */
    bool sought_debug, sought_download;
    TdElfFile *mini_debug;
    const TdElfFile *with_dwarf; /* NULL until needed */
    bool has_slow_lines;

    TdFunctions *functions; /* from the fullest table; NULL if there is only the dynamic one */
    uint64_t functions_shift;
    TdUnits *units;
    TdColdParts *cold_parts; /* NULL until needed */
    TdFunctions *exported;   /* NULL if `functions` holds them too */
    TdPlt *plt;
    TdGoTable *go; /* NULL unless it holds Go */

    GArray *names;        /* TdSourceFrame: the functions named so far */
    TdIndex name_numbers; /* by symbol */

    TdDebugInfo *debug_info; /* NULL if there is none, or until it is needed */
    bool sought_debug_info;
    uint64_t debug_shift;
    TdSourceEvidence evidence; /* the last that was asked for */
    Dwarf_CFI *eh_frame;
    bool rules_damaged;
} Image;

static TdElfFile *debug_file(Image *image) {
    if (!image->sought_debug)
        image->debug = td_search_debug_file(image->options, &image->wanted, image->binary);
    image->sought_debug = true;
    return image->debug;
}

static TdElfFile *downloaded_file(Image *image) {
    if (!image->sought_download && !image->from_jit)
        image->downloaded = td_debuginfod_fetch(image->options->debuginfod, TD_DOWNLOAD_DEBUG_FILE,
                                                &image->binary->id, image->wanted.path);
    image->sought_download = true;
    return image->downloaded;
}

/* What to add to the binary's addresses for a file that was split off before prelinking. */
static uint64_t shift_to(const Image *image, const TdElfFile *other) {
    if (other->segments->len == 0 || image->binary->segments->len == 0)
        return 0;
    return g_array_index(other->segments, GElf_Phdr, 0).p_vaddr -
           g_array_index(image->binary->segments, GElf_Phdr, 0).p_vaddr;
}

static const TdElfFile *choose_file_with_dwarf(Image *image) {
    if (td_elf_has_dwarf(image->binary))
        return image->binary;
    if (debug_file(image) && td_elf_has_dwarf(image->debug))
        return image->debug;
    if (downloaded_file(image))
        return image->downloaded;
    return image->debug ? image->debug : image->binary;
}

/* The binary, if no file has any: it may still have .debug_frame. */
static const TdElfFile *file_with_dwarf(Image *image) {
    if (!image->with_dwarf) {
        GElf_Shdr header;
        image->with_dwarf = choose_file_with_dwarf(image);
        image->has_slow_lines =
            gelf_getshdr(td_elf_section_named(image->with_dwarf, ".debug_info"), &header) &&
            header.sh_flags & SHF_COMPRESSED && header.sh_size > MOST_QUICKLY_UNPACKED;
    }
    return image->with_dwarf;
}

/* The paths after which a package of split DWARF may be named. */
static GPtrArray *homes_of(const Image *image, const TdElfFile *debug) {
    GPtrArray *homes = g_ptr_array_new_with_free_func(g_free);
    const char *symfs = image->options->symfs ? image->options->symfs : "";
    g_ptr_array_add(homes, g_build_filename(symfs, image->wanted.path, NULL));
    if (image->binary->path && !g_str_equal(image->binary->path, homes->pdata[0]))
        g_ptr_array_add(homes, g_strdup(image->binary->path));
    if (debug != image->binary && debug->path) {
        g_ptr_array_add(homes, g_strdup(debug->path));
        if (g_str_has_suffix(debug->path, ".debug"))
            g_ptr_array_add(homes, g_strndup(debug->path, strlen(debug->path) - strlen(".debug")));
    }
    return homes;
}

static TdDebugInfo *debug_info(Image *image) {
    if (image->sought_debug_info)
        return image->debug_info;
    image->sought_debug_info = true;
    const TdElfFile *file = file_with_dwarf(image);
    image->debug_shift = shift_to(image, file);
    image->debug_info =
        td_debug_info_open(image->options, file, image->units, homes_of(image, file));
    return image->debug_info;
}

/* A module's symbols hold no addresses. */
static const char *name_unit(void *data, uint64_t address) {
    Image *image = data;
    if (image->binary->header.e_type == ET_REL || !debug_info(image))
        return NULL;
    return td_debug_info_compiled_file(image->debug_info,
                                       address - image->functions_shift + image->debug_shift);
}

static bool use_symbols_of(Image *image, const TdElfFile *file) {
    image->functions = file ? td_functions_new(file, SHT_SYMTAB) : NULL;
    if (!image->functions)
        return false;
    image->functions_shift = shift_to(image, file);
    image->units = td_units_new(td_functions_symtab(image->functions), name_unit, image);
    return true;
}

static void load_symbols(Image *image) {
    if (use_symbols_of(image, image->binary) || use_symbols_of(image, debug_file(image)) ||
        use_symbols_of(image, downloaded_file(image)))
        return;
    image->exported = td_functions_new(image->binary, SHT_DYNSYM);
    Elf_Data *packed = td_elf_section_data(td_elf_section_named(image->binary, ".gnu_debugdata"));
    if (packed)
        image->mini_debug = td_elf_file_from_memory(packed->d_buf, packed->d_size);
    if (!use_symbols_of(image, image->mini_debug))
        image->resolver.status = TD_BINARY_STRIPPED;
}

static bool address_of(const Image *image, uint64_t offset, uint64_t *address) {
    *address = offset;
    return image->by_address || td_elf_address_of(image->binary, offset, address);
}

typedef struct {
    const TdFunctions *table; /* NULL if no function was found */
    TdFunction function;
    uint64_t start; /* in the binary */
} Found;

static Found find_in(TdFunctions *table, uint64_t shift, uint64_t address) {
    TdFunction function;
    if (!table || !td_functions_find(table, address + shift, &function))
        return (Found){0};
    return (Found){table, function, function.start - shift};
}

static Found find_function(const Image *image, uint64_t address) {
    Found own = find_in(image->functions, image->functions_shift, address);
    Found exported = find_in(image->exported, 0, address);
    /* MiniDebugInfo leaves out the exported functions, so its sizeless ones run over them. */
    return exported.table && exported.start >= own.start ? exported : own;
}

/* Other languages and JITs join a function to its package with a dot: main.cold is a fine name in
 * Go or Zig. No name ends in a number like the other suffixes, and a cold part has a hot one. */
static bool is_source_name(Image *image, const Found *found, const char *name) {
    if (image->from_jit || (image->go && td_go_table_name(image->go, found->start)))
        return true;
    if (!g_str_equal(name + td_clone_name(name).length, ".cold") || g_str_has_prefix(name, "_Z") ||
        g_str_has_prefix(name, "_R"))
        return false;
    /* gccgo's package main stands beside C's main, but exports its functions. */
    GElf_Sym symbol;
    td_symtab_get(td_functions_symtab(found->table), found->function.index, &symbol);
    if (g_str_equal(name, "main.cold") && GELF_ST_BIND(symbol.st_info) == STB_GLOBAL)
        return true;
    /* MiniDebugInfo may hold a cold part alone. */
    return found->table == image->exported ||
           (!image->exported && !td_units_have_original(image->units, name));
}

static TdSourceFrame name_of(Image *image, const Found *found) {
    const char *name = found->table ? td_functions_name(found->table, &found->function) : "";
    if (!*name)
        return (TdSourceFrame){0};
    if (is_source_name(image, found, name))
        return (TdSourceFrame){.symbol = name};
    return (TdSourceFrame){
        .symbol = td_source_symbol(name, image->strings),
        .unit = found->table == image->functions
                    ? td_units_of_symbol(image->units, found->function.index)
                    : NULL,
    };
}

static size_t describe(Image *image, uint64_t address, TdDetail detail, TdSourceFrame *frames,
                       size_t limit) {
    bool from_go = detail && image->go && !td_elf_has_dwarf(image->binary);
    size_t count = from_go ? td_go_table_describe(image->go, address, detail, frames, limit) : 0;
    if (count)
        return count;
    if (!detail || !debug_info(image))
        return 1;
    return td_debug_info_describe(image->debug_info, address + image->debug_shift, detail, frames,
                                  limit);
}

/* The source function is the one whose code hands the region to the OpenMP runtime. */
static TdSourceFrame find_region_parent(Image *image, uint64_t start, const TdSourceFrame *region) {
    uint64_t use;
    for (int i = 0; i < MOST_NESTED_REGIONS && td_elf_find_reference(image->binary, start, &use);
         i++) {
        Found user = find_function(image, use);
        start = user.start;
        TdSourceFrame frames[2] = {name_of(image, &user)};
        describe(image, use, TD_DETAIL_INLINES, frames, G_N_ELEMENTS(frames));
        if (!frames[0].symbol)
            break;
        if (!td_is_nameless_region(frames[0].symbol))
            return frames[0];
    }
    return *region;
}

static TdSourceFrame function_at(Image *image, uint64_t address) {
    Found found = find_function(image, address);
    if (!found.table)
        return (TdSourceFrame){.symbol = image->go ? td_go_table_name(image->go, address) : NULL};
    uint64_t key = td_pair_key(found.table == image->exported, found.function.index);
    uint32_t number = td_index_get(&image->name_numbers, key);
    if (number != TD_NONE)
        return g_array_index(image->names, TdSourceFrame, number);
    TdSourceFrame name = name_of(image, &found);
    if (name.symbol && td_is_nameless_region(name.symbol))
        name = find_region_parent(image, found.start, &name);
    td_index_set(&image->name_numbers, key, image->names->len);
    g_array_append_val(image->names, name);
    return name;
}

static bool name_stub(Image *image, uint64_t address, TdSourceFrame *frame) {
    TdPltTarget target;
    if (!td_plt_find(image->plt, address, &target))
        return false;
    const char *callee =
        target.resolver ? function_at(image, target.resolver).symbol : target.symbol;
    if (callee) {
        g_autofree char *name = g_strdup_printf("%.*s@plt", (int)strcspn(callee, "@"), callee);
        frame->symbol = g_string_chunk_insert_const(image->strings, name);
    }
    return true;
}

/* A copy has a later time than its original, so the earlier of the two files is nearer the build.
 */
static const TdSourceEvidence *find_evidence(Image *image, uint64_t address,
                                             const TdSourceFrame *frame) {
    TdSourceEvidence *evidence = &image->evidence;
    *evidence =
        (TdSourceEvidence){NULL, image->binary->modified, frame->line > 0, {{frame->line, 0}}};
    if (image->debug && image->debug->modified)
        evidence->built = MIN(evidence->built, image->debug->modified);
    if (image->debug_info)
        td_debug_info_find_evidence(image->debug_info, address + image->debug_shift, evidence);
    return evidence;
}

static size_t resolve(TdResolver *resolver, uint64_t offset, TdDetail detail, TdSourceFrame *frames,
                      size_t limit) {
    Image *image = (Image *)resolver;
    uint64_t address;
    if (!address_of(image, offset, &address) || name_stub(image, address, frames))
        return 1;
    frames[0] = function_at(image, address);
    size_t count = describe(image, address, detail, frames, limit);
    if (detail & TD_DETAIL_EVIDENCE && frames[0].file)
        frames[0].evidence = find_evidence(image, address, frames);
    return count;
}

static TdFrameRule *frame_rule(TdResolver *resolver, uint64_t offset) {
    Image *image = (Image *)resolver;
    uint64_t address;
    if (image->rules_damaged || gelf_getclass(image->binary->elf) != ELFCLASS64 ||
        !address_of(image, offset, &address))
        return NULL;
    if (!image->eh_frame)
        image->eh_frame = dwarf_getcfi_elf(image->binary->elf);
    TdFrameRule *rule = td_frame_rule_at(image->eh_frame, address, &image->rules_damaged);
    if (rule)
        return rule;
    /* Most linkers give their stubs no rules. */
    if (td_plt_find(image->plt, address, &(TdPltTarget){0}))
        return td_frame_rule_on_entry(image->binary->header.e_machine == EM_AARCH64);
    if (!td_elf_section_named(file_with_dwarf(image), ".debug_frame") || !debug_info(image))
        return NULL;
    return td_frame_rule_at(td_debug_info_frame_rules(image->debug_info),
                            address + image->debug_shift, &image->rules_damaged);
}

static size_t find_extents(TdResolver *resolver, uint64_t address, TdExtent *extents) {
    Image *image = (Image *)resolver;
    Found found = find_function(image, address);
    GElf_Sym parts[TD_MOST_EXTENTS];
    size_t count = 0;
    if (found.table && found.table == image->functions) {
        if (!image->cold_parts)
            image->cold_parts = td_cold_parts_new(td_functions_symtab(image->functions));
        count = td_cold_parts_find(image->cold_parts, found.function.start, parts, TD_MOST_EXTENTS);
    }
    for (size_t i = 0; i < count; i++)
        extents[i] = (TdExtent){parts[i].st_value - image->functions_shift, parts[i].st_size};
    if (count == 0 && found.function.size)
        extents[count++] = (TdExtent){found.start, found.function.size};
    return count;
}

/* Unpacking changes the section's header, and the answer must not depend on what was read before.
 */
static bool has_quick_lines(TdResolver *resolver) {
    Image *image = (Image *)resolver;
    file_with_dwarf(image);
    return !image->has_slow_lines;
}

static void clear(TdResolver *resolver) {
    Image *image = (Image *)resolver;
    dwarf_cfi_end(image->eh_frame);
    td_debug_info_free(image->debug_info);
    g_array_unref(image->names);
    td_index_clear(&image->name_numbers);
    td_go_table_free(image->go);
    td_plt_free(image->plt);
    td_cold_parts_free(image->cold_parts);
    td_units_free(image->units);
    td_functions_free(image->functions);
    td_functions_free(image->exported);
    td_elf_file_free(image->mini_debug);
    td_elf_file_free(image->downloaded);
    td_elf_file_free(image->debug);
    td_elf_file_free(image->binary);
    g_string_chunk_free(image->strings);
}

static TdResolver *new_image(const TdSymbolOptions *options, const TdWanted *wanted,
                             TdElfFile *file, bool by_address) {
    Image *image = g_new(Image, 1);
    *image = (Image){
        .resolver = {TD_BINARY_OK, resolve, frame_rule, clear, file->id, NULL, find_extents,
                     has_quick_lines},
        .options = options,
        .wanted = *wanted,
        .by_address = by_address,
        .strings = g_string_chunk_new(1024),
        .binary = file,
        .from_jit = wanted->path && fnmatch("*/jitted-*-*.so", wanted->path, 0) == 0,
        .plt = td_plt_new(file),
        .go = td_go_table_new(file),
        .names = g_array_new(false, false, sizeof(TdSourceFrame)),
    };
    load_symbols(image);
    return &image->resolver;
}

TdResolver *td_image_by_address(const TdSymbolOptions *options, const TdWanted *wanted,
                                TdElfFile *file) {
    return new_image(options, wanted, file, true);
}

static TdElfFile *download(const TdSymbolOptions *options, TdDownloadKind kind,
                           const TdWanted *wanted) {
    return wanted->ambiguous
               ? NULL
               : td_debuginfod_fetch(options->debuginfod, kind, &wanted->id, wanted->path);
}

/* A debug file can stand in for a binary that is gone. */
static TdElfFile *search_stand_in(const TdSymbolOptions *options, const TdWanted *wanted) {
    g_autoptr(TdElfFile) debug = td_search_debug_file(options, wanted, NULL);
    if (!debug)
        debug = download(options, TD_DOWNLOAD_DEBUG_FILE, wanted);
    bool usable = debug && !wanted->ambiguous &&
                  (debug->header.e_type == ET_REL || td_elf_section_named(debug, ".text") ||
                   td_elf_restore_offsets(debug, wanted->mapped_from, wanted->mapped_to));
    return usable ? g_steal_pointer(&debug) : NULL;
}

TdResolver *td_image_of_binary(const TdSymbolOptions *options, const TdWanted *wanted) {
    bool mismatch = false;
    TdElfFile *file = td_search_binary(options, wanted, &mismatch);
    if (!file)
        file = download(options, TD_DOWNLOAD_BINARY, wanted);
    const TdElfFile *code = file && file->header.e_type != ET_REL ? file : NULL;
    if (!file)
        file = search_stand_in(options, wanted);
    if (!file)
        return td_resolver_none(mismatch ? TD_BINARY_MISMATCH : TD_BINARY_MISSING);
    TdResolver *resolver = new_image(options, wanted, file, file->header.e_type == ET_REL);
    /* A debug file, which the cache may hold in a binary's place, has no code. */
    resolver->code = code && td_elf_section_named(code, ".text") ? code : NULL;
    return resolver;
}

TdResolver *td_image_of_vdso(const TdSymbolOptions *options, const TdWanted *wanted) {
    TdElfFile *file = td_search_vdso(options, wanted);
    return file ? new_image(options, wanted, file, false) : td_resolver_none(TD_BINARY_MISSING);
}
