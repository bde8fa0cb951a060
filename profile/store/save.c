#include "base/varint.h"
#include "profile/store/container.h"
#include "profile/store/fields.h"
#include "profile/store/order.h"
#include "profile/store/store.h"
#include "profile/tally/sums.h"

typedef struct {
    const TdProfile *profile;
    uint32_t *label_map; /* from the profile's numbers to the file's */
    GString *section;
    GString *file;
} Writer;

static void put(Writer *writer, uint64_t value) {
    td_append_varint(writer->section, value);
}

static void put_all(Writer *writer, const uint64_t *values, size_t n) {
    for (size_t i = 0; i < n; i++)
        put(writer, values[i]);
}

static void end_section(Writer *writer, TdSectionId id) {
    td_container_add(writer->file, id, writer->section);
    g_string_truncate(writer->section, 0);
}

static void put_machine(Writer *writer, const TdMachine *machine) {
    td_put_text(writer->section, machine->arch);
    td_put_text(writer->section, machine->cpuid);
    td_put_text(writer->section, machine->cpu_name);
    td_put_text(writer->section, machine->kernel_release);
    td_put_text(writer->section, machine->perf_version);
    put(writer, machine->cpus);
    put(writer, machine->pipeline_slots);
    put(writer, machine->smt);
    put(writer, machine->system_wide);
    put(writer, machine->simulated);
}

static void put_event(Writer *writer, const TdEvent *event) {
    td_put_text(writer->section, event->name);
    td_put_text(writer->section, event->pmu);
    put(writer, event->kind);
    put(writer, event->method);
    put(writer, event->config);
    put(writer, event->config1);
    put(writer, event->period);
    put(writer, event->group);
    put(writer, event->run);
    put(writer, event->by_frequency);
    put(writer, event->inherit);
    put(writer, event->exclude_user);
    put(writer, event->exclude_kernel);
}

static void put_sums(Writer *writer, const TdEventSums *sums) {
    put(writer, sums->total);
    put(writer, sums->time.enabled);
    put(writer, sums->time.running);
    put(writer, sums->readings);
    put(writer, sums->copies);
    td_put_list(writer->section, sums->flawed, TD_N_FLAWS);
}

static void save_summary(Writer *writer) {
    const TdProfile *profile = writer->profile;
    put_machine(writer, &profile->machine);
    put(writer, profile->n_events);
    for (size_t i = 0; i < profile->n_events; i++)
        put_event(writer, &profile->events[i]);
    for (size_t i = 0; i < profile->n_events; i++)
        put_sums(writer, &profile->sums[i]);
    td_put_text(writer->section, profile->program);
    td_put_text(writer->section, profile->filters);
    put(writer, profile->inlined);
    td_put_list(writer->section, profile->health, TD_N_HEALTH);
    end_section(writer, TD_SECTION_SUMMARY);
}

/* Fills the label map, which the sections after it use. */
static void save_labels(Writer *writer) {
    g_autoptr(GArray) sorted = td_sorted_labels(writer->profile);
    for (uint32_t i = 0; i < sorted->len; i++) {
        uint32_t number = g_array_index(sorted, uint32_t, i);
        const TdLabel *label = td_labels_get(writer->profile->labels, number);
        writer->label_map[number] = i;
        td_put_text(writer->section, label->symbol);
        td_put_text(writer->section, label->unit);
        td_put_text(writer->section, label->dso);
        td_put_text(writer->section, label->file);
        td_put_text(writer->section, label->comm);
        put(writer, label->origin);
        put(writer, (uint32_t)label->number);
    }
    end_section(writer, TD_SECTION_LABELS);
}

static void save_sources(Writer *writer) {
    g_autoptr(GPtrArray) sources = td_sorted_sources(writer->profile);
    for (size_t i = 0; i < sources->len; i++) {
        const TdSource *source = sources->pdata[i];
        td_put_text(writer->section, source->name);
        put(writer, source->run);
        put(writer, source->samples);
        put(writer, source->duration);
        put_all(writer, source->totals, writer->profile->n_events);
        put_all(writer, source->sound, writer->profile->n_events);
        for (size_t event = 0; event < writer->profile->n_events; event++) {
            put(writer, source->times[event].enabled);
            put(writer, source->times[event].running);
        }
    }
    end_section(writer, TD_SECTION_SOURCES);
}

