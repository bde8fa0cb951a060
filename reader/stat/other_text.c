#include "reader/stat/other_text.h"

#define PASS_THE_RECORDING                                                                         \
    "; pass the perf.data file that it was made from, or run tdreport -o NAME.tdp where that "     \
    "file is and pass the saved profile"

/* The more distinct come first, and win. */
static const struct {
    const char *pattern, *advice;
} KINDS[] = {
    {"^# (?:Samples: .* of events? |Total Lost Samples|(?:Overhead|Children) +[A-Z])|"
     "^ +\\d+[.,]\\d\\d% .* \\[[.k]\\] ",
     "this is the text of perf report" PASS_THE_RECORDING},
    {"^ *Percent\\s*\\|\\s*Source code", "this is the text of perf annotate" PASS_THE_RECORDING},
    /* A sample's time, its period and event, a frame, and the heading for perf stat record. */
    {"(?:^|[\\d\\]] ) *\\d+\\.\\d{6}(?:\\d{3})?: |(?:^| )\\d+ +[\\w/=,.:-]*(?:cycles|clock)\\S*: |"
     "^\\s+[0-9a-f]{4,16} \\S.* \\([/\\[].*\\)$|^\\t +[0-9a-f]{4,16}(?: |$)|^ *CPU +THREAD +VAL ",
     "this is the text of perf script" PASS_THE_RECORDING},
    {"^[^;\\s][^;]*(?:;[^;]+)+ \\d+$",
     "these are folded stacks, as made from perf script" PASS_THE_RECORDING},
    {"Performance counter stats|^# +time |\"metric-value\"|(?:^|,)(?:retiring|insn per cycle),|"
     "% +tma_",
     "this output of perf stat has no counts; run it again without --metric-only or --topdown, "
     "and name the events with -e or the metrics with -M"},
};

const char *td_other_text_advice(const GPtrArray *lines) {
    for (size_t kind = 0; kind < G_N_ELEMENTS(KINDS); kind++) {
        g_autoptr(GRegex) regex = g_regex_new(KINDS[kind].pattern, G_REGEX_RAW, 0, NULL);
        for (unsigned i = 0; i < lines->len; i++)
            if (g_regex_match(regex, lines->pdata[i], 0, NULL))
                return KINDS[kind].advice;
    }
    return NULL;
}
