#include "render/common/sentences.h"

#include "base/clock.h"
#include "metrics/compare/summary.h"
#include "metrics/verdict.h"
#include "render/common/nodes.h"
#include "render/common/numbers.h"
#include "render/common/parallel_words.h"
#include "render/common/wording.h"
#include "render/memory/words.h"

#include <math.h>

/* Verdicts */

static char *point_to_caller(const char *start, const TdRow *row) {
    g_autofree char *caller = td_shorten_name(row->sound_caller->name, &td_room_in_sentence);
    return g_strconcat(start, caller, NULL);
}

char *td_verdict_text(const TdCore *core, const TdRow *row) {
    const TdQuantity *nodes = core->info->quantities;
    if (core->info->n_nodes == 0 && td_verdict(row) != TD_VERDICT_WAITING)
        return g_strdup("");
    switch (td_verdict(row)) {
    case TD_VERDICT_WAITING:
        return g_strdup(td_time_parts[row->activity].title);
    case TD_VERDICT_PARTLY_WAITING:
        return g_strdup("partly waiting");
    case TD_VERDICT_BOTTLENECK:
        return g_strdup(nodes[row->bound].title);
    case TD_VERDICT_TOO_CLOSE:
        return g_strconcat(nodes[row->rivals[0]].title, " or ", nodes[row->rivals[1]].title, NULL);
    case TD_VERDICT_OUT_OF_RANGE:
        return g_strdup(td_mark_cause(TD_MARK_OUT_OF_RANGE));
    case TD_VERDICT_SEE_CALLER:
        return point_to_caller("blended; see ", row);
    case TD_VERDICT_UNSOUND:
        return g_strdup(td_mark_cause((TdMark)row->quality));
    case TD_VERDICT_NONE:
        break;
    }
    return g_strdup("none");
}

char *td_brief_verdict_text(const TdCore *core, const TdRow *row) {
    const TdQuantity *nodes = core->info->quantities;
    switch (td_verdict(row)) {
    case TD_VERDICT_WAITING:
        return g_strdup("Waiting");
    case TD_VERDICT_BOTTLENECK:
        /* "Ret." will do over a column of numbers, but not among words. */
        return td_is_retiring(nodes[row->bound].id) ? NULL
                                                    : g_strdup(nodes[row->bound].short_title);
    case TD_VERDICT_TOO_CLOSE:
        return g_strdup("too close");
    case TD_VERDICT_SEE_CALLER:
        return point_to_caller("see ", row);
    case TD_VERDICT_UNSOUND:
        return g_strdup(td_quality_name(row->quality));
    case TD_VERDICT_PARTLY_WAITING:
    case TD_VERDICT_OUT_OF_RANGE:
    case TD_VERDICT_NONE:
        break;
    }
    return NULL;
}

/* Findings */

static const char vector_advice[] =
    "The compiler can say why it did not vectorise: -O3 -fopt-info-vec-missed in gcc, "
    "-Rpass-analysis=loop-vectorize in clang. Vectors gain little if the loop waits for memory.";

static const struct {
    const char *thing, *advice;
} spots[] = {
    [TD_FINDING_LOAD] =
        {"load",
         "Samples show where it waits, and not why: the load may miss the caches, or depend on an "
         "earlier load. If it misses, make the data smaller or visit it in order."},
    [TD_FINDING_OPERAND] =
        {"arithmetic with a memory operand",
         "That may be a wait for memory, or for the result before it, as in a running sum. Samples "
         "cannot tell which. Several partial sums help the second."},
    [TD_FINDING_STORE] = {"store", "Stores wait when earlier ones still miss the caches, or when "
                                   "another thread writes to the same cache line."},
    [TD_FINDING_DIVIDE] = {"division or square root",
                           "Take it out of the loop, or multiply by a reciprocal."},
    [TD_FINDING_ATOMIC] = {"atomic operation", "It is slow even without contention. Gather each "
                                               "thread's updates, and apply them less often."},
    [TD_FINDING_SCALAR] = {"scalar", vector_advice},
    [TD_FINDING_MOSTLY_SCALAR] = {"mostly scalar", vector_advice},
};

static char *finish_spot_text(GString *text, const TdFinding *finding) {
    const char *where = finding->has_line ? "in" : "at";
    if (finding->kind >= TD_FINDING_SCALAR)
        g_string_append_printf(text, ": the hot loop %s %s is %s, and takes %.0f%% of its time.",
                               where, finding->place, spots[finding->kind].thing, finding->part);
    else
        g_string_append_printf(text, ": %.0f%% of its time is spent waiting at the %s %s %s.",
                               finding->part, spots[finding->kind].thing, where, finding->place);
    return g_string_free(text, false);
}

const char *td_finding_name(const TdFinding *finding) {
    return finding->line ? td_chief_use(finding->line)->function : finding->row->name;
}

