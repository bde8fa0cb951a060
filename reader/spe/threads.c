#include "reader/spe/threads.h"

void td_spe_threads_init(TdSpeThreads *threads, const TdTraceRings *rings, bool has_switches) {
    uint32_t count = td_trace_rings_count(rings);
    *threads = (TdSpeThreads){
        .rings = rings, .has_switches = has_switches, .running = g_new(int32_t, count)};
    for (uint32_t ring = 0; ring < count; ring++)
        threads->running[ring] = -1;
}

void td_spe_threads_deinit(TdSpeThreads *threads) {
    g_free(threads->running);
    td_index_clear(&threads->processes);
}

static void note_task(TdSpeThreads *threads, int32_t pid, int32_t tid) {
    if (pid > 0 && tid > 0)
        td_index_set(&threads->processes, tid, pid);
}

/* -1 if the thread is unknown. */
static int32_t process_of(const TdSpeThreads *threads, int32_t tid) {
    return tid == 0 ? 0 : (int32_t)td_index_get(&threads->processes, (uint32_t)tid);
}

/* Where perf follows tasks, the trace stops as one leaves, and no record names the next. */
void td_spe_threads_observe(TdSpeThreads *threads, const TdRecord *record) {
    note_task(threads, record->pid, record->tid);
    bool is_switch = record->type == TD_RECORD_SWITCH;
    if (!is_switch && record->type != TD_RECORD_TRACE)
        return;
    threads->has_switches |= is_switch;
    int32_t tid = record->tid;
    if (is_switch && record->context_switch.out && record->context_switch.cpu_wide) {
        tid = record->context_switch.other_tid;
        note_task(threads, record->context_switch.other_pid, tid);
    }
    uint32_t ring = td_trace_ring_of(threads->rings, record->cpu, -1);
    if (ring == TD_NONE || tid < 0)
        return;
    if (is_switch || !threads->has_switches || threads->running[ring] < 0)
        threads->running[ring] = tid;
}

void td_spe_threads_identify(TdSpeThreads *threads, uint32_t ring, const TdSpeRecord *record,
                             TdRecord *sample) {
    TdRingOwner owner = td_trace_ring_owner(threads->rings, ring);
    bool timed = sample->time != TD_NO_TIME;
    bool follows_tasks = owner.tid >= 0;
    int32_t shown = owner.cpu < 0 ? owner.tid : threads->running[ring];
    if (owner.cpu >= 0 && !(timed ? threads->has_switches : follows_tasks))
        shown = -1;
    /* Inside a PID namespace, the context holds a number that no other record bears. */
    int32_t context = (int32_t)record->context;
    if (record->has_context && (shown < 0 || process_of(threads, context) >= 0)) {
        sample->tid = context;
    } else {
        sample->tid = shown < 0 ? owner.tid : shown;
        /* One thread of a process can follow another with no break in the trace. */
        bool sure = owner.cpu < 0 || (timed && shown >= 0);
        threads->guesses += !sure && (!follows_tasks || threads->processes.count > 1);
    }
    sample->pid = process_of(threads, sample->tid);
}
