/* Breakdowns over time, one under another on one time axis. */
#pragma once

#include "render/figures/parts/stack.h"
#include "render/figures/track.h"

/* `nodes` are looked up by id in each track's core. With none, tracks show how busy they were, by
 * activity or, if they never wait, by function. */
void td_draw_tracks(TdSheet *sheet, const TdQuantity *nodes, size_t n_nodes, const TdTrack *tracks,
                    size_t n_tracks);
