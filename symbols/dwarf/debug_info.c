#include "symbols/dwarf/debug_info.h"

#include "base/index.h"
#include "symbols/clones.h"
#include "symbols/dwarf/lines.h"
#include "symbols/dwarf/paths.h"
#include "symbols/dwarf/relocate.h"
#include "symbols/dwarf/scopes.h"
#include "symbols/elf/debuginfod.h"
#include "symbols/elf/sections.h"
#include "symbols/search.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

struct TdDebugInfo {
    Dwarf *dwarf;
    TdElfFile *copy;       /* relocated or decompressed; NULL where libdw can read the original */
    const TdElfFile *file; /* the one that it reads */
    bool is_module;
    TdElfFile *shared_file;
    Dwarf *shared;
    TdElfCursor line_section;
    TdSplitFiles *split_files;
    TdUnits *units;
    TdScopes *scopes;        /* NULL until an address is described */
    GHashTable *line_tables; /* by Dwarf_CU */
    GHashTable *paths;       /* full ones, by libdw's string for a file or by Dwarf_CU */
    GHashTable *tails;       /* a compiled file's path, to the end that tells it from the others */
    GArray *callees;         /* TdSourceFrame: the inlined functions named so far */
    TdIndex callee_numbers;  /* by entry and unit */
};

/* Left to itself, libdw would open the linked path unchecked, and keep its descriptor. */
static bool attach_shared_file(TdDebugInfo *info, const TdSymbolOptions *options,
                               const TdElfFile *file) {
    const char *link = NULL;
    const void *id_bytes = NULL;
    ssize_t id_size = dwelf_dwarf_gnu_debugaltlink(info->dwarf, &link, &id_bytes);
    if (id_size <= 0)
        return id_size == 0;
    TdBuildId id = td_build_id_from(id_bytes, (size_t)id_size);
    info->shared_file = td_search_shared_debug_file(options, file, link, &id);
    if (!info->shared_file)
        info->shared_file =
            td_debuginfod_fetch(options->debuginfod, TD_DOWNLOAD_DEBUG_FILE, &id, link);
    if (info->shared_file && td_elf_has_zstd_sections(info->shared_file)) {
        g_autoptr(TdElfFile) packed = info->shared_file;
        info->shared_file = td_elf_copy_dwarf(packed);
    }
    if (!info->shared_file || td_elf_section_named(info->shared_file, ".gnu_debugaltlink"))
        return false;
    info->shared = dwarf_begin_elf(info->shared_file->elf, DWARF_C_READ, NULL);
    dwarf_setalt(info->dwarf, info->shared);
    return info->shared != NULL;
}

TdDebugInfo *td_debug_info_open(const TdSymbolOptions *options, const TdElfFile *file,
                                TdUnits *units, GPtrArray *homes) {
    TdDebugInfo *info = g_new0(TdDebugInfo, 1);
    info->is_module = file->header.e_type == ET_REL;
    info->file = file;
    if (info->is_module || td_elf_has_zstd_sections(file))
        info->file = info->copy =
            info->is_module ? td_relocate_module(file) : td_elf_copy_dwarf(file);
    info->split_files = td_split_files_new(info->file, homes, options->symfs);
    info->units = units;
    info->line_tables = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    info->paths = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    info->tails = g_hash_table_new(g_str_hash, g_str_equal);
    info->callees = g_array_new(false, false, sizeof(TdSourceFrame));
    info->dwarf = info->file ? dwarf_begin_elf(info->file->elf, DWARF_C_READ, NULL) : NULL;
    if (!info->dwarf || !attach_shared_file(info, options, file))
        g_clear_pointer(&info, td_debug_info_free);
    else
        info->line_section = td_elf_contents_named(info->file, ".debug_line");
    return info;
}

void td_debug_info_free(TdDebugInfo *info) {
    if (!info)
        return;
    g_array_unref(info->callees);
    td_index_clear(&info->callee_numbers);
    g_hash_table_unref(info->tails);
    g_hash_table_unref(info->paths);
    g_hash_table_unref(info->line_tables);
    td_scopes_free(info->scopes);
    td_split_files_free(info->split_files);
    dwarf_end(info->dwarf);
    dwarf_end(info->shared);
    td_elf_file_free(info->shared_file);
    td_elf_file_free(info->copy);
    g_free(info);
}

Dwarf_CFI *td_debug_info_frame_rules(TdDebugInfo *info) {
    return dwarf_getcfi(info->dwarf);
}

static const char *string_attribute(Dwarf_Die *die, unsigned attribute) {
    Dwarf_Attribute value;
    return dwarf_formstring(dwarf_attr_integrate(die, attribute, &value));
}

static TdScope *unit_at(TdDebugInfo *info, uint64_t address) {
    if (!info->scopes)
        info->scopes = td_scopes_of_units(info->dwarf);
    return td_scopes_find(info->scopes, address);
}

