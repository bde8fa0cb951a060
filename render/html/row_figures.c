#include "render/html/row_figures.h"

#include "metrics/verdict.h"
#include "render/common/palette.h"
#include "render/common/rows.h"
#include "render/common/sentences.h"
#include "render/common/wording.h"

#include <math.h>
#include <string.h>

TdNumber td_with_sign(double change, TdNumber size) {
    TdNumber text = {""};
    if (strpbrk(size.text, "123456789"))
        g_strlcpy(text.text, change > 0 ? "+" : "−", sizeof text.text);
    g_strlcat(text.text, size.text, sizeof text.text);
    return text;
}

/* The fields that valueAt() in data.js reads. Values are most of a page, and quotes around each
 * field would make them a third larger. `change` may be NULL. */
static void write_value(TdJson *json, TdUnit unit, const TdValue *value, const TdChange *change) {
    if (!isfinite(value->value)) {
        td_json_string(json, NULL, "");
        return;
    }
    bool changed = change && isfinite(change->delta);
    const TdNumber none = {""}, yes = {"1"};
    const TdNumber fields[] = {
        td_in_unit(value->value, unit),
        td_in_unit(value->low, unit),
        td_in_unit(value->high, unit),
        value->flagged ? yes : none,
        changed ? td_with_sign(change->delta, td_in_unit(fabs(change->delta), unit)) : none,
        changed && change->significant ? yes : none,
        td_unit_is_percent(unit) ? none : td_precise(value->value),
    };
    size_t n_fields = G_N_ELEMENTS(fields);
    while (n_fields > 1 && !*fields[n_fields - 1].text)
        n_fields--;
    char text[sizeof fields], *end = text;
    for (size_t i = 0; i < n_fields; i++)
        end = g_stpcpy(g_stpcpy(end, i > 0 ? "|" : ""), fields[i].text);
    td_json_string(json, NULL, text);
}

static const TdChange *change_of(const TdView *view, const TdChange *changes, const char *id) {
    if (!changes)
        return NULL;
    int index = td_find_quantity(view->compared->quantities, view->compared->n_quantities, id);
    return index < 0 ? NULL : &changes[index];
}

void td_write_figures(const TdView *view, const TdRow *row, const TdChange *changes) {
    TdJson *json = view->json;
    const TdBindingInfo *info = view->core->info;
    g_autofree char *marks = td_mark_symbols(td_shown_marks(row, info->n_quantities));
    g_autofree char *verdict = td_verdict_text(view->core, row);
    int level = MIN(td_shown_level(view->options, 2), 2);
    td_json_optional_string(json, "samples", row->samples ? td_grouped(row->samples).text : NULL);
    td_json_string(json, "marks", marks);
    td_json_string(json, "verdict", verdict);
    if (*marks && td_is_undecided(row))
        td_json_bool(json, "undecided", true);
    if (row->activity != TD_USEFUL)
        td_json_number(json, "wait", td_whole(row->activity));
    if (row->activity != TD_USEFUL && row->activities[TD_USEFUL] > 0)
        td_json_bool(json, "works", true);
    td_json_number(json, "bound", td_fixed(row->bound, 0));
    td_json_number(json, "dominant", td_fixed(td_dominant_node(view->core, row, level), 0));
    td_json_open(json, "values", '[');
    for (size_t i = 0; i < info->n_quantities; i++)
        write_value(json, info->quantities[i].unit, &row->values[i],
                    change_of(view, changes, info->quantities[i].id));
    td_json_close(json, ']');
}

void td_write_share(TdJson *json, const TdRow *row) {
    td_json_number(json, "share", td_precise(row->share));
    td_json_string(json, "shareText", td_fixed(row->share, 1).text);
}

void td_write_counts(const TdView *view, const TdRow *row) {
    td_json_open(view->json, "counts", '[');
    for (size_t i = 0; i < view->report->n_events; i++)
        if (td_core_lists_event(view->report, view->core, i))
            td_json_string(view->json, NULL,
                           td_grouped(row->counts[i] / td_view_repeats(view)).text);
    td_json_close(view->json, ']');
}

void td_write_paint(TdJson *json, TdColour colour) {
    g_autofree char *hex = g_strdup_printf("#%06x", colour);
    td_json_string(json, "colour", hex);
    td_json_bool(json, "dark", td_colour_is_dark(colour));
}
