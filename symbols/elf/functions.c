#include "symbols/elf/functions.h"

#include "base/index.h"
#include "symbols/clones.h"
#include "symbols/demangle.h"
#include "symbols/elf/layout.h"
#include "symbols/elf/sections.h"
#include "symbols/table.h"

#include <string.h>

enum {
    HIDDEN_VERSION = 0x8000
};

struct TdFunctions {
    TdSymtab symtab;
    TdElfCursor versions; /* of a dynamic table, whose names have none */
    TdAddressTable table;
    TdIndex best_aliases; /* an entry's place, to that of its best alias */
    TdCodeSection *sections;
    size_t n_sections;
    bool is_complete; /* otherwise, the code after a symbol may be any function's */
};

/* Labels such as Arm's mapping symbols ($x, $t.1) mark places and name nothing. */
static bool names_code(const TdSymtab *symtab, const GElf_Sym *symbol) {
    switch (GELF_ST_TYPE(symbol->st_info)) {
    case STT_FUNC:
    case STT_GNU_IFUNC:
    case STT_OBJECT:
        return symbol->st_name != 0;
    case STT_NOTYPE: {
        const char *name = td_symtab_name(symtab, symbol);
        bool hidden = GELF_ST_VISIBILITY(symbol->st_other) == STV_HIDDEN;
        return name[0] && name[0] != '$' && name[0] != '.' && (symbol->st_size || !hidden);
    }
    default:
        return false;
    }
}

static void collect(TdFunctions *functions, bool has_thumb_bit) {
    td_address_table_reserve(&functions->table, functions->symtab.count);
    for (uint32_t i = 0; i < functions->symtab.count; i++) {
        GElf_Sym symbol;
        uint32_t section = td_symtab_get(&functions->symtab, i, &symbol);
        if (section >= functions->n_sections || !functions->sections[section].end ||
            !names_code(&functions->symtab, &symbol))
            continue;
        uint64_t start = functions->sections[section].base + symbol.st_value;
        if (has_thumb_bit)
            start &= ~UINT64_C(1);
        functions->is_complete |= GELF_ST_BIND(symbol.st_info) == STB_LOCAL;
        td_address_table_add(&functions->table,
                             (TdAddressEntry){start, (uint32_t)MIN(symbol.st_size, UINT32_MAX), i});
    }
    td_address_table_nest(&functions->table);
}

TdFunctions *td_functions_new(const TdElfFile *file, uint32_t table_type) {
    TdSymtab symtab = td_symtab_open(file, table_type);
    if (symtab.count == 0)
        return NULL;
    TdFunctions *functions = g_new0(TdFunctions, 1);
    functions->symtab = symtab;
    if (table_type == SHT_DYNSYM)
        functions->versions = td_elf_contents(file, td_elf_section_of_type(file, SHT_GNU_versym));
    /* Local symbols show that nothing was stripped, but pure assembly may never have had any. */
    functions->is_complete = table_type == SHT_SYMTAB && !td_elf_section_named(file, ".eh_frame");
    functions->sections = td_elf_code_sections(file, &functions->n_sections);
    collect(functions, file->header.e_machine == EM_ARM);
    return functions;
}

void td_functions_free(TdFunctions *functions) {
    if (!functions)
        return;
    td_address_table_clear(&functions->table);
    td_index_clear(&functions->best_aliases);
    g_free(functions->sections);
    g_free(functions);
}

const TdSymtab *td_functions_symtab(const TdFunctions *functions) {
    return &functions->symtab;
}

static int binding_rank(const GElf_Sym *symbol) {
    int binding = GELF_ST_BIND(symbol->st_info);
    return binding == STB_GLOBAL ? 2 : binding != STB_WEAK;
}

/* Kept for old programs alone, such as cfree beside free. */
static bool is_obsolete(const TdFunctions *functions, uint32_t index, const char *name) {
    const char *version = name + td_unversioned_length(name);
    return (version[0] && version[1] != '@') ||
           td_elf_number_at(functions->versions, 2 * (uint64_t)index, 2) & HIDDEN_VERSION;
}

static char *shown_name(const char *symbol) {
    g_autofree char *bare = g_strndup(symbol, td_unversioned_length(symbol));
    return td_demangle(bare, false);
}

