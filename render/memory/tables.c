#include "render/memory/tables.h"

#include "profile/memory/labels.h"
#include "render/common/rows.h"
#include "render/memory/rows.h"
#include "render/memory/words.h"

enum {
    DEFAULT_USES = 10,
    DEFAULT_DATA = 10,
    TOUCHES_OF_DATA = 3,
    DEFAULT_LINES = 5,
    USES_OF_LINE = 12,
};

/* Its units end in the threshold, which every figure of latency or level depends on. */
static TdTable *begin_table(const TdCoreSection *section, const char *title, const char *units,
                            size_t n_rows) {
    g_autofree char *threshold = td_threshold_words(section->core);
    g_autofree char *both = g_strconcat(units, "; ", threshold, NULL);
    return td_document_add_table(section->document, title, both, n_rows);
}

static TdCell *add_numbers(TdTable *table, TdNeed need, const char *heading) {
    return td_table_add(table, TD_COLUMN_NUMBERS, need, heading)->cells;
}

static TdCell *add_names(TdTable *table, TdNeed need, const char *heading) {
    return td_table_add(table, TD_COLUMN_NAMES, need, heading)->cells;
}

/* Empty for 0, so that a column of zeros is dropped. */
static void set_count(TdCell *cell, uint64_t count) {
    td_cell_set(cell, count ? td_grouped(count).text : NULL);
}

/* `sums` has a TdAccessSums for each row, here and below. */
static void add_latency_columns(TdTable *table, const GPtrArray *sums) {
    TdCell *means = add_numbers(table, TD_NEED_ALWAYS, "Mean");
    TdCell *tails = add_numbers(table, TD_NEED_ALWAYS, "p95");
    for (size_t i = 0; i < sums->len; i++) {
        const TdAccessSums *own = sums->pdata[i];
        td_cell_set(&means[i], td_cycles(td_mean_latency(own)).text);
        td_cell_set(&tails[i], td_cycles(own->percentiles[TD_P95]).text);
    }
}

static void add_tlb_column(TdTable *table, TdNeed need, const GPtrArray *sums) {
    TdCell *cells = add_numbers(table, need, "TLB miss %");
    for (size_t i = 0; i < sums->len; i++)
        td_cell_set(&cells[i], td_fixed(td_tlb_miss_share(sums->pdata[i]), 1).text);
}

/* For a column of td_memory_share() against `whole`. */
static const char *share_heading(const TdMemory *whole) {
    return td_memory_sums(whole)->latency ? "Latency %" : "Samples %";
}

static void add_level_table(const TdCoreSection *section) {
    const TdMemory *memory = section->core->total.memory;
    g_autoptr(GPtrArray) sums = g_ptr_array_new();
    size_t n_levels = memory->n_levels;
    TdTable *table = begin_table(section, "Memory levels", "latency in cycles", n_levels + 1);
    table->rule_above[n_levels] = true;
    TdCell *names = add_names(table, TD_NEED_ALWAYS, "Level");
    TdCell *samples = add_numbers(table, TD_NEED_ALWAYS, "Samples");
    TdCell *stores = add_numbers(table, TD_NEED_HIGH, "Stores");
    TdCell *latencies = add_numbers(table, TD_NEED_MEDIUM, "Latency");
    TdCell *shares = add_numbers(table, TD_NEED_ALWAYS, share_heading(memory));
    TdCell *bars = td_table_add(table, TD_COLUMN_BARS, TD_NEED_LOW, NULL)->cells;
    for (size_t i = 0; i <= n_levels; i++) {
        const TdAccessSums *own = i < n_levels ? &memory->levels[i] : &memory->all;
        g_ptr_array_add(sums, (void *)own);
        double share = td_memory_share(own, &memory->all);
        td_cell_set(&names[i], i < n_levels ? td_level_title(own->level) : "All")->prose = true;
        set_count(&samples[i], own->samples);
        set_count(&stores[i], own->stores);
        set_count(&latencies[i], own->latency);
        td_cell_set(&shares[i], td_fixed(share, 1).text);
        if (i < n_levels)
            td_cell_add_segment(&bars[i], td_level_swatch(own->level), share);
    }
    add_latency_columns(table, sums);
    add_tlb_column(table, TD_NEED_HIGH, sums);
    TdCell *contended = add_numbers(table, TD_NEED_MEDIUM, "Contended");
    for (size_t i = 0; i <= n_levels; i++)
        set_count(&contended[i], ((const TdAccessSums *)sums->pdata[i])->contended);
    if (memory->all.timed && memory->all.timed < memory->all.samples)
        table->note = g_strdup_printf("Mean and p95 are of the %s samples that the CPU timed.",
                                      td_grouped(memory->all.timed).text);
}

