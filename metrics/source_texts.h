/* The text of source files, for any output that shows it, unless it is not what was built.
 *
 * A checksum in the binary settles that. gcc writes none, and then there are two signs: the file's
 * time against the binary's, and whether the lines and columns from which the sampled code came
 * still fall on the starts of tokens. Either rules a file out, except that a fresh checkout may be
 * newer. The tokens alone prove little, since a rewritten line often fits them too. */
#pragma once

#include "metrics/row_names.h"

typedef enum {
    TD_SOURCE_AS_BUILT,
    TD_SOURCE_COPIED, /* checked out after the build, with all its code still in place */
    /* The rest have no text. */
    TD_SOURCE_MISSING,
    TD_SOURCE_OTHER_CHECKSUM,
    TD_SOURCE_CODE_MOVED,
    TD_SOURCE_NEWER, /* written after the build, and nothing shows that it is the same */
} TdSourceState;

typedef struct {
    const char *name; /* as rows have it */
    TdSourceState state;
    GStrv lines; /* the file's own bytes */
    size_t n_lines;
} TdSourceText;

/* Borrows its arguments. */
TdSourceTexts *td_source_texts_new(const TdProfile *profile, TdRowNames *names);
void td_source_texts_free(TdSourceTexts *texts);

/* `path` is a label's file. It is read when first asked for: from that path, or else from an end of
 * it under the working directory, where only a file that is shown to be the same counts. */
const TdSourceText *td_source_text(TdSourceTexts *texts, const char *path);

/* Says which of the sampled files have changed, if any. */
void td_add_source_notice(TdSourceTexts *texts, GPtrArray *notices);
