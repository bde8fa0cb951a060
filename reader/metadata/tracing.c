#include "reader/metadata/tracing.h"

#include <string.h>

#define MAX_FORMAT_SIZE (64 << 10)

/* Since Linux 4.14. They serve where a format does not list its states. */
#define USUAL_WAITING_STATES 0xffU
#define USUAL_DEAD_STATES 0x30U

typedef struct {
    GArray *tracepoints;
    TdIndex wanted; /* from a tracepoint's id to the first event that has it */
    GRegex *heading, *field, *state;
} Formats;

static uint32_t fetch_number(const GMatchInfo *match, int group) {
    g_autofree char *digits = g_match_info_fetch(match, group);
    return (uint32_t)g_ascii_strtoull(digits, NULL, 10);
}

static bool find_field(const Formats *formats, const char *text, const char *name,
                       TdRawField *found) {
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(formats->field, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *field = g_match_info_fetch(match, 1);
        if (g_str_equal(field, name)) {
            *found = (TdRawField){fetch_number(match, 2), fetch_number(match, 3)};
            return found->size == sizeof(uint32_t) || found->size == sizeof(uint64_t);
        }
    }
    return false;
}

/* The bits have moved between kernels. The print format gives each state's letter, and any other
 * bit marks a preempted task. */
static void find_states(const Formats *formats, const char *text, TdSwitchFormat *format) {
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(formats->state, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *number = g_match_info_fetch(match, 1);
        g_autofree char *letter = g_match_info_fetch(match, 2);
        uint64_t bits = g_ascii_strtoull(number, NULL, 0);
        format->waiting_states |= bits;
        if (strchr("XZx", *letter))
            format->dead_states |= bits;
    }
    if (!format->waiting_states) {
        format->waiting_states = USUAL_WAITING_STATES;
        format->dead_states = USUAL_DEAD_STATES;
    }
}

static void describe(const Formats *formats, const char *system, const char *name, const char *text,
                     TdTracepoint *tracepoint) {
    tracepoint->name = g_strconcat(system, ":", name, NULL);
    TdSwitchFormat *format = &tracepoint->switch_format;
    tracepoint->is_switch = g_str_equal(tracepoint->name, "sched:sched_switch") &&
                            find_field(formats, text, "prev_pid", &format->prev_tid) &&
                            find_field(formats, text, "next_pid", &format->next_tid) &&
                            find_field(formats, text, "prev_state", &format->prev_state);
    if (tracepoint->is_switch)
        find_states(formats, text, format);
}

static void read_format(Formats *formats, const char *system, TdCursor bytes) {
    g_autofree char *text = td_take_padded(&bytes, MIN(td_left(&bytes), MAX_FORMAT_SIZE));
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(formats->heading, text, 0, &match))
        return;
    g_autofree char *name = g_match_info_fetch(match, 1);
    uint32_t event = td_index_get(&formats->wanted, fetch_number(match, 2));
    if (event == TD_NONE)
        return;
    TdTracepoint *tracepoint = &g_array_index(formats->tracepoints, TdTracepoint, event);
    if (!tracepoint->name)
        describe(formats, system, name, text, tracepoint);
}

static void read_system(Formats *formats, const char *system, TdCursor *data) {
    for (uint32_t count = td_take32(data); count && !data->overrun; count--)
        read_format(formats, system, td_take_part(data, td_take64(data)));
}

static void read_tracing_data(Formats *formats, TdCursor data) {
    td_take(&data, sizeof "\027\010\104tracing" - 1, 1);
    td_take_text(&data);          /* version */
    td_take(&data, 2, 1);         /* byte order, which is the file's, and the size of a long */
    td_take32(&data);             /* page size */
    for (int i = 0; i < 2; i++) { /* the headers of ftrace's own ring */
        td_take_text(&data);
        td_take_part(&data, td_take64(&data));
    }
    read_system(formats, "ftrace", &data);
    for (uint32_t count = td_take32(&data); count && !data.overrun; count--)
        read_system(formats, td_take_text(&data), &data);
}

static GRegex *compile(const char *pattern) {
    return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
}

static void read_formats(Formats *formats, TdCursor data) {
    g_autoptr(GRegex) heading = compile("\\Aname: ([0-9A-Za-z_]+)\nID: ([0-9]{1,9})\n");
    g_autoptr(GRegex) field =
        compile("^\tfield:(?:[A-Za-z_][0-9A-Za-z_]* ){1,4}((?:prev|next)_[a-z]+);"
                "\toffset:([0-9]{1,5});\tsize:([0-9]);(?:\tsigned:[01];)?$");
    g_autoptr(GRegex) state = compile("\\{ *(0x[0-9a-fA-F]+|[0-9]+) *, *\"([A-Za-z])\" *\\}");
    formats->heading = heading;
    formats->field = field;
    formats->state = state;
    read_tracing_data(formats, data);
}

static void clear_tracepoint(void *tracepoint) {
    g_free(((TdTracepoint *)tracepoint)->name);
}

GArray *td_read_tracepoints(const TdMetadata *metadata) {
    GArray *tracepoints = g_array_new(false, true, sizeof(TdTracepoint));
    g_array_set_clear_func(tracepoints, clear_tracepoint);
    g_array_set_size(tracepoints, metadata->attrs->len);
    Formats formats = {.tracepoints = tracepoints};
    for (uint32_t event = tracepoints->len; event--;)
        if (td_attr(metadata, event)->type == PERF_TYPE_TRACEPOINT)
            td_index_set(&formats.wanted, td_attr(metadata, event)->config, event);
    if (formats.wanted.count)
        read_formats(&formats, td_feature(metadata, TD_FEATURE_TRACING_DATA));

    /* A tracepoint may be recorded more than once. */
    TdTracepoint *all = (TdTracepoint *)tracepoints->data;
    for (uint32_t event = 0; event < tracepoints->len; event++) {
        const TdAttr *attr = td_attr(metadata, event);
        uint32_t first = td_index_get(&formats.wanted, attr->config);
        if (attr->type == PERF_TYPE_TRACEPOINT && first != event) {
            all[event] = all[first];
            all[event].name = g_strdup(all[first].name);
        }
    }
    td_index_clear(&formats.wanted);
    return tracepoints;
}

static uint64_t take_raw_field(TdCursor *raw, TdRawField field) {
    TdCursor at = *raw;
    td_take(&at, field.offset, 1);
    uint64_t value = field.size == sizeof(uint32_t) ? td_take32(&at) : td_take64(&at);
    raw->overrun |= at.overrun;
    return value;
}

void td_decode_switch(const TdSwitchFormat *format, TdCursor raw, TdSample *sample) {
    uint64_t state = take_raw_field(&raw, format->prev_state);
    sample->prev_tid = (int32_t)take_raw_field(&raw, format->prev_tid);
    sample->next_tid = (int32_t)take_raw_field(&raw, format->next_tid);
    sample->prev_runnable = !(state & format->waiting_states);
    sample->prev_exited = state & format->dead_states;
    sample->is_switch = !raw.overrun;
}
