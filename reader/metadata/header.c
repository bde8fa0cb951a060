#include "reader/metadata/header.h"

#include "base/error.h"

#include <inttypes.h>

enum {
    PIPE_HEADER_SIZE = 16,
    FIRST_HEADER_SIZE = 56, /* event types and features came later */
    HEADER_SIZE = 104,
    MAX_HEADER_SIZE = 4096,
    EXTENT_SIZE = 16,
};

typedef struct {
    uint64_t offset;
    uint64_t size;
} Extent;

static Extent take_extent(TdCursor *cursor) {
    Extent extent = {.offset = td_take64(cursor)};
    extent.size = td_take64(cursor);
    return extent;
}

static TdCursor cursor_over(GBytes *bytes, bool swap) {
    return td_cursor(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), swap);
}

bool td_is_perf_magic(const void *bytes, size_t size) {
    static const char *const magics[] = {"PERFILE2", "2ELIFREP", "PERFFILE", "ELIFFREP"};
    for (size_t i = 0; i < G_N_ELEMENTS(magics); i++)
        if (memcmp(bytes, magics[i], MIN(size, TD_MAGIC_SIZE)) == 0)
            return true;
    return false;
}

GBytes *td_read_table(TdInput *input, uint64_t offset, uint64_t size, GError **error) {
    uint64_t file_size = td_input_size(input);
    if (td_input_is_file(input) && size && (offset > file_size || size > file_size - offset))
        return NULL;
    if (size > TD_MAX_FEATURE_SIZE) {
        g_set_error(error, TD_ERROR, TD_ERROR_LIMIT,
                    "offset %" PRIu64 ": a table of the header is past the limit of %d MiB", offset,
                    (int)(TD_MAX_FEATURE_SIZE / TD_MIB));
        return NULL;
    }
    g_autofree uint8_t *bytes = g_malloc(size);
    if (td_input_read(input, offset, bytes, size, error) != (gssize)size)
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&bytes), size);
}

static GBytes *read_needed(TdInput *input, Extent extent, const char *what, GError **error) {
    g_autoptr(GError) fault = NULL;
    GBytes *bytes = td_read_table(input, extent.offset, extent.size, &fault);
    if (fault)
        g_propagate_error(error, g_steal_pointer(&fault));
    else if (!bytes)
        g_set_error(error, TD_ERROR, TD_ERROR_MALFORMED,
                    "offset %" PRIu64 ": the file is cut short: it ends before its %s does",
                    extent.offset, what);
    return bytes;
}

/* An entry is an attr, then the extent of its ids. */
static bool read_events(const TdRecordSpan *section, Extent table, uint64_t entry_size,
                        TdMetadata *metadata, GError **error) {
    if (entry_size < EXTENT_SIZE)
        return td_fail(error, TD_ERROR_MALFORMED,
                       "offset 16: the header gives an event's size as %" PRIu64, entry_size);
    g_autoptr(GBytes) bytes = read_needed(section->input, table, "list of events", error);
    if (!bytes)
        return false;
    TdCursor entries = cursor_over(bytes, metadata->swap);
    for (uint64_t offset = table.offset; td_left(&entries) >= entry_size; offset += entry_size) {
        TdCursor attr = td_take_part(&entries, entry_size - EXTENT_SIZE);
        g_autoptr(GBytes) ids =
            read_needed(section->input, take_extent(&entries), "list of event ids", error);
        if (!ids)
            return false;
        if (!td_metadata_add_event(metadata, attr, cursor_over(ids, metadata->swap), error)) {
            td_prefix_place(error, section, offset);
            return false;
        }
    }
    return true;
}

/* They only give names, so a file can do without them. */
static void read_event_types(TdInput *input, Extent table, TdMetadata *metadata) {
    g_autoptr(GBytes) bytes = td_read_table(input, table.offset, table.size, NULL);
    if (bytes)
        td_metadata_add_event_types(metadata, cursor_over(bytes, metadata->swap));
}

/* The bits are an array of the writer's longs, whose size the file does not give. On a 32-bit
 * big-endian writer, the halves of each 64-bit word come out exchanged. That shows, because most
 * features have numbers below 32. */
