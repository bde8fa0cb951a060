/* Listings as preformatted tables, fitted to a width. */
#pragma once

#include "metrics/annotate/annotation.h"
#include "render/common/names.h"
#include "render/document/document.h"

/* `room` is in cells of a monospaced font. */
void td_add_line_table(TdDocument *document, const TdReport *report, const TdListing *listing,
                       const TdRoom *room);
TdTable *td_add_code_table(TdDocument *document, const TdReport *report, const TdListing *listing,
                           const TdRoom *room);
