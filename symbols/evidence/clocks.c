#include "symbols/evidence/clocks.h"

#include <linux/perf_event.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

enum {
    TICK = 10000000, /* files are dated by a clock that steps this coarsely at worst */
    DRIFT = 2000,    /* NTP slews the wall clock by at most one part in this many */
};

/* Keeps sums of times from overflowing, whatever a recording says. */
static int64_t limited(uint64_t time) {
    return (int64_t)MIN(time, UINT64_C(1) << 61);
}

static int64_t now(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * TD_SECOND + time.tv_nsec;
}

int64_t td_boot_time(void) {
    return now(CLOCK_REALTIME) - now(CLOCK_BOOTTIME);
}

bool td_is_this_host(const TdProvenance *provenance) {
    struct utsname host;
    return uname(&host) == 0 && g_str_equal(provenance->host, host.nodename);
}

bool td_is_running_release(const char *release) {
    struct utsname host;
    return uname(&host) == 0 && g_strcmp0(release, host.release) == 0;
}

/* No call reads the perf clock, so this has the kernel write a record: that of a page that this
 * thread maps. The time is the record's last field. */
static int64_t time_a_record(int event) {
    size_t page = (size_t)getpagesize();
    struct perf_event_mmap_page *ring =
        mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);
    if (ring == MAP_FAILED)
        return 0;
    munmap(mmap(NULL, page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), page);
    uint64_t end = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
    int64_t time = 0;
    if (end >= sizeof time && end <= page)
        memcpy(&time, (char *)ring + page + end - sizeof time, sizeof time);
    munmap(ring, 2 * page);
    return time;
}

typedef struct {
    int64_t perf; /* 0 if this user may not record */
    int64_t wall, monotonic;
    int64_t error; /* how long the reading took */
} Reading;

static void *read_clocks(void *result) {
    struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof attr,
        .config = PERF_COUNT_SW_DUMMY,
        .sample_type = PERF_SAMPLE_TIME,
        .exclude_kernel = true,
        .mmap_data = true,
        .sample_id_all = true,
    };
    int event = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    Reading *best = result;
    /* The thread may lose its CPU in the middle of one attempt. */
    for (int attempt = 0; event >= 0 && attempt < 3; attempt++) {
        Reading reading = {.monotonic = now(CLOCK_MONOTONIC), .wall = now(CLOCK_REALTIME)};
        reading.perf = time_a_record(event);
        reading.error = now(CLOCK_MONOTONIC) - reading.monotonic;
        if (!best->perf || reading.error < best->error)
            *best = reading;
    }
    if (event >= 0)
        close(event);
    return result;
}

static bool may_share_clock(const TdProvenance *provenance, uint64_t time) {
    return time && provenance->clock == TD_CLOCK_PERF && td_is_this_host(provenance) &&
           td_is_running_release(provenance->kernel_release);
}

/* Counts back from the present. A reboot or a suspension since then makes the result too late. */
static const Reading *date_by_this_boot(const TdProvenance *provenance, uint64_t time,
                                        int64_t *wall, int64_t *error) {
    static GOnce once = G_ONCE_INIT;
    static Reading present;
    if (!may_share_clock(provenance, time))
        return NULL;
    const Reading *reading = g_once(&once, read_clocks, &present);
    int64_t age = reading->perf - limited(time);
    *wall = reading->wall - age;
    *error = TICK + reading->error + ABS(age) / DRIFT;
    bool is_past = *wall - *error <= now(CLOCK_REALTIME);
    bool in_file = !provenance->file.modified || *wall - *error <= provenance->file.modified;
    return reading->perf && is_past && in_file ? reading : NULL;
}

/* Reading the perf clock takes the kernel some 20 ms. The monotonic clock is close enough to spare
 * most reports that, though never to refuse a file. */
static int64_t date_roughly(uint64_t time) {
    return now(CLOCK_REALTIME) - now(CLOCK_MONOTONIC) + limited(time);
}

static bool date_by_reference(const TdProvenance *provenance, uint64_t time, int64_t *wall) {
    *wall =
        limited(provenance->reference_wall) + limited(time) - limited(provenance->reference_time);
    return time && provenance->reference_time;
}

/* Archives keep only whole seconds, or even ones. */
static int64_t last_written(const TdProvenance *provenance) {
    int64_t modified = provenance->file.modified;
    return modified + (modified % TD_SECOND ? TICK : 2 * TD_SECOND);
}

/* A copy is written faster than the recording was, or is dated before its own birth. */
static bool is_original(const TdProvenance *provenance) {
    int64_t span = limited(provenance->last_sample) - limited(provenance->first_sample);
    return provenance->file.born && span > 0 &&
           provenance->file.modified - provenance->file.born >= span;
}

int64_t td_recording_end(const TdProvenance *provenance) {
    bool kept_its_date =
        provenance->file.modified && provenance->file.modified < provenance->file.born;
    return is_original(provenance) || kept_its_date ? last_written(provenance) : 0;
}

bool td_is_surely_after(const TdProvenance *provenance, int64_t wall, uint64_t time) {
    int64_t then, error;
    if (date_by_reference(provenance, time, &then))
        return wall > then + TICK;
    int64_t rest = time ? MAX(limited(provenance->last_sample) - limited(time), 0) : 0;
    if (provenance->file.modified && wall > last_written(provenance) - rest + rest / DRIFT)
        return true;
    int64_t roughly = date_roughly(time);
    if (wall < roughly - TD_SECOND - limited(time) / DRIFT ||
        wall < MIN(roughly, provenance->file.born))
        return false;
    return date_by_this_boot(provenance, time, &then, &error) && wall > then + error;
}

bool td_is_surely_before(const TdProvenance *provenance, int64_t wall, uint64_t time) {
    int64_t then, error;
    if (date_by_reference(provenance, time, &then))
        return wall < then - TICK;
    if (time && is_original(provenance) && wall < provenance->file.born - TICK)
        return true;
    if (provenance->file.born && wall > MAX(date_roughly(time) - TICK, provenance->file.born))
        return false;
    int64_t suspended = now(CLOCK_BOOTTIME) - now(CLOCK_MONOTONIC);
    return date_by_this_boot(provenance, time, &then, &error) && wall < then - error - suspended;
}

bool td_monotonic_offset(const TdProvenance *provenance, uint64_t time, int64_t *offset) {
    int64_t wall, error;
    const Reading *reading = date_by_this_boot(provenance, time, &wall, &error);
    *offset = reading ? reading->perf - reading->monotonic : 0;
    return reading || provenance->clock == TD_CLOCK_MONOTONIC;
}
