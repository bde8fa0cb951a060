/* Something that holds code. Its names are loaded once, by whichever thread needs them first.
 * Apart from naming, which symbols.h declares, it belongs to the thread that follows the recording.
 */
#pragma once

#include "symbols/kernel/kernel.h"

typedef enum {
    TD_BINARY_KIND_FILE,
    TD_BINARY_KIND_VDSO,
    TD_BINARY_KIND_JIT, /* anonymous memory, named by a map */
    TD_BINARY_KIND_JIT_DUMP,
    TD_BINARY_KIND_KERNEL,
    TD_BINARY_KIND_MODULE,
    TD_BINARY_KIND_FUNCTION, /* one function, named by its path: BPF */
} TdBinaryKind;

/* Marks an address in a JIT's memory that came from the process's parent. */
#define TD_INHERITED_MEMORY (UINT64_C(1) << 63)

/* What the binaries of one recording share. */
typedef struct {
    TdSymbolOptions options;
    TdKernel *kernel;
    GThreadPool *pool; /* runs td_binary_load */
    bool has_loader_mappings;
    bool has_run_jit;
    TdProvenance provenance;
    TdOutcome *outcome;
    uint64_t now; /* the latest time in the recording so far, or 0 */
} TdBinaryContext;

/* `path` is what td_binary_path gives. Strings are not copied. */
TdBinary *td_binary_new(TdBinaryContext *context, TdBinaryKind kind, const char *path,
                        const TdWanted *wanted);
/* Takes `resolver`. */
TdBinary *td_binary_of_jit_dump(TdBinaryContext *context, const char *path, TdResolver *resolver);
void td_binary_free(TdBinary *binary);

TdBinaryKind td_binary_kind(const TdBinary *binary);

/* These count until the binary is prefetched. */
void td_binary_note_mapping(TdBinary *binary, const TdMapping *mapping);
/* `inherited`, which may be NULL, names what the process's own map omits of inherited memory. */
void td_binary_note_process(TdBinary *binary, uint64_t began, TdBinary *inherited);
/* `status` is what came of looking for the process's jitdump. */
void td_binary_note_jit_dump(TdBinary *binary, TdBinaryStatus status);

/* Names given out before stay valid, but a build that turns out wrong is not used again. */
void td_binary_expect_build_id(TdBinary *binary, const TdBuildId *id);

/* Starts loading in the background, the first time. */
void td_binary_prefetch(TdBinary *binary);
void td_binary_load(TdBinary *binary);

/* The rule at an instruction, or NULL. The binary owns it. */
const TdFrameRule *td_binary_frame_rule(TdBinary *binary, uint64_t offset);
