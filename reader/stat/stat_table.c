#include "reader/stat/stat_table.h"

#include "base/error.h"
#include "reader/metadata/pmus.h"
#include "reader/records/stat_records.h"
#include "reader/stat/stat_appended.h"
#include "reader/stat/stat_overlap.h"

#include <string.h>

#define MAX_COUNTS (1U << 25)
#define MAX_RUNS (1U << 16)

/* One execution of perf stat. */
typedef struct {
    uint32_t first_event;
    unsigned first_count;
    unsigned end_count;
    uint64_t elapsed; /* 0 if unknown */
    bool timed;
    bool by_thread; /* perf leaves out threads that counted nothing */

    uint64_t time; /* of the current interval */
    unsigned interval_start;
    unsigned interval_lines;
    unsigned last_interval_lines;
} Run;

struct TdStatTable {
    GArray *events;    /* of TdEvent */
    GArray *roundings; /* of double: what each event's counts have lost, which later ones make up */
    GArray *counts;
    GArray *runs; /* those that have ended */
    Run run;
    GArray *untimed;  /* of TdStatLine: they wait, since later ones show where their runs begin */
    uint64_t elapsed; /* of the last of those runs */
    GStringChunk *texts;
    const char *program; /* of the last run that names one */
    bool several_programs;
    bool system_wide;
    bool truncated;

    /* An event may be listed several times, once for each group that has it. */
    GHashTable *by_name;   /* the run's events, by their names and which repeat they are */
    GHashTable *repeats;   /* how often the interval has had each line's key */
    uint64_t last_running; /* of the newest event */

    unsigned next, next_run;
    TdRecord record;
};

static void clear_event(void *event) {
    td_event_clear(event);
}

TdStatTable *td_stat_table_new(void) {
    TdStatTable *table = g_new0(TdStatTable, 1);
    table->events = g_array_new(false, false, sizeof(TdEvent));
    g_array_set_clear_func(table->events, clear_event);
    table->roundings = g_array_new(false, true, sizeof(double));
    table->counts = g_array_new(false, false, sizeof(TdStatCount));
    table->runs = g_array_new(false, false, sizeof(Run));
    table->untimed = g_array_new(false, false, sizeof(TdStatLine));
    table->texts = g_string_chunk_new(TD_MAX_NAME_LENGTH);
    table->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    table->repeats = g_hash_table_new(NULL, NULL);
    return table;
}

void td_stat_table_free(TdStatTable *table) {
    g_array_unref(table->events);
    g_array_unref(table->roundings);
    g_array_unref(table->counts);
    g_array_unref(table->runs);
    g_array_unref(table->untimed);
    g_string_chunk_free(table->texts);
    g_hash_table_unref(table->by_name);
    g_hash_table_unref(table->repeats);
    g_free(table);
}

static TdStatCount *count_at(const TdStatTable *table, unsigned count) {
    return &g_array_index(table->counts, TdStatCount, count);
}

static TdEvent *event_at(const TdStatTable *table, uint32_t event) {
    return &g_array_index(table->events, TdEvent, event);
}

/* As in cycles:u and cpu/event=0x3c/k. */
static void read_modifiers(TdEvent *event) {
    const char *last = event->name + strlen(event->name);
    while (last > event->name && strchr("ukhpPGHISDWebR", last[-1]))
        last--;
    if (last == event->name || !strchr(":/", last[-1]))
        return;
    event->exclude_kernel = strchr(last, 'u') && !strchr(last, 'k');
    event->exclude_user = strchr(last, 'k') && !strchr(last, 'u');
}

/* The text names no groups. Neighbours that took their turns together ran for the same time. */
static bool add_event(TdStatTable *table, const TdStatLine *line, double coverage, GError **error) {
    uint32_t index = table->events->len;
    if (index == TD_MAX_EVENTS)
        return td_fail(error, TD_ERROR_LIMIT, "more events than the limit of %u", TD_MAX_EVENTS);
    bool joins = index > table->run.first_event && coverage < 1 && line->numbers.running &&
                 line->numbers.running == table->last_running;
    TdEvent event = {
        .name = g_strdup(line->event),
        .pmu = td_pmu_in_name(line->event),
        .kind = TD_EVENT_NAME_ONLY,
        .method = TD_METHOD_COUNTING,
        .group = joins ? event_at(table, index - 1)->group : index,
        .run = table->run.first_event,
        .inherit = true,
    };
    read_modifiers(&event);
    g_array_append_val(table->events, event);
    g_array_set_size(table->roundings, table->events->len);
    table->last_running = line->numbers.running;
    return true;
}

static bool find_event(TdStatTable *table, const TdStatLine *line, TdStatCount *count,
                       GError **error) {
    unsigned repeat = GPOINTER_TO_UINT(g_hash_table_lookup(table->repeats, line->key));
    g_hash_table_insert(table->repeats, (void *)line->key, GUINT_TO_POINTER(repeat + 1));

    g_autofree char *key = g_strdup_printf("%u %s", repeat, line->event);
    void *known;
    if (g_hash_table_lookup_extended(table->by_name, key, NULL, &known)) {
        count->event = GPOINTER_TO_UINT(known);
        return true;
    }
    count->event = table->events->len;
    g_hash_table_insert(table->by_name, g_steal_pointer(&key), GUINT_TO_POINTER(count->event));
    return add_event(table, line, count->coverage, error);
}

