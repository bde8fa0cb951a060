#include "symbols/elf/cold_parts.h"

#include "symbols/clones.h"

#include <string.h>

typedef struct {
    uint32_t index, hot;    /* symbols; `hot` is TD_NONE until one is found */
    uint32_t next_namesake; /* cold parts, as is the next */
    uint32_t next_of_function;
} Cold;

struct TdColdParts {
    const TdSymtab *symtab;
    GArray *all;      /* of Cold */
    TdIndex hot_of;   /* from a cold part's address to its hot part's symbol */
    TdIndex first_of; /* from a hot part's address to its first cold part */
};

static const char *function_name(const TdSymtab *symtab, uint32_t index, GElf_Sym *symbol) {
    bool is_code = td_symtab_get(symtab, index, symbol) != SHN_UNDEF &&
                   GELF_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_size;
    return is_code ? td_symtab_name(symtab, symbol) : "";
}

/* Gives the last of each name, by a 64-bit hash of its function's. */
static TdIndex list_cold_parts(TdColdParts *parts) {
    TdIndex by_name = {0};
    const TdSymtab *symtab = parts->symtab;
    bool any = symtab->names && memmem(symtab->names, symtab->names_size, ".cold", strlen(".cold"));
    for (uint32_t i = 0; any && i < symtab->count; i++) {
        GElf_Sym symbol;
        const char *name = function_name(symtab, i, &symbol);
        const char *suffix =
            GELF_ST_BIND(symbol.st_info) == STB_LOCAL ? strstr(name, ".cold") : NULL;
        if (!suffix || suffix[5 + strspn(suffix + 5, ".0123456789")])
            continue;
        uint64_t hash = td_hash_name(name, (size_t)(suffix - name));
        Cold cold = {i, TD_NONE, td_index_get(&by_name, hash), TD_NONE};
        td_index_set(&by_name, hash, parts->all->len);
        g_array_append_val(parts->all, cold);
    }
    return by_name;
}

static uint32_t distance(uint32_t a, uint32_t b) {
    return MAX(a, b) - MIN(a, b);
}

/* Static functions may share a name. A file's symbols stand together, so the nearest is the one. */
static void find_hot_parts(TdColdParts *parts, const TdIndex *by_name) {
    const unsigned most_namesakes = 64;
    Cold *all = (Cold *)parts->all->data;
    for (uint32_t i = 0; i < parts->symtab->count && parts->all->len; i++) {
        GElf_Sym symbol;
        const char *name = function_name(parts->symtab, i, &symbol);
        uint32_t at = td_index_get(by_name, td_hash_name(name, strlen(name)));
        for (unsigned n = 0; at != TD_NONE && n < most_namesakes; at = all[at].next_namesake, n++)
            if (all[at].hot == TD_NONE ||
                distance(all[at].index, i) < distance(all[at].index, all[at].hot))
                all[at].hot = i;
    }
}

static uint64_t address_of(const TdSymtab *symtab, uint32_t index) {
    GElf_Sym symbol;
    td_symtab_get(symtab, index, &symbol);
    return symbol.st_value;
}

TdColdParts *td_cold_parts_new(const TdSymtab *symtab) {
    TdColdParts *parts = g_new(TdColdParts, 1);
    *parts = (TdColdParts){symtab, g_array_new(FALSE, FALSE, sizeof(Cold)), {0}, {0}};
    TdIndex by_name = list_cold_parts(parts);
    find_hot_parts(parts, &by_name);
    td_index_clear(&by_name);
    for (uint32_t i = 0; i < parts->all->len; i++) {
        Cold *cold = &g_array_index(parts->all, Cold, i);
        uint64_t start = address_of(symtab, cold->index);
        if (cold->hot == TD_NONE || td_index_get(&parts->hot_of, start) != TD_NONE)
            continue;
        td_index_set(&parts->hot_of, start, cold->hot);
        cold->next_of_function = td_index_get(&parts->first_of, address_of(symtab, cold->hot));
        td_index_set(&parts->first_of, address_of(symtab, cold->hot), i);
    }
    return parts;
}

void td_cold_parts_free(TdColdParts *parts) {
    if (!parts)
        return;
    g_array_unref(parts->all);
    td_index_clear(&parts->hot_of);
    td_index_clear(&parts->first_of);
    g_free(parts);
}

size_t td_cold_parts_find(const TdColdParts *parts, uint64_t start, GElf_Sym *symbols,
                          size_t limit) {
    const Cold *all = (const Cold *)parts->all->data;
    uint32_t hot = td_index_get(&parts->hot_of, start);
    uint32_t at =
        td_index_get(&parts->first_of, hot == TD_NONE ? start : address_of(parts->symtab, hot));
    size_t count = 0;
    if (at != TD_NONE)
        td_symtab_get(parts->symtab, all[at].hot, &symbols[count++]);
    for (; at != TD_NONE && count < limit; at = all[at].next_of_function)
        td_symtab_get(parts->symtab, all[at].index, &symbols[count++]);
    return count;
}
