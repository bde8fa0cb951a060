/* arm64 in LLVM's syntax: the destination comes first. */
#include "disassembly/syntax.h"

#include <inttypes.h>
#include <llvm/Config/llvm-config.h>
#include <stdlib.h>
#include <string.h>

enum {
    RELATIVE = TD_TRAIT_OWN << 0, /* a last operand that is a number is an offset from here */
    TESTS = TD_TRAIT_OWN << 1,    /* writes no register */
    REPEATS = TD_TRAIT_OWN << 2,
};

static const TdTraitRule rules[] = {
    {TD_TRAIT_CALL, "bl blr blra*"},
    {TD_TRAIT_JUMP | TESTS, "b br bra* b.al b.nv"},
    {TD_TRAIT_CONDITIONAL | TESTS, "b.* bc.* cbz cbnz tbz tbnz"},
    {RELATIVE, "b bl b.* bc.* cbz cbnz tbz tbnz adr adrp ldr ldrsw prfm"},
    {TD_TRAIT_RETURN | TESTS, "ret reta* eret*"},
    {TD_TRAIT_TRAP, "brk udf hlt"},
    {TD_TRAIT_PADDING, "nop"},
    {TD_TRAIT_OTHER, "prf* rprfm hint bti pac* aut* xpac* yield wf* sev* dmb dsb isb sb csdb esb "
                     "?sb *ssbb clrex svc hvc smc mrs msr sys* dc ic at tlbi smstart smstop"},
    {TD_TRAIT_READS, "ld* cpyf* cpyp* cpym* cpye*"},
    {TD_TRAIT_WRITES | TESTS, "st* cpyf* cpyp* cpym* cpye* setp* setm* sete* setg*"},
    {REPEATS, "cpyf* cpyp* cpym* cpye* setp* setm* sete* setg*"},
    {TD_TRAIT_ATOMIC, "ldx* ldax* stx* stlx*"},
    {TD_TRAIT_ATOMIC | TD_TRAIT_READS | TD_TRAIT_WRITES,
     "cas* swp* ldadd* ldclr* ldeor* ldset* ld?max* ld?min* stadd* stclr* steor* stset* st?max* "
     "st?min*"},
    {TD_TRAIT_DIVIDE, "?div ?divr fsqrt"},
    {TD_TRAIT_MULTIPLY, "*mul* *madd* *msub* *mla* *mls*"},
    {TD_TRAIT_FLOAT, "f* ?cvtf bfcvt* bfdot bfml* bfmmla bfmop*"},
    {TD_TRAIT_ARITHMETIC, "fadd* fsub* fmul* fnmul fdiv* fsqrt fmad* fmsub fmsb fnm* fml* fmmla "
                          "fmop* fmin* fmax* fabd fcadd fcmla frecp* frsqrt* fscale ftmad ftsmul "
                          "fdot bfdot bfml* bfmmla bfmop*"},
    {TD_TRAIT_FUSES | TESTS, "cmp cmn tst"},
    {TESTS, "ccm? fcmp* fccmp*"},
};

static size_t head_size(const uint8_t *bytes G_GNUC_UNUSED, size_t size G_GNUC_UNUSED) {
    return 4;
}

static uint32_t traits(const char *mnemonic) {
    return td_traits_of(mnemonic, rules, G_N_ELEMENTS(rules));
}

/* By the widest operand, since a reduction's result is a scalar. */
static uint16_t vector_bits(const TdStatement *statement) {
    uint16_t bits = 0;
    for (int i = 0; i < statement->n_operands; i++) {
        const char *operand = statement->operands[i], *shape = strchr(operand, '.');
        if (operand[0] == 'z')
            return TD_VECTOR_SCALABLE;
        if (operand[0] == 'v' && shape && !strchr(shape, '['))
            bits = MAX(bits, td_word_in(shape, ".2d .4s .8h .16b") ? 128 : 64);
    }
    return bits;
}

static uint64_t number(const char *operand) {
    return strtoull(operand + (operand[0] == '#'), NULL, 0);
}

/* The address that the last operand gives by its distance from the instruction. */
static bool relative_address(const TdStatement *statement, const TdInstruction *instruction,
                             uint64_t *address) {
    const char *last = statement->operands[MAX(statement->n_operands, 1) - 1];
    if (!(statement->traits & RELATIVE) || last[0] != '#' || statement->operands[1][0] == '[')
        return false;
    bool page = strcmp(statement->mnemonic, "adrp") == 0;
    *address = (instruction->address & (page ? ~0xfffULL : ~0ULL)) + number(last);
    return true;
}

static uint32_t describe(const TdStatement *statement, TdInstruction *instruction) {
    if (statement->traits & (TD_TRAIT_CALL | TD_TRAIT_JUMP | TD_TRAIT_CONDITIONAL))
        instruction->direct = relative_address(statement, instruction, &instruction->target);
    if (statement->traits & TD_TRAIT_ARITHMETIC)
        instruction->vector_bits = vector_bits(statement);
    instruction->repeats = statement->traits & REPEATS;
    return statement->traits;
}

/* x0 to x18, and the link register */
#define CALLER_SAVED 0x4007ffffU
#define SP 31

