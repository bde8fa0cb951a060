#include "profile/store/tallies.h"

#include "profile/store/order.h"
#include "profile/store/sum_columns.h"

static const TdMember LABEL_MEMBERS[] = {
    TD_MEMBER("symbol", TEXT, TdLabel, symbol, NULL),
    TD_MEMBER("unit", TEXT, TdLabel, unit, NULL),
    TD_MEMBER("dso", TEXT, TdLabel, dso, NULL),
    TD_MEMBER("file", TEXT, TdLabel, file, NULL),
    TD_MEMBER("comm", TEXT, TdLabel, comm, NULL),
    TD_MEMBER("build-id", TEXT, TdLabel, build_id, NULL),
    TD_MEMBER("offset", STEP, TdLabel, offset, NULL),
    TD_MEMBER("origin", STEP, TdLabel, origin, NULL),
    TD_MEMBER("kind", TEXT, TdLabel, kind, NULL),
    TD_MEMBER("depth", NUMBER, TdLabel, depth, NULL),
    TD_MEMBER("number", STEP, TdLabel, number, NULL),
};

/* A charged tally shares the sections of its twin, where their likeness packs well. */
#define TABLE(shape, name) ((shape).sums & TD_SUM_CHARGED ? "charged " name : (name))
#define OF(tally, name) TABLE(td_tally_shape(tally), name)
#define LABELS(tally) ((TdSchema){OF(tally, "labels"), sizeof(TdLabel), TD_MEMBERS(LABEL_MEMBERS)})

enum {
    UP,
    LABEL,
    N_KEY_COLUMNS
};

/* Gives each label's row, for the caller to free. */
static uint32_t *save_labels(const TdTally *tally, const TdLabels *labels, TdTexts *texts,
                             GString *section) {
    g_autoptr(GArray) sorted = td_sorted_labels(tally, labels);
    g_autofree TdLabel *rows = g_new(TdLabel, sorted->len + 1);
    uint32_t *row_of = g_new0(uint32_t, td_labels_count(labels) + 1);
    for (uint32_t row = 0; row < sorted->len; row++) {
        row_of[g_array_index(sorted, uint32_t, row)] = row;
        rows[row] = *td_labels_get(labels, g_array_index(sorted, uint32_t, row));
    }
    td_records_save(&LABELS(tally), rows, sorted->len, texts, section);
    return row_of;
}

/* A function recurs all over a call tree, and other keys mostly take their labels in order. */
static void describe_keys(const TdTally *tally, TdStoredColumn columns[N_KEY_COLUMNS]) {
    bool recur = td_shape_has(td_tally_shape(tally), TD_BY_STACK);
    columns[UP] = (TdStoredColumn){"up", TD_STORED_NUMBER, 1};
    columns[LABEL] = (TdStoredColumn){"label", recur ? TD_STORED_NUMBER : TD_STORED_STEP, 1};
}

static void save_keys(const TdTally *tally, const uint32_t *order, const uint32_t *row_of,
                      TdTexts *texts, GString *section) {
    TdStoredColumn columns[N_KEY_COLUMNS];
    describe_keys(tally, columns);
    TdTableWriter *writer = td_table_writer_new(columns, N_KEY_COLUMNS);
    g_autofree uint32_t *place_of = g_new0(uint32_t, td_tally_n_keys(tally));
    for (uint32_t place = 1; place < td_tally_n_keys(tally); place++) {
        uint32_t key = order[place];
        place_of[key] = place;
        td_table_put(writer, (uint64_t[]){[UP] = place - place_of[td_tally_parent(tally, key)],
                                          [LABEL] = row_of[td_tally_label(tally, key)]});
    }
    td_table_finish(writer, OF(tally, "keys"), texts, section);
}