static TdTable *begin_row_table(const TdCoreSection *section, const TdMemoryRows *rows,
                                const char *subject, const char *units) {
    g_autofree char *title = g_strdup_printf("%s by level%s", subject,
                                             section->report->children ? ", with callees" : "");
    TdTable *table = begin_table(section, title, units, rows->rows->len);
    table->rule_above[rows->n_chosen] = true;
    TdCell *names = add_names(table, TD_NEED_ALWAYS, td_row_heading(section->report->by));
    for (size_t i = 0; i < table->n_rows; i++) {
        td_cell_set(&names[i], rows->titles[i])->prose = i >= rows->n_chosen;
        names[i].marks = td_memory_marks(((const TdRow *)rows->rows->pdata[i])->memory);
    }
    return table;
}

/* A stacked bar, and a column for each level. td_document_finish() drops the empty ones. */
static void add_level_columns(TdTable *table, const GPtrArray *memories, bool of_latency) {
    TdCell *bars = td_table_add(table, TD_COLUMN_BARS, TD_NEED_MEDIUM, NULL)->cells;
    for (TdMemoryLevel level = 0; level < TD_N_LEVELS; level++) {
        TdColumn *column =
            td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, td_level_title(level));
        column->heading.swatch = td_level_swatch(level);
        for (size_t i = 0; i < memories->len; i++) {
            const TdAccessSums *sums = td_memory_level(memories->pdata[i], level);
            double percent = td_level_percent(memories->pdata[i], level, of_latency);
            td_cell_add_segment(&bars[i], column->heading.swatch, percent);
            if (!of_latency)
                set_count(&column->cells[i], sums->samples);
            else if (sums->latency)
                td_cell_set(&column->cells[i], td_fixed(percent, 1).text);
        }
    }
}

static GPtrArray *sums_of_each(const GPtrArray *memories) {
    GPtrArray *sums = g_ptr_array_new();
    for (size_t i = 0; i < memories->len; i++)
        g_ptr_array_add(sums, (void *)td_memory_sums(memories->pdata[i]));
    return sums;
}

static void add_sample_column(TdTable *table, const char *heading, const GPtrArray *sums) {
    TdCell *cells = add_numbers(table, TD_NEED_ALWAYS, heading);
    for (size_t i = 0; i < sums->len; i++)
        set_count(&cells[i], ((const TdAccessSums *)sums->pdata[i])->samples);
}

static void add_row_tables(const TdCoreSection *section) {
    const TdAccessSums *whole = &section->core->total.memory->all;
    g_auto(TdMemoryRows) rows = td_choose_memory_rows(section->core, section->document->options);
    if (rows.n_chosen == 0)
        return;
    g_autoptr(GPtrArray) memories = g_ptr_array_new();
    for (size_t i = 0; i < rows.rows->len; i++)
        g_ptr_array_add(memories, (void *)((const TdRow *)rows.rows->pdata[i])->memory);
    g_autoptr(GPtrArray) sums = sums_of_each(memories);
    TdTable *table = begin_row_table(section, &rows, "Memory samples", "samples");
    add_sample_column(table, "All", sums);
    add_tlb_column(table, TD_NEED_ALWAYS, sums);
    add_level_columns(table, memories, false);
    if (!whole->latency)
        return;

    table = begin_row_table(section, &rows, "Latency",
                            "mean and p95 in cycles; levels in % of the row's");
    TdCell *shares = add_numbers(table, TD_NEED_ALWAYS, "Latency %");
    for (size_t i = 0; i < sums->len; i++)
        td_cell_set(&shares[i], td_fixed(td_memory_share(sums->pdata[i], whole), 1).text);
    add_latency_columns(table, sums);
    add_level_columns(table, memories, true);
}

