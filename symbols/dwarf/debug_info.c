#include "symbols/dwarf/debug_info.h"

#include "symbols/clones.h"
#include "symbols/dwarf/relocate.h"
#include "symbols/dwarf/scopes.h"
#include "symbols/search.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

struct TdDebugInfo {
    Dwarf *dwarf;
    TdElfFile *relocated; /* NULL unless it is a module */
    TdElfFile *shared_file;
    Dwarf *shared;
    TdUnits *units;
    TdScopes *scopes;       /* NULL until an address is described */
    GHashTable *paths;      /* libdw's string for a source file, to its full path */
    GArray *callees;        /* TdSourceFrame: the inlined functions named so far */
    TdIndex callee_numbers; /* by entry and unit */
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
    if (!info->shared_file || td_elf_section_named(info->shared_file, ".gnu_debugaltlink"))
        return false;
    info->shared = dwarf_begin_elf(info->shared_file->elf, DWARF_C_READ, NULL);
    dwarf_setalt(info->dwarf, info->shared);
    return info->shared != NULL;
}

TdDebugInfo *td_debug_info_open(const TdSymbolOptions *options, const TdElfFile *file,
                                TdUnits *units) {
    bool is_module = file->header.e_type == ET_REL;
    TdElfFile *relocated = is_module ? td_relocate_module(file) : NULL;
    if (is_module && !relocated)
        return NULL;
    TdDebugInfo *info = g_new0(TdDebugInfo, 1);
    info->relocated = relocated;
    info->units = units;
    info->paths = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    info->callees = g_array_new(false, false, sizeof(TdSourceFrame));
    info->dwarf = dwarf_begin_elf((relocated ? relocated : file)->elf, DWARF_C_READ, NULL);
    if (!info->dwarf || !attach_shared_file(info, options, file))
        g_clear_pointer(&info, td_debug_info_free);
    return info;
}

void td_debug_info_free(TdDebugInfo *info) {
    if (!info)
        return;
    g_array_unref(info->callees);
    td_index_clear(&info->callee_numbers);
    g_hash_table_unref(info->paths);
    td_scopes_free(info->scopes);
    dwarf_end(info->dwarf);
    dwarf_end(info->shared);
    td_elf_file_free(info->shared_file);
    td_elf_file_free(info->relocated);
    g_free(info);
}

Dwarf_CFI *td_debug_info_frame_rules(TdDebugInfo *info) {
    return dwarf_getcfi(info->dwarf);
}

static const char *string_attribute(Dwarf_Die *die, unsigned attribute) {
    Dwarf_Attribute value;
    return dwarf_formstring(dwarf_attr_integrate(die, attribute, &value));
}

/* One spelling for each file, however its units reached it. Reproducible builds name a relative
 * folder, which libdw has already put before the files that lie in it. */
static char *join_path(const char *folder, const char *file) {
    if (g_path_is_absolute(file) || (folder && g_path_is_absolute(folder)))
        return g_canonicalize_filename(file, g_path_is_absolute(file) ? NULL : folder);
    if (!folder || g_str_equal(folder, "."))
        return g_strdup(file);
    g_autofree char *joined =
        g_build_filename("/", g_str_has_prefix(file, folder) ? "" : folder, file, NULL);
    g_autofree char *rooted = g_canonicalize_filename(joined, NULL);
    return g_strdup(rooted + 1);
}

static const char *full_path(TdDebugInfo *info, TdScope *unit, const char *file) {
    char *path = file ? g_hash_table_lookup(info->paths, file) : NULL;
    if (file && !path) {
        path = join_path(string_attribute(&unit->die, DW_AT_comp_dir), file);
        g_hash_table_insert(info->paths, (char *)file, path);
    }
    return path;
}

/* dwarf_decl_file takes file 0 for none, where DWARF 5 means the unit's own. */
static const char *file_attribute(Dwarf_Die *die, unsigned attribute) {
    Dwarf_Attribute value;
    Dwarf_Word index;
    Dwarf_Die unit;
    Dwarf_Half version;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(die, attribute, &value), &index) != 0 ||
        !dwarf_cu_die(value.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (index == 0 && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    return dwarf_filesrc(files, index, NULL, NULL);
}

static void place_at_address(TdDebugInfo *info, TdScope *unit, uint64_t address,
                             TdSourceFrame *frame) {
    Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
    int line = 0;
    if (!row || dwarf_lineno(row, &line) != 0)
        return;
    frame->file = full_path(info, unit, dwarf_linesrc(row, NULL, NULL));
    frame->line = (uint32_t)line;
}

static void place_at_call(TdDebugInfo *info, TdScope *unit, Dwarf_Die *call, TdSourceFrame *frame) {
    Dwarf_Attribute value;
    Dwarf_Word line = 0;
    dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &value), &line);
    frame->file = full_path(info, unit, file_attribute(call, DW_AT_call_file));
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
    const char *compiled = string_attribute(&unit->die, DW_AT_name);
    const char *declared = file_attribute(function, DW_AT_decl_file);
    if (declared)
        callee.unit = td_units_of_inlined(info->units, callee.symbol,
                                          td_base_name(compiled ? compiled : declared),
                                          td_base_name(declared));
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
    if (info->relocated)
        address += TD_RELOCATED_TEXT;
    if (!info->scopes)
        info->scopes = td_scopes_of_units(info->dwarf);
    TdScope *unit = td_scopes_find(info->scopes, address);
    if (!unit)
        return 1;
    if (detail & TD_DETAIL_LINES)
        place_at_address(info, unit, address, frames);
    TdScope *call = detail & TD_DETAIL_INLINES ? td_scope_innermost_call(unit, address) : NULL;
    TdSourceFrame *function = frames;
    for (; call && function + 1 < frames + limit; call = td_scope_caller(call)) {
        TdSourceFrame callee = callee_of(info, unit, &call->die);
        if (!callee.symbol || td_is_nameless_region(callee.symbol))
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
