/* Lets a long output leave memory as it is made. */
#pragma once

#include <glib.h>

typedef struct TdSink {
    /* Writes `bytes` and empties it. The sink keeps any error for its owner to report. */
    void (*drain)(struct TdSink *sink, GString *bytes);
} TdSink;

/* For a writer to call wherever it will not look back at `out`. `sink` may be NULL. */
static inline void td_drain_if_full(TdSink *sink, GString *out) {
    static const size_t full = 1 << 17; /* few system calls, and still within the CPU's caches */
    if (sink && out->len >= full)
        sink->drain(sink, out);
}
