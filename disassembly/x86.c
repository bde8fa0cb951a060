/* x86 in LLVM's AT&T syntax: the destination comes last, and mnemonics end in a size. */
#include "disassembly/syntax.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    NO_ACCESS = TD_TRAIT_OWN << 0, /* its memory operand is only an address */
    MOVES = TD_TRAIT_OWN << 1,     /* copies, and calculates nothing */
    SETS = TD_TRAIT_OWN << 2,      /* calculates its last operand without reading it */
    TESTS = TD_TRAIT_OWN << 3,     /* reads its last operand without writing it */
    STRING = TD_TRAIT_OWN << 4,
    EXCHANGES = TD_TRAIT_OWN << 5,
    PACKED = TD_TRAIT_OWN << 6,
};

static const TdTraitRule rules[] = {
    {TD_TRAIT_CALL | TESTS, "call* lcall*"},
    {TD_TRAIT_JUMP | TESTS, "jmp* ljmp*"},
    {TD_TRAIT_CONDITIONAL, "j* loop* xbegin*"},
    {TD_TRAIT_RETURN, "ret* lret* iret* sysret* sysexit* uiret"},
    {TD_TRAIT_TRAP | NO_ACCESS, "ud0* ud1* ud2* int3"},
    {TD_TRAIT_PADDING | NO_ACCESS, "nop*"},
    {NO_ACCESS | SETS, "lea?"},
    {TD_TRAIT_OTHER | NO_ACCESS, "*prefetch* vgatherpf* vscatterpf* clflush* clwb cldemote invlpg* "
                                 "bnd*"},
    {TD_TRAIT_OTHER,
     "endbr* ?fence pause hlt sys* int int1 into cpuid rdtsc* rdp* rdrand* rdseed* rdmsr wrmsr "
     "rd?sbase* wr?sbase* wrpkru rdssp* incssp* xgetbv xsetbv xend xabort xtest vzero* *emms wait "
     "fnop fninit fnclex cli sti cld std clac stac swapgs serialize *monitor* *mwait* tpause "
     "tilerelease vmcall vmmcall in? out? wbinvd"},
    {TD_TRAIT_DIVIDE, "div* idiv* vdiv* fdiv* fidiv* fprem* sqrt* vsqrt* fsqrt"},
    {TD_TRAIT_MULTIPLY, "*mul* *madd* *msub*"},
    {TD_TRAIT_FUSES, "cmp? test? add? sub? and? or? xor? inc? dec?"},
    {EXCHANGES, "xchg*"},
    {STRING, "movs? cmps? lods? stos? scas? ins? outs?"},
    {TD_TRAIT_READS, "pop? popf? popa? leave movs? xlatb"},
    {TD_TRAIT_WRITES, "push* enter maskmov* vmaskmovdqu"},
    {MOVES, "mov* vmov* kmov* *pmov* *broadcast* *gather* *scatter* *maskmov* *lddqu *expand* "
            "*compress* *extract* *pextr* *pinsr* vinsert* insertps push* pop? popf? leave lods? "
            "stos? fld* fild* fst* fist* fnst* fbstp *save* *rstor* *mxcsr tileload* tilestore* "
            "??tilecfg"},
    {SETS, "set* vcvtps2ph sgdt* sidt* sldt* str? smsw*"},
    {TESTS, "cmp? test? bt? push* mul? div? idiv? fld* fild* fbld fadd* fiadd* fsub* fisub* fmul* "
            "fimul* fdiv* fidiv* fcom* ficom* *rstor* *ldmxcsr ldtilecfg lgdt* lidt* lldt* ltr? "
            "ver? outs?"},
};

/* With a format such as ps or sd at the end, these are arithmetic. */
static const char arithmetic[] = "add* sub* mul* div* sqrt* min* max* hadd* hsub* rcp* rsqrt* dp* "
                                 "fmadd* fmsub* fnmadd* fnmsub* fmulc* fcm* scalef* exp2* 4f*";

