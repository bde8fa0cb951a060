#include "base/error.h"
#include "base/file.h"
#include "profile/store/container.h"
#include "profile/store/fields.h"
#include "profile/store/format_1.h"
#include "profile/store/store.h"

#include <string.h>
#include <unistd.h>

/* Files hold these enumerations as numbers, so new values go at the end. */
G_STATIC_ASSERT(TD_EVENT_NAME_ONLY == 6 && TD_METHOD_COUNTING == 2 && TD_SMT_ON == 2 &&
                TD_BY_TOTAL == 7 && TD_FLAW_SWITCH == 4 && TD_HEALTH_INTERVAL_TIME == 10 &&
                TD_BINARY_RESTRICTED == 4 && TD_TIMELINE_SLICES == 128 &&
                TD_TIMELINE_FINEST_SHIFT == 10);

enum {
    MOST_BYTES = 1 << 30,
    LONGEST_SLICE_SHIFT = 57, /* at which 128 slices span every 64-bit time */
    /* A transfer in text mode spoils the rest of the magic, and deserves a fitting error. */
    RECOGNISED_BYTES = 4,
};

#define ANY_32_BITS ((uint64_t)UINT32_MAX + 1)

typedef struct {
    TdSection sections[TD_N_SECTIONS];
    unsigned format;
    TdSectionId id; /* of the section being read */
    TdFields fields;
    TdProfile *profile;
    GError *failure; /* from a part that has its own account of what is wrong */
} Reader;

static bool get_flag(TdFields *fields) {
    return td_get_below(fields, 2);
}

static void get_all(TdFields *fields, uint64_t *values, size_t n) {
    for (size_t i = 0; i < n; i++)
        values[i] = td_get_number(fields);
}

static char *get_name(TdFields *fields) {
    char *name = td_get_text(fields);
    td_fields_expect(fields, name != NULL, "a name is missing");
    return name;
}

static void get_machine(TdFields *fields, TdMachine *machine) {
    machine->arch = td_get_text(fields);
    machine->cpuid = td_get_text(fields);
    machine->cpu_name = td_get_text(fields);
    machine->kernel_release = td_get_text(fields);
    machine->perf_version = td_get_text(fields);
    machine->cpus = td_get_below(fields, ANY_32_BITS);
    machine->pipeline_slots = td_get_below(fields, ANY_32_BITS);
    machine->smt = td_get_below(fields, TD_SMT_ON + 1);
    machine->system_wide = get_flag(fields);
    machine->simulated = get_flag(fields);
}

static void get_event(TdFields *fields, TdEvent *events, uint32_t index) {
    TdEvent *event = &events[index];
    event->name = get_name(fields);
    event->pmu = td_get_text(fields);
    event->kind = td_get_below(fields, TD_EVENT_NAME_ONLY + 1);
    event->method = td_get_below(fields, TD_METHOD_COUNTING + 1);
    event->config = td_get_number(fields);
    event->config1 = td_get_number(fields);
    event->period = td_get_number(fields);
    event->group = td_get_below(fields, index + 1);
    event->run = td_get_below(fields, index + 1);
    event->by_frequency = get_flag(fields);
    event->inherit = get_flag(fields);
    event->exclude_user = get_flag(fields);
    event->exclude_kernel = get_flag(fields);
    bool in_run = event->run == index || event->run == events[index - 1].run;
    bool in_group = event->group >= event->run && events[event->group].group == event->group;
    td_fields_expect(fields, in_run && in_group, "an event is outside its group or run");
}

static void get_sums(TdFields *fields, unsigned format, TdEventSums *sums) {
    sums->total = td_get_number(fields);
    sums->time.enabled = td_get_number(fields);
    sums->time.running = td_get_number(fields);
    sums->readings = td_get_number(fields);
    sums->copies = format > 1 ? td_get_number(fields) : 0;
    td_get_list(fields, sums->flawed, TD_N_FLAWS);
}

static void read_summary(Reader *reader) {
    TdFields *fields = &reader->fields;
    TdMachine machine = {0};
    get_machine(fields, &machine);
    uint32_t n_events = td_get_below(fields, TD_STORE_MOST_EVENTS + 1);
    g_autofree TdEvent *events = g_new0(TdEvent, n_events);
    for (uint32_t i = 0; i < n_events && !fields->fault; i++)
        get_event(fields, events, i);
    if (!td_fields_expect(fields, n_events > 0, "there are no events"))
        return;
    TdProfile *profile = reader->profile = td_profile_new(&machine, events, n_events);
    for (uint32_t i = 0; i < n_events; i++)
        get_sums(fields, reader->format, &profile->sums[i]);
    profile->program = g_strdup(td_get_text(fields));
    profile->filters = g_strdup(td_get_text(fields));
    profile->inlined = get_flag(fields);
    td_get_list(fields, profile->health, TD_N_HEALTH);
}

