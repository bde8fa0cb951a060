/* The words and marks that all outputs share. The caller frees every `char *`. */
#pragma once

#include "metrics/report.h"

/* Marks are characters, so that they survive print and pipes. */
typedef enum {
    TD_MARK_FLAGGED, /* after a value */
    TD_MARK_THIN,    /* after a row's name, as are the next two */
    TD_MARK_BLENDED,
    TD_MARK_OUT_OF_RANGE,
    TD_MARK_ESTIMATE,      /* before a quantity's title */
    TD_MARK_INSIGNIFICANT, /* after a change */
    TD_N_MARKS,
} TdMark;

/* A set of marks, with bit `1 << mark` for each. */
typedef unsigned TdMarks;

/* "*", "†", "‡", "!", "≈", "~" */
const char *td_mark_symbol(TdMark mark);
/* For a legend: "too few samples" */
const char *td_mark_meaning(TdMark mark);

/* The marks that a row's name carries. */
TdMarks td_row_marks(const TdRow *row);
/* Their symbols, run together. */
char *td_mark_symbols(TdMarks marks);
/* "† too few samples; ‡ ...", or "" for none. */
char *td_mark_legend(TdMarks marks);

/* What limits a row, in a few words: "Memory bound", "Memory bound or Core bound", "too few
 * samples", "blended; see solve", "none". "" where the core has no nodes. */
char *td_verdict(const TdCore *core, const TdRow *row);

/* What a row is, for a column's heading ("Function") or in a sentence ("functions"). */
const char *td_row_heading(TdBy by);
const char *td_row_plural(TdBy by);

/* "% of slots", "% of cycles", "%" or "". */
const char *td_unit_words(TdUnit unit);

/* "Simulated counts; <CPU>; <model> model; <method>; 40,394 samples", without the parts that are
 * unknown, and with `separator` between them. It names no host, user or directory. */
char *td_provenance(const TdReport *report, const TdCore *core, const char *separator);

/* "Time %", or "Share %" where the core weighs something else, such as page faults. */
const char *td_share_heading(const TdCore *core);

/* For programs to read: "slots", "ratio"; and "pid", "line", or NULL if rows have no number. */
const char *td_unit_name(TdUnit unit);
const char *td_row_number_name(TdBy by);