static const TdLineTable *lines_of(TdDebugInfo *info, Dwarf_Die *unit) {
    TdLineTable *table = g_hash_table_lookup(info->line_tables, unit->cu);
    if (!table) {
        table = g_new(TdLineTable, 1);
        *table = td_line_table_of(unit);
        g_hash_table_insert(info->line_tables, unit->cu, table);
    }
    return table;
}

static const char *full_path(TdDebugInfo *info, Dwarf_Die *unit, const char *file) {
    char *path = file ? g_hash_table_lookup(info->paths, file) : NULL;
    if (file && !path) {
        path = td_source_path(string_attribute(unit, DW_AT_comp_dir), file);
        g_hash_table_insert(info->paths, (char *)file, path);
    }
    return path;
}

/* The unit whose files and folder an entry refers to. A split unit uses its skeleton's. */
static Dwarf_Die owner_of(const TdDebugInfo *info, TdScope *unit, Dwarf_CU *holder) {
    Dwarf *dwarf = dwarf_cu_getdwarf(holder);
    Dwarf_Die owner = unit->die;
    if (dwarf == info->dwarf || dwarf == info->shared)
        dwarf_cu_die(holder, &owner, NULL, NULL, NULL, NULL, NULL, NULL);
    return owner;
}

/* dwarf_decl_file takes file 0 for none, where DWARF 5 means the unit's own. */
static const char *file_attribute(TdDebugInfo *info, TdScope *unit, Dwarf_Die *die,
                                  unsigned attribute) {
    Dwarf_Attribute value;
    Dwarf_Word index;
    Dwarf_Half version;
    if (dwarf_formudata(dwarf_attr_integrate(die, attribute, &value), &index) != 0 ||
        dwarf_cu_info(value.cu, &version, NULL, NULL, NULL, NULL, NULL, NULL) != 0 ||
        (index == 0 && version < 5))
        return NULL;
    Dwarf_Die owner = owner_of(info, unit, value.cu);
    return full_path(info, dwarf_hasattr(&owner, DW_AT_comp_dir) ? &owner : &unit->die,
                     dwarf_filesrc(lines_of(info, &owner)->files, index, NULL, NULL));
}

/* Units of different folders may share the string of their name, so it cannot be the key. */
static const char *path_of_unit(TdDebugInfo *info, Dwarf_Die *unit) {
    char *path = g_hash_table_lookup(info->paths, unit->cu);
    if (path)
        return path;
    const TdSplitUnit *split = td_split_unit(info->split_files, unit);
    Dwarf_Die named = split ? td_split_unit_die(split) : *unit;
    const char *name = string_attribute(&named, DW_AT_name);
    path = name ? td_source_path(string_attribute(unit, DW_AT_comp_dir), name) : NULL;
    g_hash_table_insert(info->paths, unit->cu, path);
    return path;
}

/* A skeleton has no name, but its .dwo is called after the source, so few need opening. */
static GPtrArray *compiled_files_like(TdDebugInfo *info, const char *name) {
    GPtrArray *paths = g_ptr_array_new();
    g_autofree char *stem = g_strndup(name, strcspn(name, "."));
    Dwarf_Die die;
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(info->dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;) {
        const char *hint = td_split_name(&die);
        if (!hint)
            hint = string_attribute(&die, DW_AT_name);
        const char *path = hint && strstr(hint, stem) ? path_of_unit(info, &die) : NULL;
        if (path)
            g_ptr_array_add(paths, (char *)path);
    }
    return paths;
}

static const char *distinct_tail(TdDebugInfo *info, const char *path) {
    const char *tail = g_hash_table_lookup(info->tails, path);
    if (!tail) {
        g_autoptr(GPtrArray) others = compiled_files_like(info, td_base_name(path));
        tail = td_distinct_tail(path, others);
        g_hash_table_insert(info->tails, (char *)path, (char *)tail);
    }
    return tail;
}

/* After link-time optimisation, only a function's name is still in the unit that it came from. */
static const char *compiled_path(TdDebugInfo *info, TdScope *unit, Dwarf_Die *function) {
    Dwarf_Attribute name;
    Dwarf_Die owner = unit->die;
    if (function && dwarf_attr_integrate(function, DW_AT_name, &name))
        owner = owner_of(info, unit, name.cu);
    const char *path = path_of_unit(info, &owner);
    return path ? path : path_of_unit(info, &unit->die);
}

const char *td_debug_info_compiled_file(TdDebugInfo *info, uint64_t address) {
    TdScope *unit = unit_at(info, address);
    if (!unit)
        return NULL;
    TdScope *function =
        td_scope_function(unit, td_split_unit(info->split_files, &unit->die), address);
    const char *path = compiled_path(info, unit, function ? &function->die : NULL);
    return path ? distinct_tail(info, path) : NULL;
}

