/* Keeps the tallies of many profiles in little room. All but those of the profile that was used
 * last are packed, and a tally unpacks itself when it is next used.
 *
 * So a pointer to a cell lasts only until a tally of another profile on the shelf is used. A shelf
 * is for one thread, and for tallies that take no more windows. */
#pragma once

#include "profile/tally/tally.h"

typedef struct TdShelf TdShelf;

/* NULL for so few profiles that packing would only cost time. It lasts while it has tallies. */
TdShelf *td_shelf_new(size_t n_profiles);
void td_shelf_unref(TdShelf *shelf);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdShelf, td_shelf_unref)

/* Packs one profile's tallies, and takes them from any other shelf. Does nothing without a shelf.
 */
void td_shelve(TdShelf *shelf, GPtrArray *tallies);