static void begin_interval(TdStatTable *table, uint64_t time) {
    Run *run = &table->run;
    run->time = time;
    run->interval_start = table->counts->len;
    run->last_interval_lines = run->interval_lines;
    run->interval_lines = 0;
    g_hash_table_remove_all(table->repeats);
}

/* Gives the CPU that a place names, or -1. */
static int32_t note_place(TdStatTable *table, const char *place) {
    if (!place)
        return -1;
    const char *dash = strrchr(place, '-');
    bool thread = dash && g_ascii_isdigit(dash[1]);
    table->run.by_thread |= thread;
    table->system_wide |= !thread;
    uint64_t cpu;
    bool named =
        g_ascii_strncasecmp(place, "CPU", 3) == 0 &&
        g_ascii_string_to_unsigned(place + 3 + (place[3] == ' '), 10, 0, INT32_MAX, &cpu, NULL);
    return named ? (int32_t)cpu : -1;
}

/* Rounds so that many small counts, as of Joules, still add up to their total. */
static uint64_t carry_rounding(TdStatTable *table, uint32_t event, const TdStatNumbers *numbers) {
    double *lost = &g_array_index(table->roundings, double, event);
    *lost += numbers->rounding;
    int carry = *lost >= 0.5 ? 1 : *lost < -0.5 && numbers->value ? -1 : 0;
    *lost -= carry;
    return numbers->value + carry;
}

static bool add_line(TdStatTable *table, const TdStatLine *line, GError **error) {
    Run *run = &table->run;
    const TdStatNumbers *numbers = &line->numbers;
    if (numbers->time != run->time)
        begin_interval(table, numbers->time);
    run->timed = numbers->timed;
    run->interval_lines++;
    TdStatCount count = {
        .time = numbers->timed ? numbers->time : TD_NO_TIME,
        .coverage = numbers->counted ? numbers->coverage : 0,
        .running = numbers->running,
        .cgroup = line->cgroup,
        .cpu = note_place(table, line->place),
    };
    if (!find_event(table, line, &count, error))
        return false;
    if (!numbers->counted && !(numbers->starved && numbers->timed))
        return true;
    count.value = numbers->counted ? carry_rounding(table, count.event, numbers) : 0;
    g_array_append_val(table->counts, count);
    if (!numbers->timed && g_str_has_prefix(line->event, "duration_time"))
        run->elapsed = MAX(run->elapsed, count.value);
    return true;
}

/* Whether the earlier run that begins at `first` has the events of the current one. */
static bool has_same_events(const TdStatTable *table, uint32_t first) {
    uint32_t current = table->run.first_event;
    uint32_t size = table->events->len - current;
    for (uint32_t i = 0; i < size; i++)
        if (event_at(table, first + i)->run != first ||
            !g_str_equal(event_at(table, first + i)->name, event_at(table, current + i)->name))
            return false;
    return event_at(table, first + size)->run != first;
}

static void fold_into_earlier_run(TdStatTable *table) {
    uint32_t current = table->run.first_event;
    uint32_t first = 0;
    while (first < current && !has_same_events(table, first))
        first++;
    if (first == current)
        return;
    for (unsigned i = table->run.first_count; i < table->counts->len; i++)
        count_at(table, i)->event -= current - first;
    g_array_set_size(table->events, current);
    g_array_set_size(table->roundings, current);
    table->run.first_event = first;
}

/* Whether the current run is what --summary prints after the intervals. */
static bool is_summary(const TdStatTable *table) {
    const Run *run = &table->run;
    if (run->timed || table->runs->len == 0)
        return false;
    const Run *before = &g_array_index(table->runs, Run, table->runs->len - 1);
    return before->timed &&
           g_str_equal(event_at(table, run->first_event)->name,
                       event_at(table, before->first_event)->name) &&
           td_stat_counts_sum_up(table->counts, before->first_count, run->first_count,
                                 run->first_event - before->first_event, event_at(table, 0));
}

static bool close_run(TdStatTable *table, GError **error) {
    Run *run = &table->run;
    if (run->interval_lines == 0)
        return true;
    if (table->runs->len == MAX_RUNS)
        return td_fail(error, TD_ERROR_LIMIT, "more runs than the limit of %u", MAX_RUNS);
    /* Part of an interval would give some events more time than others. */
    if (run->interval_lines < run->last_interval_lines && !run->by_thread) {
        g_array_set_size(table->counts, run->interval_start);
        table->truncated = true;
    } else if (run->timed) {
        run->elapsed = run->time;
    }
    td_drop_inner_cgroups(table->counts, run->first_count);
    if (is_summary(table)) {
        g_array_set_size(table->counts, run->first_count);
        g_array_set_size(table->events, run->first_event);
        g_array_set_size(table->roundings, run->first_event);
        Run *summed = &g_array_index(table->runs, Run, table->runs->len - 1);
        summed->elapsed = MAX(summed->elapsed, run->elapsed);
        summed->timed = false; /* it has one summary at most */
    } else {
        fold_into_earlier_run(table);
        run->end_count = table->counts->len;
        g_array_append_vals(table->runs, run, 1);
    }
    *run = (Run){.first_event = table->events->len, .first_count = table->counts->len};
    g_hash_table_remove_all(table->by_name);
    g_hash_table_remove_all(table->repeats);
    return true;
}