/* The plain sums of the cells of `blocks`, from `n_leading` on in `row`. Tells if any is not 0. */
static bool add_up(const TdSumColumns *plain, const uint64_t *const *cells, uint64_t blocks,
                   uint64_t *row) {
    uint64_t any = 0;
    for (size_t i = plain->n_leading; i < plain->width; i++) {
        row[i] = 0;
        for (uint64_t left = blocks; left; left &= left - 1)
            row[i] += cells[__builtin_ctzll(left)][plain->words[i]];
        any |= row[i];
    }
    return any != 0;
}

static void save_counts(const TdTally *tally, const uint32_t *order, TdTexts *texts,
                        GString *section) {
    g_auto(TdSumColumns) plain = td_plain_columns(tally);
    g_autofree uint64_t *row = g_new(uint64_t, plain.width);
    TdTableWriter *writer = td_table_writer_new(plain.columns, plain.n_columns);
    for (uint32_t place = 0; place < td_tally_n_keys(tally); place++) {
        const uint64_t *cells[TD_N_BLOCKS + 1];
        uint64_t blocks = td_tally_own_cells(tally, order[place], cells);
        row[TD_KEY_COLUMN] = place;
        if (blocks && add_up(&plain, cells, blocks, row))
            td_table_put(writer, row);
    }
    td_table_finish(writer, OF(tally, "counts"), texts, section);
}

/* A key's first block is stored without its plain sums: they are its counts less the others'. */
static void save_estimates(const TdTally *tally, const uint32_t *order, TdTexts *texts,
                           GString *section) {
    g_auto(TdSumColumns) all = td_estimate_columns(tally);
    g_autofree uint64_t *row = g_new(uint64_t, all.width);
    TdTableWriter *writer = td_table_writer_new(all.columns, all.n_columns);
    for (uint32_t place = 0; place < td_tally_n_keys(tally); place++) {
        const uint64_t *cells[TD_N_BLOCKS + 1];
        uint64_t blocks = td_tally_own_cells(tally, order[place], cells);
        for (uint64_t left = blocks; left; left &= left - 1) {
            row[TD_KEY_COLUMN] = place;
            row[TD_BLOCK_COLUMN] = __builtin_ctzll(left);
            for (size_t i = all.n_leading; i < all.width; i++)
                row[i] = left == blocks && i < all.plain_end
                             ? 0
                             : cells[row[TD_BLOCK_COLUMN]][all.words[i]];
            td_table_put(writer, row);
        }
    }
    td_table_finish(writer, OF(tally, "blocks"), texts, section);
}

void td_tally_save(const TdTally *tally, const TdLabels *labels, TdTexts *texts, GString *counts,
                   GString *estimates) {
    g_autofree uint32_t *row_of = save_labels(tally, labels, texts, counts);
    g_autofree uint32_t *order = td_sorted_keys(tally, row_of);
    save_keys(tally, order, row_of, texts, counts);
    save_counts(tally, order, texts, counts);
    if (estimates && td_tally_shape(tally).sums & TD_SUM_ESTIMATES)
        save_estimates(tally, order, texts, estimates);
}

void td_load_key(TdTally *tally, const TdLabels *labels, uint64_t distance_to_parent,
                 uint32_t label, TdFields *section) {
    static const char misplaced[] = "a table of counts has a misplaced row";
    uint32_t key = td_tally_n_keys(tally);
    if (!td_fields_expect(section, distance_to_parent - 1 < key, misplaced) ||
        !td_fields_expect(section, td_tally_key(tally, key - distance_to_parent, label) == key,
                          misplaced))
        return;
    TdDimension by = td_tally_dimension(tally, key);
    if (by != TD_BY_STACK && by != TD_BY_SPOT && td_tally_shape(tally).dimensions[0] != TD_BY_STACK)
        td_fields_expect(section, td_tally_dimension(tally, key - distance_to_parent) != by,
                         "a row lies within another");
    if (by == TD_BY_SLICE) {
        const TdLabel *slice = td_labels_get(labels, label);
        TdLabel bare = {.number = (int32_t)((uint32_t)slice->number % TD_N_SLICES)};
        td_fields_expect(section, td_label_compare(slice, &bare) == 0, TD_OUT_OF_RANGE);
    }
}

