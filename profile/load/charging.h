/* Gives the tallies of lines, files and loops their twins, in which samples stand at the
 * instruction that was waiting. That takes the whole recording's evidence, so it follows the pass.
 */
#pragma once

#include "profile/load/address_sums.h"
#include "profile/load/naming.h"

/* Adds the charged tallies among `parts`. */
void td_charge_tallies(TdProfile *profile, const TdProfileParts *parts, TdNaming *naming,
                       const TdAddressSums *sums);
