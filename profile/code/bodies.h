/* The machine code of sampled functions, decoded when first asked for. A source function has a body
 * for each copy that the compiler made of it. */
#pragma once

#include "disassembly/code.h"
#include "profile/labels.h"
#include "symbols/symbols.h"

typedef struct TdBodies TdBodies;

/* A loop as rows know it. */
typedef struct TdNamedLoop {
    uint64_t address; /* of its header */
    uint32_t depth;
    const char *file; /* or NULL */
    uint32_t line;
    const struct TdNamedLoop *parent;
} TdNamedLoop;

typedef struct {
    TdBinary *binary;
    TdCode *code;
    TdNamedLoop *loops; /* see td_body_loop() */
} TdBody;

/* One thread at a time may use the bodies. */
TdBodies *td_bodies_new(void);
void td_bodies_free(TdBodies *bodies);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdBodies, td_bodies_free)

/* The body around `location`, and the instruction that covers it. NULL if its code cannot be read.
 */
TdBody *td_body_at(TdBodies *bodies, TdLocation location, uint32_t *instruction);

TdLocation td_body_location(const TdBody *body, uint32_t instruction);

/* Names one of the code's loops on first use, with those around it. NULL for TD_CODE_NONE. */
const TdNamedLoop *td_body_loop(TdBody *body, uint32_t loop);

/* Code outside all loops has its function's label. */
TdLabel td_loop_label(const TdSourceFrame *function, const char *dso, const TdNamedLoop *loop);
