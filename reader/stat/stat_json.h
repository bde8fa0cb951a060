/* The objects of `perf stat -j`. They are often not valid JSON, so no JSON library can read them:
 * numbers take the locale's decimal comma, and some perf versions drop commas and braces. */
#pragma once

#include "reader/stat/stat_line.h"

/* Adds the members at `*text` to `fields`, and moves on past them. True if that completes a count;
 * false at the end of the text, when an object that goes on in the next line stays in `fields`. */
bool td_stat_json_take(const char **text, TdStatFields *fields);
