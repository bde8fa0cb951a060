/* Events as perf spells them, and which of a model's events a recorded one is. */
#pragma once

#include "metrics/engine/source.h"

/* Sets one field of `encoding` from a term such as "umask=0x3", "edge" or Intel's "c1". False if
 * `layout` has no such field, or the value does not fit. */
bool td_encoding_apply(TdEventLayout layout, const char *term, TdEncoding *encoding);

/* Whether `config` asks an Intel counter for both threads of the core. */
bool td_encoding_any_thread(TdEventLayout layout, uint64_t config);

/* "event=0xa3,umask=0x14,cmask=20". The caller frees it. */
char *td_encoding_terms(TdEventLayout layout, TdEncoding encoding);

/* The PMU in "pmu/event/" or "event [pmu]", in lower case, or NULL. The caller frees it. */
char *td_event_name_pmu(const char *name);

/* Which privilege levels an event leaves out, as a number below TD_N_SCOPES. 0 is neither. */
enum {
    TD_SCOPE_NO_USER = 1,
    TD_SCOPE_NO_KERNEL = 2,
    TD_N_SCOPES = 4,
};
unsigned td_event_scope(const TdEvent *event);

/* Sets `matches`, for each of the model's events, to whether `event` counts the same thing. */
void td_model_match(const TdModel *model, const TdEvent *event, bool *matches);
