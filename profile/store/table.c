/* A column is stored as one plane for each of its values in a row, since like numbers side by side
 * compress well. */
#include "profile/store/table.h"

#include "base/varint.h"

/* A plane of zeros takes no room, unless its table is wider than this. A table therefore has at
 * most so many values for each byte of its section, which keeps a reader's memory in proportion. */
enum {
    MOST_VALUES_PER_BYTE = 256
};

typedef struct {
    GString *bytes;
    uint64_t divisor; /* of all its numbers; 0 while they are all 0 */
    uint64_t last;
    bool steps;
} WrittenPlane;

struct TdTableWriter {
    const TdStoredColumn *columns;
    size_t n_columns, width, n_rows;
    WrittenPlane *planes;
};

static size_t row_width(const TdStoredColumn *columns, size_t n_columns) {
    size_t width = 0;
    for (size_t i = 0; i < n_columns; i++)
        width += columns[i].width;
    return width;
}

TdTableWriter *td_table_writer_new(const TdStoredColumn *columns, size_t n_columns) {
    TdTableWriter *writer = g_new(TdTableWriter, 1);
    size_t width = row_width(columns, n_columns);
    *writer = (TdTableWriter){columns, n_columns, width, 0, g_new0(WrittenPlane, width)};
    WrittenPlane *plane = writer->planes;
    for (size_t i = 0; i < n_columns; i++)
        for (uint32_t j = 0; j < columns[i].width; j++)
            *plane++ =
                (WrittenPlane){g_string_new(NULL), .steps = columns[i].type != TD_STORED_NUMBER};
    return writer;
}

static uint64_t greatest_divisor(uint64_t a, uint64_t b) {
    return b == 0 || a == 1 ? a : greatest_divisor(b, a % b);
}

/* 0, -1, 1, -2 and so on become 0, 1, 2, 3. */
static uint64_t zigzag(uint64_t step) {
    return step << 1 ^ -(step >> 63);
}

static uint64_t unzigzag(uint64_t number) {
    return number >> 1 ^ -(number & 1);
}

void td_table_put(TdTableWriter *writer, const uint64_t *row) {
    for (size_t i = 0; i < writer->width; i++) {
        WrittenPlane *plane = &writer->planes[i];
        uint64_t number = plane->steps ? zigzag(row[i] - plane->last) : row[i];
        plane->last = row[i];
        plane->divisor = greatest_divisor(plane->divisor, number);
        td_append_varint(plane->bytes, number);
    }
    writer->n_rows++;
}

/* An event with a fixed period counts in multiples of it. */
static void divide(WrittenPlane *plane) {
    g_autoptr(GString) whole = plane->bytes;
    plane->bytes = g_string_new(NULL);
    TdFields fields = td_fields_of(whole->str, whole->len);
    while (td_fields_remain(&fields))
        td_append_varint(plane->bytes, td_get_number(&fields) / plane->divisor);
}

static void put_plane(WrittenPlane *plane, bool may_omit, GString *section) {
    if (plane->divisor > 1)
        divide(plane);
    size_t size = plane->divisor || !may_omit ? plane->bytes->len : 0;
    td_append_varint(section, plane->divisor);
    td_append_varint(section, size);
    g_string_append_len(section, plane->bytes->str, (gssize)size);
}

static bool all_zero(const WrittenPlane *planes, size_t n_planes) {
    for (size_t i = 0; i < n_planes; i++)
        if (planes[i].divisor)
            return false;
    return true;
}

void td_table_finish(TdTableWriter *writer, const char *name, TdTexts *texts, GString *section) {
    td_append_varint(section, td_text_number(texts, name));
    td_append_varint(section, writer->n_rows);
    bool may_omit = writer->width <= MOST_VALUES_PER_BYTE;
    WrittenPlane *planes = writer->planes;
    for (size_t i = 0; i < writer->n_columns; planes += writer->columns[i++].width) {
        const TdStoredColumn *column = &writer->columns[i];
        /* The first column stays, so that each row takes a byte at least. */
        if (i > 0 && may_omit && all_zero(planes, column->width))
            continue;
        td_append_varint(section, td_text_number(texts, column->name));
        td_append_varint(section, column->type);
        td_append_varint(section, column->width);
        for (uint32_t j = 0; j < column->width; j++)
            put_plane(&planes[j], i > 0 && may_omit, section);
    }
    td_append_varint(section, 0);
    for (size_t i = 0; i < writer->width; i++)
        g_string_free(writer->planes[i].bytes, TRUE);
    g_free(writer->planes);
    g_free(writer);
}