static void read_labels(Reader *reader) {
    TdFields *fields = &reader->fields;
    for (uint32_t i = 0; td_fields_remain(fields); i++) {
        TdLabel label = {0};
        label.symbol = td_get_text(fields);
        label.unit = td_get_text(fields);
        label.dso = td_get_text(fields);
        label.file = td_get_text(fields);
        label.comm = td_get_text(fields);
        label.origin = td_get_number(fields);
        label.number = (int32_t)td_get_below(fields, ANY_32_BITS);
        td_fields_expect(fields, td_labels_intern(reader->profile->labels, &label) == i,
                         "a label occurs twice");
    }
}

static void read_sources(Reader *reader) {
    TdFields *fields = &reader->fields;
    TdProfile *profile = reader->profile;
    do {
        TdSource *source = td_profile_add_source(profile, get_name(fields));
        source->run = profile->events[td_get_below(fields, profile->n_events)].run;
        source->samples = td_get_number(fields);
        source->duration = td_get_number(fields);
        get_all(fields, source->totals, profile->n_events);
        get_all(fields, source->sound, profile->n_events);
        for (size_t event = 0; reader->format > 1 && event < profile->n_events; event++) {
            source->times[event].enabled = td_get_number(fields);
            source->times[event].running = td_get_number(fields);
        }
    } while (td_fields_remain(fields));
}

static uint32_t get_label(Reader *reader) {
    return td_get_below(&reader->fields, td_labels_count(reader->profile->labels));
}

static void read_unnamed(Reader *reader) {
    while (td_fields_remain(&reader->fields)) {
        TdUnnamedBinary binary = {.label = get_label(reader)};
        binary.status = td_get_below(&reader->fields, TD_BINARY_RESTRICTED + 1);
        g_array_append_val(reader->profile->unnamed, binary);
    }
}

static void read_thread_times(Reader *reader) {
    while (td_fields_remain(&reader->fields)) {
        TdThreadTimes times = {.label = get_label(reader)};
        times.running = td_get_number(&reader->fields);
        times.blocked = td_get_number(&reader->fields);
        times.preempted = td_get_number(&reader->fields);
        g_array_append_val(reader->profile->thread_times, times);
    }
}

static void read_timeline(Reader *reader) {
    TdFields *fields = &reader->fields;
    TdTimeline *timeline = reader->profile->timeline = td_timeline_new(reader->profile->n_events);
    timeline->shift = td_get_below(fields, LONGEST_SLICE_SHIFT + 1);
    while (td_fields_remain(fields)) {
        /* 0, for no label, wraps round to TD_NONE. */
        uint32_t label = td_get_below(fields, td_labels_count(reader->profile->labels) + 1) - 1;
        uint32_t lane = td_timeline_add_lane(timeline, label);
        uint64_t slice = td_get_below(fields, TD_TIMELINE_SLICES);
        uint64_t end = slice + td_get_below(fields, TD_TIMELINE_SLICES - slice + 1);
        for (; slice < end && !fields->fault; slice++)
            get_all(fields, td_timeline_at(timeline, lane, slice << timeline->shift),
                    timeline->n_events);
    }
}

static bool is_flat(const TdTally *tally) {
    for (uint32_t key = 1; key < td_tally_n_keys(tally); key++)
        if (td_tally_parent(tally, key) != TD_TALLY_ROOT)
            return false;
    return true;
}

static void read_tally(Reader *reader) {
    TdFields *fields = &reader->fields;
    TdProfile *profile = reader->profile;
    g_autofree uint64_t *words = g_new(uint64_t, fields->end - fields->at + 1);
    size_t n_words = 0;
    while (td_fields_remain(fields))
        words[n_words++] = td_get_number(fields);
    TdStoredCells old = td_format_1_cells(profile);
    TdTally *tally =
        td_tally_load(profile->series, profile->n_series, td_labels_count(profile->labels),
                      reader->format == 1 ? &old : NULL, words, n_words, &reader->failure);
    if (reader->id == TD_SECTION_STACKS) {
        profile->stacks = tally;
    } else if (tally) {
        profile->rows[reader->id - TD_SECTION_ROWS] = tally;
        td_fields_expect(fields, is_flat(tally), "a row lies within another");
    }
}

