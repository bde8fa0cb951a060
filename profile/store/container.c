#include "profile/store/container.h"

#include "base/error.h"

#include <string.h>
#include <zlib.h>
#include <zstd.h>

#define NAME_SEPARATOR ";"

enum {
    FORMAT = 2,

    MAGIC_SIZE = sizeof TD_STORE_MAGIC - 1,
    FORMAT_SIZE = 4,
    LENGTH_SIZE = 8,
    NAME_LENGTH_SIZE = 4,
    CHECKSUM_SIZE = 4,
    LENGTH_AT = MAGIC_SIZE + FORMAT_SIZE,
    HEADER_SIZE = LENGTH_AT + LENGTH_SIZE,
    SECTION_HEADER_SIZE = NAME_LENGTH_SIZE + LENGTH_SIZE,

    COMPRESSION_LEVEL = 3,
    /* Keeps a reader's memory in proportion to the file. Most sections shrink far less,
     * and the writer pads any that shrinks more than this. */
    MOST_EXPANSION = 32,
};

typedef struct {
    const uint8_t *packed;
    size_t size;
    size_t offset; /* in the file */
} Packed;

typedef struct {
    TdFields fields;
    char *name;
    void *content;
} Unpacked;

struct TdContainer {
    unsigned format;
    GHashTable *sections; /* from names to Packed */
    GPtrArray *read;      /* of Unpacked */
};

static void set_number(void *at, uint64_t value, size_t size) {
    uint64_t little = GUINT64_TO_LE(value);
    memcpy(at, &little, size);
}

static void append_number(GString *file, uint64_t value, size_t size) {
    g_string_set_size(file, file->len + size);
    set_number(file->str + file->len - size, value, size);
}

static uint64_t number_at(const uint8_t *at, size_t size) {
    uint64_t little = 0;
    memcpy(&little, at, size);
    return GUINT64_FROM_LE(little);
}

static uint64_t checksum(const void *data, size_t size) {
    return crc32_z(0, data, size);
}

typedef struct {
    GString *names;
    GBytes *body;
} Written;

struct TdContainerWriter {
    GArray *sections; /* of Written */
};

TdContainerWriter *td_container_writer_new(void) {
    TdContainerWriter *writer = g_new(TdContainerWriter, 1);
    writer->sections = g_array_new(FALSE, FALSE, sizeof(Written));
    return writer;
}

static GBytes *pack(const GString *content) {
    size_t room = ZSTD_compressBound(content->len);
    char *packed = g_malloc(room);
    size_t size = ZSTD_compress(packed, room, content->str, content->len, COMPRESSION_LEVEL);
    if (ZSTD_isError(size)) /* with room to spare, only for want of memory */
        g_error("cannot compress: %s", ZSTD_getErrorName(size));
    size_t padded = MAX(size, content->len / MOST_EXPANSION);
    memset(packed + size, 0, padded - size);
    return g_bytes_new_take(g_realloc(packed, padded), padded);
}

void td_container_add(TdContainerWriter *writer, const char *name, const GString *content) {
    g_autoptr(GBytes) body = pack(content);
    for (size_t i = 0; i < writer->sections->len; i++) {
        Written *earlier = &g_array_index(writer->sections, Written, i);
        if (g_bytes_equal(earlier->body, body)) {
            g_string_append_printf(earlier->names, NAME_SEPARATOR "%s", name);
            return;
        }
    }
    g_array_append_vals(writer->sections, &(Written){g_string_new(name), g_bytes_ref(body)}, 1);
}

void td_container_finish(TdContainerWriter *writer, GString *out) {
    size_t start = out->len;
    g_string_append(out, TD_STORE_MAGIC);
    append_number(out, FORMAT, FORMAT_SIZE);
    append_number(out, 0, LENGTH_SIZE);
    for (size_t i = 0; i < writer->sections->len; i++) {
        g_autoptr(GString) names = g_array_index(writer->sections, Written, i).names;
        g_autoptr(GBytes) body = g_array_index(writer->sections, Written, i).body;
        append_number(out, names->len, NAME_LENGTH_SIZE);
        append_number(out, g_bytes_get_size(body), LENGTH_SIZE);
        g_string_append(out, names->str);
        g_string_append_len(out, g_bytes_get_data(body, NULL), (gssize)g_bytes_get_size(body));
    }
    set_number(out->str + start + LENGTH_AT, out->len - start + CHECKSUM_SIZE, LENGTH_SIZE);
    append_number(out, checksum(out->str + start, out->len - start), CHECKSUM_SIZE);
    g_array_unref(writer->sections);
    g_free(writer);
}

