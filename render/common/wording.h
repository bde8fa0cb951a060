/* The words and marks that all outputs share. The caller frees every `char *`. */
#pragma once

#include "metrics/compare/compare.h"
#include "render/common/numbers.h"

#define TD_WHOLE_PROGRAM "Whole program"
#define TD_NOISE_UNKNOWN "one recording each, so run-to-run noise is unknown"
/* Between the items of a legend, and between the facts under a title. */
#define TD_LEGEND_SEPARATOR "; "
#define TD_FACT_SEPARATOR " · "

/* Marks are characters, so that they survive print and pipes. */
typedef enum {
    TD_MARK_FLAGGED, /* after a value */
    /* Each TdQuality but TD_QUALITY_OK is a mark too, with the same number. Those and the next one
     * follow a row's name. */
    TD_MARK_OUT_OF_RANGE = TD_N_QUALITIES,
    TD_MARK_ESTIMATE,      /* before a quantity's title */
    TD_MARK_INSIGNIFICANT, /* after a change */
    TD_N_MARKS,
} TdMark;

/* A set of marks, with bit `1 << mark` for each. */
typedef unsigned TdMarks;

/* "*", "†", "‡", "!", "≈", "~" */
const char *td_mark_symbol(TdMark mark);
/* For a legend: "thin: too few samples" */
const char *td_mark_meaning(TdMark mark);
/* For a key, or in place of a verdict: "too few samples", "blended" */
const char *td_mark_cause(TdMark mark);

/* The marks that a row's name carries. */
TdMarks td_row_marks(const TdRow *row);
/* The same, but none if the output has no ratios, which are all that the marks put in doubt. */
TdMarks td_shown_marks(const TdRow *row, size_t n_ratios);
/* Their symbols, run together. */
char *td_mark_symbols(TdMarks marks);
/* "† too few samples; ‡ ...", or "" for none. */
char *td_mark_legend(TdMarks marks);

/* What a row is, for a column's heading ("Function") or in a sentence ("functions"). */
const char *td_row_heading(TdDimension by);
const char *td_row_plural(TdDimension by);

/* "% of slots", "% of cycles", "% of uops", "%" or "". */
const char *td_unit_words(TdUnit unit);
/* The same with room to spare: "% of pipeline slots". */
const char *td_unit_title(TdUnit unit);

/* What the core's time is measured in: "cycles", "CPU time", "page-faults". */
const char *td_weight_title(const TdCore *core);

/* The CPU's name, or NULL. Arm recordings have only a register's value: "Arm MIDR 0x410fd0c0". */
char *td_cpu_title(const TdReport *report);

/* Whether ratios leave out enough of the time for a header to say so. */
bool td_excludes_much(const TdReport *report);

/* "AMD Zen 4 model", "AMD Zen 3 model (our own proposal)". There must be a model. */
char *td_model_phrase(const TdBindingInfo *info);

/* "Simulated counts; <CPU>; <model> model; <method>; 40,394 samples", without the parts that are
 * unknown, and with `separator` between them. It names no host, user or directory. */
char *td_provenance(const TdReport *report, const TdCore *core, const char *separator);

/* "Time %", or "Share %" where the core weighs something else, such as page faults. */
const char *td_share_heading(const TdCore *core);

/* For programs to read: "slots", "ratio"; and "pid", "line", or NULL if rows have no number. */
const char *td_unit_name(TdUnit unit);
const char *td_row_number_name(TdDimension by);

static inline bool td_rows_have_addresses(TdDimension by) {
    return by == TD_BY_LOOP || by == TD_BY_INSTRUCTION;
}

/* Of a loop or an instruction, as objdump shows it; else NULL. The caller frees it. */
char *td_address_text(const TdRow *row);

/* Empty where there is no packed arithmetic, or the CPU chooses its width. */
TdNumber td_vector_bits(const TdMix *mix);
