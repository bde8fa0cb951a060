#include "symbols/elf/units.h"

#include "base/file.h"
#include "symbols/clones.h"
#include "symbols/hash.h"

#include <string.h>

/* A function's symbol. Those with one name and one origin are the same source function. */
typedef struct {
    uint32_t index;
    uint32_t file; /* the index of its file's symbol; 0 if it is external */
    uint32_t next; /* the previous member with this name */
    bool is_clone;
    uint64_t homonym;
} Member;

struct TdUnits {
    const TdSymtab *symtab;
    TdUnitNamer *namer;
    void *namer_data;
    GArray *members;
    TdIndex by_name;   /* a name's hash, to its last member */
    TdIndex settled;   /* the hashes of the names whose members are in `units` */
    GHashTable *units; /* a symbol's index, to its unit if it has one */
};

void td_units_free(TdUnits *units) {
    if (!units)
        return;
    g_array_unref(units->members);
    td_index_clear(&units->by_name);
    td_index_clear(&units->settled);
    g_hash_table_unref(units->units);
    g_free(units);
}

/* A mangled name is the same function in every file, unless it says that it is not. */
static bool may_be_static(const char *name) {
    if (name[0] != '_' || name[1] != 'Z')
        return true;
    for (const char *at = name; (at = strchr(at + 1, 'L'));)
        if (g_ascii_isdigit(at[1]) || g_str_has_prefix(at, "LOBAL__N"))
            return true;
    return false;
}

/* Linkers make hidden symbols local. */
static bool is_static(const GElf_Sym *symbol) {
    return GELF_ST_BIND(symbol->st_info) == STB_LOCAL &&
           GELF_ST_VISIBILITY(symbol->st_other) == STV_DEFAULT;
}

static void add_member(TdUnits *units, uint32_t index, uint32_t file, const char *name) {
    TdCloneName clone = td_clone_name(name);
    uint64_t key = td_hash_bytes(name, clone.length);
    Member member = {
        .index = index,
        .file = clone.homonym ? 0 : file,
        .next = td_index_get(&units->by_name, key),
        .is_clone = name[clone.length] == '.',
        .homonym = clone.homonym,
    };
    td_index_set(&units->by_name, key, units->members->len);
    g_array_append_val(units->members, member);
}

static void index_names(TdUnits *units) {
    units->members = g_array_new(false, false, sizeof(Member));
    uint32_t file = 0;
    for (uint32_t i = 0; i < units->symtab->count; i++) {
        GElf_Sym symbol;
        uint32_t section = td_symtab_get(units->symtab, i, &symbol);
        const char *name = td_symtab_name(units->symtab, &symbol);
        int type = GELF_ST_TYPE(symbol.st_info);
        /* GNU ld lists the symbols that it made local under a file with no name. */
        if (type == STT_FILE)
            file = name[0] ? i : 0;
        if (type != STT_FUNC || section == SHN_UNDEF)
            continue;
        bool local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL;
        if (local ? may_be_static(name) : name[0] != '_' || name[1] != 'Z')
            add_member(units, i, is_static(&symbol) ? file : 0, name);
    }
}

TdUnits *td_units_new(const TdSymtab *symtab, TdUnitNamer *namer, void *data) {
    TdUnits *units = g_new0(TdUnits, 1);
    units->symtab = symtab;
    units->namer = namer;
    units->namer_data = data;
    units->units = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    index_names(units);
    return units;
}

static uint64_t origin_of(const Member *member) {
    return member->homonym ? member->homonym | UINT64_C(1) << 63 : member->file;
}

/* An external function's clones are local to its file, which the table does not name. They are
 * known when just one file has clones without their original. */
static void adopt_clones(GArray *family) {
    TdIndex originals = {0};
    for (guint i = 0; i < family->len; i++)
        if (!g_array_index(family, Member, i).is_clone)
            td_index_set(&originals, origin_of(&g_array_index(family, Member, i)), i);
    uint32_t orphans_file = 0;
    bool known = td_index_get(&originals, 0) != TD_NONE;
    for (guint i = 0; i < family->len; i++) {
        uint32_t file = g_array_index(family, Member, i).file;
        if (file && td_index_get(&originals, file) == TD_NONE) {
            known &= !orphans_file || orphans_file == file;
            orphans_file = file;
        }
    }
    td_index_clear(&originals);
    for (guint i = 0; known && i < family->len; i++)
        if (g_array_index(family, Member, i).file == orphans_file)
            g_array_index(family, Member, i).file = 0;
}

static const char *file_name(const TdUnits *units, uint32_t file) {
    GElf_Sym symbol;
    td_symtab_get(units->symtab, file, &symbol);
    return file ? td_base_name(td_symtab_name(units->symtab, &symbol)) : "";
}

static const char *compiled_file(const TdUnits *units, const Member *member) {
    GElf_Sym symbol;
    td_symtab_get(units->symtab, member->index, &symbol);
    return units->namer(units->namer_data, symbol.st_value);
}