static bool read_section(Reader *reader, TdSectionId id, void (*read_content)(Reader *),
                         GError **error) {
    const TdSection *section = &reader->sections[id];
    if (!section->packed)
        return td_fail(error, TD_ERROR_MALFORMED,
                       "the saved profile is damaged: it lacks section %d", id);
    g_autoptr(GBytes) content = td_section_unpack(section, &reader->failure);
    if (content) {
        const uint8_t *start = g_bytes_get_data(content, NULL);
        reader->id = id;
        reader->fields = (TdFields){start, start + g_bytes_get_size(content), NULL};
        read_content(reader);
    }
    g_autoptr(GError) failure = g_steal_pointer(&reader->failure);
    if (!failure && !reader->fields.fault)
        return true;
    return td_fail(error, TD_ERROR_MALFORMED,
                   "the saved profile is damaged in section %d, at offset %zu: %s", id,
                   section->offset, failure ? failure->message : reader->fields.fault);
}

static bool read_part(Reader *reader, bool wanted, TdSectionId id, void (*read_content)(Reader *),
                      GError **error) {
    return !wanted || !reader->sections[id].packed || read_section(reader, id, read_content, error);
}

/* Counts from perf stat always have theirs, since they have no rows. */
static bool wants_timeline(const Reader *reader, const TdProfileParts *parts) {
    return parts->timeline || td_profile_is_counting(reader->profile);
}

static bool read_profile(Reader *reader, const TdProfileParts *parts, GError **error) {
    bool read = read_section(reader, TD_SECTION_SUMMARY, read_summary, error) &&
                read_section(reader, TD_SECTION_LABELS, read_labels, error) &&
                read_section(reader, TD_SECTION_SOURCES, read_sources, error) &&
                read_section(reader, TD_SECTION_UNNAMED, read_unnamed, error) &&
                read_section(reader, TD_SECTION_THREAD_TIMES, read_thread_times, error) &&
                read_section(reader, TD_SECTION_ROWS + TD_BY_FUNCTION, read_tally, error) &&
                read_part(reader, wants_timeline(reader, parts), TD_SECTION_TIMELINE, read_timeline,
                          error) &&
                read_part(reader, td_profile_needs_stacks(reader->profile, parts->stacks),
                          TD_SECTION_STACKS, read_tally, error);
    for (int by = TD_BY_FUNCTION + 1; read && by < TD_N_BY; by++)
        read = read_part(reader, parts->rows[by], TD_SECTION_ROWS + by, read_tally, error);
    if (read && reader->format == 1)
        td_format_1_complete(reader->profile);
    return read;
}

TdProfile *td_store_parse(const uint8_t *data, size_t size, const TdProfileParts *parts,
                          GError **error) {
    Reader reader = {0};
    if (!td_container_open(data, size, &reader.format, reader.sections, error) ||
        !read_profile(&reader, parts, error))
        g_clear_pointer(&reader.profile, td_profile_free);
    return reader.profile;
}

/* Ranks that each recorded to a perf.data of their own, or through a pipe, are better known by the
 * names of their saved profiles. */
static void name_source(TdProfile *profile, const char *path) {
    TdSource *source = &g_array_index(profile->sources, TdSource, 0);
    if (profile->sources->len == 1 &&
        (g_str_equal(source->name, "perf.data") || g_str_equal(source->name, "-"))) {
        g_free(source->name);
        source->name = g_path_get_basename(path);
    }
}

TdProfile *td_store_load(const char *path, const TdProfileParts *parts, GError **error) {
    size_t size = 0;
    g_autofree char *data = td_read_regular(path, MOST_BYTES, &size, error);
    if (!data)
        return NULL;
    TdProfile *profile = td_store_parse((const uint8_t *)data, size, parts, error);
    if (profile)
        name_source(profile, path);
    else
        g_prefix_error(error, "%s: ", path);
    return profile;
}

bool td_store_recognises(const char *path) {
    int fd = td_open_regular(path, NULL);
    if (fd < 0)
        return false;
    char start[RECOGNISED_BYTES];
    bool recognised = read(fd, start, sizeof start) == sizeof start &&
                      memcmp(start, TD_STORE_MAGIC, sizeof start) == 0;
    close(fd);
    return recognised;
}
