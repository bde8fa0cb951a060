#include "render/html/html.h"

#include "render/common/wording.h"
#include "render/html/blocks.h"
#include "render/html/view.h"

/* Made from page/ by embed.py. */
extern const char td_page_script[], td_page_style[];

/* In cells. */
enum {
    CODE_WIDTH = 170,
    CODE_WIDTH_IN_REPORT = 130,
};

static char *digest_of(const char *text) {
    guint8 digest[32];
    gsize length = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)text, -1);
    g_checksum_get_digest(checksum, digest, &length);
    return g_base64_encode(digest, length);
}

/* The policy lets the page run its own script and style, and load nothing. */
static void put_head(GString *out, const TdDocument *document) {
    g_autofree char *script = digest_of(td_page_script), *style = digest_of(td_page_style);
    td_html_printf(out,
                   "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                   "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                   "script-src 'sha256-%s'; style-src 'sha256-%s'; base-uri 'none'; "
                   "form-action 'none'; require-trusted-types-for 'script'\">\n"
                   "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                   "<title>%s</title>\n",
                   script, style, ((const TdBlock *)document->blocks->pdata[0])->text);
    g_string_append_printf(out, "<style>%s</style></head>\n", td_page_style);
}

/* As templates, which cost the browser nothing until the script shows one. A listing leaves out its
 * hot lines where the page has a tab for them. */
static void put_listings(const TdRenderOptions *options, GString *out) {
    const TdAnnotation *annotation = options->listings;
    for (guint i = 0; annotation && i < annotation->listings->len; i++) {
        g_autoptr(TdDocument) document = td_document_new(options, TD_FOR_HTML);
        td_document_add_listing(document, annotation->report, annotation->listings->pdata[i],
                                &(TdRoom){CODE_WIDTH_IN_REPORT, td_measure_cells, NULL},
                                !options->sources || annotation->report->by != TD_BY_FUNCTION);
        g_string_append_printf(out, "<template id=\"listing-%u\">", i);
        td_html_blocks(td_document_finish(document), out);
        g_string_append(out, "</template>\n");
    }
}

static TdJson begin_page(const TdDocument *document, GString *out) {
    put_head(out, document);
    g_string_append(out, "<body><main>\n");
    td_html_blocks(document, out);
    put_listings(document->options, out);
    g_string_append(out, "</main>\n<script type=\"application/json\" id=\"data\">");

    TdJson json = {.out = out, .in_html = true};
    td_json_open_flat(&json, NULL, '{');
    td_json_string(&json, "node", document->options->weight);
    td_json_open(&json, "marks", '{');
    static const char *const keys[TD_N_MARKS] = {
        [TD_MARK_FLAGGED] = "flagged",
        [TD_MARK_OUT_OF_RANGE] = "outOfRange",
        [TD_MARK_ESTIMATE] = "estimate",
        [TD_MARK_INSIGNIFICANT] = "insignificant",
    };
    for (TdMark mark = 0; mark < TD_N_MARKS; mark++) {
        td_json_open(&json, keys[mark] ? keys[mark] : td_quality_name((TdQuality)mark), '{');
        td_json_string(&json, "symbol", td_mark_symbol(mark));
        td_json_string(&json, "meaning", td_mark_meaning(mark));
        td_json_close(&json, '}');
    }
    td_json_close(&json, '}');
    td_json_open(&json, "views", '[');
    return json;
}

static void end_page(TdJson *json) {
    td_json_close(json, ']');
    td_json_close(json, '}');
    g_string_append_printf(json->out, "</script>\n<script>%s</script></body></html>\n",
                           td_page_script);
}

bool td_write_html(const TdReport *report, const TdRenderOptions *options, GString *out,
                   GError **error) {
    g_autoptr(TdDocument) document = td_report_document(report, options, TD_FOR_HTML, error);
    if (!document)
        return false;
    TdJson json = begin_page(document, out);
    for (const TdCore *core = report->cores; core < report->cores + report->n_cores; core++)
        td_write_view(&(TdView){&json, options, core->info->pmu, report, core, NULL, 0,
                                (size_t)(core - report->cores), report->n_cores});
    end_page(&json);
    return true;
}

bool td_write_comparison_html(const TdComparison *comparison, const TdRenderOptions *options,
                              GString *out, GError **error) {
    g_autoptr(TdDocument) document =
        td_comparison_document(comparison, options, TD_FOR_HTML, error);
    if (!document)
        return false;
    TdJson json = begin_page(document, out);
    for (size_t i = 0; i < comparison->n_cores; i++)
        for (size_t run = 0; run < comparison->n_runs; run++) {
            const TdComparedCore *compared = &comparison->cores[i];
            const TdCore *core = compared->cores[run];
            if (!core)
                continue;
            g_autoptr(GString) label = g_string_new(comparison->runs[run].label);
            if (comparison->n_cores > 1)
                g_string_append_printf(label, " (%s)", core->info->pmu);
            td_write_view(&(TdView){&json, options, label->str, comparison->runs[run].report, core,
                                    compared, run, i, comparison->n_cores * comparison->n_runs});
            td_drain_if_full(options->sink, out);
            /* The first run's are set against each of the others'. */
            if (run > 0)
                td_core_forget_frames(core);
        }
    end_page(&json);
    return true;
}

bool td_write_annotation_html(const TdAnnotation *annotation, const TdRenderOptions *options,
                              GString *out, G_GNUC_UNUSED GError **error) {
    g_autoptr(TdDocument) document = td_annotation_document(
        annotation, options, TD_FOR_HTML, &(TdRoom){CODE_WIDTH, td_measure_cells, NULL});
    put_head(out, document);
    g_string_append(out, "<body><main>\n");
    td_html_blocks(document, out);
    g_string_append(out, "</main></body></html>\n");
    return true;
}