typedef struct {
    TdFields fields;
    uint64_t divisor;
    size_t place; /* in a row */
    bool steps;
} ReadPlane;

struct TdTableReader {
    TdFields *section;
    size_t n_rows, n_read;
    GArray *planes; /* of ReadPlane: those that are wanted, and not all 0 */
    uint64_t *row;
};

/* Gives the place in a row of the wanted column that has that name, or SIZE_MAX. */
static size_t find_place(TdFields *walk, const TdStoredColumn *stored,
                         const TdStoredColumn *columns, size_t n_columns) {
    for (size_t i = 0; i < n_columns; i++) {
        if (g_strcmp0(columns[i].name, stored->name) != 0)
            continue;
        bool fits = columns[i].width == stored->width &&
                    (columns[i].type == TD_STORED_TEXT) == (stored->type == TD_STORED_TEXT);
        return td_fields_expect(walk, fits, "a column has the wrong type or width")
                   ? row_width(columns, i)
                   : SIZE_MAX;
    }
    return SIZE_MAX;
}

static void read_column(TdTableReader *reader, TdFields *walk, const char *name,
                        const TdStoredColumn *columns, size_t n_columns) {
    TdStoredColumn stored = {.name = name};
    stored.type = td_get_below(walk, TD_N_STORED_TYPES);
    stored.width = td_get_below(walk, UINT32_MAX);
    size_t place = find_place(walk, &stored, columns, n_columns);
    for (uint32_t i = 0; i < stored.width && !walk->fault; i++) {
        ReadPlane plane = {.divisor = td_get_number(walk), .place = place + i};
        plane.fields = td_get_part(walk);
        plane.steps = stored.type != TD_STORED_NUMBER;
        if (place != SIZE_MAX && plane.divisor)
            g_array_append_val(reader->planes, plane);
    }
}

TdTableReader *td_table_reader_new(TdFields *section, const TdTexts *texts, const char *name,
                                   const TdStoredColumn *columns, size_t n_columns) {
    size_t width = row_width(columns, n_columns), size = section->end - section->at;
    TdTableReader *reader = g_new(TdTableReader, 1);
    *reader = (TdTableReader){section, 0, 0, g_array_new(FALSE, FALSE, sizeof(ReadPlane)),
                              g_new0(uint64_t, width + 1)};
    TdFields walk = *section;
    for (bool found = false; !found && td_fields_remain(&walk);) {
        found = g_strcmp0(td_text_at(texts, td_get_number(&walk)), name) == 0;
        uint64_t n_rows = td_get_number(&walk);
        for (uint64_t column; (column = td_get_number(&walk));)
            read_column(reader, &walk, td_text_at(texts, column), columns, found ? n_columns : 0);
        bool likely = n_rows <= size && n_rows * width <= size * MOST_VALUES_PER_BYTE;
        if (found && td_fields_expect(&walk, likely, "a table has more rows than can be there"))
            reader->n_rows = n_rows;
    }
    td_fields_expect(section, !walk.fault, walk.fault);
    return reader;
}

void td_table_reader_free(TdTableReader *reader) {
    g_array_unref(reader->planes);
    g_free(reader->row);
    g_free(reader);
}

size_t td_table_n_rows(const TdTableReader *reader) {
    return reader->n_rows;
}

const uint64_t *td_table_next(TdTableReader *reader) {
    if (reader->n_read == reader->n_rows)
        return NULL;
    reader->n_read++;
    for (size_t i = 0; i < reader->planes->len; i++) {
        ReadPlane *plane = &g_array_index(reader->planes, ReadPlane, i);
        uint64_t number = td_get_number(&plane->fields) * plane->divisor;
        uint64_t *value = &reader->row[plane->place];
        *value = plane->steps ? *value + unzigzag(number) : number;
        if (G_UNLIKELY(plane->fields.fault))
            td_fields_expect(reader->section, false, plane->fields.fault);
    }
    return reader->section->fault ? NULL : reader->row;
}
