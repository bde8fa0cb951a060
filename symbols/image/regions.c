#include "symbols/image/regions.h"

#include "base/file.h"
#include "symbols/clones.h"
#include "symbols/elf/references.h"
#include "symbols/hash.h"
#include "symbols/made_names.h"

#include <string.h>

enum {
    MOST_NESTED_REGIONS = 16
};

/* A symbol with a region's code. One of them leads the region's clones and cold parts. */
typedef struct Part {
    uint32_t index;
    /* The index of its file's symbol, within which LLVM numbers regions. gcc numbers them within
     * their function, and has TD_NONE. */
    uint32_t scope;
    uint32_t namesake; /* the previous part with the same outlined name */
    uint64_t start;    /* in the binary */
    const char *name;
    TdOutlinedName outlined;

    struct Part *leader; /* NULL until it is needed, like the rest */
    bool sought_function;
    TdSourceFrame function; /* with the region's file and line */
    const char *symbol;
} Part;

struct TdRegions {
    TdDebugFiles *files;
    TdFunctions *functions;
    uint64_t shift;
    GStringChunk *strings;
    GArray *parts;
    TdIndex by_index, by_name; /* parts' numbers; of a name, the last */
};

static uint64_t hash_outlined(const Part *part) {
    return td_hash_mix(td_hash_bytes(part->name, part->outlined.length), part->outlined.homonym);
}

TdRegions *td_regions_new(TdDebugFiles *files, TdFunctions *functions, uint64_t shift,
                          GStringChunk *strings) {
    TdRegions *regions = g_new(TdRegions, 1);
    *regions = (TdRegions){files, functions, shift, strings,
                           .parts = g_array_new(false, false, sizeof(Part))};
    const TdSymtab *symtab = td_functions_symtab(functions);
    for (uint32_t i = 0, file = 0; i < symtab->count; i++) {
        GElf_Sym symbol;
        uint32_t section = td_symtab_get(symtab, i, &symbol);
        if (GELF_ST_TYPE(symbol.st_info) == STT_FILE)
            file = i;
        if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || section == SHN_UNDEF)
            continue;
        const char *name = td_symtab_name(symtab, &symbol);
        Part part = {i, .start = symbol.st_value - shift, .name = name};
        if (!td_outlined_name(name, &part.outlined))
            continue;
        part.scope = strstr(name, "._omp_fn.") ? TD_NONE : file;
        part.namesake = td_index_get(&regions->by_name, hash_outlined(&part));
        td_index_set(&regions->by_name, hash_outlined(&part), regions->parts->len);
        td_index_set(&regions->by_index, i, regions->parts->len);
        g_array_append_val(regions->parts, part);
    }
    return regions;
}

void td_regions_free(TdRegions *regions) {
    if (!regions)
        return;
    g_array_unref(regions->parts);
    td_index_clear(&regions->by_index);
    td_index_clear(&regions->by_name);
    g_free(regions);
}

static Part *part_at(const TdRegions *regions, uint32_t number) {
    return number == TD_NONE ? NULL : &g_array_index(regions->parts, Part, number);
}

static Part *part_of(const TdRegions *regions, uint32_t index) {
    return part_at(regions, td_index_get(&regions->by_index, index));
}

/* The function that calls the part, or hands it to the runtime at the instruction `use`. */
static bool find_user(const TdRegions *regions, const Part *part, uint64_t *use, TdFunction *user) {
    return td_elf_find_reference(regions->files->binary, part->start, use) &&
           td_functions_find(regions->functions, *use + regions->shift, user);
}

static const char *unit_of(const TdRegions *regions, uint32_t index) {
    return td_units_of_symbol(regions->files->units, index);
}

/* Lower for a better leader: the original, then a clone, then a cold part. Files may repeat a name,
 * but a file's symbols stand together. */
static uint64_t rank_as_leader(const Part *candidate, const Part *part) {
    const char *suffixes = candidate->name + candidate->outlined.length;
    if (*suffixes)
        return td_pair_key(strstr(suffixes, ".cold") ? 2 : 1, candidate->index);
    return MAX(candidate->index, part->index) - MIN(candidate->index, part->index);
}

static Part *find_original(const TdRegions *regions, Part *part) {
    Part *best = part;
    if (!part->name[part->outlined.length])
        return best;
    for (Part *other = part_at(regions, td_index_get(&regions->by_name, hash_outlined(part)));
         other; other = part_at(regions, other->namesake))
        if (other->scope == part->scope &&
            rank_as_leader(other, part) < rank_as_leader(best, part) &&
            g_strcmp0(unit_of(regions, other->index), unit_of(regions, part->index)) == 0)
            best = other;
    return best;
}