/* 0 stands for no label. */
static uint64_t label_in_file(const Writer *writer, uint32_t label) {
    return label == TD_NONE ? 0 : writer->label_map[label] + 1;
}

/* For structures that begin with a label. */
static int compare_by_label(const void *a, const void *b, void *writer) {
    return TD_COMPARE(label_in_file(writer, **(uint32_t *const *)a),
                      label_in_file(writer, **(uint32_t *const *)b));
}

G_STATIC_ASSERT(offsetof(TdUnnamedBinary, label) == 0 && offsetof(TdThreadTimes, label) == 0 &&
                offsetof(TdLane, label) == 0);

static GPtrArray *sorted_by_label(Writer *writer, GArray *items) {
    GPtrArray *sorted = g_ptr_array_sized_new(items->len);
    for (size_t i = 0; i < items->len; i++)
        g_ptr_array_add(sorted, items->data + i * g_array_get_element_size(items));
    g_ptr_array_sort_with_data(sorted, compare_by_label, writer);
    return sorted;
}

static void save_unnamed(Writer *writer) {
    g_autoptr(GPtrArray) binaries = sorted_by_label(writer, writer->profile->unnamed);
    for (size_t i = 0; i < binaries->len; i++) {
        const TdUnnamedBinary *binary = binaries->pdata[i];
        put(writer, writer->label_map[binary->label]);
        put(writer, binary->status);
    }
    end_section(writer, TD_SECTION_UNNAMED);
}

static void save_thread_times(Writer *writer) {
    g_autoptr(GPtrArray) threads = sorted_by_label(writer, writer->profile->thread_times);
    for (size_t i = 0; i < threads->len; i++) {
        const TdThreadTimes *times = threads->pdata[i];
        put(writer, writer->label_map[times->label]);
        put(writer, times->running);
        put(writer, times->blocked);
        put(writer, times->preempted);
    }
    end_section(writer, TD_SECTION_THREAD_TIMES);
}

static void save_timeline(Writer *writer, const TdTimeline *timeline) {
    put(writer, timeline->shift);
    g_autoptr(GPtrArray) lanes = sorted_by_label(writer, timeline->lanes);
    for (size_t i = 0; i < lanes->len; i++) {
        const TdLane *lane = lanes->pdata[i];
        put(writer, label_in_file(writer, lane->label));
        put(writer, lane->first_slice);
        put(writer, lane->counts->len / timeline->n_events);
        put_all(writer, (const uint64_t *)lane->counts->data, lane->counts->len);
    }
    end_section(writer, TD_SECTION_TIMELINE);
}

static void save_tally(Writer *writer, const TdTally *tally, TdSectionId id) {
    g_autoptr(TdTally) sorted = td_sorted_tally(writer->profile, tally, writer->label_map);
    g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    td_tally_save(sorted, words);
    put_all(writer, (const uint64_t *)words->data, words->len);
    end_section(writer, id);
}

void td_store_save(const TdProfile *profile, GString *out) {
    g_autofree uint32_t *label_map = g_new0(uint32_t, td_labels_count(profile->labels));
    g_autoptr(GString) section = g_string_new(NULL);
    g_autoptr(GString) file = g_string_new(NULL);
    Writer writer = {profile, label_map, section, file};

    td_container_begin(file);
    save_summary(&writer);
    save_labels(&writer);
    save_sources(&writer);
    save_unnamed(&writer);
    save_thread_times(&writer);
    if (profile->timeline)
        save_timeline(&writer, profile->timeline);
    if (profile->stacks)
        save_tally(&writer, profile->stacks, TD_SECTION_STACKS);
    for (int by = 0; by < TD_N_BY; by++)
        if (profile->rows[by])
            save_tally(&writer, profile->rows[by], TD_SECTION_ROWS + by);
    td_container_end(file);
    g_string_append_len(out, file->str, (gssize)file->len);
}
