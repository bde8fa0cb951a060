#include "check/skid.h"

#include "base/index.h"
#include "check/workload.h"
#include "reader/reader.h"
#include "record/spelling.h"

/* A miss comes in every other lap, so there is a sample in about a million cycles. */
enum {
    MISSES_IN_PERIOD = 250
};

static const TdModelEvent *find_mispredicts(const TdCorePlan *core) {
    for (size_t i = 0; i < core->model->n_events; i++)
        if (g_strcmp0(core->model->events[i].generic, "branch-misses") == 0)
            return &core->model->events[i];
    return NULL;
}

static int by_value(const void *a, const void *b) {
    return TD_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* A sample outside the sled is at the branch, or in the few instructions before the sled. */
static bool read_skid(const char *path, TdSled sled, TdSkid *skid, GError **error) {
    g_autoptr(TdReader) reader = td_reader_open(path, error);
    if (!reader)
        return false;
    g_autoptr(GArray) distances = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (const TdRecord *record; (record = td_reader_next(reader, NULL));) {
        if (record->type != TD_RECORD_SAMPLE)
            continue;
        uint64_t distance = (record->sample.ip - sled.start) / sled.instruction_size;
        distance = distance <= TD_SLED_LENGTH ? distance : 0;
        g_array_append_val(distances, distance);
    }
    g_array_sort(distances, by_value);
    if (distances->len >= TD_FEWEST_SAMPLES)
        *skid = (TdSkid){distances->len, g_array_index(distances, uint64_t, distances->len / 2),
                         g_array_index(distances, uint64_t, distances->len * 9 / 10)};
    return true;
}

bool td_measure_skid(const TdHost *host, const TdCorePlan *core, const TdCheckOptions *options,
                     double seconds, TdSkid *skid, GError **error) {
    const TdModelEvent *event = find_mispredicts(core);
    g_autoptr(GPtrArray) group = g_ptr_array_new();
    g_ptr_array_add(group, (void *)event);
    if (!event || !td_run_sled(0).instruction_size ||
        td_try_group(host, core, group) != TD_TRIAL_PASSED)
        return true;

    g_auto(TdScratchFile) file = {0};
    if (!td_scratch_open(&file, error))
        return false;
    double period = MISSES_IN_PERIOD / event->most_per_cycle;
    TdGroupStyle style = {
        .periods = {.level_1 = period, .usual = period}, .user_only = true, .precise = true};
    g_autofree char *spelled = td_spell_group(core, group, &style);
    const char *words[] = {options->perf,        "record", "-o",    file.path,
                           TD_WITHOUT_BUILD_IDS, "-e",     spelled, NULL};
    g_autofree char *work = td_size_sled(seconds);
    g_autofree char *line = td_run_workload((char **)words, work, error);
    TdSled sled = {0};
    return line && (!td_read_sled(line, &sled) || read_skid(file.path, sled, skid, error));
}
