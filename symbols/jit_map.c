#include "symbols/jit_map.h"

#include "base/file.h"
#include "base/text.h"
#include "symbols/ranges.h"
#include "symbols/text.h"

enum {
    DUMP_MAGIC = 0x4a695444,
    CODE_LOAD = 0,
    CODE_MOVE = 1,
};

typedef struct {
    uint32_t magic, version, size;
} DumpHeader;

/* How the records that load and move code begin. A load's name follows. */
typedef struct {
    uint32_t type, size;
    uint64_t time;
    uint32_t pid, tid;
    uint64_t virtual_address, address, size_or_new_address, index_or_size;
} CodeRecord;

typedef struct {
    TdResolver resolver;
    char *text, *dump;
    TdRanges *functions; /* the values are names in those two */
} JitMap;

static size_t resolve(TdResolver *resolver, uint64_t address, TdDetail detail G_GNUC_UNUSED,
                      TdSourceFrame *frames, size_t limit G_GNUC_UNUSED) {
    const TdRange *function = td_ranges_find(((JitMap *)resolver)->functions, address);
    frames->symbol = function ? function->value : NULL;
    return 1;
}

static void clear(TdResolver *resolver) {
    JitMap *map = (JitMap *)resolver;
    td_ranges_free(map->functions);
    g_free(map->text);
    g_free(map->dump);
}

/* Code may be replaced, and then the later name holds. */
static void add_function(JitMap *map, uint64_t start, uint64_t size, char *name) {
    td_ranges_set(&map->functions, &(TdRange){start, td_range_end(start, MAX(size, 1)), 0, name});
}

/* Each line is START SIZE NAME. */
static void parse_text(JitMap *map, size_t length) {
    for (char *next = map->text + td_byte_order_mark(map->text); next < map->text + length;) {
        char *at = td_take_line(&next, map->text + length);
        uint64_t start, size;
        if (td_take_hexadecimal(&at, &start) && td_take_hexadecimal(&at, &size))
            add_function(map, start, size, at);
    }
}

/* `code` holds the record's fixed part, and `rest` points after it. */
static void parse_record(JitMap *map, const CodeRecord *code, char *rest) {
    if (code->type == CODE_LOAD && *rest)
        add_function(map, code->address, code->size_or_new_address, rest);
    const TdRange *moved =
        code->type == CODE_MOVE ? td_ranges_find(map->functions, code->address) : NULL;
    if (moved)
        add_function(map, code->size_or_new_address, moved->end - moved->start, moved->value);
}

static void parse_dump(JitMap *map, size_t length) {
    DumpHeader header;
    if (length < sizeof header)
        return;
    memcpy(&header, map->dump, sizeof header);
    CodeRecord record;
    for (size_t at = header.size; header.magic == DUMP_MAGIC && at + sizeof record < length;
         at += record.size) {
        memcpy(&record, map->dump + at, sizeof record);
        if (record.size == 0)
            break;
        parse_record(map, &record, map->dump + at + sizeof record);
    }
}

static char *read_copy_or_original(const TdSymbolOptions *options, const char *path,
                                   size_t *length) {
    g_autofree char *copy = options->symfs ? g_build_filename(options->symfs, path, NULL) : NULL;
    char *contents = copy ? td_read_regular(copy, TD_LARGEST_SYMBOL_TEXT, length, NULL) : NULL;
    return contents ? contents : td_read_regular(path, TD_LARGEST_SYMBOL_TEXT, length, NULL);
}

TdResolver *td_jit_map_open(const TdSymbolOptions *options, const char *map_path,
                            const char *dump_path) {
    JitMap *map = g_new(JitMap, 1);
    *map = (JitMap){.resolver = {.resolve = resolve, .clear = clear}};
    size_t length = 0;
    map->dump = dump_path ? read_copy_or_original(options, dump_path, &length) : NULL;
    if (map->dump)
        parse_dump(map, length);
    map->text = read_copy_or_original(options, map_path, &length);
    if (map->text)
        parse_text(map, length);
    map->resolver.status = map->functions ? TD_BINARY_OK : TD_BINARY_MISSING;
    return &map->resolver;
}
