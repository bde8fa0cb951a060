#include "bench/traces/pmu/trace.h"

#include <math.h>

enum {
    SPANS_PER_CHECKPOINT = 32,
    RESTEER_PARTS = 5, /* one such part of a mispredict is the front end's */
};

const Slots ALL_SLOTS = {{1, 1, 1, 1, 1, 1}};

static inline Slots work_of(Span span) {
    return (Slots){{(int)span.retiring, (int)span.bandwidth, (int)span.core}};
}

static inline Slots stall_of(Span span) {
    int stall = span.stall;
    int resteer = span.cause == STALL_MISPREDICT ? stall / RESTEER_PARTS : 0;
    return (Slots){{[FETCH_LATENCY] = span.cause == STALL_FETCH ? stall : resteer,
                    [BAD_SPECULATION] = span.cause == STALL_MISPREDICT ? stall - resteer : 0,
                    [MEMORY_BOUND] = span.cause == STALL_MEMORY ? stall : 0}};
}

static inline void add_span(Slots *to, Span span) {
    Slots work = work_of(span);
    Slots stall = stall_of(span);
    add_slots(to, 1, &work);
    add_slots(to, 1, &stall);
}

/* NULL if there is no such file. */
static const void *map_array(Trace *trace, const char *folder, const char *name, size_t item_size,
                             size_t *n_items) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    GMappedFile *file = g_mapped_file_new(path, FALSE, NULL);
    if (!file)
        return NULL;
    g_ptr_array_add(trace->files, file);
    *n_items = g_mapped_file_get_length(file) / item_size;
    return g_mapped_file_get_contents(file);
}

static void index_thread(Thread *thread) {
    thread->checkpoints = g_new(Slots, thread->n_spans / SPANS_PER_CHECKPOINT + 1);
    for (size_t i = 0; i < thread->n_spans; i++) {
        if (i % SPANS_PER_CHECKPOINT == 0)
            thread->checkpoints[i / SPANS_PER_CHECKPOINT] = thread->lap;
        add_span(&thread->lap, thread->spans[i]);
    }
}

Trace *trace_open(const char *folder) {
    Trace *trace = g_new0(Trace, 1);
    trace->files = g_ptr_array_new_with_free_func((GDestroyNotify)g_mapped_file_unref);
    trace->contexts = map_array(trace, folder, "contexts", sizeof(Context), &trace->n_contexts);
    for (; trace->n_threads < MOST_THREADS; trace->n_threads++) {
        Thread *thread = &trace->threads[trace->n_threads];
        g_autofree char *name = g_strdup_printf("thread-%zu", trace->n_threads + 1);
        thread->spans = map_array(trace, folder, name, sizeof(Span), &thread->n_spans);
        if (!thread->spans)
            break;
        index_thread(thread);
    }
    return trace;
}

void trace_close(Trace *trace) {
    for (size_t i = 0; i < trace->n_threads; i++)
        g_free(trace->threads[i].checkpoints);
    g_ptr_array_unref(trace->files);
    g_free(trace);
}

static gboolean is_outermost(const Trace *trace, size_t context) {
    unsigned function = trace->contexts[context].function;
    while ((context = trace->contexts[context].parent) != 0)
        if (trace->contexts[context].function == function)
            return FALSE;
    return TRUE;
}

void trace_truth(const Trace *trace, Slots *own, Slots *inclusive) {
    g_autofree Slots *slots = g_new0(Slots, trace->n_contexts);
    for (const Thread *thread = trace->threads; thread < trace->threads + trace->n_threads;
         thread++)
        for (size_t i = 0; i < thread->n_spans; i++)
            add_span(&slots[thread->spans[i].context], thread->spans[i]);
    for (size_t context = 1; context < trace->n_contexts; context++)
        add_slots(&own[trace->contexts[context].function], 1, &slots[context]);
    for (size_t context = trace->n_contexts - 1; context > 0; context--) {
        add_slots(&slots[trace->contexts[context].parent], 1, &slots[context]);
        if (is_outermost(trace, context))
            add_slots(&inclusive[trace->contexts[context].function], 1, &slots[context]);
    }
}

void thread_advance(const Thread *thread, const Slots *weights, double target, Cursor *cursor) {
    for (;; cursor->span = (cursor->span + 1) % thread->n_spans) {
        Span span = thread->spans[cursor->span];
        const Slots parts[] = {work_of(span), stall_of(span)};
        cursor->now = cursor->before;
        for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
            double size = weigh(weights, &parts[i]);
            double left = target - weigh(weights, &cursor->now);
            if (size > 0 && left < size) {
                add_slots(&cursor->now, fmax(0, left) / size, &parts[i]);
                return;
            }
            add_slots(&cursor->now, 1, &parts[i]);
        }
        cursor->before = cursor->now;
    }
}

Cursor thread_seek(const Thread *thread, const Slots *weights, double target) {
    double per_lap = weigh(weights, &thread->lap);
    double laps = floor(target / per_lap);
    size_t low = 0;
    size_t high = (thread->n_spans - 1) / SPANS_PER_CHECKPOINT;
    while (low < high) {
        size_t middle = (low + high + 1) / 2;
        if (weigh(weights, &thread->checkpoints[middle]) <= target - laps * per_lap)
            low = middle;
        else
            high = middle - 1;
    }
    Cursor cursor = {.span = low * SPANS_PER_CHECKPOINT, .before = thread->checkpoints[low]};
    add_slots(&cursor.before, laps, &thread->lap);
    thread_advance(thread, weights, target, &cursor);
    return cursor;
}
