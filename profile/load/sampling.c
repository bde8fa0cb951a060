#include "profile/load/sampling.h"

#include "base/clock.h"
#include "profile/code/spots.h"
#include "profile/load/accumulator.h"
#include "profile/load/charging.h"
#include "profile/load/mappings.h"
#include "profile/load/naming.h"
#include "profile/load/overlap.h"
#include "profile/load/stacks.h"
#include "profile/load/tasks.h"
#include "profile/load/windows.h"
#include "profile/memory/naming.h"
#include "profile/memory/reading.h"
#include "profile/memory/shapes.h"
#include "profile/parallel/classifier.h"
#include "profile/parallel/sleeps.h"
#include "profile/parallel/workers.h"

enum {
    RECORDS_PER_PROGRESS = 1 << 12,
    /* In nanoseconds. Samples this close show how briefly code runs. Any closer, they may come from
     * one interrupt, and then have one address whatever ran. */
    SHORTEST_CLOSE_GAP = 1000,
    LONGEST_CLOSE_GAP = 10000,
};

typedef struct {
    const TdProfile *profile;
    const TdLoadOptions *options;
    const TdFilter *filter; /* NULL if there is nothing to filter */
    TdQueue *queue;
    TdSymbols *symbols;
    TdStacks *chains;
    TdStackCheck *check; /* NULL if stacks are not kept, or are made up */
    TdTasks *tasks;
    TdWindows *windows;
    TdOverlap *overlap; /* NULL if no two events measure the same time */
    TdCallerGate *gate;
    uint32_t sleep_event; /* TD_NONE if there is none */
    TdDataMap *data;      /* NULL if no event tells of memory */
    uint64_t samples, stacks;
    uint64_t first_time, last_time;
    uint64_t identity;
    bool keeps_stacks, sets_idle_aside, knows_cpus;
} Pass;

static uint64_t elapsed(Pass *pass, uint64_t time) {
    if (time == TD_NO_TIME)
        return 0;
    if (pass->first_time == TD_NO_TIME)
        pass->first_time = time;
    pass->last_time = MAX(pass->last_time, time);
    return time - MIN(time, pass->first_time);
}

static bool follows_closely(TdTask *task, uint64_t time) {
    uint64_t gap = time - task->last_skidded;
    task->last_skidded = time;
    return gap >= SHORTEST_CLOSE_GAP && gap <= LONGEST_CLOSE_GAP;
}

/* Made-up recordings can have the same samples, and differ only in what those are of. */
static uint64_t hash_setup(const TdProfile *profile) {
    const TdMachine *machine = &profile->machine;
    uint64_t hash = td_hash_mix(g_str_hash(machine->cpuid ? machine->cpuid : ""),
                                (uint64_t)machine->smt << 1 | machine->simulated);
    for (size_t i = 0; i < profile->n_events; i++)
        hash = td_hash_mix(hash ^ profile->events[i].config, profile->events[i].exclude_kernel);
    return hash;
}

static uint64_t fingerprint(const TdRecord *record) {
    const TdSample *sample = &record->sample;
    uint64_t counted = sample->period;
    for (uint32_t i = 0; i < sample->n_readings; i++)
        counted = counted * 31 + sample->readings[i].value;
    return td_hash_mix(record->time ^ ((uint64_t)record->tid << 32), sample->ip ^ (counted << 1));
}

static void send_sample(Pass *pass, const TdRecord *sample) {
    td_symbols_advance(pass->symbols, sample->time);
    TdTask *task = td_tasks_sample(pass->tasks, sample);
    bool kept = !pass->filter || td_filter_keeps_sample(pass->filter, sample, task->comm);
    /* Tasks outside perf's PID namespace have the idle task's number too. */
    bool idle = kept && pass->sets_idle_aside && sample->tid == 0 && sample->mode == TD_MODE_KERNEL;
    kept &= !idle;
    TdLocation leaf = TD_BEFORE_SWITCH;
    uint32_t callers = TD_NONE;
    bool callers_matter = false, begins_sleep = sample->sample.event == pass->sleep_event;
    if (kept && !td_windows_is_remainder(pass->windows, &sample->sample)) {
        leaf = td_stacks_leaf(pass->chains, task->space, sample);
        callers_matter = td_callers_matter(pass->gate, sample, leaf);
        if (pass->keeps_stacks || callers_matter)
            callers = td_stacks_callers(pass->chains, task->space, sample);
    }
    task->kept_samples += kept;
    pass->samples++;
    pass->stacks += sample->sample.n_callchain || sample->sample.user_stack_size;

    TdWindowMessage *window = td_windows_close(pass->windows, sample, pass->queue);
    if (pass->overlap)
        td_overlap_add(pass->overlap, sample, window);
    window->kept = kept;
    window->idle = idle;
    window->exact = sample->sample.exact;
    window->task = task->number;
    window->close =
        pass->profile->series[window->series].skids && follows_closely(task, sample->time);
    window->leaf.location = leaf;
    window->callers = callers;
    window->callers_matter = callers_matter;
    window->begins_sleep = begins_sleep;
    if (pass->data && kept)
        td_read_access(pass->data, task->space, sample, window);
    TD_SAMPLE_VALUE(window, TD_BY_PROCESS).raw = (uint32_t)sample->pid;
    TD_SAMPLE_VALUE(window, TD_BY_THREAD).raw = (uint32_t)sample->tid;
    TD_SAMPLE_VALUE(window, TD_BY_CPU).raw = (uint32_t)sample->cpu;
    TD_SAMPLE_VALUE(window, TD_BY_COMMAND).raw = task->comm_quark;
    pass->knows_cpus |= sample->cpu >= 0;
    window->time = elapsed(pass, sample->time);
    pass->identity = td_hash_mix(pass->identity, fingerprint(sample));
    if (begins_sleep && td_is_off_cpu(pass->profile->events[pass->sleep_event].name))
        td_send_sleep(pass->queue, task, sample->sample.period);
    else
        task->sleeps_at_sample |= begins_sleep;
}

