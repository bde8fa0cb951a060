/* LLVM's C interface gives an instruction only as text. Each architecture reads that text. */
#pragma once

#include "disassembly/instruction.h"

#include <glib.h>

#define TD_MAX_OPERANDS 8

typedef struct {
    const char *prefixes; /* "lock", "rep", ... or "" */
    const char *mnemonic;
    const char *operands[TD_MAX_OPERANDS]; /* "" past the last */
    int n_operands;
    uint32_t traits; /* of the mnemonic */
    char buffer[256];
} TdStatement;

typedef enum {
    TD_TRAIT_CALL = 1 << 0,
    TD_TRAIT_CONDITIONAL = 1 << 1,
    TD_TRAIT_JUMP = 1 << 2,
    TD_TRAIT_RETURN = 1 << 3,
    TD_TRAIT_TRAP = 1 << 4,
    TD_TRAIT_PADDING = 1 << 5,
    TD_TRAIT_OTHER = 1 << 6,
    TD_TRAIT_ATOMIC = 1 << 7,
    TD_TRAIT_DIVIDE = 1 << 8,
    TD_TRAIT_FLOAT = 1 << 9,
    TD_TRAIT_ARITHMETIC = 1 << 10, /* of floating point */
    TD_TRAIT_FUSES = 1 << 11,
    TD_TRAIT_READS = 1 << 12, /* memory, whatever the operands */
    TD_TRAIT_WRITES = 1 << 13,
    TD_TRAIT_MULTIPLY = 1 << 14,
    TD_TRAIT_OWN = 1 << 15, /* the first that is an architecture's own */
} TdTrait;

#define TD_NO_REGISTER (-1)

/* What an instruction does with general registers, as far as addresses depend on it. Its value is
 * constant + base + (index << shift), either register being optional. */
typedef struct {
    enum {
        TD_EFFECT_OPAQUE,
        TD_EFFECT_SUM,     /* the result, or a jump's destination, is the value */
        TD_EFFECT_LOAD,    /* it is, or depends on, the `width` bytes at the value */
        TD_EFFECT_MASK,    /* it is at most `constant` */
        TD_EFFECT_COMPARE, /* with `constant` */
        TD_EFFECT_BOUND,   /* a branch on unsigned order; `constant` is 1 if equal is in range */
    } operation;
    uint32_t written, read; /* a bit for each register */
    int base, index;
    uint8_t shift;
    uint8_t width;  /* of a load, or of a sum's index if that is narrowed */
    bool is_signed; /* those bytes */
    uint64_t constant;
} TdEffect;

#define TD_NO_EFFECT ((TdEffect){.base = TD_NO_REGISTER, .index = TD_NO_REGISTER})

typedef struct {
    const char *triple, *features;
    uint8_t unit;         /* the size of the shortest instruction */
    const char *prefixes; /* words that may stand before a mnemonic, for td_word_in() */
    /* How many bytes from an instruction's start settle all of it but its constants, or 0 if that
     * is not known. Too many does no harm, except that a branch's head must end where its offset
     * begins, or else hold the whole offset. Reads at most `size` bytes, and may give more. */
    size_t (*head_size)(const uint8_t *bytes, size_t size);
    uint32_t (*traits)(const char *mnemonic);
    /* Adds what the operands tell, and returns the traits as they then stand. */
    uint32_t (*describe)(const TdStatement *statement, TdInstruction *instruction);
    void (*effect)(const TdStatement *statement, const TdInstruction *instruction,
                   TdEffect *effect);
    void (*print)(const TdStatement *statement, const TdInstruction *instruction, GString *text);
} TdSyntax;

extern const TdSyntax td_syntax_x86_64, td_syntax_i386, td_syntax_arm64;

/* Whether `word` matches one of the patterns, which spaces separate. In them `?` is any character,
 * and a `*` at either end is any text. */
bool td_word_in(const char *word, const char *patterns);

typedef struct {
    uint32_t traits;
    const char *patterns;
} TdTraitRule;

/* The traits of all the rules that match. */
uint32_t td_traits_of(const char *mnemonic, const TdTraitRule *rules, size_t n_rules);

static inline uint32_t td_register_bit(int number) {
    return number == TD_NO_REGISTER ? 0 : 1U << number;
}
