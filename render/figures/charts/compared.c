#include "render/figures/charts/compared.h"

#include "render/common/numbers.h"

#include <math.h>

/* In percent of each run's time. */
#define LEAST_COMMON_SHARE 25

bool td_runs_are_alike(const TdComparedCore *core) {
    for (size_t run = 1; run < core->n_runs; run++) {
        double common = 0;
        for (size_t i = 0; i < core->n_rows; i++)
            if (core->rows[i].cells[0].row && core->rows[i].cells[run].row)
                common += core->rows[i].cells[run].row->share;
        if (common < LEAST_COMMON_SHARE &&
            g_strcmp0(core->runs[0].report->program, core->runs[run].report->program) != 0)
            return false;
    }
    return true;
}

int td_compared_node(const TdComparedCore *core, const TdComparedRow *row, const char *id) {
    if (id)
        return td_find_quantity(core->quantities, core->n_nodes, id);
    int chosen = -1;
    double most = -1;
    for (size_t i = 0; i < core->n_nodes; i++) {
        const TdQuantity *node = &core->quantities[i];
        if (node->parent >= 0 || g_str_equal(node->id, "retiring"))
            continue;
        for (size_t run = 1; run < core->n_runs; run++)
            if (row->cells[run].row && fabs(row->cells[run].changes[i].delta) > most) {
                most = fabs(row->cells[run].changes[i].delta);
                chosen = (int)i;
            }
    }
    return chosen;
}

const TdValue *td_compared_values(TdSheet *sheet, const TdComparedCore *core,
                                  const TdComparedCell *cell) {
    TdValue *values = g_new(TdValue, core->n_nodes);
    for (size_t i = 0; i < core->n_nodes; i++)
        values[i] = cell->row ? cell->changes[i].value : (TdValue){NAN, NAN, NAN, false};
    g_ptr_array_add(sheet->scratch, values);
    return values;
}

const char *td_change_text(TdSheet *sheet, const TdQuantity *quantity, const TdChange *change) {
    if (isnan(change->delta))
        return "";
    return td_sheet_marked(
        sheet,
        td_scene_printf(sheet->scene, "%s", td_change_in_unit(change->delta, quantity->unit).text),
        change->significant ? 0 : 1U << TD_MARK_INSIGNIFICANT);
}