void td_add_compared_memory_table(const TdComparedSection *section) {
    const TdComparedCore *core = section->core;
    g_autoptr(GPtrArray) memories = g_ptr_array_new();
    bool any = false, timed = false;
    for (size_t run = 0; run < core->n_runs; run++) {
        const TdMemory *memory = core->cores[run] ? core->cores[run]->total.memory : NULL;
        g_ptr_array_add(memories, (void *)memory);
        any |= memory != NULL;
        timed |= td_memory_sums(memory)->latency > 0;
    }
    if (!any)
        return;
    TdTable *table = td_document_add_table(
        section->document, timed ? "Latency by level" : "Memory samples by level",
        timed
            ? "threshold, mean and p95 in cycles; levels in % of the run's; changes are not tested"
            : "samples",
        core->n_runs);
    TdCell *names = add_names(table, TD_NEED_ALWAYS, "Run");
    TdCell *thresholds = add_numbers(table, TD_NEED_ALWAYS, "Threshold");
    for (size_t run = 0; run < core->n_runs; run++) {
        td_cell_set(&names[run], section->labels[run])->marks =
            td_memory_marks(memories->pdata[run]);
        set_count(&thresholds[run],
                  core->cores[run] ? td_core_thresholds(core->cores[run]).most : 0);
    }
    g_autoptr(GPtrArray) sums = sums_of_each(memories);
    add_sample_column(table, "Samples", sums);
    add_latency_columns(table, sums);
    add_tlb_column(table, TD_NEED_HIGH, sums);
    add_level_columns(table, memories, timed);
}

/* Code with no name is known by its binary. */
static void set_function(TdCell *cell, const TdDataUse *use) {
    bool unnamed = g_str_equal(use->function, TD_UNKNOWN_NAME) && use->dso;
    td_cell_set(cell, unnamed ? use->dso : use->function);
}

void td_add_use_table(const TdCoreSection *section, const TdRow *function) {
    const TdCore *core = section->core;
    g_autoptr(GArray) uses = td_core_uses(
        core, function,
        function ? DEFAULT_USES : td_row_limit(SIZE_MAX, section->document->options, DEFAULT_USES));
    if (uses->len == 0)
        return;
    const TdMemory *whole = (function ? function : &core->total)->memory;
    bool timed = td_memory_sums(whole)->latency > 0;
    g_autofree char *units = g_strdup_printf("%% of %s %s", function ? "its" : "all",
                                             timed ? "latency; mean in cycles" : "memory samples");
    TdTable *table = begin_table(section, "Data and the lines that use it", units, uses->len);
    TdCell *data = add_names(table, TD_NEED_ALWAYS, "Data");
    TdCell *functions = add_names(table, TD_NEED_ALWAYS, "Function");
    TdCell *places = add_names(table, TD_NEED_HIGH, "Line");
    TdCell *samples = add_numbers(table, TD_NEED_MEDIUM, "Samples");
    TdCell *shares = add_numbers(table, TD_NEED_ALWAYS, share_heading(whole));
    TdCell *means = add_numbers(table, TD_NEED_HIGH, "Mean");
    TdCell *levels = td_table_add(table, TD_COLUMN_WORDS, TD_NEED_HIGH, "Levels")->cells;
    for (size_t i = 0; i < uses->len; i++) {
        const TdDataUse *use = &g_array_index(uses, TdDataUse, i);
        g_autofree char *summary = td_level_summary(use->memory, 2);
        td_cell_set(&data[i], use->data ? use->data : TD_NO_ADDRESS->symbol);
        if (!function)
            set_function(&functions[i], use);
        td_cell_set(&places[i], use->place);
        set_count(&samples[i], use->samples);
        td_cell_set(&shares[i], td_fixed(use->share, 1).text);
        td_cell_set(&means[i], td_cycles(td_mean_latency(td_memory_sums(use->memory))).text);
        td_cell_set(&levels[i], summary)->brief = td_level_summary(use->memory, 1);
    }
}

