#include "symbols/kernel/kallsyms.h"

#include "base/file.h"
#include "base/text.h"
#include "symbols/hash.h"
#include "symbols/table.h"
#include "symbols/text.h"

#include <unistd.h>

enum {
    BLOCK_SIZE = 1 << 16,
    PAGE_SIZE = 4096,
    /* The table has no sizes. A larger gap is a hole between regions, and not a function. */
    LARGEST_FUNCTION = 1 << 20,
    /* A table that hides this many addresses before it shows one hides them all. */
    ZEROES_OF_A_HIDDEN_TABLE = 1 << 14,
    MOST_ALIASES = 64,
    N_BUCKETS = 1 << 16,
};

/* A table entry's id is a place in `names`, which holds there the type letter and the name. Its
 * size is the place of its module's name, or 0. */
struct TdKallsyms {
    int fd;          /* -1 once all is read */
    GString *unread; /* the beginning of a line */
    size_t bytes_read;
    GString *names;
    TdAddressTable table;
    size_t n_zeroes;
    uint32_t last_module;
    uint64_t text_end; /* the address of _etext, once it is read */
    /* A hash table of the names' stems, of ranks in `table`: each bucket's last, and each entry's
     * next. */
    uint32_t *buckets, *next;
};

static const char *name_of(const TdKallsyms *kallsyms, const TdAddressEntry *entry) {
    return kallsyms->names->str + entry->id + 1;
}

static const char *module_of(const TdKallsyms *kallsyms, const TdAddressEntry *entry) {
    return kallsyms->names->str + entry->size;
}

static bool is_code(const TdKallsyms *kallsyms, const TdAddressEntry *entry) {
    char type = g_ascii_tolower(kallsyms->names->str[entry->id]);
    return type == 't' || type == 'w';
}

static uint32_t add_string(TdKallsyms *kallsyms, const char *text, size_t length) {
    uint32_t place = (uint32_t)kallsyms->names->len;
    g_string_append_len(kallsyms->names, text, (gssize)length + 1);
    return place;
}

static uint32_t take_module(TdKallsyms *kallsyms, char *field) {
    if (*field++ != '[')
        return 0;
    size_t length = strcspn(field, "]");
    field[length] = '\0';
    if (!g_str_equal(field, kallsyms->names->str + kallsyms->last_module))
        kallsyms->last_module = add_string(kallsyms, field, length);
    return kallsyms->last_module;
}

/* ADDRESS TYPE NAME [MODULE] */
static void parse_line(TdKallsyms *kallsyms, char *at) {
    uint64_t address;
    if (!td_take_hexadecimal(&at, &address) || !at[0] || (at[1] != ' ' && at[1] != '\t'))
        return;
    char type = at[0];
    char *name = td_skip_blanks(at + 1);
    size_t length = strcspn(name, " \t");
    kallsyms->n_zeroes += address == 0;
    if (address == 0 || length == 0 || name[0] == '$' || type == 'A' || type == 'a')
        return;
    uint32_t module = take_module(kallsyms, td_skip_blanks(name + length));
    name[-1] = type;
    name[length] = '\0';
    td_address_table_add(
        &kallsyms->table,
        (TdAddressEntry){address, module, add_string(kallsyms, name - 1, length + 1)});
    if (!module && name[0] == '_' && g_str_equal(name, "_etext"))
        kallsyms->text_end = address;
}

static void read_block(TdKallsyms *kallsyms) {
    GString *text = kallsyms->unread;
    size_t held = text->len;
    g_string_set_size(text, held + BLOCK_SIZE);
    ssize_t got = TEMP_FAILURE_RETRY(read(kallsyms->fd, text->str + held, BLOCK_SIZE));
    g_string_truncate(text, held + (size_t)MAX(got, 0));
    char *next = text->str + (kallsyms->bytes_read ? 0 : td_byte_order_mark(text->str));
    kallsyms->bytes_read += text->len - held;

    char *end = text->str + text->len;
    while (got > 0 && end > next && end[-1] != '\n' && end[-1] != '\r')
        end--;
    while (next < end)
        parse_line(kallsyms, td_take_line(&next, end));
    g_string_erase(text, 0, end - text->str);

    bool hidden = kallsyms->table.count == 0 && kallsyms->n_zeroes > ZEROES_OF_A_HIDDEN_TABLE;
    if (got <= 0 || hidden || text->len > BLOCK_SIZE ||
        kallsyms->bytes_read > TD_LARGEST_SYMBOL_TEXT) {
        close(kallsyms->fd);
        kallsyms->fd = -1;
    }
}

