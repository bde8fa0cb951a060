/* Where one binary's names come from: an ELF image, the kernel's table or a JIT's map. Each kind
 * begins its own structure with this one. Calls on one source never overlap. */
#pragma once

#include "symbols/search.h"
#include "symbols/unwind/rule.h"

typedef struct TdSource TdSource;

struct TdSource {
    TdBinaryStatus status;
    /* As td_binary_resolve, with the first frame zeroed. NULL if it has no names. */
    size_t (*resolve)(TdSource *source, uint64_t offset, TdDetail detail, TdSourceFrame *frames,
                      size_t limit);
    /* As td_binary_frame_rule. NULL if it has no rules. */
    TdFrameRule *(*frame_rule)(TdSource *source, uint64_t offset);
    /* Releases what the structure holds. May be NULL. */
    void (*clear)(TdSource *source);
};

/* A source without names, for the reason given. */
static inline TdSource *td_source_none(TdBinaryStatus status) {
    TdSource *source = g_new0(TdSource, 1);
    source->status = status;
    return source;
}

static inline void td_source_free(TdSource *source) {
    if (source && source->clear)
        source->clear(source);
    g_free(source);
}
