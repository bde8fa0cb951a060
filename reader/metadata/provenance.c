#include "reader/metadata/provenance.h"

#include <time.h>

static TdRecordingClock clock_of(const TdAttr *attr) {
    if (!(attr->sample_type & PERF_SAMPLE_TIME))
        return TD_CLOCK_NONE;
    if (!td_attr_has(attr, TD_ATTR_USE_CLOCKID))
        return TD_CLOCK_PERF;
    return attr->clock_id == CLOCK_MONOTONIC ? TD_CLOCK_MONOTONIC : TD_CLOCK_OTHER;
}

static void read_name(const TdMetadata *metadata, TdFeature feature, char *name, size_t size) {
    TdCursor cursor = td_feature(metadata, feature);
    g_autofree char *text = td_take_string(&cursor);
    g_strlcpy(name, text, size);
}

void td_read_provenance(const TdMetadata *metadata, TdRecordingInfo *info) {
    TdProvenance *provenance = &info->provenance;
    read_name(metadata, TD_FEATURE_HOSTNAME, provenance->host, sizeof provenance->host);
    read_name(metadata, TD_FEATURE_OSRELEASE, provenance->kernel_release,
              sizeof provenance->kernel_release);
    provenance->clock = clock_of(td_attr(metadata, 0));
    provenance->follows_command = info->workload && !info->machine.system_wide;

    TdCursor reference = td_feature(metadata, TD_FEATURE_CLOCK_DATA);
    td_take64(&reference); /* version and clock */
    provenance->reference_wall = (int64_t)td_take64(&reference);
    provenance->reference_time = td_take64(&reference);

    /* Both are 0 unless perf read the file again when it ended, which it does for build-ids. */
    TdCursor span = td_feature(metadata, TD_FEATURE_SAMPLE_TIME);
    provenance->first_sample = td_take64(&span);
    provenance->last_sample = td_take64(&span);
}
