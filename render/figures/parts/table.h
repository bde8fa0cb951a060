/* Draws the tables that the terminal, Markdown and LaTeX show too. */
#pragma once

#include "render/document/document.h"
#include "render/figures/parts/sheet.h"

/* Finishes `document`, and draws each of its tables under a heading. */
void td_draw_tables(TdSheet *sheet, TdDocument *document);
