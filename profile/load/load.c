#include "profile/load/load.h"

#include "base/error.h"
#include "profile/load/counting.h"
#include "profile/load/sampling.h"

#include <string.h>

/* Reads the whole recording once more, since few files say when their samples begin and end. */
static bool find_span(const char *path, TdFilter *filter, GError **error) {
    if (strcmp(path, "-") == 0 || (g_file_test(path, G_FILE_TEST_EXISTS) &&
                                   !g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR)))
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "--time in percent cannot be used on a stream; give seconds, or a file");
    g_autoptr(TdReader) reader = td_reader_open(path, error);
    if (!reader)
        return false;
    uint64_t first = TD_NO_TIME;
    uint64_t last = 0;
    /* A fault is reported by the pass that follows. */
    for (const TdRecord *record; (record = td_reader_next(reader, NULL));) {
        if (record->type == TD_RECORD_SAMPLE && record->time != TD_NO_TIME) {
            first = MIN(first, record->time);
            last = MAX(last, record->time);
        }
    }
    td_filter_set_span(filter, MIN(first, last), last);
    return true;
}

/* Beside -p or -a, a command may only set the duration. */
static bool runs_the_program(const TdRecordingInfo *info) {
    return info->workload && info->workload[0] && !info->machine.attached &&
           !(info->machine.system_wide && g_str_equal(td_base_name(info->workload[0]), "sleep"));
}

static TdProfile *begin_profile(const char *path, const TdRecordingInfo *info,
                                const TdLoadOptions *options) {
    TdProfile *profile = td_profile_new(&info->machine, info->events, info->n_events);
    profile->inlined = options->inlined;
    td_filters_add(&profile->filters, &options->filters);
    if (runs_the_program(info))
        profile->program = g_path_get_basename(info->workload[0]);
    g_autofree char *name = g_path_get_basename(path);
    td_profile_add_source(profile, name);
    return profile;
}

TdProfile *td_profile_load(const char *path, const TdLoadOptions *options, GError **error) {
    g_autoptr(TdFilter) filter = td_filter_new(&options->filters, error);
    if (!filter || (td_filter_needs_span(filter) && !find_span(path, filter, error)))
        return NULL;
    g_autoptr(TdReader) reader = td_reader_open(path, error);
    if (!reader)
        return NULL;

    g_autoptr(TdProfile) profile = begin_profile(path, td_reader_info(reader), options);
    if (td_profile_is_counting(profile)
            ? !td_load_counts(reader, profile, error)
            : !td_load_samples(reader, path, options, filter, profile, error))
        return NULL;
    const TdRecordingInfo *info = td_reader_info(reader);
    profile->health[TD_HEALTH_TRUNCATED] = info->truncated;
    profile->health[TD_HEALTH_TRACE_GAPS] = info->trace_gaps;
    profile->health[TD_HEALTH_TRACE_COLLISIONS] = info->trace_collisions;
    profile->health[TD_HEALTH_GUESSED_THREADS] = info->guessed_threads;
    return g_steal_pointer(&profile);
}