char *td_finding_text(const TdCore *core, const TdFinding *finding, const char *name) {
    const TdBindingInfo *info = core->info;
    const TdRow *row = finding->row;
    if (finding->use || finding->line)
        return td_memory_finding_text(core, finding, name);
    GString *text = g_string_new(NULL);
    if (row->label)
        g_string_printf(text, "%s%s (%.0f%% of %s)", name,
                        finding->with_callees ? " with its callees" : "", row->share,
                        td_weight_title(core));
    else if (info->is_one_of_several && finding->kind != TD_FINDING_IMBALANCE)
        g_string_printf(text, "The %s on %s", row == &core->total ? "time" : "useful work",
                        info->pmu);
    else
        g_string_assign(text, row == &core->total ? "The whole run" : "The useful work");

    if (finding->kind == TD_FINDING_IMBALANCE)
        td_append_imbalance(text, finding);
    if (finding->kind == TD_FINDING_WAITING)
        td_append_waiting(text, core, finding);
    if (finding->kind == TD_FINDING_PAGES)
        g_string_append_printf(text,
                               ": the kernel's work on page faults and fresh pages, which takes at "
                               "least %.0f%% of all %s.",
                               floor(finding->part), td_weight_title(core));
    if (finding->kind >= TD_FINDING_IMBALANCE)
        return g_string_free(text, false);
    if (finding->kind != TD_FINDING_BOTTLENECK)
        return finish_spot_text(text, finding);
    const TdQuantity *node = &info->quantities[finding->node];
    const TdValue *value = &row->values[finding->node];
    g_string_append_printf(text, ": %s, %s%.0f", node->title, node->estimate ? "an estimated " : "",
                           value->value);
    if (row->quality != TD_QUALITY_OK)
        g_string_append_printf(text, " ± %.0f", td_margin(value));
    g_string_append_printf(text, "%% of its %s. %s", td_unit_name(node->unit), node->meaning);
    return g_string_free(text, false);
}

const char *td_finding_advice(const TdCore *core, const TdFinding *finding) {
    if (finding->kind == TD_FINDING_IMBALANCE)
        return td_imbalance_advice(finding);
    if (finding->kind == TD_FINDING_WAITING)
        return td_wait_advice(finding->activity);
    if (finding->kind == TD_FINDING_PAGES)
        return "The usual cause is the first touch of newly allocated memory. Allocate less, and "
               "reuse large buffers instead of freeing them.";
    if (finding->use || finding->line)
        return td_memory_finding_advice(finding);
    return finding->kind == TD_FINDING_BOTTLENECK ? core->info->quantities[finding->node].advice
                                                  : spots[finding->kind].advice;
}

/* Ranks and runs */

/* "61.0%" for a node, "0.71" for a metric. */
static void append_value(GString *text, const char *before, const TdQuantity *quantity,
                         double value) {
    g_string_append_printf(text, "%s%s%s", before, td_in_unit(value, quantity->unit).text,
                           td_unit_is_percent(quantity->unit) ? "%" : "");
}

static void append_deviation(GString *text, const TdDeviation *deviation, const char *weight) {
    if (deviation->quantity) {
        g_string_append(text, deviation->quantity->title);
        append_value(text, " ", deviation->quantity, deviation->value);
        append_value(text, " against a median of ", deviation->quantity, deviation->median);
    } else if (deviation->median == 0) {
        g_string_append_printf(text, "has %s where most ranks have none", weight);
    } else {
        g_string_append_printf(text, "%.2f times the median %s",
                               deviation->value / deviation->median, weight);
    }
}

char *td_outlier_text(const TdCore *core, const TdRank *rank) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < rank->n_deviations; i++) {
        g_string_append(text, i > 0 ? "; " : "");
        append_deviation(text, &rank->deviations[i],
                         td_core_waits(core) ? "useful time" : core->info->weight_name);
    }
    return g_string_free(text, rank->n_deviations == 0);
}

/* " takes 23% fewer cycles than x1", " takes 2.4 times as many cycles as x1" */
static void append_time(GString *text, const TdSummary *summary, const TdComparedCore *compared,
                        size_t run) {
    static const char *const obstacles[] = {
        [TD_UNLIKE_CLOCK] = ", as different events measured it",
        [TD_UNLIKE_PRIVILEGE] = ", as only one counted the kernel or user code",
        [TD_UNLIKE_FILTERS] = ", as their filters differ",
        [TD_UNLIKE_TASKS] = ", as only one recorded the whole machine",
        [TD_UNLIKE_SPANS] = ", as they were watched for different lengths of time",
        [TD_UNLIKE_MERGES] = ", as they merge different numbers of recordings",
        [TD_UNLIKE_OVERLAP] = ", as groups may have counted the same cycles",
        [TD_UNLIKE_INCOMPLETE] = ", as a recording is incomplete",
    };
    const TdCore *core = compared->cores[run];
    const char *first = compared->runs[0].label, *obstacle = obstacles[compared->unlikeness[run]];
    bool counted = !td_is_clock(core->info->weight_name);
    const char *unit = td_weight_title(core);
    double ratio = summary->time_ratio;
    if (summary->kind == TD_SUMMARY_UNTIMED)
        g_string_append_printf(text, " cannot be compared with %s in time%s", first,
                               obstacle ? obstacle : "");
    else if (summary->kind == TD_SUMMARY_SAME_TIME && !summary->shows_noise)
        g_string_append_printf(text, " cannot be told from %s in %s (%s%%)", first, unit,
                               td_signed(100 * (ratio - 1), 0).text);
    else if (summary->kind == TD_SUMMARY_SAME_TIME)
        g_string_append_printf(text, " does not differ significantly from %s in %s", first, unit);
    else if (ratio >= 2)
        g_string_append_printf(text, " takes %.1f times as %s %s as %s", ratio,
                               counted ? "many" : "much", unit, first);
    else
        g_string_append_printf(text, " takes %.0f%% %s %s than %s", 100 * fabs(ratio - 1),
                               ratio > 1 ? "more" : (counted ? "fewer" : "less"), unit, first);
}