static bool read_records(Pass *pass, TdReader *reader, const char *path, GError **error) {
    GError *fault = NULL;
    uint64_t n_records = 0;
    for (const TdRecord *record; (record = td_reader_next(reader, &fault));) {
        if (record->type != TD_RECORD_SAMPLE) {
            td_observe_mappings(pass->symbols, record);
            if (pass->data)
                td_observe_data_mappings(pass->data, record);
            if (pass->check)
                td_stack_check_observe(pass->check, record);
            td_caller_gate_observe(pass->gate, record);
            td_tasks_observe(pass->tasks, record);
            td_windows_observe(pass->windows, record);
        } else if (pass->filter && pass->first_time == TD_NO_TIME &&
                   !td_filter_applies(pass->filter, record, error)) {
            return false;
        } else {
            send_sample(pass, record);
        }
        if (++n_records % RECORDS_PER_PROGRESS == 0 && pass->options->progress) {
            uint64_t done = 0;
            uint64_t total = 0;
            td_reader_progress(reader, &done, &total);
            pass->options->progress(path, done, total);
        }
    }
    if (fault)
        g_propagate_error(error, fault);
    return fault == NULL;
}

/* A chart can show only a few functions over time, and all would fill a saved profile. */
static void keep_hot_phases(TdProfile *profile) {
    if (!td_profile_tally(profile, TD_PHASES_SHAPE))
        return;
    TdIndex hot = td_find_hot_functions(profile);
    uint32_t others = td_labels_intern(profile->labels, &(TdLabel){0});
    g_autofree uint32_t *map = g_new(uint32_t, td_labels_count(profile->labels));
    for (uint32_t label = 0; label < td_labels_count(profile->labels); label++)
        map[label] = td_index_get(&hot, label) == TD_NONE ? others : label;
    td_profile_relabel_tally(profile, TD_PHASES_SHAPE, TD_BY_FUNCTION, map);
    td_index_clear(&hot);
}

static void complete_profile(const Pass *pass, TdProfile *profile) {
    td_windows_finish(pass->windows, td_tasks_never_sampled(pass->tasks), profile);
    TdSource *source = &g_array_index(profile->sources, TdSource, 0);
    if (pass->overlap)
        td_overlap_finish(pass->overlap, source);
    source->identity = pass->samples ? pass->identity : 0;
    td_tasks_finish(pass->tasks, source->identity, profile);
    profile->health[TD_HEALTH_SAMPLES] = pass->samples;
    profile->health[TD_HEALTH_STACKS] = pass->stacks;
    if (pass->check)
        td_stack_check_finish(pass->check, profile);
    if (td_windows_miss_new_tasks(pass->windows))
        profile->health[TD_HEALTH_TASKS_MISSED] = td_tasks_never_read(pass->tasks);
    /* A command that does next to nothing only set the duration. */
    if (profile->program && profile->machine.system_wide && td_tasks_command_is_minor(pass->tasks))
        g_clear_pointer(&profile->program, g_free);
    if (!profile->program && !profile->machine.system_wide)
        profile->program = g_strdup(td_tasks_busiest(pass->tasks));
    source->elapsed = td_tasks_elapsed(pass->tasks, profile);

    if (!pass->knows_cpus)
        td_profile_drop_dimension(profile, TD_BY_CPU);
    if (pass->stacks == 0 && !profile->loop_frames) {
        td_profile_drop_dimension(profile, TD_BY_STACK);
        td_profile_drop_dimension(profile, TD_BY_FRAME);
    }
    if (pass->first_time < pass->last_time)
        source->duration = pass->last_time - pass->first_time;
    else
        td_profile_drop_dimension(profile, TD_BY_SLICE);
    keep_hot_phases(profile);
}