static uint32_t float_traits(const char *mnemonic) {
    if (mnemonic[0] == 'f') /* x87 */
        return TD_TRAIT_FLOAT |
               (td_word_in(mnemonic, "*add* *sub* *mul* *div* fsqrt fprem* fscale fsin* fcos *tan "
                                     "f2xm1 fyl2x*")
                    ? TD_TRAIT_ARITHMETIC
                    : 0);
    if (td_word_in(mnemonic, "tdp* tcmm*")) /* AMX */
        return td_word_in(mnemonic, "*ps") ? TD_TRAIT_FLOAT | TD_TRAIT_ARITHMETIC | PACKED : 0;
    const char *stem = mnemonic + (mnemonic[0] == 'v');
    /* Packed integers begin with p, and some end as a format does: pminsd. */
    if (stem[0] == 'p' && !td_word_in(stem, "permp? perm??p? permil2p? perm2f128"))
        return 0;
    if (!td_word_in(stem, "*ps *pd *ph *ss *sd *sh cvt* *f128 *f32x? *f64x? mov?dup mov??dup"))
        return 0;
    if (!td_word_in(stem, arithmetic))
        return TD_TRAIT_FLOAT;
    return TD_TRAIT_FLOAT | TD_TRAIT_ARITHMETIC | (td_word_in(stem, "*p?") ? PACKED : 0);
}

static uint32_t traits(const char *mnemonic) {
    uint32_t found = td_traits_of(mnemonic, rules, G_N_ELEMENTS(rules)) | float_traits(mnemonic);
    /* The patterns for strings also fit SSE's movss, movsd and cmpsd. */
    if (found & STRING && found & TD_TRAIT_FLOAT)
        found &= ~(STRING | TD_TRAIT_READS);
    return found;
}

/* With REX, which on i386 is an instruction of its own and only makes the head longer. */
static bool is_prefix(uint8_t byte) {
    return (byte & 0xf0) == 0x40 || (byte & 0xe7) == 0x26 || (byte & 0xfc) == 0x64 ||
           byte == 0xf0 || byte == 0xf2 || byte == 0xf3;
}

/* The prefixes, the opcode, ModRM and SIB. Only branches and a few common opcodes are known to
 * lack ModRM: for others the next byte is taken in, whatever it is. */
static size_t head_size(const uint8_t *bytes, size_t size) {
    size_t at = 0;
    while (at < size && is_prefix(bytes[at]))
        at++;
    if (at + 1 >= size)
        return 0;
    switch (bytes[at++]) {
    case 0x50 ... 0x5f: /* push, pop */
    case 0x70 ... 0x7f: /* conditional jumps */
    case 0x90:          /* nop */
    case 0xb0 ... 0xbf: /* mov of a constant */
    case 0xc3:          /* ret */
    case 0xe0 ... 0xe3: /* loop */
    case 0xe8 ... 0xeb: /* call, jmp */
        return at;
    case 0x0f:
        if ((bytes[at] & 0xf0) == 0x80) /* conditional jumps */
            return at + 1;
        if (bytes[at] == 0x0f) /* 3DNow! has its opcode last */
            return 0;
        at += bytes[at] == 0x38 || bytes[at] == 0x3a ? 2 : 1;
        break;
    case 0xc5: /* VEX */
        at += 2;
        break;
    case 0xc4: /* long VEX */
    case 0x8f: /* XOP */
        at += 3;
        break;
    case 0x62: /* EVEX */
        at += 4;
        break;
    case 0xd5: /* REX2 */
        return 0;
    default:
        break;
    }
    bool has_sib = at < size && bytes[at] < 0xc0 && (bytes[at] & 7) == 4;
    return at + 1 + has_sib;
}

static bool is_memory(const char *operand) {
    operand += operand[0] == '*';
    if (operand[0] == '%')
        return operand[1] && operand[2] == 's' && operand[3] == ':';
    return operand[0] && operand[0] != '$' && operand[0] != '{';
}

static int memory_operand(const TdStatement *statement) {
    for (int i = statement->n_operands - 1; i >= 0; i--)
        if (is_memory(statement->operands[i]) && strcmp(statement->operands[i], "(%dx)") != 0)
            return i;
    return -1;
}

static uint16_t vector_bits(const TdStatement *statement) {
    const char *result = statement->operands[MAX(statement->n_operands, 1) - 1];
    return g_str_has_prefix(result, "%tmm")   ? 8192
           : g_str_has_prefix(result, "%zmm") ? 512
           : g_str_has_prefix(result, "%ymm") ? 256
                                              : 128;
}

