#include "base/text.h"
#include "render/common/names.h"
#include "render/common/numbers.h"
#include "render/common/rows.h"
#include "render/tables/columns.h"
#include "render/tables/comparison_tables.h"

#include <string.h>

enum {
    LABEL_WIDTH = 20
};

/* The run's sentence, with the longest name in it shortened. */
static char *summary_of(const TdComparedCore *core, size_t run) {
    const char *longest = "";
    for (const TdComparedRow *row = core->rows; row < core->rows + core->n_rows; row++)
        if (strlen(row->name) > strlen(longest) && strstr(core->summaries[run], row->name))
            longest = row->name;
    g_autofree char *shortened = td_shorten_name(longest, &td_room_in_sentence);
    GString *summary = g_string_new(core->summaries[run]);
    g_string_replace(summary, longest, shortened, 1);
    return g_string_free(summary, false);
}

/* A paper has only its caption for the sentences, which many runs would swamp. */
static void add_whole_program(const TdComparedSection *section) {
    TdTable *table = td_add_change_table(section, &section->core->total, "Whole program");
    if (section->document->purpose != TD_FOR_PAPER || td_has_many_runs(section))
        return;
    g_autoptr(GString) note = g_string_new(NULL);
    for (size_t run = 1; run < section->comparison->n_runs; run++)
        if (section->core->summaries[run]) {
            g_autofree char *summary = summary_of(section->core, run);
            g_string_append_printf(note, "%s ", summary);
        }
    table->note = td_printable(g_strchomp(note->str));
}

static void add_summaries(const TdComparedSection *section) {
    bool headed = false;
    for (size_t run = 1; run < section->comparison->n_runs; run++) {
        if (!section->core->summaries[run])
            continue;
        if (!headed)
            td_document_add(section->document, TD_BLOCK_HEADING, "What changed");
        headed = true;
        g_autofree char *summary = summary_of(section->core, run);
        td_document_add(section->document, TD_BLOCK_ITEM, "%s", summary);
    }
}

/* Runs that were measured alike share a description. */
static GStrv describe_runs(const TdComparedSection *section, const char *separator) {
    const TdComparison *comparison = section->comparison;
    g_autoptr(GPtrArray) setups = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func(g_free);
    for (size_t run = 0; run < comparison->n_runs; run++) {
        if (!section->core->cores[run])
            continue;
        TdCore uncounted = *section->core->cores[run];
        g_autofree char *entry =
            uncounted.total.samples > 0 && section->document->purpose == TD_FOR_PAPER
                ? g_strdup_printf("%s (%s samples)", section->labels[run],
                                  td_grouped(uncounted.total.samples).text)
                : g_strdup(section->labels[run]);
        uncounted.total.samples = 0;
        g_autofree char *setup = td_provenance(comparison->runs[run].report, &uncounted, separator);
        guint known = 0;
        if (g_ptr_array_find_with_equal_func(setups, setup, g_str_equal, &known)) {
            g_autofree char *list = lists->pdata[known];
            lists->pdata[known] = g_strconcat(list, ", ", entry, NULL);
        } else {
            g_ptr_array_add(lists, g_strconcat(setup, ": ", entry, NULL));
            g_ptr_array_add(setups, g_steal_pointer(&setup));
        }
    }
    g_ptr_array_add(lists, NULL);
    return (GStrv)g_ptr_array_steal(lists, NULL);
}

static void add_core(const TdComparedSection *section) {
    TdDocument *document = section->document;
    bool paper = document->purpose == TD_FOR_PAPER, hybrid = section->comparison->n_cores > 1;
    if (hybrid)
        td_document_add(document, TD_BLOCK_TITLE, "Core type %s", section->first->info->pmu);
    g_auto(GStrv) facts = describe_runs(section, paper ? "; " : " · ");
    for (GStrv fact = facts; *fact; fact++)
        td_document_add(document, TD_BLOCK_FACTS, "%s", *fact);

    guint first = document->blocks->len;
    if (section->core->n_nodes > 0 && (!paper || td_has_many_runs(section)))
        td_add_run_table(section);
    if (document->purpose != TD_FOR_PAGE)
        add_whole_program(section);
    add_summaries(section);
    if (section->core == &section->comparison->cores[section->comparison->n_cores - 1])
        td_document_add_explorer(document);
    if (document->purpose == TD_FOR_PAGE)
        add_whole_program(section);
    td_add_time_table(section);
    td_add_row_change_tables(section);
    g_autofree char *caption = g_strjoinv(". ", facts);
    td_document_caption(document, first, caption, hybrid ? section->first->info->pmu : NULL);
}

static bool has_notice(const TdRun *run, const TdNotice *notice) {
    for (guint i = 0; i < run->report->notices->len; i++)
        if (g_str_equal(((const TdNotice *)run->report->notices->pdata[i])->text, notice->text))
            return true;
    return false;
}

/* A notice that several runs have is given once. */
static void add_notices(TdDocument *document, const TdComparison *comparison, GStrv labels) {
    for (guint i = 0; i < comparison->notices->len; i++)
        td_document_add_notice(document, comparison->notices->pdata[i], NULL);
    g_autoptr(GHashTable) given = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t run = 0; run < comparison->n_runs; run++) {
        const GPtrArray *notices = comparison->runs[run].report->notices;
        for (guint i = 0; i < notices->len; i++) {
            const TdNotice *notice = notices->pdata[i];
            if (!g_hash_table_add(given, notice->text))
                continue;
            g_autoptr(GString) runs = g_string_new(labels[run]);
            for (size_t other = run + 1; other < comparison->n_runs; other++)
                if (has_notice(&comparison->runs[other], notice))
                    g_string_append_printf(runs, ", %s", labels[other]);
            td_document_add_notice(document, notice, runs->str);
        }
    }
}

static GStrv short_labels(const TdComparison *comparison) {
    g_auto(GStrv) labels = g_new0(char *, comparison->n_runs + 1);
    for (size_t run = 0; run < comparison->n_runs; run++)
        labels[run] = td_printable(comparison->runs[run].label);
    return td_shorten_names((const char *const *)labels,
                            &(TdRoom){LABEL_WIDTH, td_measure_cells, NULL});
}

TdDocument *td_comparison_document(const TdComparison *comparison, const TdRenderOptions *options,
                                   TdPurpose purpose) {
    TdDocument *document = td_document_new(options, purpose);
    g_autofree char *title = g_strdup_printf("Comparison of %zu runs", comparison->n_runs);
    td_document_add(document, TD_BLOCK_TITLE, "%s%s", options->title ? options->title : title,
                    comparison->simulated ? " (simulated)" : "");
    g_auto(GStrv) labels = short_labels(comparison);
    for (size_t i = 0; i < comparison->n_cores; i++) {
        const TdComparedCore *core = &comparison->cores[i];
        add_core(&(TdComparedSection){document, comparison, core, td_first_core(core), labels});
    }
    add_notices(document, comparison, labels);
    return td_document_finish(document);
}