/* A clock runs on while a CPU sleeps, which cycles do not. A filter may ask for the idle task. */
static bool sets_idle_aside(const TdProfile *profile) {
    return profile->n_events > 0 && td_is_clock(profile->events[0].name) &&
           !td_filters_choose_tasks(&profile->filters);
}

/* Whether time is measured by an event, such as cycles, whose ticks have to be timed. */
static bool counts_ticks(const TdProfile *profile, const bool *time_events) {
    for (size_t event = 0; event < profile->n_events; event++)
        if (time_events[event] && !td_is_clock(profile->events[event].name))
            return true;
    return false;
}

bool td_load_samples(TdReader *reader, const char *path, const TdLoadOptions *options,
                     const TdFilter *filter, TdProfile *profile, GError **error) {
    TdSymbolOptions symbol_options = options->symbols;
    symbol_options.kcore_dir = td_reader_info(reader)->kcore_dir;
    symbol_options.arch = profile->machine.arch;
    symbol_options.kernel_release = profile->machine.kernel_release;
    g_autoptr(TdRules) rules = td_rules_new(options->rule_files, error);
    g_autoptr(TdSymbols) symbols = rules ? td_symbols_new(&symbol_options, error) : NULL;
    if (!symbols)
        return false;
    td_begin_mappings(symbols, reader, path);

    TdProfileParts parts = td_parts_for(&options->parts, profile);
    bool of_memory = td_add_memory_parts(&parts, profile);
    for (size_t i = 0; i < parts.n_shapes; i++)
        if (!td_follows_from_addresses(parts.shapes[i]))
            td_profile_open_tally(profile, parts.shapes[i]);
    if (!of_memory)
        td_profile_drop_dimension(profile, TD_BY_DATA);
    profile->loop_frames = parts.frames == TD_BY_LOOP;
    g_autoptr(TdAddressSums) addresses =
        td_parts_need_addresses(&parts) ? td_address_sums_new(profile) : NULL;
    TdNaming *naming =
        td_naming_new(profile, options, filter, rules, addresses ? addresses->addresses : NULL);
    g_autofree bool *time_events = options->find_time_events ? options->find_time_events(profile)
                                                             : g_new0(bool, profile->n_events);
    TdOverlap *overlap = td_overlap_new(profile, time_events);
    if (options->find_time_events)
        td_prefer_sampling_clock(profile, time_events);
    g_autoptr(TdTickLengths) ticks = td_tick_lengths_new(profile, time_events);
    TdMemoryNaming *memory_naming =
        of_memory ? td_memory_naming_new(profile, options->inlined) : NULL;
    TdMemorySums *memory = of_memory ? td_memory_sums_new(profile) : NULL;
    TdAccumulator *accumulator = td_accumulator_new(
        profile, addresses, memory, counts_ticks(profile, time_events) ? ticks : NULL);
    const TdStage stages[] = {{td_memory_naming_handle, memory_naming},
                              {td_naming_handle, naming},
                              {td_accumulator_handle, accumulator}};
    Pass pass = {
        .profile = profile,
        .options = options,
        .filter = td_filters_any(&profile->filters) ? filter : NULL,
        .queue = td_queue_new(stages + !of_memory, G_N_ELEMENTS(stages) - !of_memory),
        .symbols = symbols,
        .gate = td_caller_gate_new(rules),
        .sleep_event = td_sleep_event(profile),
        .windows = td_windows_new(profile, of_memory ? sizeof(TdAccessMessage) : 0),
        .overlap = overlap,
        .data = of_memory ? td_data_map_new(profile->machine.arch) : NULL,
        .first_time = TD_NO_TIME,
        .identity = hash_setup(profile),
        .sets_idle_aside = sets_idle_aside(profile),
        .keeps_stacks = td_profile_stacks(profile) != NULL,
    };
    if (pass.keeps_stacks && !profile->machine.simulated)
        pass.check = td_stack_check_new(&profile->machine);
    pass.tasks = td_tasks_new(symbols, filter, pass.queue);
    pass.chains = td_stacks_new(symbols, pass.queue, pass.check);
    bool whole = read_records(&pass, reader, path, error);
    td_tasks_end(pass.tasks);
    td_queue_finish(pass.queue);
    td_accumulator_finish(accumulator);
    if (whole && addresses)
        td_charge_tallies(profile, &parts, naming, addresses);
    if (whole && td_parts_have(&parts, TD_LOCATIONS_SHAPE))
        td_address_sums_add_locations(addresses, profile);
    g_clear_pointer(&memory_naming, td_memory_naming_free);
    td_naming_free(naming);
    complete_profile(&pass, profile);
    profile->health[TD_HEALTH_OWN_RULES] = options->rule_files != NULL;
    td_find_workers(profile, pass.tasks, rules, ticks);

    td_caller_gate_free(pass.gate);
    td_stacks_free(pass.chains);
    g_clear_pointer(&pass.check, td_stack_check_free);
    g_clear_pointer(&pass.data, td_data_map_free);
    td_tasks_free(pass.tasks);
    td_windows_free(pass.windows);
    return whole;
}
