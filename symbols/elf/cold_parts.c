#include "symbols/elf/cold_parts.h"

#include "symbols/hash.h"

#include <string.h>

typedef struct {
    uint32_t index, hot;    /* symbols; `hot` is TD_NONE until one is found */
    uint32_t next_namesake; /* cold parts, as is the next */
    uint32_t next_of_function;
} Cold;

struct TdColdParts {
    const TdFunctions *functions;
    const TdSymtab *symtab;
    GArray *all;      /* of Cold */
    TdIndex by_name;  /* from the hash of a function's name to its last cold part */
    bool is_linked;   /* the following are filled in, which takes reading every name */
    TdIndex hot_of;   /* from a cold part's address to its hot part's symbol */
    TdIndex first_of; /* from a hot part's address to its first cold part */
};

static const char *function_name(const TdSymtab *symtab, uint32_t index, GElf_Sym *symbol) {
    bool is_code = td_symtab_get(symtab, index, symbol) != SHN_UNDEF &&
                   GELF_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_size;
    return is_code ? td_symtab_name(symtab, symbol) : "";
}

/* The length of the name before its ".cold", or all of it. */
static size_t stem_length(const char *name) {
    const char *suffix = strstr(name, ".cold");
    return suffix && !suffix[5 + strspn(suffix + 5, ".0123456789")] ? (size_t)(suffix - name)
                                                                    : strlen(name);
}

static void list_cold_parts(TdColdParts *parts) {
    for (uint32_t i = 0; i < parts->symtab->count; i++) {
        GElf_Sym symbol;
        const char *name = function_name(parts->symtab, i, &symbol);
        size_t length = GELF_ST_BIND(symbol.st_info) == STB_LOCAL ? stem_length(name) : 0;
        if (length == 0 || !name[length])
            continue;
        uint64_t hash = td_hash_bytes(name, length);
        Cold cold = {i, TD_NONE, td_index_get(&parts->by_name, hash), TD_NONE};
        td_index_set(&parts->by_name, hash, parts->all->len);
        g_array_append_val(parts->all, cold);
    }
}

static uint32_t distance(uint32_t a, uint32_t b) {
    return MAX(a, b) - MIN(a, b);
}

/* Static functions may share a name. A file's symbols stand together, so the nearest is the one. */
static void find_hot_parts(TdColdParts *parts) {
    const unsigned most_namesakes = 64;
    Cold *all = (Cold *)parts->all->data;
    for (uint32_t i = 0; i < parts->symtab->count; i++) {
        GElf_Sym symbol;
        const char *name = function_name(parts->symtab, i, &symbol);
        uint32_t at = td_index_get(&parts->by_name, td_hash_string(name));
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

static void link_parts(TdColdParts *parts) {
    const TdSymtab *symtab = parts->symtab;
    find_hot_parts(parts);
    for (uint32_t i = 0; i < parts->all->len; i++) {
        Cold *cold = &g_array_index(parts->all, Cold, i);
        uint64_t start = address_of(symtab, cold->index);
        if (cold->hot == TD_NONE || td_index_get(&parts->hot_of, start) != TD_NONE)
            continue;
        td_index_set(&parts->hot_of, start, cold->hot);
        cold->next_of_function = td_index_get(&parts->first_of, address_of(symtab, cold->hot));
        td_index_set(&parts->first_of, address_of(symtab, cold->hot), i);
    }
    parts->is_linked = true;
}

static bool may_be_split(const TdColdParts *parts, uint64_t start) {
    for (uint32_t n = 0, index; (index = td_functions_alias(parts->functions, start, n)) != TD_NONE;
         n++) {
        GElf_Sym symbol;
        const char *name = function_name(parts->symtab, index, &symbol);
        if (td_index_get(&parts->by_name, td_hash_bytes(name, stem_length(name))) != TD_NONE)
            return true;
    }
    return false;
}

TdColdParts *td_cold_parts_new(const TdFunctions *functions) {
    TdColdParts *parts = g_new(TdColdParts, 1);
    *parts = (TdColdParts){functions, td_functions_symtab(functions),
                           .all = g_array_new(false, false, sizeof(Cold))};
    list_cold_parts(parts);
    return parts;
}

void td_cold_parts_free(TdColdParts *parts) {
    if (!parts)
        return;
    g_array_unref(parts->all);
    td_index_clear(&parts->by_name);
    td_index_clear(&parts->hot_of);
    td_index_clear(&parts->first_of);
    g_free(parts);
}

size_t td_cold_parts_find(TdColdParts *parts, uint64_t start, GElf_Sym *symbols, size_t limit) {
    if (!parts->is_linked && may_be_split(parts, start))
        link_parts(parts);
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
