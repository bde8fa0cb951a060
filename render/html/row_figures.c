#include "render/html/row_figures.h"

#include "metrics/verdict.h"
#include "render/common/palette.h"
#include "render/common/rows.h"
#include "render/common/sentences.h"
#include "render/common/wording.h"

#include <math.h>

static TdNumber brief(double value, TdUnit unit) {
    return td_unit_is_percent(unit) ? td_fixed(value, 1) : td_precise(value);
}

static void write_value(const TdView *view, const TdQuantity *quantity, const TdValue *value,
                        const TdChange *changes) {
    TdJson *json = view->json;
    int shared = changes ? td_find_quantity(view->compared->quantities,
                                            view->compared->n_quantities, quantity->id)
                         : -1;
    td_json_open(json, NULL, '[');
    if (isfinite(value->value)) {
        td_json_number(json, NULL, brief(value->value, quantity->unit));
        td_json_number(json, NULL, brief(value->low, quantity->unit));
        td_json_number(json, NULL, brief(value->high, quantity->unit));
        td_json_number(json, NULL, td_fixed(value->flagged, 0));
        if (shared >= 0 && isfinite(changes[shared].delta)) {
            td_json_number(json, NULL, brief(changes[shared].delta, quantity->unit));
            td_json_number(json, NULL, td_fixed(changes[shared].significant, 0));
        }
    }
    td_json_close(json, ']');
}

void td_write_figures(const TdView *view, const TdRow *row, const TdChange *changes) {
    TdJson *json = view->json;
    const TdBindingInfo *info = view->core->info;
    g_autofree char *marks = td_mark_symbols(td_shown_marks(row, info->n_quantities));
    g_autofree char *verdict = td_verdict_text(view->core, row);
    int level = MIN(td_shown_level(view->options, 2), 2);
    td_json_number(json, "samples", td_whole(row->samples));
    td_json_string(json, "marks", marks);
    td_json_string(json, "verdict", verdict);
    td_json_number(json, "bound", td_fixed(row->bound, 0));
    td_json_number(json, "dominant", td_fixed(td_dominant_node(view->core, row, level), 0));
    td_json_open(json, "values", '[');
    for (size_t i = 0; i < info->n_quantities; i++)
        write_value(view, &info->quantities[i], &row->values[i], changes);
    td_json_close(json, ']');
}
