/* What the table and the flame graph show in each range of time. Time adds up, so it is given by
 * step. Ratios do not, so each range has its own, for as many of its hottest rows and frames as
 * keep the page small. */
#include "render/html/ranges.h"

#include "metrics/time_ranges.h"
#include "render/common/rows.h"
#include "render/html/html.h"

enum {
    MOST_TIMED_FRAMES = 10000,
    /* The page's ranges take about this much, unless that would leave a range too few rows. */
    FIGURE_BYTES = 2500000,
    BYTES_PER_ROW = 110,
    BYTES_PER_VALUE = 16,
    FEWEST_ESTIMATED = 8, /* rows in a range, and as many frames */
    MOST_ESTIMATED = 50,
    SMALLEST_PART = 1000, /* of a range, that is worth figures */
};

/* A row or a frame. */
typedef struct {
    guint place;      /* on the page */
    const TdRow *row; /* NULL for a frame */
    uint32_t frame;
    TdStepWeights steps;
} Item;

typedef struct {
    const Item *item;
    uint64_t weight;
} Contender;

typedef struct {
    const TdView *view;
    TdTimeRanges *ranges;
    size_t n_steps;
    size_t most_estimated;
} Writer;

static void write_steps(const Writer *writer, const char *key, const TdStepWeights *steps) {
    size_t length = writer->n_steps;
    while (length > 0 && steps->in[length - 1] == 0)
        length--;
    td_json_open(writer->view->json, key, '[');
    for (size_t step = 0; step < length; step++)
        td_json_number(writer->view->json, NULL, td_whole(steps->in[step]));
    td_json_close(writer->view->json, ']');
}

static GArray *write_row_steps(const Writer *writer, const GPtrArray *rows) {
    GArray *items = g_array_new(false, false, sizeof(Item));
    td_json_open(writer->view->json, "rows", '[');
    for (guint i = 0; i < rows->len; i++) {
        Item item = {.place = i, .row = rows->pdata[i]};
        if (item.row)
            item.steps = td_row_steps(writer->ranges, item.row);
        write_steps(writer, NULL, &item.steps);
        g_array_append_val(items, item);
    }
    td_json_close(writer->view->json, ']');
    return items;
}

/* A frame that is its function's only one, and calls nothing, shows the figures of that row. */
static bool repeats_a_row(const TdView *view, const TdFrame *frame) {
    return view->report->by == TD_BY_FUNCTION && !view->report->children &&
           frame->first_child == TD_NONE && frame->function != TD_NONE &&
           td_core_function(view->core, frame->function)->weight == frame->weight;
}

/* A frame that passes through is left out: the page gives it its callee's weights. */
static GArray *write_frame_steps(const Writer *writer) {
    TdJson *json = writer->view->json;
    size_t n_frames = 0;
    const TdFrame *frames = td_core_frames(writer->view->core, &n_frames);
    uint64_t least = td_least_weight_of(frames, n_frames, MOST_TIMED_FRAMES);
    GArray *items = g_array_new(false, false, sizeof(Item));
    bool whole = true;
    td_json_open(json, "frames", '{');
    for (uint32_t at = 0, place = 0; at != TD_NONE; at = td_next_frame(frames, at), place++) {
        whole &= frames[at].weight >= least || frames[at].weight == 0;
        if (frames[at].weight < least || td_frame_passes_through(frames, at))
            continue;
        Item item = {place, NULL, at, td_frame_steps(writer->ranges, at)};
        td_json_key(json, td_whole(place).text);
        write_steps(writer, NULL, &item.steps);
        g_array_append_val(items, item);
    }
    td_json_close(json, '}');
    td_json_bool(json, "lacksFrames", !whole);
    return items;
}

static void write_figures(const TdView *view, const char *key, const TdRow *row) {
    td_json_open(view->json, key, '{');
    td_write_figures(view, row, NULL);
    /* The table has columns for counts only where there are no nodes. */
    if (view->core->info->n_nodes == 0)
        td_write_counts(view, row);
    td_json_close(view->json, '}');
}

static int by_falling_weight(const void *left, const void *right) {
    const Contender *a = left, *b = right;
    return a->weight != b->weight ? TD_COMPARE(b->weight, a->weight)
                                  : TD_COMPARE(a->item->place, b->item->place);
}

