/* One count in the text that perf stat prints. */
#pragma once

#include "reader/format.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define TD_DIGITS "0123456789"
#define TD_LONGEST_STAT_LINE ((size_t)2 * TD_MAX_NAME_LENGTH) /* a longer one is no count */

/* The texts of its fields, each NULL where absent. */
typedef struct {
    char *time;
    char *place; /* a CPU, core, socket or thread */
    char *cgroup;
    char *value;
    char *unit;
    char *event;
    char *run_time;
    char *percent;
} TdStatFields;

void td_stat_fields_clear(TdStatFields *fields);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TdStatFields, td_stat_fields_clear)

typedef struct {
    bool counted;
    bool starved; /* enabled, but it never had a counter */
    bool timed;
    uint64_t time;   /* nanoseconds */
    uint64_t value;  /* milliseconds become nanoseconds; other units are rounded */
    double rounding; /* what that took away, from -0.5 to 0.5 */
    double coverage;
    uint64_t running; /* nanoseconds; 0 if unknown */
} TdStatNumbers;

/* Takes a point or a comma as the decimal mark, whatever the locale. */
bool td_parse_stat_numbers(const TdStatFields *fields, TdStatNumbers *numbers, GError **error);

bool td_parse_stat_seconds(const char *text, uint64_t *nanoseconds, GError **error);

/* Whether `text` is one of the units that perf and the kernel's PMUs usually give. */
bool td_is_stat_unit(const char *text);

/* Whether `text` stands where perf has no count to give. */
bool td_is_stat_absence(const char *text);
