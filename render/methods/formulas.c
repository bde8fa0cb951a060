/* Which formulas gave the figures, whose they are, and how far they were checked. In a paper "our
 * own" would mean its authors', so the words of `explain` will not do. */
#include "render/common/numbers.h"
#include "render/methods/topics.h"

#define WHERE ", where "

enum {
    MOST_NAMED = 6 /* nodes of one level, or metrics */
};

static const char *const claims[] = {
    [TD_CHECKED_NOT] = "not checked by tdreport's developers",
    [TD_CHECKED_PROPOSAL] = "proposed by tdreport's developers, and not by the vendor",
    [TD_CHECKED_FORMULAS] = "checked against the vendor's formulas only",
    [TD_CHECKED_COUNTS] = "checked against published counts",
    [TD_CHECKED_PLAIN] = "derived from what the events count",
};

/* A core's quantities down to --level. */
typedef struct {
    const TdCore *core;
    const TdQuantity *first, *end;
    int depth; /* 0 without nodes */
} Used;

static Used used_by(const TdSubject *subject, const TdCore *core) {
    const TdBindingInfo *info = core->info;
    Used used = {core, info->quantities, info->quantities + info->n_quantities, 0};
    for (size_t i = 0; i < info->n_nodes; i++)
        used.depth = MAX(used.depth, info->quantities[i].level);
    if (subject->options->level > 0)
        used.depth = MIN(used.depth, subject->options->level);
    return used;
}

/* The model's citation, in which references take the place of their addresses. */
static const char *describe_source(TdProse *prose, const TdFormulaOrigin *origin) {
    g_autoptr(GString) text = g_string_new(origin->citation);
    if (origin->citation_is_built_in) {
        g_string_replace(text, "Our own", "tdreport's own", 0);
        g_string_replace(text, "our own", "tdreport's own", 0);
        if (g_str_has_prefix(text->str, "The "))
            text->str[0] = 't';
        g_string_replace(text, ", as given with --model", "", 0);
    }
    for (guint i = 0; i < origin->references->len; i++) {
        const char *url = ((const TdReference *)origin->references->pdata[i])->fields[TD_FIELD_URL];
        if (url)
            g_string_replace(text, td_phrase(prose, ", %s", url), "", 0);
    }
    const char *source = td_words(prose, text->str);
    for (guint i = 0; i < origin->references->len; i++)
        source = td_phrase(prose, "%s%s", source, td_cite(prose, origin->references->pdata[i]));
    return source;
}

static void say_model(TdProse *prose, const Used *used, const TdFormulaOrigin *origin) {
    const TdBindingInfo *info = used->core->info;
    const char *model = td_phrase(prose, "%s %s model%s", origin->from_file ? "the" : "tdreport's",
                                  td_words(prose, info->model_title),
                                  origin->from_file ? ", which we supplied as a file" : "");
    if (info->coarse && !origin->from_file)
        model = "tdreport's generic model, which is coarse";
    if (used->depth == 0)
        td_say(prose, "Metrics come from %s.", model);
    else
        td_say(prose, "The breakdown of %s into top-down categories, to level~%d, uses %s.",
               used->first->unit == TD_UNIT_SLOTS ? "pipeline slots" : "cycles", used->depth,
               model);
    bool has_source = used->depth > 0 || origin->from_file;
    for (const TdQuantity *one = used->first; one < used->end; one++)
        has_source |= one->checked == TD_CHECKED_FORMULAS;
    if (origin->citation && has_source)
        td_say(prose, "%s %s.", origin->from_file ? "Its stated source is" : "Its source is",
               describe_source(prose, origin));
}

/* The paragraph has room for level 1 and FLOPs, or else for a few metrics. */
static bool is_spelled_out(const Used *used, const TdQuantity *quantity) {
    return quantity->level == 1 || g_str_equal(quantity->id, "flops") ||
           (used->depth == 0 && used->end - used->first <= MOST_NAMED);
}

