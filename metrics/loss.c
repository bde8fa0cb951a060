#include "metrics/loss.h"

#include "base/index.h"

#include <math.h>

/* A leaf with less than one part in this many has too few samples for figures of its own. */
enum {
    SMALLEST_LEAF = 1000
};

typedef struct {
    size_t index;
    double lost;
} Candidate;

double td_slots_lost(double time, const TdValue *node) {
    return time * node->value / 100;
}

/* A frame's figures include its callees', so only a leaf can use its own. The others take their
 * function's. */
double td_frame_slots_lost(const TdCore *core, uint32_t frame, size_t node) {
    size_t n_frames = 0;
    const TdFrame *frames = td_core_frames(core, &n_frames), *own = &frames[frame];
    if (own->self_weight == 0)
        return 0;
    bool large_leaf =
        own->first_child == TD_NONE && own->weight >= frames[0].weight / SMALLEST_LEAF;
    const TdRow *row = large_leaf || frame == 0 ? td_core_frame_row(core, frame) : NULL;
    if (frame > 0 && (!row || row->quality != TD_QUALITY_OK))
        row = td_core_function(core, own->function);
    return td_slots_lost((double)own->self_weight, &row->values[node]);
}

static int by_falling_loss(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    return a->lost != b->lost ? TD_COMPARE(b->lost, a->lost) : TD_COMPARE(a->index, b->index);
}

static GArray *first_indices(const GArray *candidates, size_t limit) {
    GArray *indices = g_array_sized_new(FALSE, FALSE, sizeof(size_t), (guint)limit);
    for (size_t i = 0; i < limit; i++)
        g_array_append_val(indices, g_array_index(candidates, Candidate, i).index);
    return indices;
}

GArray *td_rows_by_loss(const TdCore *core, size_t node, size_t limit) {
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    for (size_t end = limit; limit > 0; end = MIN(2 * end, core->n_rows)) {
        for (size_t rank = candidates->len; rank < end; rank++) {
            const TdRow *row = td_core_row(core, rank);
            double lost = td_slots_lost((double)row->weight, &row->values[node]);
            g_array_append_vals(candidates, &(Candidate){rank, isnan(lost) ? 0 : lost}, 1);
        }
        g_array_sort(candidates, by_falling_loss);
        /* No row loses more than its whole time, so the long tail need not be estimated. */
        double least = g_array_index(candidates, Candidate, limit - 1).lost;
        if (end == core->n_rows || (double)td_core_row(core, end)->weight <= least)
            break;
    }
    return first_indices(candidates, limit);
}

GArray *td_compared_rows_by_loss(const TdComparedCore *core, size_t node, size_t limit) {
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    for (size_t i = 0; i < core->n_rows; i++) {
        Candidate candidate = {i, 0};
        for (size_t run = 0; run < core->n_runs; run++) {
            const TdComparedCell *cell = &core->rows[i].cells[run];
            candidate.lost =
                fmax(candidate.lost, td_slots_lost(cell->weight, &cell->changes[node].value));
        }
        g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, by_falling_loss);
    return first_indices(candidates, limit);
}
