#include "record/spelling.h"

#include <inttypes.h>

static bool is_prime(uint64_t number) {
    for (uint64_t divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return true;
}

/* Primes, each a little further from the last, so that no event keeps step with a loop or with
 * another event: one that did would always catch the other's interrupt handler. */
static uint64_t next_period(TdGroupStyle *style, const TdModelEvent *event, bool leading) {
    double spread = 1 + 0.007 * style->n_periods++;
    /* IPC is seldom near the pipeline's width, and a low one needs samples too. */
    double rate = g_strcmp0(event->generic, "instructions") == 0 ? 2 : event->most_per_cycle;
    uint64_t period = MAX(
        2, (uint64_t)((double)(leading ? style->leading_period : style->period) * rate * spread));
    while (!is_prime(period))
        period++;
    return period;
}

/* perf 6.1 to 6.12 regroup events whose names hold "slots" or "topdown", and then sample the wrong
 * one. Its parser takes few other characters in a name. */
static char *neutral_name(const TdModelEvent *event) {
    GString *name = g_string_new(event->name);
    g_string_replace(name, "topdown", "td", 0);
    if (!event->leads_metrics)
        g_string_replace(name, "slots", "slot", 0);
    return g_strcanon(g_string_free(name, FALSE), G_CSET_a_2_z G_CSET_DIGITS "_.", '_');
}

/* Up to its terms, each of which then ends in a comma. */
static void open_event(GString *text, const TdCorePlan *core, const TdModelEvent *event) {
    if (event->kind != TD_EVENT_CORE) {
        const char *name = event->generic ? event->generic : event->name;
        /* Among other terms, perf 6.1 knows only the names in sysfs. */
        if (core->pmu)
            g_string_append_printf(text, "%s/%s,", core->pmu,
                                   g_str_equal(name, "cycles") ? "cpu-cycles" : name);
        else
            g_string_append_printf(text, "%s/", name);
        return;
    }
    if (core->pmu || event->config1)
        g_string_append_printf(text, "%s/config=0x%" PRIx64 ",", core->pmu ? core->pmu : "cpu",
                               event->config);
    else
        g_string_append_printf(text, "r%02" PRIx64 "/", event->config);
    if (event->config1)
        g_string_append_printf(text, "config1=0x%" PRIx64 ",", event->config1);
    g_autofree char *name = neutral_name(event);
    g_string_append_printf(text, "name=%s,", name);
}

static bool is_leading(const TdCorePlan *core, const TdModelEvent *event) {
    return core->leading[event - core->model->events];
}

static bool holds_level_1(const TdCorePlan *core, const GPtrArray *group) {
    for (size_t i = 0; i < group->len; i++)
        if (group->pdata[i] != &core->model->events[core->model->cycles] &&
            is_leading(core, group->pdata[i]))
            return true;
    return false;
}

static void append_event(GString *text, const TdCorePlan *core, const TdModelEvent *event,
                         bool in_level_1, TdGroupStyle *style) {
    open_event(text, core, event);
    if (!style->leader || event == &core->model->events[core->model->cycles])
        g_string_append_printf(text, "period=%" PRIu64 ",",
                               next_period(style, event, in_level_1 && is_leading(core, event)));
    /* The kernel refuses a `slots` that samples, and a perf that predates it would make it so. */
    else if (event->leads_metrics)
        g_string_append(text, "period=0,");
    if (style->inherit)
        g_string_append(text, "inherit=1,");
    bool has_terms = text->str[text->len - 1] == ',';
    g_string_append(g_string_truncate(text, text->len - 1), has_terms ? "/" : "");
}

char *td_spell_group(const TdCorePlan *core, const GPtrArray *group, TdGroupStyle *style) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < group->len; i++)
        append_event(g_string_append_c(text, i ? ',' : '{'), core, group->pdata[i],
                     holds_level_1(core, group), style);
    bool precise = style->precise && core->model->precise;
    g_string_append_printf(
        text, "%s}%s%s%s%s", style->close_at_switches ? ",context-switches/period=1/" : "",
        style->leader || style->user_only || precise ? ":" : "", style->leader ? "S" : "",
        style->user_only ? "u" : "", precise ? "P" : "");
    return g_string_free(text, FALSE);
}