static void add_once(GPtrArray *phrases, const char *phrase) {
    if (!g_ptr_array_find_with_equal_func(phrases, phrase, g_str_equal, NULL))
        td_add_phrase(phrases, phrase);
}

static void say_constants(TdProse *prose, const TdCore *core) {
    g_autoptr(GArray) constants = td_core_constants(core);
    g_autoptr(GPtrArray) settings = g_ptr_array_new();
    for (guint i = 0; i < constants->len; i++) {
        const TdConstant *constant = &g_array_index(constants, TdConstant, i);
        td_add_phrase(settings, td_typed(prose, td_phrase(prose, "%s = %s", constant->name,
                                                          td_precise(constant->value).text)));
    }
    if (settings->len > 0)
        td_say(prose, "The model was evaluated with %s.", td_listed(prose, settings));
}

static void say_formulas(TdProse *prose, const Used *used, const TdFormulaOrigin *origin) {
    g_autoptr(GPtrArray) formulas = g_ptr_array_new(), terms = g_ptr_array_new();
    bool has_others = false;
    for (const TdQuantity *one = used->first; one < used->end; one++) {
        has_others |= !is_spelled_out(used, one) && one->level <= used->depth;
        if (!is_spelled_out(used, one))
            continue;
        g_auto(GStrv) halves = g_strsplit(one->formula, WHERE, 2);
        td_add_phrase(formulas, td_typed(prose, td_phrase(prose, "%s = %s", one->id, halves[0])));
        g_auto(GStrv) own = g_strsplit(halves[1] ? halves[1] : "", "; ", -1);
        for (char **term = own; *term; term++)
            add_once(terms, td_typed(prose, *term));
    }
    const char *start = formulas->len > 1 ? "The formulas" : "The formula";
    const char *verb = formulas->len > 1 ? "are" : "is";
    const char *where = terms->len ? td_phrase(prose, WHERE "%s", td_listed(prose, terms)) : "";
    if (formulas->len > 0)
        td_say(prose, "%s%s %s %s%s.", start, has_others && used->depth ? " at the top level" : "",
               verb, td_listed(prose, formulas), where);
    say_constants(prose, used->core);
    if (has_others && origin->page)
        td_say(prose, "The other formulas are in %s of that version.",
               td_typed(prose, td_phrase(prose, "docs/formulas/%s.md", origin->page)));
}

/* Adds the quantities of one level, or for 0 the metrics, that make this claim. */
static void name_claimants(TdProse *prose, const Used *used, int level, TdChecked claim,
                           GPtrArray *phrases) {
    g_autoptr(GPtrArray) titles = g_ptr_array_new();
    guint n_at_level = 0;
    for (const TdQuantity *one = used->first; one < used->end; one++) {
        n_at_level += one->level == level;
        if (one->level == level && one->checked == claim)
            td_add_phrase(titles, td_phrase(prose, "\\emph{%s}", td_words(prose, one->title)));
    }
    bool all = titles->len > 0 && titles->len == n_at_level;
    if (all && level > 0)
        td_add_phrase(phrases, td_phrase(prose, "level~%d", level));
    else if (titles->len > MOST_NAMED && claim != TD_CHECKED_PROPOSAL)
        td_add_phrase(phrases, level ? td_phrase(prose, "%u nodes of level~%d", titles->len, level)
                                     : td_phrase(prose, "%u metrics", titles->len));
    else
        g_ptr_array_extend(phrases, titles, NULL, NULL);
}

static void say_validation(TdProse *prose, const Used *used) {
    static const TdChecked order[] = {TD_CHECKED_COUNTS, TD_CHECKED_FORMULAS, TD_CHECKED_PROPOSAL,
                                      TD_CHECKED_PLAIN};
    g_autoptr(GPtrArray) phrases = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        for (int level = 1; level <= used->depth; level++)
            name_claimants(prose, used, level, order[i], phrases);
        name_claimants(prose, used, 0, order[i], phrases);
        bool one = phrases->len == 1 && g_str_has_prefix(phrases->pdata[0], "\\emph");
        if (phrases->len > 0)
            td_say(prose, "The formula%s for %s %s %s.", one ? "" : "s", td_listed(prose, phrases),
                   one ? "was" : "were", claims[order[i]]);
    }
    td_say(prose, "The model has not been run on real counters by tdreport's developers.");
}

