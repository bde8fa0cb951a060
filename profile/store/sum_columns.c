/* These names are in users' files. A sum that changes its meaning needs a new one. */
#include "profile/store/sum_columns.h"

static void add_column(TdSumColumns *table, const char *name, TdStoredType type) {
    table->columns[table->n_columns++] = (TdStoredColumn){name, type, 0};
}

/* To the last column. */
static void add_words(TdSumColumns *table, size_t first, size_t count) {
    table->columns[table->n_columns - 1].width += count;
    for (size_t i = 0; i < count; i++)
        table->words[table->width++] = first + i;
}

static void add_single(TdSumColumns *table, const char *name, TdStoredType type, size_t word) {
    add_column(table, name, type);
    add_words(table, word, 1);
}

static bool has_class(const TdSeries *series, TdWindowClass class) {
    return class == TD_WINDOWS_ENDING || series->method == TD_METHOD_LEADER;
}

/* A value for each series that has the class, and then one for each of their events. */
static void add_class(TdSumColumns *table, const TdCellLayout *layout, TdWindowClass class,
                      const char *samples, const char *counts) {
    for (int of_events = 0; of_events <= 1; of_events++) {
        add_column(table, of_events ? counts : samples, TD_STORED_NUMBER);
        for (size_t s = 0; s < layout->n_series; s++) {
            const TdSeries *series = &layout->series[s];
            if (has_class(series, class))
                add_words(table, layout->offsets[s] + td_class_offset(series, class) + of_events,
                          of_events ? series->n_events : 1);
        }
    }
}

static void add_sequence(TdSumColumns *table, const TdCellLayout *layout, TdSequence sequence,
                         const char *name) {
    add_column(table, name, TD_STORED_NUMBER);
    for (size_t s = 0; s < layout->n_series; s++)
        if (layout->series[s].method == TD_METHOD_LEADER)
            add_words(table, layout->offsets[s] + td_sequence_offset(&layout->series[s], sequence),
                      1);
}

static TdSumColumns begin(const TdTally *tally, bool with_blocks) {
    const TdCellLayout *layout = td_tally_layout(tally);
    TdSumColumns table = {.words = g_new0(uint32_t, TD_BLOCK_COLUMN + 1 + layout->width)};
    add_single(&table, "key", TD_STORED_STEP, 0);
    if (with_blocks)
        add_single(&table, "block", TD_STORED_STEP, 0);
    table.n_leading = table.width;
    const char *counts = td_tally_shape(tally).sums & TD_SUM_LATENCY ? "latency" : "counts";
    bool sound = td_tally_shape(tally).sums & TD_SUM_SOUND_ONLY;
    add_class(&table, layout, TD_WINDOWS_ENDING, sound ? "sound samples" : "samples",
              sound ? "sound counts" : counts);
    table.plain_end = table.width;
    return table;
}

TdSumColumns td_plain_columns(const TdTally *tally) {
    return begin(tally, false);
}

TdSumColumns td_estimate_columns(const TdTally *tally) {
    static const char *const pairs[TD_N_PAIRS] = {
        [TD_PAIRS_REPEATED] = "repeated",
        [TD_PAIRS_CLOSE] = "close",
        [TD_PAIRS_CLOSE_REPEATED] = "close and repeated",
    };
    const TdCellLayout *layout = td_tally_layout(tally);
    TdSumColumns table = begin(tally, true);
    add_class(&table, layout, TD_WINDOWS_STARTING, "starting samples", "starting counts");
    add_class(&table, layout, TD_WINDOWS_WITHIN, "within samples", "within counts");
    add_sequence(&table, layout, TD_SEQUENCE_MATCH, "matches");
    add_sequence(&table, layout, TD_SEQUENCE_TRIPLE, "triples");
    for (TdPairs kind = 0; kind < TD_N_PAIRS && layout->has_pairs; kind++)
        add_single(&table, pairs[kind], TD_STORED_NUMBER, layout->offsets[layout->n_series] + kind);
    return table;
}

void td_sum_columns_deinit(TdSumColumns *columns) {
    g_free(columns->words);
}
