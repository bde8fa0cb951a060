#include "metrics/estimate/resonance.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A large difference between two functions, in points. For a ratio, it is twice its size. */
static const double LARGE_NODE_DIFFERENCE = 40;
/* In points. Intel's metrics register counts in steps of 0.4, and some nodes subtract two values.
 */
static const double REGISTER_ROUNDING = 0.8;
/* Ratios that differ by less than this fraction of what a loop in step would give are taken to be
 * equal, and mixing equal ratios does no harm. */
static const double EQUAL = 0.01;
/* So few edges say little, so the row is compared with the whole program too. */
static const double FEW_EDGES = 2;

/* The largest difference between two sets of values, scaled so that 1 is large. Nodes are steadier
 * than ratios, which are used only where there are no nodes. */
static double distance(const TdRowSums *row, const double *one, const double *other) {
    double largest = 0;
    for (size_t q = 0; q < row->info->n_nodes; q++)
        largest =
            fmax(largest, (fabs(one[q] - other[q]) - REGISTER_ROUNDING) / LARGE_NODE_DIFFERENCE);
    for (size_t q = 0; row->info->n_nodes == 0 && q < row->info->n_quantities; q++)
        largest = fmax(largest, fabs(one[q] - other[q]) / (fabs(one[q]) + fabs(row->whole[q])));
    return largest;
}

/* The windows in `cell` that have only one end in the row. Negative where the cell is a block, and
 * the call tree has put the classes of one window in different blocks. */
static double count_edges(const TdRowSums *row, const uint64_t *cell, size_t series,
                          TdWindowClass end) {
    if (!td_uses_series(row, series, TD_METHOD_LEADER))
        return 0;
    return (double)cell[td_class_at(row, series, end)] -
           (double)cell[td_class_at(row, series, TD_WINDOWS_WITHIN)];
}

/* How far the values of the cell's edge windows are from `inside`; NAN if it has none. */
static double edge_distance(const TdRowSums *row, const uint64_t *cell, TdWindowClass end,
                            const double *inside) {
    bool any = false;
    memcpy(row->other_cell, row->sound, row->layout->width * sizeof *row->sound);
    for (size_t series = 0; series < row->layout->n_series; series++) {
        if (count_edges(row, cell, series, end) <= 0)
            continue;
        const uint64_t *touching = cell + td_class_at(row, series, end);
        size_t within = td_class_at(row, series, TD_WINDOWS_WITHIN);
        for (size_t word = 0; word <= row->layout->series[series].n_events; word++)
            row->other_cell[within + word] =
                touching[word] - MIN(touching[word], cell[within + word]);
        any = true;
    }
    if (!any)
        return NAN;
    td_evaluate_like(row, row->other_cell, 1, row->other_counts, row->other_values);
    return distance(row, inside, row->other_values);
}

static int compare_doubles(const void *a, const void *b) {
    return TD_COMPARE(*(const double *)a, *(const double *)b);
}

/* The edge distance, as the lower quartile of the blocks. A mean would be raised by the few real
 * edges that a loop in step has too, where it begins and ends. */
static double edge_contrast(const TdRowSums *row, const double *inside, TdWindowClass end) {
    double distances[TD_N_BLOCKS];
    size_t n = 0;
    for (size_t block = 0; block < TD_N_BLOCKS; block++) {
        for (size_t series = 0; series < row->layout->n_series; series++)
            if (count_edges(row, td_block(row, block), series, end) < 0)
                return edge_distance(row, row->sound, end, inside);
        distances[n] = edge_distance(row, td_block(row, block), end, inside);
        n += !isnan(distances[n]);
    }
    qsort(distances, n, sizeof *distances, compare_doubles);
    return n > 0 ? distances[(n - 1) / 4] : 0;
}

bool td_may_be_in_step(const TdRowSums *row, const TdWindowMixing *mixing) {
    if (mixing->edges == 0)
        return false;
    g_autofree double *inside = g_new(double, row->info->n_quantities);
    td_evaluate_like(row, row->sound, 1, row->other_counts, inside);
    double contrast = fmax(edge_contrast(row, inside, TD_WINDOWS_ENDING),
                           edge_contrast(row, inside, TD_WINDOWS_STARTING));
    if (mixing->edges <= FEW_EDGES)
        contrast = fmax(contrast, distance(row, inside, row->whole));
    /* In a loop in step, each sample would advance by the row's share of the loop, divided by the
     * samples in a run, and an edge window would differ by half of that. The share lies between the
     * row's share of the program and 1, so their geometric mean is taken. */
    double explained = sqrt(mixing->share) * mixing->edges / mixing->samples / 2;
    return contrast < explained && (row->info->n_nodes > 0 || contrast > EQUAL * explained);
}