static void say_estimates(TdProse *prose, const Used *used) {
    g_autoptr(GPtrArray) phrases = g_ptr_array_new();
    for (const TdQuantity *one = used->first; one < used->end; one++)
        if (one->estimate && one->level <= used->depth)
            td_add_phrase(phrases, td_phrase(prose, "\\emph{%s}", td_words(prose, one->title)));
    const char *verb = phrases->len > 1 ? "are estimates" : "is an estimate";
    if (phrases->len > 0)
        td_say(prose, "%s %s, and not measured.", td_listed(prose, phrases), verb);
}

static void say_arithmetic(TdProse *prose, const TdCore *core) {
    if (td_core_quantity(core, "flops") < 0)
        return;
    td_say(prose,
           "FLOPs come from the CPU's arithmetic events, with one for each element and two "
           "for a multiply-add%s.",
           td_core_quantity(core, "gflops") >= 0 ? "; rates are for each second on one CPU" : "");
    if (td_core_quantity(core, "memory_bytes") >= 0)
        td_say(prose, "Bytes from memory, and so the arithmetic intensity, count the cache lines "
                      "that were read and none that were written back.");
}

static void say_core(TdProse *prose, const Used *used) {
    if (used->depth == 0)
        td_say(prose, "The events give no top-down breakdown.");
    if (used->first == used->end)
        return;
    g_auto(TdFormulaOrigin) origin = td_core_origin(used->core);
    /* IPC and the like are the same in every model. */
    bool modelled = origin.from_file || td_core_quantity(used->core, "flops") >= 0;
    for (const TdQuantity *one = used->first; one < used->end; one++)
        modelled |= one->checked != TD_CHECKED_PLAIN || one->estimate || one->set_title;
    modelled &= used->core->info->model_title != NULL;
    if (modelled)
        say_model(prose, used, &origin);
    say_formulas(prose, used, &origin);
    if (modelled) {
        if (origin.from_file)
            td_say(prose, "Its formulas were %s.", claims[TD_CHECKED_NOT]);
        else
            say_validation(prose, used);
        say_estimates(prose, used);
    }
    say_arithmetic(prose, used->core);
}

void td_say_models(TdProse *prose, const TdSubject *subject) {
    const TdReport *report = subject->report;
    if (report->n_cores > 1)
        td_say(prose, "The CPU has %zu kinds of core, which were analysed apart.", report->n_cores);
    for (const TdCore *core = report->cores; core < report->cores + report->n_cores; core++) {
        Used used = used_by(subject, core);
        size_t start = prose->text->len;
        say_core(prose, &used);
        if (report->n_cores > 1)
            td_lead_in(prose, start, td_phrase(prose, "On %s, ", td_typed(prose, core->info->pmu)));
    }
}

void td_list_formulas(TdProse *prose, const TdSubject *subject) {
    const TdReport *report = subject->report;
    for (const TdCore *core = report->cores; core < report->cores + report->n_cores; core++) {
        Used used = used_by(subject, core);
        g_auto(TdFormulaOrigin) origin = td_core_origin(core);
        if (used.first < used.end)
            td_say(prose,
                   "%% Every formula%s%s, for an appendix:", report->n_cores > 1 ? " of " : "",
                   report->n_cores > 1 ? core->info->pmu : "");
        for (const TdQuantity *one = used.first; one < used.end; one++)
            if (one->level <= used.depth)
                td_say(prose, "%%   %s = %s [%s]", one->id, one->formula,
                       claims[origin.from_file ? TD_CHECKED_NOT : one->checked]);
    }
}