/* Link-time optimisation numbers static functions, as in "f.llvm.12" and its "f.llvm.12.cold". */
typedef struct {
    size_t stem;     /* the length before the mark */
    size_t numbered; /* the length up to the end of its number */
} NameParts;

static NameParts split_name(const char *name) {
    static const char *const marks[] = {".llvm.", ".lto_priv."};
    for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.')) {
        for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
            if (g_str_has_prefix(dot, marks[i])) {
                const char *number = dot + strlen(marks[i]);
                return (NameParts){dot - name, number + strcspn(number, ".") - name};
            }
        }
    }
    size_t length = strlen(name);
    return (NameParts){length, length};
}

static uint32_t *bucket_of(const TdKallsyms *kallsyms, const char *name) {
    return &kallsyms->buckets[td_hash_bytes(name, split_name(name).stem) % N_BUCKETS];
}

static void index_table(TdKallsyms *kallsyms) {
    td_address_table_sort(&kallsyms->table);
    g_free(kallsyms->buckets);
    kallsyms->buckets = g_new0(uint32_t, N_BUCKETS);
    kallsyms->next = g_renew(uint32_t, kallsyms->next, kallsyms->table.count);
    for (uint32_t i = 0; i < kallsyms->table.count; i++) {
        uint32_t *bucket = bucket_of(kallsyms, name_of(kallsyms, &kallsyms->table.entries[i]));
        kallsyms->next[i] = *bucket;
        *bucket = i + 1;
    }
}

static void read_rest(TdKallsyms *kallsyms) {
    if (kallsyms->fd < 0)
        return;
    while (kallsyms->fd >= 0)
        read_block(kallsyms);
    index_table(kallsyms);
}

TdKallsyms *td_kallsyms_open(const char *path, bool from_kernel) {
    int fd = td_open_regular(path, NULL);
    if (fd < 0)
        return NULL;
    TdKallsyms *kallsyms = g_new0(TdKallsyms, 1);
    kallsyms->fd = fd;
    kallsyms->unread = g_string_new(NULL);
    kallsyms->names = g_string_new_len("", 1);
    while (kallsyms->fd >= 0 && !(from_kernel && kallsyms->text_end))
        read_block(kallsyms);
    index_table(kallsyms);
    return kallsyms;
}

void td_kallsyms_free(TdKallsyms *kallsyms) {
    if (!kallsyms)
        return;
    if (kallsyms->fd >= 0)
        close(kallsyms->fd);
    g_string_free(kallsyms->unread, true);
    g_string_free(kallsyms->names, true);
    td_address_table_clear(&kallsyms->table);
    g_free(kallsyms->buckets);
    g_free(kallsyms->next);
    g_free(kallsyms);
}

bool td_kallsyms_is_empty(const TdKallsyms *kallsyms) {
    return kallsyms->table.count == 0;
}

bool td_kallsyms_is_zeroed(const TdKallsyms *kallsyms) {
    return kallsyms->table.count == 0 && kallsyms->n_zeroes > 0;
}

uint64_t td_kallsyms_address_of(TdKallsyms *kallsyms, const char *name) {
    for (size_t i = 0; i < kallsyms->table.count; i++) {
        const TdAddressEntry *entry = &kallsyms->table.entries[i];
        if (!entry->size && g_str_equal(name_of(kallsyms, entry), name))
            return entry->start;
    }
    if (kallsyms->fd < 0)
        return 0;
    read_rest(kallsyms);
    return td_kallsyms_address_of(kallsyms, name);
}

uint64_t td_kallsyms_module_start(TdKallsyms *kallsyms, const char *module) {
    read_rest(kallsyms);
    for (size_t i = 0; i < kallsyms->table.count; i++) {
        const TdAddressEntry *entry = &kallsyms->table.entries[i];
        if (entry->size && is_code(kallsyms, entry) &&
            g_str_equal(module_of(kallsyms, entry), module))
            return entry->start;
    }
    return 0;
}