static void add_touch_table(const TdCoreSection *section) {
    const TdCore *core = section->core;
    g_autoptr(GArray) ranks = td_select_rows(core, section->document->options, DEFAULT_DATA);
    g_auto(GStrv) titles = td_chosen_titles(core, ranks);
    g_autofree TdTouches *touches = g_new(TdTouches, ranks->len + 1);
    size_t n_rows = 0;
    for (guint i = 0; i < ranks->len; i++) {
        touches[i] = td_core_touches(core, td_core_row(core, g_array_index(ranks, size_t, i)));
        n_rows += touches[i].n_uses = MIN(touches[i].n_uses, TOUCHES_OF_DATA);
    }
    g_autofree char *units = g_strdup_printf("%% of the data's %s; the chief %d of each",
                                             td_weight_title(core), TOUCHES_OF_DATA);
    TdTable *table = td_document_add_table(section->document,
                                           td_touches_are_first(core) ? "Who touched the data first"
                                                                      : "Who uses the data",
                                           units, n_rows);
    TdCell *data = add_names(table, TD_NEED_ALWAYS, "Data");
    TdCell *counts = add_numbers(table, TD_NEED_HIGH, "Threads");
    TdCell *threads = add_names(table, TD_NEED_ALWAYS, "Thread");
    TdCell *functions = add_names(table, TD_NEED_ALWAYS, "Function");
    TdCell *places = add_names(table, TD_NEED_HIGH, "Line");
    TdCell *samples = add_numbers(table, TD_NEED_MEDIUM, "Samples");
    TdCell *shares = add_numbers(table, TD_NEED_ALWAYS, "Share %");
    for (size_t i = 0, row = 0; i < ranks->len; i++) {
        for (size_t nth = 0; nth < touches[i].n_uses; nth++, row++) {
            const TdDataUse *use = &touches[i].uses[nth];
            td_cell_set(&data[row], titles[i])->tone = nth ? TD_TONE_FAINT : TD_TONE_PLAIN;
            set_count(&counts[row], nth ? 0 : touches[i].n_threads);
            td_cell_set(&threads[row], use->thread);
            set_function(&functions[row], use);
            td_cell_set(&places[row], use->place);
            set_count(&samples[row], use->samples);
            td_cell_set(&shares[row], td_fixed(use->share, 1).text);
        }
    }
}

static void add_line_table(const TdCoreSection *section, const TdContendedLine *lines,
                           size_t n_lines, size_t n_all) {
    g_autofree char *units =
        g_strdup_printf("%u bytes each; samples that found one in another core's cache",
                        td_core_line_size(section->core));
    TdTable *table = begin_table(section, "Contended cache lines", units, n_lines);
    TdCell *addresses = add_names(table, TD_NEED_ALWAYS, "Cache line");
    TdCell *data = add_names(table, TD_NEED_ALWAYS, "Data");
    TdCell *samples = add_numbers(table, TD_NEED_ALWAYS, "Contended");
    TdCell *shares = add_numbers(table, TD_NEED_HIGH, share_heading(section->core->total.memory));
    TdCell *stores = add_numbers(table, TD_NEED_MEDIUM, "Stores");
    TdCell *threads = add_numbers(table, TD_NEED_HIGH, "Threads");
    TdCell *verdicts = td_table_add(table, TD_COLUMN_WORDS, TD_NEED_ALWAYS, "Sharing")->cells;
    for (size_t i = 0; i < n_lines; i++) {
        g_autofree char *address = g_strdup_printf("0x%" G_GINT64_MODIFIER "x", lines[i].address);
        g_autofree char *contents = td_line_contents(&lines[i]);
        td_cell_set(&addresses[i], address);
        td_cell_set(&data[i], contents);
        set_count(&samples[i], lines[i].memory->all.contended);
        td_cell_set(&shares[i], td_fixed(lines[i].share, 1).text);
        set_count(&stores[i], lines[i].memory->all.stores);
        set_count(&threads[i], lines[i].n_threads);
        td_cell_set(&verdicts[i], td_sharing_title(lines[i].sharing));
    }
    if (n_all > n_lines)
        table->note = g_strdup_printf("JSON lists %zu more.", n_all - n_lines);
}

