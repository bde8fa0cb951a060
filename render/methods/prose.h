/* Sentences in LaTeX, and the works that they cite. */
#pragma once

#include "metrics/engine/reference.h"

#include <glib.h>

typedef struct {
    GString *text;      /* a line for each sentence */
    GPtrArray *cited;   /* of TdReference, in order; borrowed */
    GPtrArray *phrases; /* that the functions below gave out */
} TdProse;

void td_prose_init(TdProse *prose);
void td_prose_deinit(TdProse *prose);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TdProse, td_prose_deinit)

/* Adds a sentence. Its arguments are LaTeX, as those of the functions below are. */
void td_say(TdProse *prose, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Puts words before the sentence that begins at `start`. */
void td_lead_in(TdProse *prose, size_t start, const char *lead);

/* Between these, lines are loose and may break after an underscore, as long names need. */
void td_open_paragraph(TdProse *prose);
void td_close_paragraph(TdProse *prose);

/* These give phrases that last as long as `prose`. */
const char *td_phrase(TdProse *prose, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Any bytes as words, and as a name or formula that may break between lines. */
const char *td_words(TdProse *prose, const char *bytes);
const char *td_typed(TdProse *prose, const char *bytes);
/* "a, b and c". Empties `phrases`. */
const char *td_listed(TdProse *prose, GPtrArray *phrases);
/* "~\cite{key}" */
const char *td_cite(TdProse *prose, const TdReference *reference);

static inline void td_add_phrase(GPtrArray *phrases, const char *phrase) {
    g_ptr_array_add(phrases, (char *)phrase);
}
