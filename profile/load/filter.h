/* Tests samples and labels against filters. */
#pragma once

#include "profile/dimensions.h"
#include "profile/filters.h"
#include "reader/record.h"

typedef struct TdFilter TdFilter;

TdFilter *td_filter_new(const TdFilters *filters, GError **error);
void td_filter_free(TdFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdFilter, td_filter_free)

/* Times in percent need those of the first and last sample before any is tested. */
bool td_filter_needs_span(const TdFilter *filter);
void td_filter_set_span(TdFilter *filter, uint64_t first, uint64_t last);

/* Fails if the filter asks about something that `sample` does not have. */
bool td_filter_applies(const TdFilter *filter, const TdRecord *sample, GError **error);

bool td_filter_keeps_sample(const TdFilter *filter, const TdRecord *sample, const char *comm);
/* By the filters on that dimension: a process, thread, command or function. */
bool td_filter_keeps_label(const TdFilter *filter, TdDimension by, const TdLabel *label);

/* The nanoseconds between two times that --time keeps. `filter` may be NULL. */
uint64_t td_filter_time_kept(const TdFilter *filter, uint64_t from, uint64_t to);
