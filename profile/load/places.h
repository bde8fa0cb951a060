/* What each location is called. Locations that are called alike share a place, so that the many
 * addresses of one function cost one entry. */
#pragma once

#include "profile/load/load.h"

typedef struct TdPlaces TdPlaces;

typedef struct {
    uint32_t keys[TD_N_BY]; /* a leaf's, in the tallies that an address decides; else TD_NONE */
    uint32_t n_frames;
    uint32_t frames[]; /* labels for the call tree, outermost first */
} TdPlace;

/* Borrows its arguments. */
TdPlaces *td_places_new(TdProfile *profile, const TdLoadOptions *options, const TdFilter *filter);
void td_places_free(TdPlaces *places);

/* Only a leaf has rows, and so needs its source line, which costs far more than its function. */
const TdPlace *td_places_find(TdPlaces *places, TdLocation location, bool is_leaf);
void td_places_prefetch(const TdPlaces *places, TdLocation location, bool is_leaf);