static void place_at_row(TdDebugInfo *info, TdScope *unit, size_t number, TdSourceFrame *frame) {
    Dwarf_Line *row = dwarf_onesrcline(lines_of(info, &unit->die)->rows, number);
    int line = 0;
    dwarf_lineno(row, &line);
    frame->file = full_path(info, &unit->die, dwarf_linesrc(row, NULL, NULL));
    frame->line = (uint32_t)line;
}

void td_debug_info_place_entry(TdDebugInfo *info, uint64_t address, TdSourceFrame *frame) {
    TdScope *unit = unit_at(info, address);
    size_t row;
    if (unit && td_line_table_find_entry(lines_of(info, &unit->die), address, &row))
        place_at_row(info, unit, row, frame);
}

void td_debug_info_find_evidence(TdDebugInfo *info, uint64_t address, TdSourceEvidence *evidence) {
    address += info->is_module ? TD_RELOCATED_TEXT : 0;
    TdScope *unit = unit_at(info, address);
    size_t number;
    const TdLineTable *table = unit ? lines_of(info, &unit->die) : NULL;
    if (!table || !td_line_table_find(table, address, &number))
        return;
    td_line_table_positions(table, number, evidence);
    evidence->md5 =
        td_line_table_md5(table, info->line_section,
                          dwarf_linesrc(dwarf_onesrcline(table->rows, number), NULL, NULL));
}

static void place_at_call(TdDebugInfo *info, TdScope *unit, Dwarf_Die *call, TdSourceFrame *frame) {
    Dwarf_Attribute value;
    Dwarf_Word line = 0;
    dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &value), &line);
    frame->file = file_attribute(info, unit, call, DW_AT_call_file);
    frame->line = (uint32_t)line;
}

static TdSourceFrame name_callee(TdDebugInfo *info, TdScope *unit, Dwarf_Die *function) {
    TdSourceFrame callee = {.symbol = string_attribute(function, DW_AT_linkage_name)};
    if (!callee.symbol)
        callee.symbol = string_attribute(function, DW_AT_MIPS_linkage_name);
    if (!callee.symbol)
        callee.symbol = string_attribute(function, DW_AT_name);
    if (!callee.symbol || !info->units || dwarf_hasattr_integrate(function, DW_AT_external))
        return callee;
    const char *declared = file_attribute(info, unit, function, DW_AT_decl_file);
    if (!declared)
        return callee;
    const char *compiled = compiled_path(info, unit, function);
    bool in_header = compiled && !g_str_equal(td_base_name(compiled), td_base_name(declared));
    compiled = distinct_tail(info, compiled ? compiled : declared);
    callee.unit = td_units_of_inlined(info->units, callee.symbol, compiled,
                                      in_header ? td_base_name(declared) : compiled);
    return callee;
}

static TdSourceFrame callee_of(TdDebugInfo *info, TdScope *unit, Dwarf_Die *call) {
    Dwarf_Attribute value;
    Dwarf_Die origin;
    if (!dwarf_formref_die(dwarf_attr(call, DW_AT_abstract_origin, &value), &origin))
        origin = *call;
    uint64_t key = td_hash_mix((uintptr_t)origin.addr, (uintptr_t)unit);
    uint32_t number = td_index_get(&info->callee_numbers, key);
    if (number != TD_NONE)
        return g_array_index(info->callees, TdSourceFrame, number);
    TdSourceFrame callee = name_callee(info, unit, &origin);
    td_index_set(&info->callee_numbers, key, info->callees->len);
    g_array_append_val(info->callees, callee);
    return callee;
}

size_t td_debug_info_describe(TdDebugInfo *info, uint64_t address, TdDetail detail,
                              TdSourceFrame *frames, size_t limit) {
    if (info->is_module)
        address += TD_RELOCATED_TEXT;
    TdScope *unit = unit_at(info, address);
    if (!unit)
        return 1;
    size_t row;
    if (detail & TD_DETAIL_LINES && td_line_table_find(lines_of(info, &unit->die), address, &row))
        place_at_row(info, unit, row, frames);
    TdScope *call = NULL;
    if (detail & TD_DETAIL_INLINES)
        call = td_scope_innermost_call(unit, td_split_unit(info->split_files, &unit->die), address);
    TdSourceFrame *function = frames;
    for (; call && function + 1 < frames + limit; call = td_scope_caller(call)) {
        TdSourceFrame callee = callee_of(info, unit, &call->die);
        if (!callee.symbol || td_outlined_name(callee.symbol, &(TdOutlinedName){0}))
            continue;
        TdSourceFrame *inlined = function++;
        *function = *inlined;
        inlined->symbol = callee.symbol;
        inlined->unit = callee.unit;
        if (detail & TD_DETAIL_LINES)
            place_at_call(info, unit, &call->die, function);
    }
    return (size_t)(function - frames) + 1;
}
