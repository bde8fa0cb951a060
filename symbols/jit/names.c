#include "symbols/jit/names.h"

#include <string.h>

/* What runtimes put before a path: "JS:*f /a/b.js", "py::f:/a/b.py", "f@/a/b.rb", "JIT$/a/b.php" */
#define BEFORE_PATH " \t:;@$#=,|*^~+([{<'\"`"

enum {
    DIGEST_DIGITS = 6
};

struct TdJitNames {
    GStringChunk *strings;
    GHashTable *namesakes; /* from a name without its directory to Namesakes */
};

typedef struct {
    size_t start, end; /* equal if the name has no directory */
} Directory;

typedef struct {
    const char *first; /* the directory of one of them */
    size_t length;
    size_t shared; /* how much of it all have */
    bool several;
} Namesakes;

TdJitNames *td_jit_names_new(void) {
    TdJitNames *names = g_new(TdJitNames, 1);
    names->strings = g_string_chunk_new(1024);
    names->namesakes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return names;
}

void td_jit_names_free(TdJitNames *names) {
    if (!names)
        return;
    g_hash_table_unref(names->namesakes);
    g_string_chunk_free(names->strings);
    g_free(names);
}

/* Slashes also part Java's packages, node's own modules and Erlang's arities. */
static bool is_source_file(const char *text) {
    static const char *const ENDINGS[] = {".js", ".mjs", ".cjs", ".jsx", ".ts",   ".tsx",  ".py",
                                          ".rb", ".lua", ".php", ".jl",  ".dart", ".wasm", ".dll"};
    for (const char *dot = text; (dot = strchr(dot, '.')); dot++)
        for (size_t i = 0; i < G_N_ELEMENTS(ENDINGS); i++)
            if (g_str_has_prefix(dot, ENDINGS[i]) && strchr(":$?)] ", dot[strlen(ENDINGS[i])]))
                return true;
    return false;
}

static const char *word_start(const char *name, const char *at) {
    while (at > name && !strchr(BEFORE_PATH, at[-1]))
        at--;
    return at;
}

/* It runs to the last slash, because directories may hold any character. */
static Directory find_directory(const char *name) {
    const char *last = strrchr(name, '/');
    if (!last)
        return (Directory){0};
    size_t end = (size_t)(last - name) + 1;
    const char *slash = strchr(name, '/');
    bool is_url = slash > name && g_str_has_prefix(slash - 1, "://");
    if (is_url || is_source_file(last))
        return (Directory){(size_t)(word_start(name, slash - is_url) - name), end};
    for (const char *at = name; at < last; at++)
        if ((at == name || strchr(BEFORE_PATH, at[-1])) &&
            (*at == '/' || g_str_has_prefix(at, "./") || g_str_has_prefix(at, "../")))
            return (Directory){(size_t)(at - name), end};
    return (Directory){0};
}

static char *without(const char *name, Directory directory) {
    return g_strdup_printf("%.*s%s", (int)directory.start, name, name + directory.end);
}

void td_jit_names_add(TdJitNames *names, const char *name) {
    Directory directory = find_directory(name);
    size_t length = directory.end - directory.start;
    if (length == 0)
        return;
    const char *text = name + directory.start;
    g_autofree char *bare = without(name, directory);
    Namesakes *known = g_hash_table_lookup(names->namesakes, bare);
    if (!known) {
        g_hash_table_insert(names->namesakes, g_steal_pointer(&bare),
                            g_memdup2(&(Namesakes){text, length, length, false}, sizeof *known));
        return;
    }
    size_t same = 0;
    while (same < MIN(length, known->length) && text[same] == known->first[same])
        same++;
    known->several |= same != length || same != known->length;
    known->shared = MIN(known->shared, same);
}

static char *digest(const char *text, size_t length) {
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, (gssize)length);
    return g_strdup_printf("#%.*s", DIGEST_DIGITS, sum);
}

void td_jit_names_fill(TdJitNames *names, const char *name, TdSourceFrame *frame) {
    Directory directory = name ? find_directory(name) : (Directory){0};
    size_t length = directory.end - directory.start;
    frame->symbol = name;
    if (length == 0)
        return;
    const char *text = name + directory.start;
    g_autofree char *bare = without(name, directory);
    g_autofree char *unit = digest(text, length);
    const Namesakes *known = g_hash_table_lookup(names->namesakes, bare);
    /* Leaving out what they share gives the same marks in another checkout. */
    g_autofree char *mark =
        known && known->several ? digest(text + known->shared, length - known->shared) : NULL;
    g_autofree char *symbol = g_strjoin(" ", bare, mark, NULL);
    frame->symbol = g_string_chunk_insert_const(names->strings, symbol);
    frame->unit = g_string_chunk_insert_const(names->strings, unit);
}