static uint32_t memory_traits(const TdStatement *statement, uint32_t found) {
    int memory = found & NO_ACCESS ? -1 : memory_operand(statement);
    if (memory < 0)
        return 0;
    if (found & EXCHANGES || strstr(statement->prefixes, "lock"))
        return TD_TRAIT_ATOMIC | TD_TRAIT_READS | TD_TRAIT_WRITES;
    if (memory < statement->n_operands - 1 || found & TESTS ||
        g_str_has_prefix(statement->mnemonic, "imul"))
        return TD_TRAIT_READS;
    return found & (MOVES | SETS) ? TD_TRAIT_WRITES : TD_TRAIT_READS | TD_TRAIT_WRITES;
}

static uint32_t describe(const TdStatement *statement, TdInstruction *instruction) {
    uint32_t found = statement->traits;
    const char *first = statement->operands[0];
    if (found & (TD_TRAIT_CALL | TD_TRAIT_JUMP | TD_TRAIT_CONDITIONAL) &&
        (first[0] == '-' || g_ascii_isdigit(first[0]))) {
        instruction->direct = true;
        instruction->target = instruction->address + instruction->size + strtoull(first, NULL, 0);
        return found;
    }
    instruction->computes = !(found & MOVES);
    instruction->repeats = found & STRING && strstr(statement->prefixes, "rep");
    if (found & PACKED)
        instruction->vector_bits = vector_bits(statement);
    return found | memory_traits(statement, found);
}

enum {
    RAX = 0,
    RDX = 2
};
/* rax, rcx, rdx, rsi, rdi and r8 to r11 */
#define CALLER_SAVED 0x0fc7U

/* The general register, of any width, that `text` begins with. */
static int register_number(const char *text) {
    static const char *const names[] = {"ax al ah", "cx cl ch", "dx dl dh", "bx bl bh",
                                        "sp",       "bp",       "si",       "di"};
    if (*text++ != '%')
        return TD_NO_REGISTER;
    if (text[0] == 'r' && g_ascii_isdigit(text[1]))
        return (int)(strtoul(text + 1, NULL, 10) % 32);
    char name[3] = "";
    g_strlcpy(name, text + (text[0] == 'r' || text[0] == 'e'), sizeof name);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (td_word_in(name, names[i]))
            return (int)i;
    return TD_NO_REGISTER;
}

/* displacement(base,index,scale) */
static void read_address(const char *operand, const TdInstruction *instruction, TdEffect *effect) {
    operand += operand[0] == '*';
    const char *segment_end = strchr(operand, ':');
    char *rest;
    effect->constant = strtoull(segment_end ? segment_end + 1 : operand, &rest, 0);
    if (*rest != '(')
        return;
    if (g_str_has_prefix(rest, "(%rip"))
        effect->constant += instruction->address + instruction->size;
    effect->base = register_number(rest + 1);
    if (!(rest = strchr(rest, ',')))
        return;
    effect->index = register_number(rest + 1);
    if ((rest = strchr(rest + 1, ',')))
        effect->shift = g_bit_storage(strtoul(rest + 1, NULL, 0)) - 1;
}

static void read_registers(const TdStatement *statement, TdEffect *effect) {
    const char *mnemonic = statement->mnemonic;
    int n = statement->n_operands;
    for (int i = 0; i < n; i++) {
        uint32_t bit = td_register_bit(register_number(statement->operands[i]));
        if (i == n - 1 ? !(statement->traits & TESTS) : statement->traits & EXCHANGES)
            effect->written |= bit;
        if (i < n - 1 || (n < 3 && !(statement->traits & (MOVES | SETS))))
            effect->read |= bit;
    }
    if (statement->traits & TD_TRAIT_CALL)
        effect->written = CALLER_SAVED;
    else if (n == 1 && td_word_in(mnemonic, "mul? imul? div? idiv?"))
        effect->written = 1U << RAX | 1U << RDX;
}

