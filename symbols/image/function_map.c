#include "symbols/image/function_map.h"

#include "base/index.h"
#include "symbols/clones.h"
#include "symbols/elf/cold_parts.h"
#include "symbols/elf/frame_table.h"
#include "symbols/image/regions.h"
#include "symbols/made_names.h"

enum {
    BUILD_BYTES = 6 /* of a build-id, in a unit */
};

struct TdFunctionMap {
    TdDebugFiles *files;
    const TdGoTable *go;
    GStringChunk *strings;

    TdElfFile *mini_debug;
    TdFunctions *functions; /* from the fullest table; NULL if there is only the dynamic one */
    uint64_t shift;         /* from the binary's addresses to theirs */
    TdUnits *units;
    TdFunctions *exported; /* NULL if `functions` holds them too */

    /* NULL until needed. */
    TdColdParts *cold_parts;
    TdRegions *regions;
    TdFrameTable *frame_table;
    char *build;

    GArray *names;                 /* TdSourceFrame: the functions named so far */
    TdIndex by_symbol, by_address; /* their numbers */
};

/* A module's symbols hold no addresses. */
static const char *name_unit(void *data, uint64_t address) {
    TdFunctionMap *map = data;
    TdDebugFiles *files = map->files;
    if (files->binary->header.e_type == ET_REL || !td_debug_files_info(files))
        return NULL;
    return td_debug_info_compiled_file(files->info, address - map->shift + files->info_shift);
}

static bool use_symbols_of(TdFunctionMap *map, const TdElfFile *file) {
    map->functions = file ? td_functions_new(file, SHT_SYMTAB) : NULL;
    if (!map->functions)
        return false;
    map->shift = td_debug_files_shift(map->files, file);
    map->units = td_units_new(td_functions_symtab(map->functions), name_unit, map);
    map->files->units = map->units;
    return true;
}

TdFunctionMap *td_function_map_new(TdDebugFiles *files, const TdGoTable *go) {
    TdFunctionMap *map = g_new(TdFunctionMap, 1);
    *map = (TdFunctionMap){files, go, g_string_chunk_new(1024),
                           .names = g_array_new(false, false, sizeof(TdSourceFrame))};
    if (use_symbols_of(map, files->binary) || use_symbols_of(map, td_debug_files_local(files)) ||
        use_symbols_of(map, td_debug_files_downloaded(files)))
        return map;
    map->exported = td_functions_new(files->binary, SHT_DYNSYM);
    Elf_Data *packed = td_elf_section_data(td_elf_section_named(files->binary, ".gnu_debugdata"));
    if (packed)
        map->mini_debug = td_elf_file_from_memory(packed->d_buf, packed->d_size);
    use_symbols_of(map, map->mini_debug);
    return map;
}

void td_function_map_free(TdFunctionMap *map) {
    g_array_unref(map->names);
    td_index_clear(&map->by_symbol);
    td_index_clear(&map->by_address);
    g_free(map->build);
    td_frame_table_free(map->frame_table);
    td_regions_free(map->regions);
    td_cold_parts_free(map->cold_parts);
    td_units_free(map->units);
    td_functions_free(map->functions);
    td_functions_free(map->exported);
    td_elf_file_free(map->mini_debug);
    g_string_chunk_free(map->strings);
    g_free(map);
}

bool td_function_map_is_stripped(const TdFunctionMap *map) {
    return !map->functions;
}

typedef struct {
    TdFunctions *table; /* NULL if no symbol was found */
    TdFunction function;
    uint64_t start; /* in the binary */
    uint64_t size;  /* 0 if it is unknown */
} Found;

static Found find_in(TdFunctions *table, uint64_t shift, uint64_t address) {
    TdFunction function;
    if (!table || !td_functions_find(table, address + shift, &function))
        return (Found){0};
    return (Found){table, function, function.start - shift, function.size};
}

static Found find_symbol(const TdFunctionMap *map, uint64_t address) {
    Found own = find_in(map->functions, map->shift, address);
    Found exported = find_in(map->exported, 0, address);
    /* MiniDebugInfo leaves out the exported functions, so its sizeless ones run over them. */
    return exported.table && exported.start >= own.start ? exported : own;
}

static bool find_frame_entry(TdFunctionMap *map, uint64_t address, TdExtent *extent) {
    const TdDebugFiles *files = map->files;
    if (files->from_jit || files->binary->header.e_type == ET_REL)
        return false;
    if (!map->frame_table)
        map->frame_table = td_frame_table_new(files->binary);
    return td_frame_table_find(map->frame_table, address, extent);
}

