#include "symbols/jit_map.h"

#include "base/file.h"
#include "symbols/ranges.h"
#include "symbols/text.h"

typedef struct {
    TdSource source;
    char *text;
    TdRanges *functions; /* the values are names in `text` */
} JitMap;

static size_t resolve(TdSource *source, uint64_t address, TdDetail detail G_GNUC_UNUSED,
                      TdSourceFrame *frames, size_t limit G_GNUC_UNUSED) {
    const TdRange *function = td_ranges_find(((JitMap *)source)->functions, address);
    frames->symbol = function ? function->value : NULL;
    return 1;
}

static void clear(TdSource *source) {
    JitMap *map = (JitMap *)source;
    td_ranges_free(map->functions);
    g_free(map->text);
}

/* START SIZE NAME. Code may be replaced, and then the later line holds. */
static void parse_line(JitMap *map, char *at) {
    uint64_t start, size;
    if (td_take_hexadecimal(&at, &start) && td_take_hexadecimal(&at, &size))
        td_ranges_set(&map->functions, &(TdRange){start, td_range_end(start, MAX(size, 1)), 0, at});
}

TdSource *td_jit_map_open(const TdSymbolOptions *options, const char *path) {
    g_autofree char *copy = options->symfs ? g_build_filename(options->symfs, path, NULL) : NULL;
    size_t length = 0;
    char *text = copy ? td_read_regular(copy, TD_LARGEST_SYMBOL_TEXT, &length, NULL) : NULL;
    if (!text)
        text = td_read_regular(path, TD_LARGEST_SYMBOL_TEXT, &length, NULL);
    if (!text)
        return td_source_none(TD_BINARY_MISSING);
    JitMap *map = g_new(JitMap, 1);
    *map = (JitMap){.source = {.resolve = resolve, .clear = clear}, .text = text};
    for (char *next = td_skip_byte_order_mark(text); next < text + length;)
        parse_line(map, td_take_line(&next, text + length));
    map->source.status = map->functions ? TD_BINARY_OK : TD_BINARY_MISSING;
    return &map->source;
}