static void effect_of(const TdStatement *statement, const TdInstruction *instruction,
                      TdEffect *effect) {
    const char *mnemonic = statement->mnemonic, *source = statement->operands[0];
    source += source[0] == '*';
    read_registers(statement, effect);
    int memory = instruction->direct ? -1 : memory_operand(statement);
    bool immediate = source[0] == '$';
    if (immediate)
        effect->constant = strtoull(source + 1, NULL, 0);

    if (td_word_in(mnemonic, "ja jbe jae jb")) {
        effect->operation = TD_EFFECT_BOUND;
        effect->constant = td_word_in(mnemonic, "ja jbe");
    } else if (memory >= 0) {
        uint64_t compared = effect->constant;
        read_address(statement->operands[memory], instruction, effect);
        effect->read |= td_register_bit(effect->base) | td_register_bit(effect->index);
        if (immediate && td_word_in(mnemonic, "cmp?")) {
            effect->operation = TD_EFFECT_COMPARE;
            effect->constant = compared;
        } else if (instruction->reads_memory) {
            effect->operation = TD_EFFECT_LOAD;
            /* Tables hold addresses, or else offsets, which are signed. */
            effect->width = td_word_in(mnemonic, "movq jmpq")          ? 8
                            : td_word_in(mnemonic, "movl movslq jmpl") ? 4
                                                                       : 0;
            effect->is_signed = true;
        } else if (statement->traits & NO_ACCESS) {
            effect->operation = TD_EFFECT_SUM;
        }
    } else if (immediate && td_word_in(mnemonic, "cmp? and?")) {
        effect->operation = mnemonic[0] == 'c' ? TD_EFFECT_COMPARE : TD_EFFECT_MASK;
    } else if (td_word_in(mnemonic, "movzb?")) {
        effect->operation = TD_EFFECT_MASK;
        effect->constant = UINT8_MAX;
    } else if (td_word_in(mnemonic, "movq movl movabsq movslq jmp? add? sub?")) {
        effect->base = register_number(source);
        if (mnemonic[0] == 's')
            effect->constant = -effect->constant;
        if (mnemonic[0] == 'a' || mnemonic[0] == 's')
            effect->index = register_number(statement->operands[1]);
        if (immediate || (effect->base != TD_NO_REGISTER && mnemonic[0] != 's'))
            effect->operation = TD_EFFECT_SUM;
    }
}

/* objdump leaves out the size where a register shows it, or where there is no choice. */
static bool size_is_evident(const TdStatement *statement) {
    if (td_word_in(statement->mnemonic, "callq retq jmpq pushq popq calll retl jmpl pushl popl"))
        return true;
    if (statement->traits & TD_TRAIT_FLOAT || !td_word_in(statement->mnemonic, "*b *w *l *q") ||
        !td_word_in(statement->mnemonic,
                    "mov? movabs? movbe? lea? add? adc? sub? sbb? and? andn? or? xor? not? neg? "
                    "inc? dec? cmp? test? mul? mulx? imul? div? idiv? sh?? sa?? ro?? sh?d? sh?x? "
                    "sarx? rorx? bt? bt?? bs?? bswap? ?zcnt? popcnt? bls?? blsmsk? bzhi? cmov* "
                    "xchg? xadd? cmpxchg? stos? lods? scas?"))
        return false;
    bool evident = false, shifts = td_word_in(statement->mnemonic, "sh?? sa?? ro??");
    for (int i = 0; i < statement->n_operands; i++) {
        if (strstr(statement->operands[i], "mm"))
            return false;
        evident |= register_number(statement->operands[i]) != TD_NO_REGISTER &&
                   !(shifts && i < statement->n_operands - 1);
    }
    return evident;
}

static void print(const TdStatement *statement, const TdInstruction *instruction, GString *text) {
    g_string_append(text, statement->mnemonic);
    g_string_truncate(text, text->len - size_is_evident(statement));
    if (instruction->direct) {
        g_string_append_printf(text, " %" PRIx64, instruction->target);
        return;
    }
    for (int i = 0; i < statement->n_operands; i++)
        g_string_append_printf(text, "%c%s", i ? ',' : ' ', statement->operands[i]);
    int memory = memory_operand(statement);
    if (memory >= 0 && strstr(statement->operands[memory], "(%rip)")) {
        TdEffect address = {0};
        read_address(statement->operands[memory], instruction, &address);
        g_string_append_printf(text, " # %" PRIx64, address.constant);
    }
}

static const char prefixes[] =
    "lock rep repne notrack data16 data32 addr16 addr32 rex64 xacquire xrelease cs ds "
    "es fs gs ss {*";

const TdSyntax td_syntax_x86_64 = {
    "x86_64", "", 1, prefixes, head_size, traits, describe, effect_of, print,
};
const TdSyntax td_syntax_i386 = {
    "i386", "", 1, prefixes, head_size, traits, describe, effect_of, print,
};