/* For code that no symbol holds. It may still begin at a symbol that lacks a size. */
static Found find_by_frame_entry(TdFunctionMap *map, uint64_t address) {
    TdExtent extent;
    if (!find_frame_entry(map, address, &extent))
        return (Found){0};
    /* What was named by its address has no symbol, and a second search is costly. */
    bool lacks_symbol = td_index_get(&map->by_address, extent.address) != TD_NONE;
    Found found = lacks_symbol ? (Found){0} : find_symbol(map, extent.address);
    if (found.size || found.start != extent.address)
        found = (Found){.start = extent.address};
    found.size = extent.size;
    return found;
}

/* Other languages and JITs join a function to its package with a dot: main.cold is a fine name in
 * Go or Zig. No name ends in a number like the other suffixes, and a cold part has a hot one. */
static bool is_source_name(TdFunctionMap *map, const Found *found, const char *name) {
    if (map->files->from_jit || (map->go && td_go_table_name(map->go, found->start)))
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
    return found->table == map->exported ||
           (!map->exported && !td_units_have_original(map->units, name));
}

static TdSourceFrame name_of(TdFunctionMap *map, const Found *found) {
    const char *name = td_functions_name(found->table, &found->function);
    if (!*name)
        return (TdSourceFrame){0};
    if (is_source_name(map, found, name))
        return (TdSourceFrame){.symbol = name};
    if (found->table == map->functions && td_outlined_name(name, &(TdOutlinedName){0})) {
        if (!map->regions)
            map->regions = td_regions_new(map->files, map->functions, map->shift, map->strings);
        TdSourceFrame region = td_regions_name(map->regions, found->function.index);
        if (region.symbol)
            return region;
    }
    return (TdSourceFrame){
        .symbol = td_source_symbol(name, map->strings),
        .unit = found->table == map->functions
                    ? td_units_of_symbol(map->units, found->function.index)
                    : NULL,
    };
}

static TdSourceFrame name_by_address(TdFunctionMap *map, uint64_t start) {
    const TdBuildId *id = &map->files->binary->id;
    if (!map->build)
        map->build = id->size ? td_build_id_text(id, MIN(id->size, BUILD_BYTES))
                              : g_strdup_printf("%016" G_GINT64_MODIFIER "x",
                                                td_frame_table_hash(map->frame_table));
    g_autofree char *symbol = td_address_symbol(map->files->wanted.path, start);
    return (TdSourceFrame){g_string_chunk_insert(map->strings, symbol), .unit = map->build};
}

TdSourceFrame td_function_map_name(TdFunctionMap *map, uint64_t address) {
    Found found = find_symbol(map, address);
    if (!found.table) {
        const char *in_go = map->go ? td_go_table_name(map->go, address) : NULL;
        if (in_go || !(found = find_by_frame_entry(map, address)).size)
            return (TdSourceFrame){.symbol = in_go};
    }
    TdIndex *numbers = found.table ? &map->by_symbol : &map->by_address;
    uint64_t key =
        found.table ? td_pair_key(found.table == map->exported, found.function.index) : found.start;
    uint32_t number = td_index_get(numbers, key);
    if (number != TD_NONE)
        return g_array_index(map->names, TdSourceFrame, number);
    TdSourceFrame name = found.table ? name_of(map, &found) : name_by_address(map, found.start);
    td_index_set(numbers, key, map->names->len);
    g_array_append_val(map->names, name);
    return name;
}

static size_t find_split_extents(TdFunctionMap *map, const Found *found, TdExtent *extents) {
    if (!map->cold_parts)
        map->cold_parts = td_cold_parts_new(map->functions);
    GElf_Sym parts[TD_MOST_EXTENTS];
    size_t count =
        td_cold_parts_find(map->cold_parts, found->function.start, parts, TD_MOST_EXTENTS);
    for (size_t i = 0; i < count; i++)
        extents[i] = (TdExtent){parts[i].st_value - map->shift, parts[i].st_size};
    return count;
}

size_t td_function_map_extents(TdFunctionMap *map, uint64_t address, TdExtent *extents) {
    Found found = find_symbol(map, address);
    if (found.table && found.table == map->functions) {
        size_t count = find_split_extents(map, &found, extents);
        if (count)
            return count;
    }
    if (found.table && !found.size)
        found.size = td_functions_reach(found.table, &found.function);
    if (!found.size && map->go && td_go_table_extent(map->go, address, extents))
        return 1;
    if (!found.size)
        found = find_by_frame_entry(map, address);
    *extents = (TdExtent){found.start, found.size};
    return found.size > 0;
}

uint64_t td_function_map_main(const TdFunctionMap *map) {
    uint64_t value = 0;
    if (map->functions && td_symtab_value_of(td_functions_symtab(map->functions), "main", &value))
        return value - map->shift;
    if (map->exported)
        td_symtab_value_of(td_functions_symtab(map->exported), "main", &value);
    return value;
}
