#include "symbols/dwarf/scopes.h"

#include "base/index.h"
#include "symbols/table.h"

#include <dwarf.h>
#include <glib.h>

enum {
    DEEPEST_NESTING = 256
};

struct TdScopes {
    const TdSplitUnit *split; /* that holds the entries, or NULL */
    GArray *scopes;
    TdAddressTable ranges;
    TdScopes *with_nested; /* for a unit's functions; NULL until it is needed */
};

static TdScopes *new_scopes(const TdSplitUnit *split) {
    TdScopes *scopes = g_new0(TdScopes, 1);
    scopes->split = split;
    scopes->scopes = g_array_new(false, false, sizeof(TdScope));
    return scopes;
}

void td_scopes_free(TdScopes *scopes) {
    if (!scopes)
        return;
    for (guint i = 0; i < scopes->scopes->len; i++)
        td_scopes_free(g_array_index(scopes->scopes, TdScope, i).inner);
    td_scopes_free(scopes->with_nested);
    g_array_unref(scopes->scopes);
    td_address_table_clear(&scopes->ranges);
    g_free(scopes);
}

/* For the scope that comes next. Linkers leave what they discard at 0. */
static void add_range(uint64_t start, uint64_t end, void *data) {
    TdScopes *scopes = data;
    if (start != 0 && start < end)
        td_address_table_add(&scopes->ranges,
                             (TdAddressEntry){start, (uint32_t)(end - start), scopes->scopes->len});
}

/* Gives the scope's number, or TD_NONE if it has no code. */
static uint32_t add_scope(TdScopes *scopes, Dwarf_Die *die, uint32_t caller) {
    uint32_t number = scopes->scopes->len;
    size_t held = scopes->ranges.count;
    td_visit_ranges(scopes->split, die, add_range, scopes);
    if (scopes->ranges.count == held)
        return TD_NONE;
    TdScope scope = {.die = *die, .from_caller = caller == TD_NONE ? 0 : number - caller};
    g_array_append_val(scopes->scopes, scope);
    return number;
}

TdScope *td_scopes_find(const TdScopes *scopes, uint64_t address) {
    const TdAddressEntry *range = td_address_table_holder(&scopes->ranges, address);
    return range ? &g_array_index(scopes->scopes, TdScope, range->id) : NULL;
}

/* Units are asked for their own ranges, because clang writes no .debug_aranges. */
TdScopes *td_scopes_of_units(Dwarf *dwarf) {
    TdScopes *units = new_scopes(NULL);
    Dwarf_Die die;
    uint8_t type;
    for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, &type, &die, NULL) == 0;)
        if (type == DW_UT_compile || td_split_name(&die))
            add_scope(units, &die, TD_NONE);
    td_address_table_nest(&units->ranges);
    return units;
}

static void add_functions(TdScopes *functions, Dwarf_Die *parent, bool everywhere, int depth) {
    Dwarf_Die die;
    if (depth > DEEPEST_NESTING || dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram)
            add_scope(functions, &die, TD_NONE);
        if (everywhere || tag == DW_TAG_namespace || tag == DW_TAG_module)
            add_functions(functions, &die, everywhere, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static void add_calls(TdScopes *calls, Dwarf_Die *parent, uint32_t caller, int depth) {
    Dwarf_Die die;
    if (depth > DEEPEST_NESTING || dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        uint32_t call = tag == DW_TAG_inlined_subroutine ? add_scope(calls, &die, caller) : TD_NONE;
        if (call != TD_NONE)
            add_calls(calls, &die, call, depth + 1);
        else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
                 tag == DW_TAG_catch_block)
            add_calls(calls, &die, caller, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static TdScopes *functions_of(TdScope *unit, const TdSplitUnit *split, bool everywhere) {
    TdScopes *functions = new_scopes(split);
    Dwarf_Die contents = split ? td_split_unit_die(split) : unit->die;
    add_functions(functions, &contents, everywhere, 0);
    td_address_table_nest(&functions->ranges);
    return functions;
}

/* Most functions stand at the top of their unit. Only lambdas, OpenMP regions and nested procedures
 * call for a second search, through all of it. */
TdScope *td_scope_function(TdScope *unit, const TdSplitUnit *split, uint64_t address) {
    if (!unit->inner)
        unit->inner = functions_of(unit, split, false);
    TdScope *function = td_scopes_find(unit->inner, address);
    if (function)
        return function;
    if (!unit->inner->with_nested)
        unit->inner->with_nested = functions_of(unit, split, true);
    return td_scopes_find(unit->inner->with_nested, address);
}

TdScope *td_scope_innermost_call(TdScope *unit, const TdSplitUnit *split, uint64_t address) {
    TdScope *function = td_scope_function(unit, split, address);
    if (!function)
        return NULL;
    if (!function->inner) {
        function->inner = new_scopes(split);
        add_calls(function->inner, &function->die, TD_NONE, 0);
        td_address_table_nest(&function->inner->ranges);
    }
    return td_scopes_find(function->inner, address);
}