static bool check_envelope(const uint8_t *data, size_t size, GError **error) {
    if (size < MAGIC_SIZE || memcmp(data, TD_STORE_MAGIC, MAGIC_SIZE) != 0)
        return td_fail(error, TD_ERROR_MALFORMED,
                       "not a saved profile, or one damaged by a transfer in text mode");
    if (size < HEADER_SIZE + CHECKSUM_SIZE)
        return td_fail(error, TD_ERROR_MALFORMED, "the saved profile is cut short at %zu bytes",
                       size);
    uint64_t format = number_at(data + MAGIC_SIZE, FORMAT_SIZE);
    uint64_t length = number_at(data + LENGTH_AT, LENGTH_SIZE);
    size_t end = size - CHECKSUM_SIZE;
    bool whole = length == size && checksum(data, end) == number_at(data + end, CHECKSUM_SIZE);
    if (format > FORMAT)
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "the saved profile is %sof format %" G_GUINT64_FORMAT
                       ", which needs a newer version of tdreport (this one reads up to format %d)",
                       whole ? "" : "damaged, or ", format, FORMAT);
    if (size < length)
        return td_fail(error, TD_ERROR_MALFORMED,
                       "the saved profile is damaged: cut short at %zu of its %" G_GUINT64_FORMAT
                       " bytes",
                       size, length);
    if (size > length)
        return td_fail(error, TD_ERROR_MALFORMED,
                       "the saved profile is damaged: more bytes follow its end at offset "
                       "%" G_GUINT64_FORMAT,
                       length);
    if (!whole || format == 0)
        return td_fail(error, TD_ERROR_MALFORMED,
                       "the saved profile is damaged: its checksum does not match");
    return true;
}

static void unpacked_free(void *data) {
    Unpacked *section = data;
    g_free(section->name);
    g_free(section->content);
    g_free(section);
}

static bool list_sections(TdContainer *container, const uint8_t *data, size_t end, GError **error) {
    for (size_t at = HEADER_SIZE; at < end;) {
        size_t start = at + SECTION_HEADER_SIZE;
        uint64_t first = start <= end ? number_at(data + at, NAME_LENGTH_SIZE) : 0;
        uint64_t size = start <= end ? number_at(data + at + NAME_LENGTH_SIZE, LENGTH_SIZE) : 0;
        size_t body = start + (container->format == 1 ? 0 : first);
        if (body > end || size > end - body)
            return td_fail(error, TD_ERROR_MALFORMED,
                           "the saved profile is damaged: the section at offset %zu runs past "
                           "its end",
                           at);
        g_autofree char *list = container->format == 1
                                    ? g_strdup_printf("%" G_GUINT64_FORMAT, first)
                                    : g_strndup((const char *)data + start, first);
        g_autofree char **names = g_strsplit(list, NAME_SEPARATOR, -1);
        for (char **name = names; *name; name++)
            g_hash_table_insert(container->sections, *name,
                                g_memdup2(&(Packed){data + body, size, at}, sizeof(Packed)));
        at = body + size;
    }
    return true;
}

TdContainer *td_container_open(const uint8_t *data, size_t size, GError **error) {
    if (!check_envelope(data, size, error))
        return NULL;
    g_autoptr(TdContainer) container = g_new(TdContainer, 1);
    *container = (TdContainer){number_at(data + MAGIC_SIZE, FORMAT_SIZE),
                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                               g_ptr_array_new_with_free_func(unpacked_free)};
    return list_sections(container, data, size - CHECKSUM_SIZE, error) ? g_steal_pointer(&container)
                                                                       : NULL;
}

void td_container_free(TdContainer *container) {
    g_hash_table_unref(container->sections);
    g_ptr_array_unref(container->read);
    g_free(container);
}

unsigned td_container_format(const TdContainer *container) {
    return container->format;
}

bool td_container_has(const TdContainer *container, const char *name) {
    return g_hash_table_contains(container->sections, name);
}

static void unpack(const Packed *section, Unpacked *unpacked) {
    size_t frame_size = ZSTD_findFrameCompressedSize(section->packed, section->size);
    /* zstd's values for "unknown" and "error" are the largest, so they fail here too. */
    uint64_t size = ZSTD_getFrameContentSize(section->packed, section->size);
    bool likely = !ZSTD_isError(frame_size) && size / MOST_EXPANSION <= section->size;
    if (!td_fields_expect(&unpacked->fields, likely, "it has no zstd frame of a likely size"))
        return;
    unpacked->content = g_malloc(size + 1);
    size_t got = ZSTD_decompress(unpacked->content, size, section->packed, frame_size);
    if (td_fields_expect(&unpacked->fields, !ZSTD_isError(got), ZSTD_getErrorName(got)))
        unpacked->fields = td_fields_of(unpacked->content, got);
}

TdFields *td_container_read(TdContainer *container, const char *name) {
    Unpacked *unpacked = g_new(Unpacked, 1);
    *unpacked = (Unpacked){td_fields_of("", 0), g_strdup(name), NULL};
    g_ptr_array_add(container->read, unpacked);
    const Packed *section = g_hash_table_lookup(container->sections, name);
    if (td_fields_expect(&unpacked->fields, section != NULL, "it is missing"))
        unpack(section, unpacked);
    return &unpacked->fields;
}

bool td_container_check(const TdContainer *container, GError **error) {
    for (size_t i = 0; i < container->read->len; i++) {
        const Unpacked *unpacked = container->read->pdata[i];
        const Packed *section = g_hash_table_lookup(container->sections, unpacked->name);
        if (!section)
            return td_fail(error, TD_ERROR_MALFORMED,
                           "the saved profile is damaged: it lacks section \"%s\"", unpacked->name);
        if (unpacked->fields.fault)
            return td_fail(error, TD_ERROR_MALFORMED,
                           "the saved profile is damaged in section \"%s\", at offset %zu: %s",
                           unpacked->name, section->offset, unpacked->fields.fault);
    }
    return true;
}
