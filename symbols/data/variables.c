#include "symbols/data/variables.h"

#include "base/file.h"
#include "base/index.h"
#include "symbols/hash.h"
#include "symbols/table.h"

#include <string.h>

enum {
    MOST_PIECES = 256 /* of one variable, which makes a terabyte */
};

struct TdVariables {
    TdSymtab symtab;
    TdAddressTable table;
    TdIndex files; /* of a static variable's symbol, the symbol of its source file */
    TdIndex uses;  /* how many variables have each name, by its hash */
};

/* The table's sizes have 32 bits, and Fortran's common blocks outgrow them. */
static void add_pieces(TdVariables *variables, const GElf_Sym *symbol, uint32_t index) {
    uint64_t done = 0;
    for (int piece = 0; done < symbol->st_size && piece < MOST_PIECES; piece++) {
        uint32_t size = (uint32_t)MIN(symbol->st_size - done, UINT32_MAX);
        td_address_table_add(&variables->table,
                             (TdAddressEntry){symbol->st_value + done, size, index});
        done += size;
    }
}

TdVariables *td_variables_new(TdSymtab symtab) {
    TdVariables *variables = g_new0(TdVariables, 1);
    variables->symtab = symtab;
    for (uint32_t i = 0, file = 0; i < symtab.count; i++) {
        GElf_Sym symbol;
        uint32_t section = td_symtab_get(&symtab, i, &symbol);
        int type = GELF_ST_TYPE(symbol.st_info);
        if (type == STT_FILE)
            file = i;
        /* The value of a thread-local symbol is no address. */
        bool is_data = type == STT_OBJECT || type == STT_COMMON || type == STT_NOTYPE;
        if (!is_data || section == SHN_UNDEF || !symbol.st_value || !symbol.st_size ||
            !*td_symtab_name(&symtab, &symbol))
            continue;
        add_pieces(variables, &symbol, i);
        uint64_t name = td_hash_string(td_symtab_name(&symtab, &symbol));
        td_index_set(&variables->uses, name,
                     td_index_get(&variables->uses, name) == TD_NONE ? 1 : 2);
        if (file && GELF_ST_BIND(symbol.st_info) == STB_LOCAL)
            td_index_set(&variables->files, i, file);
    }
    td_address_table_nest(&variables->table);
    return variables;
}

void td_variables_free(TdVariables *variables) {
    if (!variables)
        return;
    td_address_table_clear(&variables->table);
    td_index_clear(&variables->files);
    td_index_clear(&variables->uses);
    g_free(variables);
}

static const char *name_of(const TdVariables *variables, uint32_t index, GElf_Sym *symbol) {
    td_symtab_get(&variables->symtab, index, symbol);
    return td_symtab_name(&variables->symtab, symbol);
}

/* Of aliases, programs use the one with the fewest underscores: environ, and not __environ. */
static uint32_t best_alias(const TdVariables *variables, const TdAddressEntry *last) {
    GElf_Sym symbol;
    uint32_t best = last->id;
    for (const TdAddressEntry *entry = last; entry > variables->table.entries &&
                                             entry[-1].start == last->start &&
                                             entry[-1].size == last->size;) {
        entry--;
        if (strspn(name_of(variables, entry->id, &symbol), "_") <
            strspn(name_of(variables, best, &symbol), "_"))
            best = entry->id;
    }
    return best;
}

TdVariable td_variables_find(const TdVariables *variables, uint64_t address) {
    const TdAddressEntry *holder = td_address_table_holder(&variables->table, address);
    if (!holder)
        return (TdVariable){0};
    GElf_Sym symbol;
    uint32_t index = best_alias(variables, holder);
    TdVariable variable = {.symbol = name_of(variables, index, &symbol)};
    variable.offset = address - symbol.st_value;
    uint32_t file = td_index_get(&variables->files, index);
    if (file != TD_NONE && td_index_get(&variables->uses, td_hash_string(variable.symbol)) > 1) {
        const char *unit = td_base_name(name_of(variables, file, &symbol));
        variable.unit = *unit ? unit : NULL;
    }
    return variable;
}
