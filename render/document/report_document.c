#include "base/text.h"
#include "render/common/names.h"
#include "render/common/numbers.h"
#include "render/common/rows.h"
#include "render/common/sentences.h"
#include "render/document/columns.h"
#include "render/document/parallel_tables.h"
#include "render/document/report_tables.h"
#include "render/memory/tables.h"

static char *describe_run(const TdCoreSection *section, const char *separator) {
    const TdReport *report = section->report;
    g_autofree char *provenance = td_provenance(report, section->core, separator);
    GString *facts = g_string_new(provenance);
    if (report->parallel.elapsed > 0)
        g_string_append_printf(facts, "%s%s elapsed", separator,
                               td_duration(report->parallel.elapsed).text);
    if (td_excludes_much(report))
        g_string_append_printf(facts, "%sratios leave out %s%% of the time", separator,
                               td_fixed(report->excluded_share, 1).text);
    return g_string_free(facts, false);
}

static void add_facts(const TdCoreSection *section) {
    const TdBindingInfo *info = section->core->info;
    if (section->report->n_cores > 1)
        td_document_add(
            section->document, TD_BLOCK_TITLE, "Core type %s: %s %s", info->pmu,
            td_amount(td_core_amount(section->core, (double)section->core->total.weight),
                      info->weight_name, false)
                .text,
            td_weight_title(section->core));
    g_autofree char *facts = describe_run(section, TD_FACT_SEPARATOR);
    td_document_add(section->document, TD_BLOCK_FACTS, "%s", facts);
    if (info->validation && info->n_nodes > 0)
        td_document_add(section->document, TD_BLOCK_FACTS, "%s: %s",
                        info->coarse ? "Coarse model" : "Model", info->validation);
}

static void add_findings(const TdCoreSection *section) {
    TdFindings findings = td_core_findings(section->core);
    if (section->report->children || section->document->purpose == TD_FOR_HTML)
        td_name_waiting_callers(section->core, &findings);
    if (findings.count > 0)
        td_document_add(section->document, TD_BLOCK_HEADING, "Findings");
    const char *names[TD_MOST_FINDINGS + 1] = {0};
    for (size_t i = 0; i < findings.count; i++)
        names[i] = td_finding_name(&findings.items[i]);
    g_auto(GStrv) shortened = td_shorten_names(names, &td_room_in_sentence);
    g_autoptr(GHashTable) advised = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < findings.count; i++) {
        g_autofree char *text = td_finding_text(section->core, &findings.items[i], shortened[i]);
        const char *advice = td_finding_advice(section->core, &findings.items[i]);
        TdBlock *item = td_document_add(section->document, TD_BLOCK_ITEM, "%s", text);
        if (advice && g_hash_table_add(advised, (char *)advice))
            item->detail = td_printable(advice);
    }
}

/* Of the row that --function names, where this core has it, else of the whole. */
static void add_tree(const TdCoreSection *section) {
    const char *name = section->document->options->function;
    const TdRow *row = name ? td_find_row(section->core, name) : section->core->whole;
    if (row)
        td_add_tree_table(section, row);
}

/* What concerns all kinds of core stands with the first. */
static void add_parallel_tables(const TdCoreSection *section) {
    if (section->core == section->report->cores) {
        td_add_activity_table(section->document, section->report);
        td_add_efficiency_table(section->document, section->report);
    }
    td_add_balance_table(section);
}

static void add_paper_tables(const TdCoreSection *section) {
    GPtrArray *blocks = section->document->blocks;
    guint first = blocks->len;
    TdChart chart = section->document->options->chart;
    if (td_chart_is_of_memory(chart))
        td_add_memory_tables(section);
    if (chart == TD_CHART_TREE ||
        (chart != TD_CHART_TIMELINE && !td_has_rows(section->report, section->core)))
        add_tree(section);
    td_add_timeline_table(section);
    if (blocks->len == first && td_has_rows(section->report, section->core))
        td_add_hotspot_tables(section);
    if (blocks->len == first)
        td_add_event_table(section);
    if (chart == TD_CHART_REPORT)
        td_add_memory_tables(section);
    td_add_mix_table(section);
    if (chart == TD_CHART_REPORT)
        add_parallel_tables(section);
    td_add_rank_tables(section);

    g_autofree char *facts = describe_run(section, "; ");
    bool hybrid = section->report->n_cores > 1;
    td_document_caption(section->document, first, facts, hybrid ? section->core->info->pmu : NULL);
}

static void add_details(const TdCoreSection *section) {
    td_add_memory_tables(section);
    td_add_mix_table(section);
    if (section->document->purpose != TD_FOR_HTML)
        td_add_timeline_table(section);
    td_add_rank_tables(section);
}

/* With a clock alone, the line for the whole program says what a table of events would. */
static bool rows_repeat_events(const TdCoreSection *section) {
    const TdReport *report = section->report;
    size_t n_listed = 0;
    for (size_t event = 0; event < report->n_events; event++) {
        if (!td_core_lists_event(report, section->core, event))
            continue;
        if (!td_counts_nanoseconds(report->events[event].name) ||
            section->core->total.counts[event] != report->events[event].total)
            return false;
        n_listed++;
    }
    return n_listed == 1 && td_has_rows(report, section->core);
}

/* Findings come last, where a terminal leaves them in view. */
static void add_tables(const TdCoreSection *section) {
    add_facts(section);
    add_tree(section);
    if (td_has_rows(section->report, section->core))
        td_add_hotspot_tables(section);
    if (section->document->purpose == TD_FOR_MARKDOWN ||
        (section->core->info->n_nodes == 0 && !rows_repeat_events(section)))
        td_add_event_table(section);
    add_parallel_tables(section);
    add_details(section);
    add_findings(section);
}

static void add_html_cards(const TdCoreSection *section) {
    add_facts(section);
    add_tree(section);
    add_findings(section);
    if (section->core == section->report->cores)
        td_document_add_explorer(section->document);
    add_parallel_tables(section);
    if (section->core->info->n_nodes == 0)
        td_add_event_table(section);
    add_details(section);
}

static bool check_function(const TdReport *report, const char *name, GError **error) {
    for (size_t i = 0; name && i < report->n_cores; i++)
        if (td_find_row(&report->cores[i], name))
            return true;
    return !name || td_fail_to_find(report->cores, name, error);
}

TdDocument *td_report_document(const TdReport *report, const TdRenderOptions *options,
                               TdPurpose purpose, GError **error) {
    if (!check_function(report, options->function, error))
        return NULL;
    TdDocument *document = td_document_new(options, purpose);
    const char *title = options->title ? options->title : report->program;
    td_document_add(document, TD_BLOCK_TITLE, "%s%s", title ? title : "Profile",
                    report->simulated ? " (simulated)" : "");

    for (size_t i = 0; i < report->n_cores; i++) {
        TdCoreSection section = {document, report, &report->cores[i]};
        if (purpose == TD_FOR_PAPER)
            add_paper_tables(&section);
        else if (purpose == TD_FOR_HTML)
            add_html_cards(&section);
        else
            add_tables(&section);
    }
    if (purpose != TD_FOR_PAPER) {
        td_add_wait_table(document, report);
        td_add_sleep_table(document, report);
    }
    for (guint i = 0; i < report->notices->len; i++)
        td_document_add_notice(document, report->notices->pdata[i], NULL);
    return td_document_finish(document);
}
