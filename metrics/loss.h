/* How much time goes to one top-down node: what --sort ranks by, and --weight draws. All that take
 * a core are lazy, as td_core_row() is. */
#pragma once

#include "metrics/compare/compare.h"

/* The part of `time`, in any unit, that a node takes. NAN where the node has no value, and negative
 * where it is out of range. */
double td_slots_lost(double time, const TdValue *node);

/* What a frame loses to `node` in its own code. */
double td_frame_slots_lost(const TdCore *core, uint32_t frame, size_t node);

/* The `limit` rows that lose most to `node`, as ranks (size_t) for td_core_row(). There must be
 * that many rows. */
GArray *td_rows_by_loss(const TdCore *core, size_t node, size_t limit);

/* The same as indices into a comparison's rows. Each is judged by the run in which it loses most.
 */
GArray *td_compared_rows_by_loss(const TdComparedCore *core, size_t node, size_t limit);
