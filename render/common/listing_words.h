/* What a listing lacks, and why. The caller frees every `char *`. */
#pragma once

#include "metrics/annotate/annotation.h"

/* To follow a file's name: "not at hand". NULL for a file that is as it was built. */
const char *td_source_remark(TdSourceState state);

/* "f in libx.so (41.0% of cycles) cannot be listed: ...", with no full stop. */
char *td_unlisted_text(const TdListing *listing);

/* Sentences on missing lines and source; "" if there is nothing to say. */
char *td_listing_remarks(const TdReport *report, const TdListing *listing);
