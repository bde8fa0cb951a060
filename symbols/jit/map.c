#include "symbols/jit/map.h"

#include "base/text.h"
#include "symbols/jit/claims.h"
#include "symbols/jit/names.h"
#include "symbols/text.h"

typedef struct {
    TdResolver resolver;
    char *text;
    GArray *claims;
    TdJitNames *names;
} JitMap;

static size_t resolve(TdResolver *resolver, uint64_t address, TdDetail detail G_GNUC_UNUSED,
                      TdSourceFrame *frames, size_t limit G_GNUC_UNUSED) {
    JitMap *map = (JitMap *)resolver;
    td_jit_names_fill(map->names, td_claims_find(map->claims, address), frames);
    return 1;
}

static void clear(TdResolver *resolver) {
    JitMap *map = (JitMap *)resolver;
    td_jit_names_free(map->names);
    g_array_unref(map->claims);
    g_free(map->text);
}

/* Each line is START SIZE NAME. */
static void parse(JitMap *map, size_t length) {
    for (char *next = map->text + td_byte_order_mark(map->text); next < map->text + length;) {
        char *at = td_take_line(&next, map->text + length);
        uint64_t start, size;
        if (!td_take_hexadecimal(&at, &start) || !td_take_hexadecimal(&at, &size))
            continue;
        TdClaim claim = {start, td_range_end(start, MAX(size, 1)), at};
        g_array_append_val(map->claims, claim);
        td_jit_names_add(map->names, at);
    }
    td_claims_settle(map->claims);
}

TdResolver *td_jit_map_open(const char *path) {
    size_t length = 0;
    char *text = td_read_regular(path, TD_LARGEST_SYMBOL_TEXT, &length, NULL);
    if (!text)
        return td_resolver_none(TD_BINARY_MISSING);
    JitMap *map = g_new(JitMap, 1);
    *map = (JitMap){{.resolve = resolve, .clear = clear},
                    text,
                    g_array_new(false, false, sizeof(TdClaim)),
                    td_jit_names_new()};
    parse(map, length);
    return &map->resolver;
}