static bool is_namesake(const TdKallsyms *kallsyms, const TdAddressEntry *entry, size_t stem,
                        const TdAddressEntry *other) {
    const char *name = name_of(kallsyms, other);
    return is_code(kallsyms, other) && split_name(name).stem == stem &&
           strncmp(name, name_of(kallsyms, entry), stem) == 0 &&
           g_str_equal(module_of(kallsyms, other), module_of(kallsyms, entry));
}

/* Where the first of the symbols begins that share the entry's number, and so its function. */
static uint64_t start_of_function(const TdKallsyms *kallsyms, const TdAddressEntry *entry) {
    const char *name = name_of(kallsyms, entry);
    NameParts parts = split_name(name);
    uint64_t start = entry->start;
    if (parts.numbered == parts.stem)
        return start;
    for (uint32_t rank = *bucket_of(kallsyms, name); rank; rank = kallsyms->next[rank - 1]) {
        const TdAddressEntry *other = &kallsyms->table.entries[rank - 1];
        if (is_namesake(kallsyms, entry, parts.stem, other) &&
            split_name(name_of(kallsyms, other)).numbered == parts.numbered &&
            strncmp(name_of(kallsyms, other), name, parts.numbered) == 0)
            start = MIN(start, other->start);
    }
    return start;
}

/* A static function may have the name of any other. Each is counted against those before it. */
static uint32_t ordinal_of(const TdKallsyms *kallsyms, const TdAddressEntry *entry) {
    const char *name = name_of(kallsyms, entry);
    size_t stem = split_name(name).stem;
    uint64_t start = start_of_function(kallsyms, entry);
    uint32_t ordinal = 1;
    for (uint32_t rank = *bucket_of(kallsyms, name); rank; rank = kallsyms->next[rank - 1]) {
        const TdAddressEntry *other = &kallsyms->table.entries[rank - 1];
        ordinal += other->start < start && is_namesake(kallsyms, entry, stem, other) &&
                   start_of_function(kallsyms, other) == other->start;
    }
    return ordinal;
}

/* As in perf, the last symbol of the kernel or of a module ends with the page after its own. */
static bool reaches(const TdKallsyms *kallsyms, size_t rank, uint64_t address) {
    const TdAddressEntry *entry = &kallsyms->table.entries[rank - 1];
    bool is_last = rank == kallsyms->table.count ||
                   !g_str_equal(module_of(kallsyms, entry), module_of(kallsyms, entry + 1));
    uint64_t reach =
        is_last ? 2 * (uint64_t)PAGE_SIZE - entry->start % PAGE_SIZE : LARGEST_FUNCTION;
    return address - entry->start < reach;
}

/* Of aliases, perf takes the one that is listed last. */
static const TdAddressEntry *last_code_alias(const TdKallsyms *kallsyms, size_t rank) {
    const TdAddressEntry *last = &kallsyms->table.entries[rank - 1];
    for (size_t back = 0; back < MIN(rank, MOST_ALIASES); back++) {
        const TdAddressEntry *alias = last - back;
        if (alias->start == last->start && is_code(kallsyms, alias))
            return alias;
    }
    return NULL;
}

bool td_kallsyms_find(TdKallsyms *kallsyms, uint64_t address, TdKernelSymbol *symbol) {
    size_t rank = td_address_table_rank(&kallsyms->table, address);
    if (rank == 0 || address >= kallsyms->text_end) {
        read_rest(kallsyms);
        rank = td_address_table_rank(&kallsyms->table, address);
    }
    const TdAddressEntry *entry = rank ? last_code_alias(kallsyms, rank) : NULL;
    if (!entry || !reaches(kallsyms, rank, address) ||
        g_str_equal(name_of(kallsyms, entry), "_etext"))
        return false;
    *symbol = (TdKernelSymbol){
        .name = name_of(kallsyms, entry),
        .module = entry->size ? module_of(kallsyms, entry) : NULL,
        .ordinal = ordinal_of(kallsyms, entry),
    };
    return true;
}