static GArray *take_feature_numbers(TdCursor *header) {
    GArray *numbers = g_array_new(false, false, sizeof(unsigned));
    bool big_endian = header->swap != (G_BYTE_ORDER == G_BIG_ENDIAN);
    unsigned exchange = 0;
    for (unsigned first = 0; first < TD_N_FEATURES; first += 64) {
        uint64_t word = td_take64(header);
        if (first == 0 && big_endian &&
            __builtin_popcount(word >> 32) > __builtin_popcount((uint32_t)word))
            exchange = 32;
        for (unsigned number = first; number < first + 64; number++)
            if (word >> ((number - first) ^ exchange) & 1)
                g_array_append_val(numbers, number);
    }
    return numbers;
}

static bool read_features(const TdRecordSpan *section, TdCursor *header, TdMetadata *metadata,
                          GError **error) {
    g_autoptr(GArray) numbers = take_feature_numbers(header);
    uint64_t file_size = td_input_size(section->input);
    uint8_t table[TD_N_FEATURES * EXTENT_SIZE];
    gssize got = td_input_read(section->input, section->end, table, sizeof table, error);
    if (got < 0)
        return false;
    TdCursor extents = td_cursor(table, got, metadata->swap);
    for (unsigned i = 0; i < numbers->len; i++) {
        unsigned number = g_array_index(numbers, unsigned, i);
        Extent extent = take_extent(&extents);
        if (extents.overrun || extent.offset > file_size ||
            extent.size > file_size - extent.offset) {
            metadata->truncated = true;
        } else if (td_feature_is_used(number)) {
            GBytes *bytes = read_needed(section->input, extent, "header", error);
            if (!bytes)
                return false;
            td_metadata_set_feature(metadata, number, bytes);
        }
    }
    return true;
}

static bool read_file_header(TdRecordSpan *section, uint64_t size, TdMetadata *metadata,
                             GError **error) {
    /* The features stand at the end, and are needed before the first record. */
    if (!td_input_make_file(section->input, error))
        return false;
    g_autoptr(GBytes) bytes = read_needed(section->input, (Extent){0, size}, "header", error);
    if (!bytes)
        return false;
    TdCursor header = cursor_over(bytes, metadata->swap);
    td_take(&header, PIPE_HEADER_SIZE, 1);
    uint64_t entry_size = td_take64(&header);
    Extent events = take_extent(&header);
    Extent data = take_extent(&header);
    Extent event_types = take_extent(&header);
    if (data.offset < size || data.offset > INT64_MAX || data.size > INT64_MAX)
        return td_fail(error, TD_ERROR_MALFORMED,
                       "offset 40: the header puts the records at an impossible place");
    if (!read_events(section, events, entry_size, metadata, error))
        return false;
    read_event_types(section->input, event_types, metadata);

    /* perf sets the feature bits at once, and writes the size and the features when it ends. */
    section->unfinished = data.size == 0;
    section->start = data.offset;
    section->end = section->unfinished ? TD_UNKNOWN_END : data.offset + data.size;
    return section->unfinished || size < HEADER_SIZE ||
           read_features(section, &header, metadata, error);
}

bool td_read_header(TdRecordSpan *section, TdMetadata *metadata, GError **error) {
    g_autoptr(GBytes) bytes =
        read_needed(section->input, (Extent){0, PIPE_HEADER_SIZE}, "header", error);
    if (!bytes)
        return false;
    const uint8_t *start = g_bytes_get_data(bytes, NULL);

    /* The first magic reads the same in both byte orders, but the header's size never does. */
    metadata->swap = td_load64(start + TD_MAGIC_SIZE, false) > MAX_HEADER_SIZE;
    uint64_t size = td_load64(start + TD_MAGIC_SIZE, metadata->swap);
    if (size == PIPE_HEADER_SIZE) {
        section->start = size;
        section->end = TD_UNKNOWN_END;
        return true;
    }
    if (size < FIRST_HEADER_SIZE || size > MAX_HEADER_SIZE)
        return td_fail(error, TD_ERROR_MALFORMED,
                       "offset 8: the header gives a size for itself that no perf writes");
    return read_file_header(section, size, metadata, error);
}
