#include "render/methods/methods.h"

#include "render/common/parallel_words.h"
#include "render/methods/references.h"
#include "render/methods/topics.h"

#define ALL_RUNS "all runs"

static TdTopic *const topics[] = {
    td_say_machine, td_say_events,      td_say_scope,     td_say_filters,
    td_say_models,  td_say_attribution, td_say_intervals, td_say_memory,
    td_say_waiting, td_say_efficiency,  td_say_size,      td_say_faults,
};

static TdSubject subject_of(const TdReport *report, const TdRenderOptions *options,
                            size_t repeats) {
    return (TdSubject){report, options, td_report_setup(report), repeats};
}

static void introduce(TdProse *prose, const char *what_we_did) {
    td_say(prose, "%% Written by tdreport. --format bib gives the references.");
    td_open_paragraph(prose);
    const char *tool = td_cite(prose, &td_cite_tdreport);
    td_say(prose, "We %s with tdreport " TD_VERSION "%s, a tool for top-down analysis%s.",
           what_we_did, tool, td_cite(prose, &td_cite_top_down));
}

static void describe_report(TdProse *prose, const TdReport *report,
                            const TdRenderOptions *options) {
    TdSubject subject = subject_of(report, options, 1);
    const char *program = report->program ? td_typed(prose, report->program) : "the program";
    introduce(prose, td_phrase(prose, "analysed %s", program));
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++)
        topics[i](prose, &subject);
    td_close_paragraph(prose);
    td_list_formulas(prose, &subject);
}

/* Comparisons */

static const char *name_run(TdProse *prose, const TdRun *run) {
    return td_phrase(prose, "\\emph{%s}", td_words(prose, run->label));
}

/* Says once what holds for several runs. `scope` is the runs that the last sentence was about. */
static void say_of_runs(TdProse *prose, const TdComparison *comparison,
                        const TdRenderOptions *options, TdTopic *topic, const char **scope) {
    g_autofree const char **texts = g_new(const char *, comparison->n_runs);
    for (size_t i = 0; i < comparison->n_runs; i++) {
        const TdRun *run = &comparison->runs[i];
        TdSubject subject = subject_of(run->report, options, run->repeats);
        size_t start = prose->text->len;
        topic(prose, &subject);
        texts[i] = td_phrase(prose, "%s", prose->text->str + start);
        g_string_truncate(prose->text, start);
    }
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    for (size_t first = 0; first < comparison->n_runs; first++) {
        const char *text = texts[first];
        for (size_t i = first; *text && i < comparison->n_runs; i++)
            if (g_str_equal(texts[i], text)) {
                td_add_phrase(runs, name_run(prose, &comparison->runs[i]));
                texts[i] = "";
            }
        if (!*text)
            continue;
        bool all = runs->len == comparison->n_runs;
        const char *noun = runs->len > 1 ? "runs" : "run", *listed = td_listed(prose, runs);
        const char *now = all ? ALL_RUNS : td_phrase(prose, "%s %s", noun, listed);
        if (*text == '%' && !all)
            td_say(prose, "%% For %s:", now);
        size_t start = prose->text->len;
        g_string_append(prose->text, text);
        if (*text == '%' || g_str_equal(now, *scope))
            continue;
        td_lead_in(prose, start, td_phrase(prose, "For %s, ", now));
        *scope = now;
    }
}