static Part *leader_of(const TdRegions *regions, Part *part) {
    if (part->leader)
        return part->leader;
    part->leader = find_original(regions, part);
    uint64_t use = 0;
    TdFunction user;
    if (part->outlined.is_body && find_user(regions, part->leader, &use, &user)) {
        Part *wrapper = part_of(regions, user.index);
        if (wrapper && !wrapper->outlined.is_body)
            part->leader = find_original(regions, wrapper);
    }
    return part->leader;
}

/* Where clang leaves the function out of the name, it is the one whose code uses the region. */
static TdSourceFrame find_function(const TdRegions *regions, const Part *part) {
    const char *name = part->name;
    uint32_t index = part->index;
    for (int depth = 0; td_is_nameless_region(name); depth++) {
        uint64_t use = 0;
        TdFunction user;
        if (!part || depth == MOST_NESTED_REGIONS || !find_user(regions, part, &use, &user))
            return (TdSourceFrame){0};
        TdDebugInfo *info = td_debug_files_info(regions->files);
        TdSourceFrame frames[2] = {0};
        if (info && td_debug_info_describe(info, use + regions->files->info_shift,
                                           TD_DETAIL_INLINES, frames, G_N_ELEMENTS(frames)) > 1)
            return frames[0];
        name = td_functions_name(regions->functions, &user);
        index = user.index;
        Part *outer = part_of(regions, index);
        part = outer ? find_original(regions, outer) : NULL;
    }
    return (TdSourceFrame){td_source_symbol(name, regions->strings),
                           .unit = unit_of(regions, index)};
}

static const TdSourceFrame *function_of(const TdRegions *regions, Part *part) {
    if (!part->sought_function)
        part->function = find_function(regions, part);
    part->sought_function = true;
    return &part->function;
}

/* Names are compared first, since finding a function may mean a search of the code. */
static bool are_siblings(const TdRegions *regions, Part *part, Part *other) {
    const TdSourceFrame *function = function_of(regions, part);
    return other->scope == part->scope &&
           (td_is_nameless_region(other->name) ||
            g_str_has_prefix(other->name, function->symbol)) &&
           leader_of(regions, other) == other &&
           g_strcmp0(function_of(regions, other)->symbol, function->symbol) == 0 &&
           g_strcmp0(other->function.unit, function->unit) == 0;
}

/* Compilers number a function's regions as they meet them. */
static int in_source_order(const void *left, const void *right) {
    const Part *a = *(Part *const *)left, *b = *(Part *const *)right;
    int order = 0;
    if ((order = TD_COMPARE(a->function.line, b->function.line)) ||
        (order = g_strcmp0(a->function.file, b->function.file)) ||
        (order = TD_COMPARE(a->outlined.number, b->outlined.number)))
        return order;
    return TD_COMPARE(a->index, b->index);
}

static void name_siblings(TdRegions *regions, Part *part) {
    TdDebugInfo *info = td_debug_files_info(regions->files);
    g_autoptr(GPtrArray) siblings = g_ptr_array_new();
    for (uint32_t i = 0; i < regions->parts->len; i++) {
        Part *other = part_at(regions, i);
        if (other != part && !are_siblings(regions, part, other))
            continue;
        if (info)
            td_debug_info_place_entry(info, other->start + regions->files->info_shift,
                                      &other->function);
        g_ptr_array_add(siblings, other);
    }
    g_ptr_array_sort(siblings, in_source_order);
    /* A macro or a combined construct puts several on one line. */
    for (unsigned i = 0, on_line = 0, line = 0; i < siblings->len; i++) {
        Part *region = siblings->pdata[i];
        const TdSourceFrame *source = &region->function;
        on_line = source->line == line ? on_line + 1 : 1;
        line = source->line;
        g_autofree char *place = NULL;
        if (source->file && line)
            place = on_line > 1
                        ? g_strdup_printf("%s:%u #%u", td_base_name(source->file), line, on_line)
                        : g_strdup_printf("%s:%u", td_base_name(source->file), line);
        g_autofree char *symbol = td_region_symbol(source->symbol, i + 1, siblings->len, place);
        region->symbol = g_string_chunk_insert_const(regions->strings, symbol);
    }
}

TdSourceFrame td_regions_name(TdRegions *regions, uint32_t index) {
    Part *part = part_of(regions, index);
    Part *leader = part ? leader_of(regions, part) : NULL;
    if (!leader || !function_of(regions, leader)->symbol)
        return (TdSourceFrame){0};
    if (!leader->symbol)
        name_siblings(regions, leader);
    return (TdSourceFrame){leader->symbol, .unit = leader->function.unit};
}