/* "back-end bound falls from 61.0% to 50.1%" */
static void append_move(GString *text, const TdComparedCore *core, const TdComparedRow *row,
                        size_t run, int index) {
    const TdQuantity *quantity = &core->quantities[index];
    const TdChange *change = &row->cells[run].changes[index];
    size_t start = text->len;
    g_string_append(text, quantity->title);
    bool is_acronym = !*quantity->title || !g_ascii_islower(quantity->title[1]);
    if (!is_acronym)
        text->str[start] = g_ascii_tolower(text->str[start]);
    append_value(text, change->delta < 0 ? " falls from " : " rises from ", quantity,
                 row->cells[0].changes[index].value.value);
    append_value(text, " to ", quantity, change->value.value);
}

static void append_name(GString *text, const char *before, const char *name, const TdRoom *room) {
    g_autofree char *shortened = room ? td_shorten_name(name, room) : NULL;
    g_string_append_printf(text, "%s%s", before, shortened ? shortened : name);
}

static void append_moves(GString *text, const TdComparedCore *core, size_t run,
                         const TdSummary *summary, const TdRoom *room) {
    g_string_append(text, "; ");
    if (summary->moved == &core->useful) {
        g_string_append(text, "in the useful work, ");
    } else if (summary->moved != &core->total) {
        append_name(text, "in ", summary->moved->name, room);
        g_string_append(text, ", ");
    }
    if (summary->fell >= 0)
        append_move(text, core, summary->moved, run, summary->fell);
    if (summary->fell >= 0 && summary->rose >= 0)
        g_string_append(text, " and ");
    if (summary->rose >= 0)
        append_move(text, core, summary->moved, run, summary->rose);
}

/* Such runs have no time to compare. */
static char *whole_run_text(const TdComparedCore *core, size_t run, const TdSummary *summary) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "From %s to %s, ", core->runs[0].label, core->runs[run].label);
    if (summary->moved)
        append_move(text, core, summary->moved, run, MAX(summary->fell, summary->rose));
    else
        g_string_append(text, "nothing changes clearly");
    g_string_append(text, summary->shows_noise ? "." : " (" TD_NOISE_UNKNOWN ").");
    return g_string_free(text, false);
}

char *td_summary_text(const TdComparedCore *core, size_t run, const TdRoom *room) {
    const char *first = core->runs[0].label, *later = core->runs[run].label;
    TdSummary summary = td_summarise(core, run);
    if (summary.kind == TD_SUMMARY_NO_CORE)
        return g_strdup_printf("%s has no such core.", core->cores[0] ? later : first);
    if (summary.kind != TD_SUMMARY_UNTRUSTED &&
        td_has_only_whole_run_metric(core->cores[run]->info))
        return whole_run_text(core, run, &summary);

    GString *text = g_string_new(later);
    bool has_speedup = !isnan(core->runs[run].scaling.speedup) && core->alike;
    if (has_speedup) {
        td_append_elapsed(text, core->runs, &core->runs[run]);
        g_string_append(text, ". ");
    }
    if (summary.kind == TD_SUMMARY_UNTRUSTED) {
        g_string_append_printf(g_string_truncate(text, has_speedup ? text->len : 0),
                               "The counts are too uncertain to tell %s from %s.", later, first);
        return g_string_free(text, false);
    }
    g_string_append(text, has_speedup ? "It" : "");
    append_time(text, &summary, core, run);
    if (summary.cause)
        append_name(text, ", with the largest change in ", summary.cause->name, room);
    if (summary.moved)
        append_moves(text, core, run, &summary, room);
    else if (core->n_nodes > 0)
        g_string_append(text, "; no top-level category changes clearly");
    if (!summary.shows_noise && (summary.kind != TD_SUMMARY_UNTIMED || core->n_nodes > 0))
        g_string_append(text, " (" TD_NOISE_UNKNOWN ")");
    g_string_append_c(text, '.');
    return g_string_free(text, false);
}
