/* The labels of each site, and its place in the call tree. */
#pragma once

#include "profile/load/load.h"
#include "profile/load/queue.h"

typedef struct TdNames TdNames;

/* Borrows its arguments. */
TdNames *td_names_new(TdProfile *profile, const TdLoadOptions *options, const TdFilter *filter);
void td_names_free(TdNames *names);

void td_names_add_site(TdNames *names, const TdSiteMessage *site);
void td_names_add_callers(TdNames *names, const TdCallersMessage *callers);

/* Writes the window's key in each kept tally of functions, binaries, files and lines, and in the
 * call tree if that is kept. Gives false, and writes nothing, if the filter drops the window. */
bool td_names_place(TdNames *names, const TdWindowMessage *window, uint32_t keys[TD_N_BY],
                    uint32_t *stack_key);
