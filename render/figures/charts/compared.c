#include "render/figures/charts/compared.h"

#include "render/common/numbers.h"

#include <math.h>

int td_compared_node(const TdComparedCore *core, const TdComparedRow *row, const char *id) {
    return id ? td_find_quantity(core->quantities, core->n_nodes, id)
              : td_most_changed_stall(core, row);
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
        sheet, td_scene_keep(sheet->scene, td_change_in_unit(change->delta, quantity->unit).text),
        change->significant ? 0 : 1U << TD_MARK_INSIGNIFICANT);
}