/* perf's order: global, local, weak; then fewer leading underscores; then the longer name. We
 * put a current name before a longer one that is obsolete. */
static bool is_better_alias(const TdFunctions *functions, uint32_t index, uint32_t other_index) {
    const TdSymtab *symtab = &functions->symtab;
    GElf_Sym symbol, other;
    td_symtab_get(symtab, index, &symbol);
    td_symtab_get(symtab, other_index, &other);
    if (binding_rank(&symbol) != binding_rank(&other))
        return binding_rank(&symbol) > binding_rank(&other);
    bool obsolete = is_obsolete(functions, index, td_symtab_name(symtab, &symbol));
    g_autofree char *name = shown_name(td_symtab_name(symtab, &symbol));
    g_autofree char *other_name = shown_name(td_symtab_name(symtab, &other));
    if (strspn(name, "_") != strspn(other_name, "_"))
        return strspn(name, "_") < strspn(other_name, "_");
    if (obsolete != is_obsolete(functions, other_index, td_symtab_name(symtab, &other)))
        return !obsolete;
    return strlen(name) > strlen(other_name);
}

/* The best of the symbols with a size that start with `last` and come no later. */
static const TdAddressEntry *best_alias(TdFunctions *functions, const TdAddressEntry *last) {
    const TdAddressEntry *entries = functions->table.entries;
    if (last == entries || last[-1].start != last->start)
        return last;
    uint32_t best = td_index_get(&functions->best_aliases, (uint64_t)(last - entries));
    if (best != TD_NONE)
        return &entries[best];
    best = (uint32_t)(last - entries);
    for (uint32_t at = best; at-- > 0 && entries[at].start == last->start;)
        if (entries[at].size && !is_better_alias(functions, entries[best].id, entries[at].id))
            best = at;
    td_index_set(&functions->best_aliases, (uint64_t)(last - entries), best);
    return &entries[best];
}

/* A symbol without a size reaches to the next one or to the end of its section. */
static const TdAddressEntry *find_sizeless(const TdFunctions *functions, size_t rank,
                                           uint64_t address) {
    const TdAddressEntry *last = rank ? &functions->table.entries[rank - 1] : NULL;
    if (!last || td_address_table_holder_rank(&functions->table, rank, last->start))
        return NULL;
    GElf_Sym symbol;
    uint32_t section = td_symtab_get(&functions->symtab, last->id, &symbol);
    bool reaches = functions->is_complete && address < functions->sections[section].end;
    return reaches || address == last->start ? last : NULL;
}

bool td_functions_find(TdFunctions *functions, uint64_t address, TdFunction *function) {
    size_t rank = td_address_table_rank(&functions->table, address);
    size_t holder_rank = td_address_table_holder_rank(&functions->table, rank, address);
    const TdAddressEntry *holder = holder_rank ? &functions->table.entries[holder_rank - 1] : NULL;
    const TdAddressEntry *entry =
        holder ? best_alias(functions, holder) : find_sizeless(functions, rank, address);
    if (!entry)
        return false;
    if (holder && address - entry->start >= entry->size)
        entry = holder;
    *function = (TdFunction){entry->start, entry->id, entry->size};
    return true;
}

uint32_t td_functions_alias(const TdFunctions *functions, uint64_t start, size_t number) {
    size_t rank = td_address_table_rank(&functions->table, start);
    const TdAddressEntry *entry =
        number < rank ? &functions->table.entries[rank - 1 - number] : NULL;
    return entry && entry->start == start ? entry->id : TD_NONE;
}

uint64_t td_functions_reach(const TdFunctions *functions, const TdFunction *function) {
    GElf_Sym symbol;
    uint64_t end =
        functions->sections[td_symtab_get(&functions->symtab, function->index, &symbol)].end;
    size_t next = td_address_table_rank(&functions->table, function->start);
    if (next < functions->table.count)
        end = MIN(end, functions->table.entries[next].start);
    return functions->is_complete && end > function->start ? end - function->start : 0;
}

const char *td_functions_name(const TdFunctions *functions, const TdFunction *function) {
    GElf_Sym symbol;
    td_symtab_get(&functions->symtab, function->index, &symbol);
    return td_symtab_name(&functions->symtab, &symbol);
}
