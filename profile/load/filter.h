/* Which samples count, in perf report's terms. */
#pragma once

#include "profile/labels.h"
#include "reader/record.h"

/* As typed; NULL where not given. */
typedef struct {
    char *comms, *pids, *tids, *dsos, *symbols, *cpus, *time;
    bool any_frame; /* dsos and symbols choose frames of the stack, and not just its leaf */
} TdFilterOptions;

/* Ends the description of filters that choose frames. */
#define TD_ANY_FRAME_OPTION " --children"

typedef struct TdFilter TdFilter;

/* The options as they would be typed, for the caller to free; NULL if there are none. */
char *td_filter_describe(const TdFilterOptions *options);

TdFilter *td_filter_new(const TdFilterOptions *options, GError **error);
void td_filter_free(TdFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdFilter, td_filter_free)

/* Times in percent need those of the first and last sample before any is tested. */
bool td_filter_needs_span(const TdFilter *filter);
void td_filter_set_span(TdFilter *filter, uint64_t first, uint64_t last);

/* Fails if the filter asks about something that `sample` does not have. */
bool td_filter_applies(const TdFilter *filter, const TdRecord *sample, GError **error);

bool td_filter_keeps_sample(const TdFilter *filter, const TdRecord *sample, const char *comm);
bool td_filter_keeps_function(const TdFilter *filter, const TdLabel *function);
