/* The pages of docs/formulas, in Markdown. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Writes an index, README.md, and a page for each family of built-in models. Every node and metric
 * has the anchor MODEL-ID, which papers cite, so those must never change. */
bool td_write_formula_pages(const char *folder, GError **error);