/* The table has base names alone, and after link-time optimisation none. */
static bool files_tell_apart(const TdUnits *units, const GArray *family) {
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < family->len; i++) {
        const Member *member = &g_array_index(family, Member, i);
        const char *name = file_name(units, member->file);
        const Member *other = g_hash_table_lookup(files, name);
        if (member->homonym || (member->file && other && other->file != member->file))
            return false;
        g_hash_table_insert(files, (char *)name, (Member *)member);
    }
    return true;
}

static void name_origins(TdUnits *units, const GArray *family) {
    TdIndex files_seen = {0}, firsts = {0};
    bool needs_namer = !files_tell_apart(units, family);
    for (guint i = 0; i < family->len; i++) {
        const Member *member = &g_array_index(family, Member, i);
        if (origin_of(member) == 0)
            continue;
        uint32_t first = td_index_get(&firsts, origin_of(member));
        if (first != TD_NONE) {
            const char *unit = g_hash_table_lookup(units->units, GUINT_TO_POINTER(first));
            g_hash_table_insert(units->units, GUINT_TO_POINTER(member->index), g_strdup(unit));
            continue;
        }
        td_index_set(&firsts, origin_of(member), member->index);
        const char *file = needs_namer ? compiled_file(units, member) : NULL;
        if (!file)
            file = file_name(units, member->file);
        uint64_t key = td_hash_string(file);
        uint32_t seen = td_index_get(&files_seen, key);
        uint32_t ordinal = seen == TD_NONE ? 1 : seen + 1;
        td_index_set(&files_seen, key, ordinal);
        g_hash_table_insert(units->units, GUINT_TO_POINTER(member->index),
                            ordinal == 1 && *file ? g_strdup(file)
                                                  : g_strdup_printf("%s#%u", file, ordinal));
    }
    td_index_clear(&firsts);
    td_index_clear(&files_seen);
}

static bool has_several_origins(const GArray *family) {
    for (guint i = 1; i < family->len; i++)
        if (origin_of(&g_array_index(family, Member, i)) !=
            origin_of(&g_array_index(family, Member, 0)))
            return true;
    return false;
}

static int compare_indexes(const void *a, const void *b) {
    return (int)((const Member *)a)->index - (int)((const Member *)b)->index;
}

/* Gives units to all the functions called `name`, and returns the last of them. */
static uint32_t settle(TdUnits *units, const char *name) {
    uint64_t key = td_hash_bytes(name, td_clone_name(name).length);
    uint32_t last = td_index_get(&units->by_name, key);
    if (last == TD_NONE || td_index_get(&units->settled, key) != TD_NONE)
        return last;
    td_index_set(&units->settled, key, last);
    g_autoptr(GArray) family = g_array_new(false, false, sizeof(Member));
    for (uint32_t at = last; at != TD_NONE; at = g_array_index(units->members, Member, at).next)
        g_array_append_val(family, g_array_index(units->members, Member, at));
    g_array_sort(family, compare_indexes);
    adopt_clones(family);
    if (has_several_origins(family))
        name_origins(units, family);
    return last;
}

bool td_units_have_original(TdUnits *units, const char *name) {
    uint32_t at = settle(units, name);
    while (at != TD_NONE && g_array_index(units->members, Member, at).is_clone)
        at = g_array_index(units->members, Member, at).next;
    return at != TD_NONE;
}

const char *td_units_of_symbol(TdUnits *units, uint32_t index) {
    GElf_Sym symbol;
    td_symtab_get(units->symtab, index, &symbol);
    const char *name = td_symtab_name(units->symtab, &symbol);
    if (!may_be_static(name) || (!is_static(&symbol) && !td_clone_name(name).homonym))
        return NULL;
    settle(units, name);
    return g_hash_table_lookup(units->units, GUINT_TO_POINTER(index));
}

static bool comes_from(const TdUnits *units, const Member *member, const char *compiled) {
    bool listed = g_str_equal(file_name(units, member->file), td_base_name(compiled));
    if (!member->homonym && !(listed && strchr(compiled, '/')))
        return listed;
    return g_strcmp0(compiled_file(units, member), compiled) == 0;
}

const char *td_units_of_inlined(TdUnits *units, const char *symbol, const char *compiled,
                                const char *declared) {
    bool from_header = !g_str_equal(compiled, declared);
    uint32_t at = may_be_static(symbol) ? settle(units, symbol) : TD_NONE;
    for (; at != TD_NONE; at = g_array_index(units->members, Member, at).next) {
        const Member *member = &g_array_index(units->members, Member, at);
        const char *unit = g_hash_table_lookup(units->units, GUINT_TO_POINTER(member->index));
        if (comes_from(units, member, compiled) || (from_header && !unit))
            return unit;
    }
    return declared;
}