static int by_falling_samples(const void *a, const void *b) {
    return TD_COMPARE((*(const TdDataUse *const *)b)->samples,
                      (*(const TdDataUse *const *)a)->samples);
}

static int by_position(const void *a, const void *b) {
    return TD_COMPARE(*(const TdDataUse *const *)a, *(const TdDataUse *const *)b);
}

/* Those with most samples, in the order of their offsets. */
static GPtrArray *choose_uses(const TdContendedLine *line) {
    GPtrArray *uses = g_ptr_array_new();
    for (size_t i = 0; i < line->n_uses; i++)
        g_ptr_array_add(uses, &line->uses[i]);
    g_ptr_array_sort(uses, by_falling_samples);
    g_ptr_array_set_size(uses, (gint)MIN(uses->len, USES_OF_LINE));
    g_ptr_array_sort(uses, by_position);
    return uses;
}

static void add_offset_table(const TdCoreSection *section, const TdContendedLine *line) {
    g_autoptr(GPtrArray) uses = choose_uses(line);
    g_autofree char *title = g_strdup_printf("Cache line 0x%" G_GINT64_MODIFIER "x", line->address);
    TdTable *table =
        td_document_add_table(section->document, title, "samples; mean in cycles", uses->len);
    TdCell *data = add_names(table, TD_NEED_ALWAYS, "Data");
    TdCell *offsets = add_numbers(table, TD_NEED_ALWAYS, "Offset");
    TdCell *threads = add_names(table, TD_NEED_ALWAYS, "Thread");
    TdCell *functions = add_names(table, TD_NEED_MEDIUM, "Function");
    TdCell *places = add_names(table, TD_NEED_HIGH, "Line");
    TdCell *contended = add_numbers(table, TD_NEED_ALWAYS, "Contended");
    TdCell *stores = add_numbers(table, TD_NEED_ALWAYS, "Stores");
    TdCell *locked = add_numbers(table, TD_NEED_HIGH, "Atomic");
    TdCell *means = add_numbers(table, TD_NEED_LOW, "Mean");
    for (size_t i = 0; i < uses->len; i++) {
        const TdDataUse *use = uses->pdata[i];
        const TdAccessSums *sums = td_memory_sums(use->memory);
        g_autofree char *name = td_byte_name(use);
        td_cell_set(&data[i], name);
        td_cell_set(&offsets[i], td_whole(use->offset).text);
        td_cell_set(&threads[i], use->thread);
        set_function(&functions[i], use);
        td_cell_set(&places[i], use->place);
        set_count(&contended[i], sums->contended);
        set_count(&stores[i], sums->stores);
        set_count(&locked[i], sums->locked);
        td_cell_set(&means[i], td_cycles(td_mean_latency(sums)).text);
    }
    if (line->n_uses > uses->len)
        table->note = g_strdup_printf("JSON lists %zu more.", line->n_uses - uses->len);
}

static void add_data_tables(const TdCoreSection *section) {
    if (section->report->by == TD_BY_DATA)
        add_touch_table(section);
    td_add_use_table(section, NULL);
    size_t n_all = 0;
    const TdContendedLine *lines = td_core_contended_lines(section->core, &n_all);
    size_t n_lines = td_row_limit(n_all, section->document->options, DEFAULT_LINES);
    if (n_lines > 0)
        add_line_table(section, lines, n_lines, n_all);
    /* The first, and any other that has enough samples to show how it is shared. */
    for (size_t i = 0; i < n_lines; i++)
        if (i == 0 || lines[i].sharing != TD_SHARING_UNCLEAR)
            add_offset_table(section, &lines[i]);
}

void td_add_memory_tables(const TdCoreSection *section) {
    if (section->core->total.memory) {
        add_level_table(section);
        add_row_tables(section);
    }
    add_data_tables(section);
}

void td_add_memory_summaries(const TdCoreSection *section) {
    if (section->core->total.memory)
        add_level_table(section);
    add_data_tables(section);
}
