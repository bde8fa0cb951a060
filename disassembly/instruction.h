/* What is known of one machine instruction, on any architecture. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* An instruction that is several of these is the first of: atomic, divide, branch, load, store,
 * float, integer. So an addition from or to memory is a load, with `computes` set. */
typedef enum {
    TD_INSTRUCTION_LOAD,    /* reads memory; not lea, nop or a prefetch */
    TD_INSTRUCTION_STORE,   /* writes memory, and reads none */
    TD_INSTRUCTION_DIVIDE,  /* integer or floating-point, and square roots */
    TD_INSTRUCTION_ATOMIC,  /* lock, xchg with memory, exclusive loads and stores, LSE */
    TD_INSTRUCTION_BRANCH,  /* jumps, calls and returns */
    TD_INSTRUCTION_FLOAT,   /* any work on floating-point registers, with moves and comparisons */
    TD_INSTRUCTION_INTEGER, /* any work on integers, scalar or packed */
    TD_INSTRUCTION_OTHER,   /* nops, prefetches, fences, system instructions, junk */
    TD_INSTRUCTION_KINDS,
} TdInstructionKind;

typedef enum {
    TD_FLOW_NEXT,
    TD_FLOW_CALL,
    TD_FLOW_CONDITIONAL,
    TD_FLOW_JUMP,
    TD_FLOW_RETURN,
    TD_FLOW_TRAP,
} TdControlFlow;

/* As `vector_bits`: SVE and SME, whose width the CPU chooses. */
#define TD_VECTOR_SCALABLE 1

typedef struct {
    uint64_t address;
    uint64_t target; /* of a branch that is `direct` */
    uint8_t size;
    uint8_t kind; /* TdInstructionKind */
    uint8_t flow; /* TdControlFlow */
    bool direct : 1;
    bool reads_memory : 1;
    bool writes_memory : 1;
    /* A load that also calculates or compares. It may wait for its other operand, not memory. */
    bool computes : 1;
    /* Adds, multiplies, divides, or takes a root, minimum or maximum, whatever its kind. */
    bool float_arithmetic : 1;
    bool packed : 1;  /* float_arithmetic on several elements at once */
    bool padding : 1; /* a nop */
    bool junk : 1;    /* data, or an instruction that the decoder does not know */
    bool repeats : 1; /* can be interrupted half done, as rep movsb can */
    bool fuses : 1;   /* CPUs may join it with a conditional branch that follows */
    bool multiplies : 1;
    /* Where `packed`: 64 to 512, 8192 for an AMX tile, or TD_VECTOR_SCALABLE. Else 0. */
    uint16_t vector_bits;
} TdInstruction;

/* "load", "store", ... */
const char *td_instruction_kind_name(TdInstructionKind kind);