static void load_keys(TdTally *tally, TdLabels *labels, const TdTexts *texts, TdFields *section) {
    g_autoptr(GArray) stored = td_records_load(&LABELS(tally), texts, section);
    g_autofree uint32_t *numbers = g_new(uint32_t, stored->len + 1);
    for (size_t i = 0; i < stored->len; i++)
        numbers[i] = td_labels_intern(labels, &g_array_index(stored, TdLabel, i));

    TdStoredColumn columns[N_KEY_COLUMNS];
    describe_keys(tally, columns);
    g_autoptr(TdTableReader) reader =
        td_table_reader_new(section, texts, OF(tally, "keys"), columns, N_KEY_COLUMNS);
    for (const uint64_t *row; (row = td_table_next(reader));)
        if (td_fields_expect(section, row[LABEL] < stored->len, TD_OUT_OF_RANGE))
            td_load_key(tally, labels, row[UP], numbers[row[LABEL]], section);
}

static void load_estimates(TdTally *tally, const TdTexts *texts, TdFields *section) {
    g_auto(TdSumColumns) all = td_estimate_columns(tally);
    g_autoptr(TdTableReader) reader =
        td_table_reader_new(section, texts, OF(tally, "blocks"), all.columns, all.n_columns);
    for (const uint64_t *row; (row = td_table_next(reader));) {
        bool fits =
            row[TD_KEY_COLUMN] < td_tally_n_keys(tally) && row[TD_BLOCK_COLUMN] <= TD_UNSOUND_BLOCK;
        if (!td_fields_expect(section, fits, TD_OUT_OF_RANGE))
            return;
        uint64_t *cell = td_tally_open_cell(tally, row[TD_KEY_COLUMN], row[TD_BLOCK_COLUMN]);
        for (size_t i = all.n_leading; i < all.width; i++)
            cell[all.words[i]] = row[i];
    }
}

static void load_counts(TdTally *tally, const TdTexts *texts, TdFields *section) {
    g_auto(TdSumColumns) plain = td_plain_columns(tally);
    g_autofree uint64_t *claimed = g_new(uint64_t, plain.width);
    g_autoptr(TdTableReader) reader =
        td_table_reader_new(section, texts, OF(tally, "counts"), plain.columns, plain.n_columns);
    for (const uint64_t *row; (row = td_table_next(reader));) {
        if (!td_fields_expect(section, row[TD_KEY_COLUMN] < td_tally_n_keys(tally),
                              TD_OUT_OF_RANGE))
            return;
        const uint64_t *cells[TD_N_BLOCKS + 1];
        uint64_t blocks = td_tally_own_cells(tally, row[TD_KEY_COLUMN], cells);
        add_up(&plain, cells, blocks, claimed);
        uint64_t *first =
            td_tally_open_cell(tally, row[TD_KEY_COLUMN], blocks ? __builtin_ctzll(blocks) : 0);
        for (size_t i = plain.n_leading; i < plain.width; i++)
            first[plain.words[i]] += row[i] - claimed[i];
    }
}

void td_tally_load(TdTally *tally, TdLabels *labels, const TdTexts *texts, TdFields *counts,
                   TdFields *estimates) {
    load_keys(tally, labels, texts, counts);
    if (!counts->fault && td_tally_shape(tally).sums & TD_SUM_ESTIMATES)
        load_estimates(tally, texts, estimates);
    load_counts(tally, texts, counts);
}

bool td_section_has_tally(TdFields *counts, const TdTexts *texts, TdShape shape) {
    g_autoptr(TdTableReader) keys =
        td_table_reader_new(counts, texts, TABLE(shape, "keys"), NULL, 0);
    return !(shape.sums & TD_SUM_CHARGED) || td_table_n_rows(keys) > 0;
}