bool td_stat_table_end_run(TdStatTable *table, GError **error) {
    TdStatLine *lines = (TdStatLine *)table->untimed->data;
    /* A table's end is marked, and it has no running times to tell repeats by. */
    if (!table->elapsed)
        td_mark_appended_runs(lines, table->untimed->len);
    for (unsigned i = 0; i < table->untimed->len; i++)
        if ((lines[i].begins_run && !close_run(table, error)) || !add_line(table, &lines[i], error))
            return false;
    g_array_set_size(table->untimed, 0);
    if (table->elapsed)
        table->run.elapsed = table->elapsed;
    table->elapsed = 0;
    return close_run(table, error);
}

static const char *intern(TdStatTable *table, const char *text) {
    return text ? g_string_chunk_insert_const(table->texts, text) : NULL;
}

bool td_stat_table_add(TdStatTable *table, const TdStatFields *fields, GError **error) {
    const Run *run = &table->run;
    if (strlen(fields->event) > TD_MAX_NAME_LENGTH)
        return td_fail(error, TD_ERROR_LIMIT,
                       "an event's name is longer than the limit of %u bytes", TD_MAX_NAME_LENGTH);
    if (table->counts->len + table->untimed->len >= MAX_COUNTS ||
        run->interval_lines + table->untimed->len >= TD_MAX_COUNTER_IDS)
        return td_fail(error, TD_ERROR_LIMIT,
                       "more counts than the limit of %u, or of %u in an interval", MAX_COUNTS,
                       TD_MAX_COUNTER_IDS);
    g_autofree char *key =
        g_strjoin("\n", fields->event, fields->place ? fields->place : "", fields->cgroup, NULL);
    TdStatLine line = {
        .event = intern(table, fields->event),
        .place = intern(table, fields->place),
        .cgroup = intern(table, fields->cgroup ? fields->cgroup + (*fields->cgroup == '/') : NULL),
        .key = intern(table, key),
    };
    if (!td_parse_stat_numbers(fields, &line.numbers, error))
        return false;
    bool is_other_run =
        line.numbers.timed ? table->untimed->len || line.numbers.time < run->time : run->timed;
    if (is_other_run && !td_stat_table_end_run(table, error))
        return false;
    if (line.numbers.timed)
        return add_line(table, &line, error);
    g_array_append_val(table->untimed, line);
    return true;
}

bool td_stat_table_is_empty(const TdStatTable *table) {
    return table->events->len == 0 && table->untimed->len == 0;
}

void td_stat_table_set_system_wide(TdStatTable *table) {
    table->system_wide = true;
}

void td_stat_table_set_command(TdStatTable *table, const char *command) {
    g_auto(GStrv) words = g_strsplit(command, " ", 3);
    /* perf does not quote, so the first word of "/home/Ann Lee/app" is no program. */
    if (!words[0] ||
        (*command == '/' && words[1] && g_ascii_isalnum(*words[1]) && strchr(words[1], '/')))
        return;
    g_autofree char *name = g_path_get_basename(words[0]);
    table->several_programs |= table->program && table->program != intern(table, name);
    table->program = intern(table, name);
}

bool td_stat_table_set_elapsed(TdStatTable *table, const char *seconds, GError **error) {
    return td_parse_stat_seconds(seconds, &table->elapsed, error);
}

bool td_stat_table_finish(TdStatTable *table, TdRecordingInfo *info, GError **error) {
    if (table->several_programs && event_at(table, table->events->len - 1)->run > 0)
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "the tables have different events and are of different programs, so one "
                       "program's counts would be divided by another's; give each a file");
    info->events = g_array_steal(table->events, &info->n_events);
    info->machine.system_wide = table->system_wide;
    info->truncated |= table->truncated;
    if (table->program && !table->several_programs) {
        info->command_line = g_strdupv((char *[]){"perf", "stat", (char *)table->program, NULL});
        info->workload = info->command_line + 2;
    }
    return true;
}

const TdRecord *td_stat_table_next(TdStatTable *table) {
    if (table->next_run == table->runs->len)
        return NULL;
    const Run *run = &g_array_index(table->runs, Run, table->next_run);
    if (table->next == run->end_count) {
        table->next_run++;
        table->record = td_run_end_record(run->first_event, run->elapsed);
    } else {
        const TdStatCount *count = count_at(table, table->next++);
        table->record = td_count_record(count->event, count->cpu, count->time, count->value,
                                        count->coverage, count->running);
    }
    return &table->record;
}
