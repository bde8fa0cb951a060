/* tdreport-probe CPU TYPE:CONFIG:CONFIG1...
 *
 * Opens the events as one group on itself, on that CPU unless it is -1, and tells by its exit
 * status whether the group gets scheduled. This file is MIT like the rest; the program links
 * libperf, and so is GPL-2.0-only as a whole. */
#include "record/probe/status.h"

#include <linux/perf_event.h>
#include <perf/evlist.h>
#include <perf/evsel.h>
#include <perf/threadmap.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Long enough for a turn if other groups are taking theirs, which rotate every 1 to 10 ms. */
static const clock_t patience = CLOCKS_PER_SEC / 20;

static bool add_event(struct perf_evlist *group, char *text, bool leads) {
    unsigned long long fields[3];
    for (int i = 0; i < 3; i++) {
        fields[i] = strtoull(text, &text, 0);
        if (*text++ != (i < 2 ? ':' : '\0'))
            return false;
    }
    struct perf_event_attr attr = {
        .size = PERF_ATTR_SIZE_VER1,
        .type = fields[0],
        .config = fields[1],
        .config1 = fields[2],
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = leads,
        .exclude_kernel = 1,
    };
    struct perf_evsel *event = perf_evsel__new(&attr);
    if (event)
        perf_evlist__add(group, event);
    return event != NULL;
}

static bool gets_scheduled(struct perf_evlist *group) {
    struct perf_evsel *leader = perf_evlist__next(group, NULL);
    struct perf_counts_values counts = {0};
    perf_evsel__enable(leader);
    for (clock_t start = clock(); counts.run == 0 && clock() - start < patience;)
        perf_evsel__read(leader, 0, 0, &counts);
    return counts.run > 0;
}

static int probe(struct perf_evlist *group) {
    struct perf_thread_map *self = perf_thread_map__new_dummy();
    if (!self)
        return TD_PROBE_CANNOT_TELL;
    perf_thread_map__set_pid(self, 0, 0);
    perf_evlist__set_maps(group, NULL, self);
    perf_thread_map__put(self);
    perf_evlist__set_leader(group);
    if (perf_evlist__open(group) != 0)
        return TD_PROBE_DOES_NOT_RUN;
    bool scheduled = gets_scheduled(group);
    perf_evlist__close(group);
    return scheduled ? TD_PROBE_RUNS : TD_PROBE_DOES_NOT_RUN;
}

static bool move_to(long cpu) {
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    return sched_setaffinity(0, sizeof only, &only) == 0;
}

int main(int argc, char **argv) {
    struct perf_evlist *group = perf_evlist__new();
    bool understood = group && argc > 2;
    for (int i = 2; understood && i < argc; i++)
        understood = add_event(group, argv[i], i == 2);

    int status = TD_PROBE_CANNOT_TELL;
    long cpu = understood ? strtol(argv[1], NULL, 10) : -1;
    if (!understood)
        fputs("usage: tdreport-probe CPU TYPE:CONFIG:CONFIG1...\n", stderr);
    else if (cpu < 0 || move_to(cpu))
        status = probe(group);
    /* Deleting the list does not release its events' threads. */
    if (group)
        perf_evlist__set_maps(group, NULL, NULL);
    perf_evlist__delete(group);
    return status;
}
