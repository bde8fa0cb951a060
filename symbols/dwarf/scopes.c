#include "symbols/dwarf/scopes.h"

#include <dwarf.h>
#include <glib.h>

enum {
    DEEPEST_NESTING = 256
};

struct TdScopes {
    TdRanges *units;
    GPtrArray *all;
};

const char *td_die_string(Dwarf_Die *die, unsigned attribute) {
    Dwarf_Attribute value;
    return dwarf_formstring(dwarf_attr_integrate(die, attribute, &value));
}

static void free_scope(void *scope) {
    td_ranges_free(((TdScope *)scope)->inner);
    g_free(scope);
}

/* NULL if the entry has no code. Linkers leave what they discard at address 0. */
static TdScope *add_scope(TdScopes *scopes, TdRanges **ranges, Dwarf_Die *die, TdScope *caller) {
    TdScope *scope = NULL;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        if (start == 0)
            continue;
        if (!scope) {
            scope = g_new(TdScope, 1);
            *scope = (TdScope){.die = *die, .caller = caller};
            g_ptr_array_add(scopes->all, scope);
        }
        td_ranges_set(ranges, &(TdRange){start, end, 0, scope});
    }
    return scope;
}

static TdScope *find(const TdRanges *ranges, uint64_t address) {
    const TdRange *range = td_ranges_find(ranges, address);
    return range ? range->value : NULL;
}

/* Units are asked for their own ranges, because clang writes no .debug_aranges. */
TdScopes *td_scopes_new(Dwarf *dwarf) {
    TdScopes *scopes = g_new0(TdScopes, 1);
    scopes->all = g_ptr_array_new_with_free_func(free_scope);
    Dwarf_Die die;
    uint8_t type;
    for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, &type, &die, NULL) == 0;)
        if (type == DW_UT_compile || type == DW_UT_skeleton)
            add_scope(scopes, &scopes->units, &die, NULL);
    return scopes;
}

void td_scopes_free(TdScopes *scopes) {
    if (!scopes)
        return;
    td_ranges_free(scopes->units);
    g_ptr_array_unref(scopes->all);
    g_free(scopes);
}

TdScope *td_scopes_unit(const TdScopes *scopes, uint64_t address) {
    return find(scopes->units, address);
}

static void index_functions(TdScopes *scopes, TdScope *unit, Dwarf_Die *parent, bool everywhere,
                            int depth) {
    Dwarf_Die die;
    if (depth > DEEPEST_NESTING || dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram)
            add_scope(scopes, &unit->inner, &die, NULL);
        if (everywhere || tag == DW_TAG_namespace || tag == DW_TAG_module)
            index_functions(scopes, unit, &die, everywhere, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static void index_calls(TdScopes *scopes, TdScope *function, Dwarf_Die *parent, TdScope *caller,
                        int depth) {
    Dwarf_Die die;
    if (depth > DEEPEST_NESTING || dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        TdScope *inner = tag == DW_TAG_inlined_subroutine
                             ? add_scope(scopes, &function->inner, &die, caller)
                             : NULL;
        if (inner || tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
            tag == DW_TAG_catch_block)
            index_calls(scopes, function, &die, inner ? inner : caller, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

/* With -gsplit-dwarf the entries are in a .dwo file, which libdw opens whatever it is. */
static Dwarf_Die contents_of(TdScope *unit) {
    Dwarf_Attribute value;
    Dwarf_Die *die = &unit->die;
    const char *name = dwarf_formstring(dwarf_attr(die, DW_AT_dwo_name, &value));
    if (!name)
        name = dwarf_formstring(dwarf_attr(die, DW_AT_GNU_dwo_name, &value));
    const char *folder = dwarf_formstring(dwarf_attr(die, DW_AT_comp_dir, &value));
    if (!name || !folder)
        return *die;
    g_autofree char *path = g_build_filename(g_path_is_absolute(name) ? "" : folder, name, NULL);
    Dwarf_Die split = {0};
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        dwarf_cu_info(die->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
    return split.addr ? split : *die;
}

/* Most functions stand at the top of their unit. Only lambdas, OpenMP regions and nested procedures
 * call for a second search, through all of it. */
static TdScope *find_function(TdScopes *scopes, TdScope *unit, uint64_t address) {
    TdScope *function;
    while (!(function = find(unit->inner, address)) && unit->searches < 2) {
        Dwarf_Die contents = contents_of(unit);
        index_functions(scopes, unit, &contents, unit->searches++ > 0, 0);
    }
    return function;
}

const TdScope *td_scopes_innermost_call(TdScopes *scopes, TdScope *unit, uint64_t address) {
    TdScope *function = find_function(scopes, unit, address);
    if (!function)
        return NULL;
    if (!function->searches)
        index_calls(scopes, function, &function->die, NULL, 0);
    function->searches = 1;
    return find(function->inner, address);
}
