/* A function's machine code: its instructions, basic blocks and loops. Any bytes give a result,
 * in nearly linear time. One thread at a time may use a TdCode. */
#pragma once

#include "base/error.h"
#include "disassembly/instruction.h"

/* No instruction, block or loop. */
#define TD_CODE_NONE UINT32_MAX

typedef struct {
    uint64_t address;
    const uint8_t *bytes;
    size_t size;
} TdCodePart;

/* The binary around the function, asked only during td_code_new(). */
typedef struct {
    /* Copies `size` bytes, at most 8, of a jump table. False if the binary has none there. */
    bool (*read)(void *data, uint64_t address, void *bytes, size_t size);
    /* Of the function or PLT entry that starts at `address`. Calls of one could make false loops.
     */
    bool (*never_returns)(void *data, uint64_t address);
    void *data;
} TdCodeBinary;

/* Whether a mangled name, or NULL, is of a well-known function that never returns. An "@..." suffix
 * is ignored. */
bool td_name_never_returns(const char *name);

/* A call ends a block only if it never returns. */
typedef struct {
    uint32_t first, last; /* instructions */
    uint32_t loop;        /* the innermost, or TD_CODE_NONE */
} TdBasicBlock;

/* The neighbours of block b are blocks[starts[b]] up to blocks[starts[b + 1]], each once. */
typedef struct {
    uint32_t *starts;
    uint32_t *blocks;
} TdEdges;

/* Cycles that share a header are one loop. */
typedef struct {
    uint32_t header; /* the instruction that begins an iteration */
    uint32_t test;   /* the instruction whose source line best names the loop */
    uint32_t parent; /* a loop before this one, or TD_CODE_NONE */
    uint32_t depth;  /* from 1 */
    bool innermost;
    bool irreducible; /* it has ways in other than the header */
} TdLoop;

typedef struct {
    TdInstruction *instructions; /* by address; they cover every byte of every part */
    uint32_t *block_of;          /* for each instruction */
    uint32_t n_instructions;
    uint32_t entry; /* an instruction; not 0 if a cold part lies before it */

    TdBasicBlock *blocks; /* by address */
    uint32_t n_blocks;
    TdEdges successors, predecessors;

    TdLoop *loops;
    uint32_t n_loops;

    struct TdDisassembler *disassembler;
    TdCodePart *parts; /* copies, by address */
    size_t n_parts;
    struct TdCodeSpan *spans; /* the index of td_code_find() */
} TdCode;

/* `arch` is as uname prints it. The first part begins with the entry; the rest are cold parts.
 * Fails with TD_ERROR_UNSUPPORTED for an architecture other than x86 and
 * arm64, TD_ERROR_MALFORMED if the entry's part is empty or parts overlap, and TD_ERROR_LIMIT. */
TdCode *td_code_new(const char *arch, const TdCodePart *parts, size_t n_parts,
                    const TdCodeBinary *binary, GError **error);
void td_code_free(TdCode *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdCode, td_code_free)

/* The instruction that covers `address`, or TD_CODE_NONE. */
uint32_t td_code_find(const TdCode *code, uint64_t address);

/* The innermost loop around an instruction, or TD_CODE_NONE. */
static inline uint32_t td_code_loop_of(const TdCode *code, uint32_t instruction) {
    return code->blocks[code->block_of[instruction]].loop;
}

TdCodePart td_code_bytes(const TdCode *code, uint32_t instruction);

/* Close to objdump's: "jne 1a2b0", "mov 0x8(%rax),%rax", "(bad)". The caller frees it. */
char *td_code_text(const TdCode *code, uint32_t instruction);