static int register_number(const char *text) {
    if (g_str_has_prefix(text, "sp"))
        return SP;
    if ((text[0] != 'x' && text[0] != 'w') || !g_ascii_isdigit(text[1]))
        return TD_NO_REGISTER;
    return (int)(strtoul(text + 1, NULL, 10) % 32);
}

/* A register with "sxtb #2", "lsl #3" or nothing to modify it, or else a number. */
static bool read_addend(const char *addend, const char *modifier, TdEffect *effect) {
    const char *amount = strchr(modifier, '#');
    effect->shift = amount ? number(amount) % 64 : 0;
    effect->index = register_number(addend);
    if (addend[0] == '#')
        effect->constant = number(addend) << effect->shift;
    if (td_word_in(modifier, "?xt?*")) {
        effect->is_signed = modifier[0] == 's';
        effect->width = modifier[3] == 'b'   ? 1
                        : modifier[3] == 'h' ? 2
                        : modifier[3] == 'w' ? 4
                                             : 0;
    }
    return !td_word_in(modifier, "?sr*") && (addend[0] == '#' || effect->index != TD_NO_REGISTER);
}

/* [base], [base, #offset] or [base, index, modifier] */
static void read_load(const TdStatement *statement, const char *address, TdEffect *effect) {
    effect->operation = TD_EFFECT_LOAD;
    effect->base = register_number(address + 1);
    const char *addend = strstr(address, ", "), *mnemonic = statement->mnemonic;
    if (addend)
        read_addend(addend + 2, "", effect);
    effect->read = td_register_bit(effect->base) | td_register_bit(effect->index);
    effect->is_signed = g_str_has_prefix(mnemonic, "ldrs");
    effect->width = td_word_in(mnemonic, "ldrb ldrsb")   ? 1
                    : td_word_in(mnemonic, "ldrh ldrsh") ? 2
                    : td_word_in(mnemonic, "ldrsw")      ? 4
                    : !td_word_in(mnemonic, "ldr")       ? 0
                    : statement->operands[0][0] == 'w'   ? 4
                                                         : 8;
}

static void effect_of(const TdStatement *statement, const TdInstruction *instruction,
                      TdEffect *effect) {
    const char *mnemonic = statement->mnemonic, *const *operands = statement->operands;
    const char *address = NULL;
    int results = statement->traits & TESTS ? 0 : td_word_in(mnemonic, "ldp* ldnp") ? 2 : 1;
    for (int i = 0; i < statement->n_operands; i++) {
        *(i < results ? &effect->written : &effect->read) |=
            td_register_bit(register_number(operands[i]));
        if (operands[i][0] != '[')
            continue;
        address = operands[i];
        if (i < statement->n_operands - 1 || g_str_has_suffix(address, "!"))
            effect->written |= td_register_bit(register_number(address + 1));
    }

    if (instruction->flow == TD_FLOW_CALL) {
        effect->written = CALLER_SAVED;
    } else if (instruction->reads_memory) {
        read_load(statement, address ? address : "[]", effect);
    } else if (td_word_in(mnemonic, "b.hi b.ls b.hs b.lo")) {
        effect->operation = TD_EFFECT_BOUND;
        effect->constant = td_word_in(mnemonic, "b.hi b.ls");
    } else if (td_word_in(mnemonic, "adr adrp")) {
        if (relative_address(statement, instruction, &effect->constant))
            effect->operation = TD_EFFECT_SUM;
    } else if (td_word_in(mnemonic, "br mov add")) {
        bool adds = mnemonic[0] == 'a';
        effect->base = adds ? register_number(operands[1]) : TD_NO_REGISTER;
        if (read_addend(operands[adds ? 2 : results], operands[3], effect))
            effect->operation = TD_EFFECT_SUM;
    } else if (td_word_in(mnemonic, "cmp subs and") && operands[results + 1][0] == '#') {
        effect->operation = mnemonic[0] == 'a' ? TD_EFFECT_MASK : TD_EFFECT_COMPARE;
        read_addend(operands[results + 1], operands[results + 2], effect);
    }
}

static void print(const TdStatement *statement, const TdInstruction *instruction, GString *text) {
    uint64_t address;
    bool relative = relative_address(statement, instruction, &address);
    g_string_append(text, statement->mnemonic);
    for (int i = 0; i < statement->n_operands; i++) {
        g_string_append(text, i ? ", " : " ");
        if (relative && i == statement->n_operands - 1)
            g_string_append_printf(text, "%" PRIx64, address);
        else
            g_string_append(text, statement->operands[i]);
    }
}

#if LLVM_VERSION_MAJOR >= 15
#define FEATURES "+all"
#else
#define FEATURES                                                                                   \
    "+v9.3a,+crypto,+sha3,+sm4,+fp16fml,+mte,+rand,+ls64,+f32mm,+f64mm,+sve2-aes,+sve2-bitperm,"   \
    "+sve2-sha3,+sve2-sm4,+sme,+sme-f64,+sme-i64"
#endif

const TdSyntax td_syntax_arm64 = {
    "aarch64", FEATURES, 4, "", head_size, traits, describe, effect_of, print,
};