static void say_significance(TdProse *prose, const TdComparison *comparison) {
    g_autoptr(GPtrArray) single = g_ptr_array_new();
    bool sampled = false;
    for (size_t i = 0; i < comparison->n_runs; i++) {
        sampled |= !td_report_setup(comparison->runs[i].report).counting;
        if (i > 0 && !td_runs_show_noise(comparison->runs, &comparison->runs[i]))
            td_add_phrase(single, name_run(prose, &comparison->runs[i]));
    }
    bool repeated = single->len + 1 < comparison->n_runs;
    td_say(prose, "All changes are against %s.", name_run(prose, comparison->runs));
    if (sampled || repeated)
        td_say(prose,
               "A change counts as significant only if it passes $t$~tests against %s at a false "
               "discovery rate of 5\\%%%s%s.",
               !repeated ? "the sampling error"
               : sampled ? "the sampling error and the spread of the repeats"
                         : "the spread of the repeats",
               td_cite(prose, &td_cite_false_discoveries),
               repeated ? ", and is at least 1 percentage point, or 2\\% of a time, count or ratio"
                        : "");
    if (single->len > 0)
        td_say(prose,
               "%s run-to-run noise is unknown, and a significant change must reach 3 percentage "
               "points, a quarter of a count or ratio, or a third of a time.",
               repeated ? td_phrase(prose, "For %s, with one recording on each side,",
                                    td_listed(prose, single))
                        : "With one recording of each run,");
}

static void say_likeness(TdProse *prose, const TdComparison *comparison) {
    const GPtrArray *notices = comparison->notices;
    if (td_notices_have(notices, "different-cpus"))
        td_say(prose, "The CPUs differ, so only the nodes that their models share were compared.");
    if (td_notices_have(notices, "different-clocks") || td_notices_have(notices, "unlike-runs"))
        td_say(prose, "Not all runs' times measure the same thing, and those were not compared.");
    if (td_any_speedup(comparison->runs, comparison->n_runs))
        td_say(prose, "A run's speed-up is the elapsed time of %s over its own.",
               name_run(prose, comparison->runs));
    if (comparison->scales)
        td_say(prose,
               "Its efficiency is that speed-up over the rise in workers, and its computation "
               "scaling%s is the first run's useful time, summed over the workers, over its own.",
               td_cite(prose, &td_cite_pop));
}

static void describe_comparison(TdProse *prose, const TdComparison *comparison,
                                const TdRenderOptions *options) {
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    for (size_t i = 0; i < comparison->n_runs; i++)
        td_add_phrase(runs, name_run(prose, &comparison->runs[i]));
    introduce(prose, td_phrase(prose, "compared the runs %s", td_listed(prose, runs)));
    const char *scope = ALL_RUNS;
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++)
        say_of_runs(prose, comparison, options, topics[i], &scope);
    say_significance(prose, comparison);
    say_likeness(prose, comparison);
    td_close_paragraph(prose);
    say_of_runs(prose, comparison, options, td_list_formulas, &scope);
}

/* Writers */

static void append_cited(GString *out, const TdProse *prose) {
    for (guint i = 0; i < prose->cited->len; i++) {
        g_string_append(out, i ? "\n" : "");
        td_append_reference(out, prose->cited->pdata[i]);
    }
}

bool td_write_methods(const TdReport *report, const TdRenderOptions *options, GString *out,
                      G_GNUC_UNUSED GError **error) {
    g_auto(TdProse) prose = {0};
    td_prose_init(&prose);
    describe_report(&prose, report, options);
    g_string_append(out, prose.text->str);
    return true;
}

bool td_write_bibliography(const TdReport *report, const TdRenderOptions *options, GString *out,
                           G_GNUC_UNUSED GError **error) {
    g_auto(TdProse) prose = {0};
    td_prose_init(&prose);
    describe_report(&prose, report, options);
    append_cited(out, &prose);
    return true;
}

bool td_write_comparison_methods(const TdComparison *comparison, const TdRenderOptions *options,
                                 GString *out, G_GNUC_UNUSED GError **error) {
    g_auto(TdProse) prose = {0};
    td_prose_init(&prose);
    describe_comparison(&prose, comparison, options);
    g_string_append(out, prose.text->str);
    return true;
}

bool td_write_comparison_bibliography(const TdComparison *comparison,
                                      const TdRenderOptions *options, GString *out,
                                      G_GNUC_UNUSED GError **error) {
    g_auto(TdProse) prose = {0};
    td_prose_init(&prose);
    describe_comparison(&prose, comparison, options);
    append_cited(out, &prose);
    return true;
}
