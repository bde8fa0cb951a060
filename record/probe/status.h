/* The exit statuses of tdreport-probe. */
#pragma once

enum {
    TD_PROBE_RUNS,
    TD_PROBE_DOES_NOT_RUN, /* the kernel refuses the group, or never schedules it */
    TD_PROBE_CANNOT_TELL,
};