static void write_hottest(const Writer *writer, const char *key, const GArray *items,
                          TdTimeRange range, uint64_t total) {
    const TdView *view = writer->view;
    g_autoptr(GArray) hot = g_array_new(false, false, sizeof(Contender));
    for (guint i = 0; i < items->len; i++) {
        const Item *item = &g_array_index(items, Item, i);
        Contender contender = {item, td_weight_in_range(&item->steps, range)};
        if (contender.weight > total / SMALLEST_PART)
            g_array_append_val(hot, contender);
    }
    g_array_sort(hot, by_falling_weight);
    size_t n_frames = 0;
    const TdFrame *frames = td_core_frames(view->core, &n_frames);
    td_json_open(view->json, key, '{');
    for (guint i = 0, written = 0; i < hot->len && written < writer->most_estimated; i++) {
        const Item *item = g_array_index(hot, Contender, i).item;
        if (!item->row && repeats_a_row(view, &frames[item->frame]))
            continue;
        td_json_key(view->json, td_whole(item->place).text);
        write_figures(view, NULL,
                      item->row ? td_row_in_range(writer->ranges, item->row, range)
                                : td_frame_in_range(writer->ranges, item->frame, range));
        written++;
    }
    td_json_close(view->json, '}');
}

/* Each range of each view has two lists: its rows and its frames. */
static size_t count_affordable(const TdView *view, size_t n_steps) {
    const TdBindingInfo *info = view->core->info;
    size_t n_values = info->n_quantities + (info->n_nodes ? 0 : view->report->n_events);
    size_t n_lists = MAX(n_steps * (n_steps + 1), 1) * view->n_views;
    size_t affordable = FIGURE_BYTES / n_lists / (BYTES_PER_ROW + BYTES_PER_VALUE * n_values);
    return CLAMP(affordable, FEWEST_ESTIMATED, MOST_ESTIMATED);
}

static void write_known(const TdView *view, const GPtrArray *shown) {
    TdJson *json = view->json;
    g_autoptr(TdTimeRanges) ranges = td_time_ranges_new(view->core);
    size_t n_steps = td_count_steps(ranges);
    Writer writer = {view, ranges, n_steps, count_affordable(view, n_steps)};
    const TdRow *whole =
        view->compared ? view->compared->whole->cells[view->run].row : view->core->whole;
    TdStepWeights total = td_row_steps(ranges, &view->core->total);
    TdStepWeights of_whole = td_row_steps(ranges, whole);

    td_json_open(json, "ranges", '{');
    td_json_number(json, "stepSeconds", td_precise(td_step_seconds(ranges)));
    write_steps(&writer, "all", &total);
    write_steps(&writer, "total", &of_whole);
    g_autoptr(GArray) rows = write_row_steps(&writer, shown);
    g_autoptr(GArray) frames = write_frame_steps(&writer);
    td_json_open(json, "figures", '{');
    for (TdTimeRange range = {0}; range.first < n_steps; range.first++) {
        for (range.end = range.first + 1; range.end <= n_steps; range.end++) {
            uint64_t weight = td_weight_in_range(&total, range);
            if (range.end - range.first == n_steps)
                continue;
            g_autofree char *key = g_strdup_printf("%zu-%zu", range.first, range.end);
            td_json_key(json, key);
            td_json_open(json, NULL, '{');
            write_figures(view, "total", td_row_in_range(ranges, whole, range));
            write_hottest(&writer, "rows", rows, range, weight);
            write_hottest(&writer, "frames", frames, range, weight);
            td_json_close(json, '}');
        }
    }
    td_json_close(json, '}');
    td_json_close(json, '}');
}

void td_write_ranges(const TdView *view, const GPtrArray *rows) {
    static const char *const reasons[] = {
        [TD_RANGES_NO_SAMPLES] = "counts from perf stat have no functions to filter.",
        [TD_RANGES_OTHER_ROWS] = "rows of this kind are not kept over time. Make the page by "
                                 "function, or with --time.",
        [TD_RANGES_SAVED_PROFILE] = "a saved profile does not keep its functions over time. Make "
                                    "the page from the recording.",
    };
    TdRangeSupport support = td_range_support(view->report, view->core);
    if (view->compared && view->compared->n_runs > TD_MOST_RUNS_WITH_RANGES)
        td_json_string(view->json, "ranges",
                       "the runs are too many. Compare fewer, or use --time.");
    else if (support == TD_RANGES_KNOWN)
        write_known(view, rows);
    else
        td_json_string(view->json, "ranges", reasons[support]);
}
