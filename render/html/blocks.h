/* A document as HTML that needs no script. */
#pragma once

#include "render/document/document.h"

void td_html_blocks(const TdDocument *document, GString *out);

/* Formats like printf, with every argument escaped. */
void td_html_printf(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
