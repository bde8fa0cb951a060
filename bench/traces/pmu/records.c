/* Samples as perf's records, with the fields and ids that fixtures/perfdata.py declares. */
#include "bench/traces/pmu/sampler.h"

#include <linux/perf_event.h>
#include <math.h>
#include <stdio.h>

enum {
    PID = 1000,
    START_TIME = 1000000000,
    FINISHED_ROUND = 68,
    SAMPLES_PER_ROUND = 1000,
    REGISTER_STEPS = 255,
    MOST_WORDS = 256,
};

/* One event on one CPU, as it stood at its group's last sample. */
typedef struct {
    int task;
    Slots counted;
    double total;
} Reading;

typedef struct {
    const Trace *trace;
    const Plan *plan;
    Reading *readings; /* by event, then CPU */
    uint64_t words[MOST_WORDS];
    size_t n_words;
} Writer;

static void put(Writer *writer, uint64_t word) {
    g_assert(writer->n_words < MOST_WORDS);
    writer->words[writer->n_words++] = word;
}

static uint64_t header(uint64_t type, uint64_t misc, size_t n_words) {
    return type | misc << 32 | n_words * sizeof(uint64_t) << 48;
}

static size_t descriptor(const Writer *writer, int event, int cpu) {
    return event * writer->trace->n_threads + cpu;
}

static uint64_t address_of(const Writer *writer, unsigned context) {
    uint64_t size = writer->plan->function_size;
    /* Mid-way, since a return address is looked up one byte earlier. */
    return writer->plan->address + size * writer->trace->contexts[context].function + size / 2;
}

static void put_group(Writer *writer, const Sample *sample, const Event *sampled) {
    put(writer, sampled->members);
    if (writer->plan->with_running_time) {
        put(writer, llround(sample->enabled));
        put(writer, llround(sample->running));
    }
    for (int member = sampled->leader; member < sampled->leader + sampled->members; member++) {
        const Event *event = &writer->plan->events[member];
        Reading *reading = &writer->readings[descriptor(writer, member, sample->cpu)];
        if (reading->task != sample->task)
            *reading = (Reading){.task = sample->task};
        Slots window = sample->counted;
        add_slots(&window, -1, &reading->counted);
        reading->counted = sample->counted;
        double count = weigh(&event->weights, &window);
        double step = weigh(&ALL_SLOTS, &window) / REGISTER_STEPS;
        reading->total += event->eight_bits ? round(count / step) * step : count;
        put(writer, llround(reading->total));
        put(writer, 1 + descriptor(writer, member, sample->cpu));
    }
}

static void put_stack(Writer *writer, unsigned context) {
    size_t length_at = writer->n_words;
    put(writer, 0);
    put(writer, PERF_CONTEXT_USER);
    for (; context != 0; context = writer->trace->contexts[context].parent)
        put(writer, address_of(writer, context));
    writer->words[length_at] = writer->n_words - length_at - 1;
}

static void put_sample(Writer *writer, const Sample *sample) {
    const Event *sampled = &writer->plan->events[sample->event];
    uint64_t tid = PID + sample->task * writer->trace->n_threads + sample->cpu;
    writer->n_words = 1;
    put(writer, 1 + descriptor(writer, sample->event, sample->cpu));
    put(writer, address_of(writer, sample->context));
    put(writer, PID | tid << 32);
    put(writer, START_TIME + llround(sample->time));
    put(writer, sample->cpu);
    put(writer, llround(sample->period));
    if (sampled->members)
        put_group(writer, sample, sampled);
    if (writer->plan->with_stacks)
        put_stack(writer, sample->context);
    writer->words[0] = header(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, writer->n_words);
}

gboolean append_samples(const Trace *trace, const Plan *plan, const char *path) {
    FILE *file = fopen(path, "ab");
    if (!file)
        return FALSE;
    g_autoptr(GArray) samples = take_samples(trace, plan);
    g_autofree Reading *readings = g_new0(Reading, plan->n_events * trace->n_threads);
    Writer writer = {.trace = trace, .plan = plan, .readings = readings};
    for (size_t i = 0; i < samples->len; i++) {
        put_sample(&writer, &g_array_index(samples, Sample, i));
        if ((i + 1) % SAMPLES_PER_ROUND == 0)
            put(&writer, header(FINISHED_ROUND, 0, 1));
        fwrite(writer.words, sizeof *writer.words, writer.n_words, file);
    }
    gboolean written = !ferror(file);
    return fclose(file) == 0 && written;
}
