/* Prints what the reader makes of a recording, as a JSON object a line: first the records, unless
 * --summary is given, then the file's account of itself with the sums of its events, and last the
 * peak memory in KiB. */
#include "reader/reader.h"

#include <jansson.h>
#include <stdio.h>

static const char *const type_names[] = {
    "sample",       "mmap",     "comm",       "fork",          "exit",     "switch", "lost",
    "lost_samples", "throttle", "unthrottle", "kernel_symbol", "build_id", "count"};
static const char *const kind_names[] = {"hardware",   "cache",     "core",     "software",
                                         "tracepoint", "other_pmu", "name_only"};
static const char *const method_names[] = {"events", "leader", "counting"};

typedef struct {
    uint64_t samples;
    uint64_t backwards; /* samples that are earlier than the one before */
    uint64_t time;
    uint64_t *totals;
    GArray *last_values; /* for each counter */
} Sums;

static json_t *number(uint64_t value) {
    return json_integer((json_int_t)value);
}

static json_t *text(const char *bytes) {
    g_autofree char *valid = bytes ? g_utf8_make_valid(bytes, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

static json_t *texts(char **words) {
    json_t *array = words ? json_array() : json_null();
    for (; words && *words; words++)
        json_array_append_new(array, text(*words));
    return array;
}

static json_t *numbers(const TdUnaligned64 *values, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, number(values[i]));
    return array;
}

static json_t *hex(const uint8_t *bytes, size_t size) {
    g_autoptr(GString) digits = g_string_new(NULL);
    for (size_t i = 0; i < size; i++)
        g_string_append_printf(digits, "%02x", bytes[i]);
    return json_string(digits->str);
}

static json_t *access_fields(TdMemoryAccess access) {
    static const char *const kinds[] = {NULL, "load", "store", "other"};
    if (access.kind == TD_NO_ACCESS)
        return json_null();
    return json_pack(
        "{ss ss sb sb so sb}", "kind", kinds[access.kind], "level", td_level_id(access.level),
        "remote", access.remote, "contended", access.contended, "tlb_miss",
        access.tlb_known ? json_boolean(access.tlb_miss) : json_null(), "locked", access.locked);
}

static json_t *sample_fields(const TdSample *sample) {
    json_t *readings = json_array();
    for (uint32_t i = 0; i < sample->n_readings; i++) {
        const TdReading *at = &sample->readings[i];
        json_array_append_new(readings, json_pack("[ooo]", number(at->event), number(at->value),
                                                  number(at->counter)));
    }
    json_t *switched = sample->is_switch ? json_pack("[iibb]", sample->prev_tid, sample->next_tid,
                                                     sample->prev_runnable, sample->prev_exited)
                                         : json_null();
    return json_pack("{so so so so so so sb s[oo] so so so so so so so}", "ip", number(sample->ip),
                     "lost", number(sample->lost), "period", number(sample->period), "event",
                     number(sample->event), "counter", number(sample->counter), "readings",
                     readings, "per_thread", sample->per_thread_readings, "times",
                     number(sample->time_enabled), number(sample->time_running), "chain",
                     numbers(sample->callchain, sample->n_callchain), "regs",
                     numbers(sample->user_regs, __builtin_popcountll(sample->user_regs_mask)),
                     "stack", hex(sample->user_stack, sample->user_stack_size), "switch", switched,
                     "address", number(sample->address), "latency", number(sample->latency),
                     "access", access_fields(sample->access));
}

static json_t *own_fields(const TdRecord *record) {
    switch (record->type) {
    case TD_RECORD_SAMPLE:
        return sample_fields(&record->sample);
    case TD_RECORD_MMAP:
        return json_pack("{s[ooo] so so sb}", "range", number(record->mmap.start),
                         number(record->mmap.length), number(record->mmap.offset), "path",
                         text(record->mmap.path), "id",
                         hex(record->mmap.build_id.bytes, record->mmap.build_id.size), "executable",
                         record->mmap.executable);
    case TD_RECORD_COMM:
        return json_pack("{so sb}", "name", text(record->comm.name), "exec", record->comm.exec);
    case TD_RECORD_FORK:
    case TD_RECORD_EXIT:
        return json_pack("{s[ii] sb}", "parent", record->task.parent_pid, record->task.parent_tid,
                         "synthesized", record->task.synthesized);
    case TD_RECORD_SWITCH:
        return json_pack("{sb sb}", "out", record->context_switch.out, "preempted",
                         record->context_switch.preempted);
    case TD_RECORD_LOST:
    case TD_RECORD_LOST_SAMPLES:
        return json_pack("{so si}", "count", number(record->lost.count), "counter",
                         (int)record->lost.counter);
    case TD_RECORD_THROTTLE:
    case TD_RECORD_UNTHROTTLE:
        return json_pack("{si}", "counter", (int)record->throttle.counter);
    case TD_RECORD_KERNEL_SYMBOL:
        return json_pack("{s[oo] so sb}", "range", number(record->kernel_symbol.start),
                         number(record->kernel_symbol.length), "name",
                         text(record->kernel_symbol.name), "removed",
                         record->kernel_symbol.removed);
    case TD_RECORD_BUILD_ID:
        return json_pack("{so so}", "path", text(record->build_id.path), "id",
                         hex(record->build_id.id.bytes, record->build_id.id.size));
    default:
        return json_pack("{so so sf}", "event", number(record->count.event), "value",
                         number(record->count.value), "coverage", record->count.coverage);
    }
}

static void print(json_t *object) {
    g_autofree char *line = json_dumps(object, JSON_COMPACT | JSON_ENCODE_ANY);
    puts(line);
    json_decref(object);
}

static void print_record(const TdRecord *record) {
    json_t *object = json_pack("{ss si si si si so}", "type", type_names[record->type], "mode",
                               record->mode, "pid", record->pid, "tid", record->tid, "cpu",
                               record->cpu, "time", number(record->time));
    json_object_update_new(object, own_fields(record));
    print(object);
}

static void add_sample(Sums *sums, const TdRecord *record) {
    const TdSample *sample = &record->sample;
    sums->samples++;
    sums->backwards += record->time < sums->time;
    sums->time = record->time;
    if (sample->n_readings == 0)
        sums->totals[sample->event] += sample->period;
    for (uint32_t i = 0; i < sample->n_readings; i++) {
        const TdReading *reading = &sample->readings[i];
        if (reading->counter >= sums->last_values->len)
            g_array_set_size(sums->last_values, reading->counter + 1);
        uint64_t *last = &g_array_index(sums->last_values, uint64_t, reading->counter);
        sums->totals[reading->event] += reading->value - *last;
        *last = reading->value;
    }
}

static json_t *event_fields(const TdEvent *event) {
    return json_pack("{so so ss ss so so so sb sb sb s[bbb] so}", "name", text(event->name), "pmu",
                     text(event->pmu), "kind", kind_names[event->kind], "method",
                     method_names[event->method], "config", number(event->config), "period",
                     number(event->period), "group", number(event->group), "by_frequency",
                     event->by_frequency, "inherit", event->inherit, "exclude_kernel",
                     event->exclude_kernel, "memory", event->memory.addresses,
                     event->memory.sources, event->memory.latencies, "threshold",
                     number(event->memory.threshold));
}

static void print_summary(const TdRecordingInfo *info, const Sums *sums) {
    const TdMachine *machine = &info->machine;
    json_t *events = json_array();
    for (size_t i = 0; i < info->n_events; i++)
        json_array_append_new(events, event_fields(&info->events[i]));
    print(json_pack(
        "{so so so so sb so so so so so si si si sb sb so so so}", "samples", number(sums->samples),
        "backwards", number(sums->backwards), "totals", numbers(sums->totals, info->n_events),
        "events", events, "truncated", info->truncated, "workload", texts(info->workload),
        "kcore_dir", text(info->kcore_dir), "arch", text(machine->arch), "cpuid",
        text(machine->cpuid), "kernel", text(machine->kernel_release), "cpus", machine->cpus,
        "slots", machine->pipeline_slots, "smt", machine->smt, "system_wide", machine->system_wide,
        "simulated", machine->simulated, "gaps", number(info->trace_gaps), "collisions",
        number(info->trace_collisions), "guesses", number(info->guessed_threads)));
}

/* Not from getrusage(), whose peak starts at that of the parent. */
static void print_peak_memory(void) {
    g_autofree char *status = NULL;
    g_file_get_contents("/proc/self/status", &status, NULL, NULL);
    const char *line = status ? strstr(status, "VmHWM:") : NULL;
    print(number(line ? g_ascii_strtoull(line + strlen("VmHWM:"), NULL, 10) : 0));
}

static void dump(TdReader *reader, bool with_records, GError **error) {
    const TdRecordingInfo *info = td_reader_info(reader);
    g_autofree uint64_t *totals = g_new0(uint64_t, info->n_events);
    g_autoptr(GArray) last_values = g_array_new(false, true, sizeof(uint64_t));
    Sums sums = {.totals = totals, .last_values = last_values};
    for (const TdRecord *record; (record = td_reader_next(reader, error));) {
        bool counts_nothing = record->type == TD_RECORD_RUN_END ||
                              (record->type == TD_RECORD_COUNT && record->count.coverage == 0);
        if (with_records && !counts_nothing)
            print_record(record);
        if (record->type == TD_RECORD_SAMPLE)
            add_sample(&sums, record);
        if (record->type == TD_RECORD_COUNT)
            totals[record->count.event] += record->count.value;
    }
    if (*error)
        return;
    print_summary(info, &sums);
    print_peak_memory();
}

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    g_autoptr(TdReader) reader = td_reader_open(argv[argc - 1], &error);
    if (reader)
        dump(reader, !g_str_equal(argv[1], "--summary"), &error);
    if (error)
        fprintf(stderr, "%s\n", error->message);
    return error != NULL;
}
