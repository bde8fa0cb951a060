#include "profile/load/charging.h"

#include "profile/code/spots.h"
#include "profile/tally/moves.h"

/* Inlined code has one label under many callers, and a move knows only the label. So only a line
 * that stays in its scope can move. Loops' labels tell their place by themselves. */
static void move_frames(TdMoves *moves, const TdShift *shift, const TdNamedPlace *from,
                        const TdNamedPlace *to, bool are_loops) {
    if (from->n_frames == 0)
        return;
    uint32_t shared = 0;
    while (shared < MIN(from->n_frames, to->n_frames) && from->frames[shared] == to->frames[shared])
        shared++;
    TdRoute route = {from->n_frames - shared, to->n_frames - shared, to->frames + shared};
    bool can_move = are_loops ? shared > 0 : route.n_up == 1 && route.n_down == 1;
    td_moves_add(moves, from->frames[from->n_frames - 1], can_move ? route : (TdRoute){0},
                 shift->series, shift->samples);
}

/* Where a shift's samples were summed, and where they belong. */
typedef struct {
    const TdNamedPlace *from, *to;
} Places;

static Places find_places(TdNaming *naming, const TdAddresses *addresses, const TdShift *shift) {
    const TdAddress *address = &g_array_index(addresses->all, TdAddress, shift->address);
    const TdNamedPlace *from = td_naming_place(naming, address->location), *to = from;
    if (shift->charged != shift->sampled)
        to = td_naming_place(naming, td_body_location(shift->body, shift->charged));
    /* A filter on inlined functions keeps the sample, and may not keep its neighbour. */
    return (Places){from, to->rows[TD_BY_FUNCTION].label == TD_NONE ? from : to};
}

static void charge_tally(TdProfile *profile, TdShape shape, const GArray *shifts,
                         const Places *places) {
    TdDimension by = shape.dimensions[0];
    g_autoptr(TdMoves) moves = td_moves_new(profile->n_series);
    for (size_t i = 0; i < shifts->len; i++) {
        const TdShift *shift = &g_array_index(shifts, TdShift, i);
        const TdNamedPlace *from = places[i].from, *to = places[i].to;
        if (by == TD_BY_STACK)
            move_frames(moves, shift, from, to, profile->loop_frames);
        else
            td_moves_add(moves, from->rows[by].label, (TdRoute){1, 1, &to->rows[by].label},
                         shift->series, shift->samples);
    }
    td_tally_move(td_profile_open_tally(profile, shape), td_profile_rows(profile, by), moves, true);
}

static void add_spots(TdProfile *profile, TdNaming *naming, const TdAddressSums *sums) {
    TdIndex hot = td_find_hot_functions(profile);
    g_autoptr(TdAddresses) addresses = td_address_sums_choose(sums, &hot);
    td_index_clear(&hot);
    td_find_spots(profile, addresses, td_naming_bodies(naming));
}

void td_charge_tallies(TdProfile *profile, const TdProfileParts *parts, TdNaming *naming,
                       const TdAddressSums *sums) {
    g_autoptr(GArray) shifts = NULL;
    g_autofree Places *places = NULL;
    for (const TdShape *shape = parts->shapes; shape < parts->shapes + parts->n_shapes; shape++) {
        if (td_same_dimensions(*shape, TD_SPOTS_SHAPE)) {
            add_spots(profile, naming, sums);
        } else if (shape->sums & TD_SUM_CHARGED && td_profile_rows(profile, shape->dimensions[0])) {
            if (!shifts) {
                g_autoptr(TdAddresses) addresses = td_address_sums_choose(sums, NULL);
                shifts =
                    td_shift_samples(profile, addresses, td_naming_bodies(naming), NULL, false);
                places = g_new(Places, shifts->len + 1);
                for (size_t i = 0; i < shifts->len; i++)
                    places[i] = find_places(naming, addresses, &g_array_index(shifts, TdShift, i));
            }
            charge_tally(profile, *shape, shifts, places);
        }
    }
}
