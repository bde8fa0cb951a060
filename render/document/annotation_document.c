#include "base/text.h"
#include "render/common/listing_words.h"
#include "render/common/sentences.h"
#include "render/document/code_table.h"
#include "render/document/columns.h"
#include "render/memory/tables.h"
#include "symbols/made_names.h"

enum {
    DEEPEST_INDENT = 8
};

static char *loop_title(const TdListing *listing, const TdListedLoop *loop) {
    for (guint i = 0; i < listing->loops->len; i++) {
        const TdListedLoop *other = listing->loops->pdata[i];
        if (other != loop && g_str_equal(other->place, loop->place))
            return g_strdup_printf("%s 0x%" G_GINT64_MODIFIER "x", loop->place, loop->address);
    }
    return g_strdup(loop->place);
}

static void add_loop_table(TdDocument *document, const TdListing *listing) {
    TdListedLoop **loops = (TdListedLoop **)listing->loops->pdata;
    guint count = listing->loops->len;
    if (count == 0)
        return;
    const TdBindingInfo *info = listing->core->info;
    bool judged = loops[0]->row != NULL, nested = false;
    g_autofree char *name = td_shorten_name(listing->function->name, &td_room_in_sentence);
    g_autofree char *title = g_strconcat("Loops of ", name, NULL);
    g_autofree char *units = g_strdup_printf(
        "%% of its %s%s%s", td_weight_title(listing->core), judged ? "; categories in " : "",
        judged ? td_usual_unit_words(info->quantities, info->n_nodes) : "");
    TdTable *table = td_document_add_table(document, title, units, count);
    TdColumn *names = td_table_add(table, TD_COLUMN_NAMES, TD_NEED_ALWAYS, "Loop");
    TdColumn *shares =
        td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, td_share_heading(listing->core));
    TdColumn *own = td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, "Own %");
    g_autofree const TdRow **rows = g_new(const TdRow *, count);
    for (guint i = 0; i < count; i++)
        nested |= loops[i]->own_weight != loops[i]->weight;
    for (guint i = 0; i < count; i++) {
        g_autofree char *place = loop_title(listing, loops[i]);
        TdCell *cell = td_cell_set(&names->cells[i], place);
        cell->indent = (int)MIN(loops[i]->depth - 1, DEEPEST_INDENT);
        rows[i] = loops[i]->row;
        if (judged && rows[i]->samples)
            cell->marks = td_row_marks(rows[i]);
        td_cell_set(&shares->cells[i],
                    td_fixed(td_listing_share(listing, loops[i]->weight), 1).text);
        if (nested)
            td_cell_set(&own->cells[i],
                        td_fixed(td_listing_share(listing, loops[i]->own_weight), 1).text);
    }
    if (judged) {
        td_add_breakdown(&(TdRowTable){table, listing->core, rows});
        TdColumn *verdicts = td_table_add(table, TD_COLUMN_WORDS, TD_NEED_HIGH, "Bottleneck");
        for (guint i = 0; i < count; i++)
            if (rows[i]->samples)
                td_set_verdict(&verdicts->cells[i], listing->core, rows[i]);
    }
    if (nested)
        table->note = g_strdup(judged ? "Own %, categories and bottlenecks leave out inner loops."
                                      : "Own % leaves out inner loops.");
}

void td_document_add_listing(TdDocument *document, const TdReport *report, const TdListing *listing,
                             const TdRoom *room, bool with_lines) {
    add_loop_table(document, listing);
    if (with_lines)
        td_add_line_table(document, report, listing, room);
    td_add_use_table(&(TdCoreSection){document, report, listing->core}, listing->function);
    TdTable *code = td_add_code_table(document, report, listing, room);
    g_autofree char *remarks = td_listing_remarks(report, listing);
    g_autofree char *on_events = code->note;
    g_autofree char *note = g_strjoin(" ", remarks, on_events, NULL);
    code->note = *g_strstrip(note) ? td_printable(note) : NULL;
}

static char *describe(const TdReport *report, const TdListing *listing, const char *separator) {
    const TdRow *row = listing->function;
    GString *facts = g_string_new(row->dso);
    /* A function that is known by its address is told from its namesakes by the build. */
    bool is_address = row->unit && td_symbol_address(row->label->symbol, row->label->dso);
    if (row->unit)
        g_string_append_printf(facts, "%s%s%s", separator, is_address ? "build ID " : "",
                               row->unit);
    g_string_append_printf(facts, "%s%s%% of %s", separator, td_fixed(row->share, 1).text,
                           td_weight_title(listing->core));
    if (report->n_cores > 1)
        g_string_append_printf(facts, " on %s", listing->core->info->pmu);
    g_string_append_printf(facts, "%s%s%s", separator, td_count_of(row->samples, "sample").text,
                           report->raw              ? ", at the addresses that perf gives"
                           : listing->samples_moved ? ", moved back to the instruction that waited"
                                                    : "");
    g_autofree char *verdict = td_verdict_text(listing->core, row);
    if (*verdict)
        g_string_append_printf(facts, "%sbottleneck: %s", separator, verdict);
    if (listing->core->info->proposal) {
        g_autofree char *model = td_model_phrase(listing->core->info);
        g_string_append_printf(facts, "%s%s", separator, model);
    }
    if (report->filters)
        g_string_append_printf(facts, "%sonly %s", separator, report->filters);
    if (report->simulated)
        g_string_append_printf(facts, "%ssimulated", separator);
    return g_string_free(facts, false);
}

TdDocument *td_annotation_document(const TdAnnotation *annotation, const TdRenderOptions *options,
                                   TdPurpose purpose, const TdRoom *room) {
    const TdReport *report = annotation->report;
    TdDocument *document = td_document_new(options, purpose);
    if (options->title)
        td_document_add(document, TD_BLOCK_TITLE, "%s", options->title);
    for (guint i = 0; i < annotation->listings->len; i++) {
        const TdListing *listing = annotation->listings->pdata[i];
        g_autofree char *name = td_shorten_name(listing->function->name, room);
        g_autofree char *facts =
            describe(report, listing, purpose == TD_FOR_PAPER ? "; " : TD_FACT_SEPARATOR);
        td_document_add(document, TD_BLOCK_TITLE, "%s", name);
        td_document_add(document, TD_BLOCK_FACTS, "%s", facts);
        guint first = document->blocks->len;
        td_document_add_listing(document, report, listing, room, true);
        td_document_caption(document, first, facts, NULL);
    }
    for (guint i = 0; i < report->notices->len; i++)
        td_document_add_notice(document, report->notices->pdata[i], NULL);
    return td_document_finish(document);
}
