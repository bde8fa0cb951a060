#include "reader/stat/stat_table.h"

#include "base/error.h"
#include "reader/metadata/pmus.h"
#include "reader/records/stat_records.h"

#define MAX_COUNTS (1U << 25)

typedef struct {
    uint64_t time;
    uint64_t value;
    double coverage;
    uint64_t running;
    uint32_t event;
    int32_t cpu;
} Count;

/* One execution of perf stat. */
typedef struct {
    uint32_t first_event;
    unsigned first_count;
    bool timed;
    bool by_thread; /* perf leaves out threads that counted nothing */

    uint64_t time; /* of the current interval */
    unsigned interval_start;
    unsigned interval_lines;
    unsigned last_interval_lines;
} Run;

struct TdStatTable {
    GArray *events; /* of TdEvent */
    GArray *counts;
    Run run;
    uint64_t elapsed; /* in earlier runs */
    bool system_wide;
    bool truncated;

    /* An event may be listed several times, once for each group that has it. */
    GHashTable *by_name; /* the run's events, by their names and which repeat they are */
    GHashTable *repeats; /* how often the interval has had each name, in each place */
    char *last_run_time; /* of the newest event */

    unsigned next;
    TdRecord record;
};

static void clear_event(void *event) {
    td_event_clear(event);
}

TdStatTable *td_stat_table_new(void) {
    TdStatTable *table = g_new0(TdStatTable, 1);
    table->events = g_array_new(false, false, sizeof(TdEvent));
    g_array_set_clear_func(table->events, clear_event);
    table->counts = g_array_new(false, false, sizeof(Count));
    table->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    table->repeats = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return table;
}

void td_stat_table_free(TdStatTable *table) {
    g_array_unref(table->events);
    g_array_unref(table->counts);
    g_hash_table_unref(table->by_name);
    g_hash_table_unref(table->repeats);
    g_free(table->last_run_time);
    g_free(table);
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
static bool add_event(TdStatTable *table, const TdStatFields *fields, double coverage,
                      GError **error) {
    uint32_t index = table->events->len;
    if (index == TD_MAX_EVENTS)
        return td_fail(error, TD_ERROR_LIMIT, "more events than the limit of %u", TD_MAX_EVENTS);
    if (strlen(fields->event) > TD_MAX_NAME_LENGTH)
        return td_fail(error, TD_ERROR_LIMIT,
                       "an event's name is longer than the limit of %u bytes", TD_MAX_NAME_LENGTH);
    bool joins = index > table->run.first_event && coverage < 1 && fields->run_time &&
                 g_strcmp0(fields->run_time, table->last_run_time) == 0;
    TdEvent event = {
        .name = g_strdup(fields->event),
        .pmu = td_pmu_in_name(fields->event),
        .kind = TD_EVENT_NAME_ONLY,
        .method = TD_METHOD_COUNTING,
        .group = joins ? event_at(table, index - 1)->group : index,
        .run = table->run.first_event,
        .inherit = true,
    };
    read_modifiers(&event);
    g_array_append_val(table->events, event);
    g_free(table->last_run_time);
    table->last_run_time = g_strdup(fields->run_time);
    return true;
}

static bool find_event(TdStatTable *table, const TdStatFields *fields, Count *count,
                       GError **error) {
    char *where =
        g_strjoin("\n", fields->event, fields->place ? fields->place : "", fields->cgroup, NULL);
    unsigned repeat = GPOINTER_TO_UINT(g_hash_table_lookup(table->repeats, where));
    g_hash_table_insert(table->repeats, where, GUINT_TO_POINTER(repeat + 1));

    g_autofree char *key = g_strdup_printf("%u %s", repeat, fields->event);
    void *known;
    if (g_hash_table_lookup_extended(table->by_name, key, NULL, &known)) {
        count->event = GPOINTER_TO_UINT(known);
        return true;
    }
    count->event = table->events->len;
    g_hash_table_insert(table->by_name, g_steal_pointer(&key), GUINT_TO_POINTER(count->event));
    return add_event(table, fields, count->coverage, error);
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
    bool named = g_ascii_strncasecmp(place, "CPU", 3) == 0 &&
                 g_ascii_string_to_unsigned(place + 3, 10, 0, INT32_MAX, &cpu, NULL);
    return named ? (int32_t)cpu : -1;
}

bool td_stat_table_add(TdStatTable *table, const TdStatFields *fields, GError **error) {
    Run *run = &table->run;
    TdStatNumbers numbers;
    if (!td_parse_stat_numbers(fields, &numbers, error))
        return false;
    if (run->timed && !numbers.timed) /* --summary repeats the intervals' sums */
        return true;
    if (numbers.timed && (run->timed ? numbers.time < run->time : run->interval_lines > 0))
        td_stat_table_end_run(table);
    if (numbers.time != run->time)
        begin_interval(table, numbers.time);
    run->timed = numbers.timed;
    run->interval_lines++;
    if (table->counts->len == MAX_COUNTS || run->interval_lines == TD_MAX_COUNTER_IDS)
        return td_fail(error, TD_ERROR_LIMIT,
                       "more counts than the limit of %u, or of %u in an interval", MAX_COUNTS,
                       TD_MAX_COUNTER_IDS);

    Count count = {
        .time = numbers.timed ? table->elapsed + numbers.time : TD_NO_TIME,
        .value = numbers.value,
        .coverage = numbers.counted ? numbers.coverage : 1,
        .running = numbers.running,
        .cpu = note_place(table, fields->place),
    };
    if (!find_event(table, fields, &count, error))
        return false;
    if (numbers.counted)
        g_array_append_val(table->counts, count);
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
        g_array_index(table->counts, Count, i).event -= current - first;
    g_array_set_size(table->events, current);
}

void td_stat_table_end_run(TdStatTable *table) {
    Run *run = &table->run;
    if (run->interval_lines == 0)
        return;
    /* Part of an interval would give some events more time than others. */
    if (run->interval_lines < run->last_interval_lines && !run->by_thread) {
        g_array_set_size(table->counts, run->interval_start);
        table->truncated = true;
    }
    fold_into_earlier_run(table);
    table->elapsed += run->time;
    *run = (Run){.first_event = table->events->len, .first_count = table->counts->len};
    g_hash_table_remove_all(table->by_name);
    g_hash_table_remove_all(table->repeats);
}

void td_stat_table_finish(TdStatTable *table, TdRecordingInfo *info) {
    td_stat_table_end_run(table);
    info->events = g_array_steal(table->events, &info->n_events);
    info->machine.system_wide = table->system_wide;
    info->truncated |= table->truncated;
}

const TdRecord *td_stat_table_next(TdStatTable *table) {
    if (table->next == table->counts->len)
        return NULL;
    const Count *count = &g_array_index(table->counts, Count, table->next++);
    table->record = td_count_record(count->event, count->cpu, count->time, count->value,
                                    count->coverage, count->running);
    return &table->record;
}
