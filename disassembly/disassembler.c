#include "disassembly/disassembler.h"

#include "disassembly/memo.h"

#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>
#include <string.h>

/* x86's limit. It also keeps a long run of prefixes from being read again at each of its bytes. */
#define LONGEST_INSTRUCTION 15

struct TdDisassembler {
    const TdSyntax *syntax;
    LLVMDisasmContextRef llvm;
    GHashTable *traits; /* by mnemonic */
    TdInstructionMemo *memo;
};

/* Held by each function that this file exports. */
G_LOCK_DEFINE_STATIC(disassemblers);

/* In the place of traits, for a word that is no mnemonic. */
#define PREFIX UINT32_MAX

/* LLVM allows this to be repeated. */
static void register_targets(void) {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86Disassembler();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64Disassembler();
}

static const TdSyntax *syntax_of(const char *arch) {
    if (td_word_in(arch, "x86_64 amd64"))
        return &td_syntax_x86_64;
    if (td_word_in(arch, "i?86"))
        return &td_syntax_i386;
    /* Instructions are little-endian even where data is not. */
    return td_word_in(arch, "aarch64 aarch64_be arm64") ? &td_syntax_arm64 : NULL;
}

static TdDisassembler *make_disassembler(const TdSyntax *syntax) {
    register_targets();
    LLVMDisasmContextRef llvm =
        LLVMCreateDisasmCPUFeatures(syntax->triple, "", syntax->features, NULL, 0, NULL, NULL);
    if (!llvm)
        return NULL;
    LLVMSetDisasmOptions(llvm, LLVMDisassembler_Option_PrintImmHex);
    TdDisassembler *disassembler = g_new(TdDisassembler, 1);
    *disassembler =
        (TdDisassembler){syntax, llvm, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         td_instruction_memo_new(syntax)};
    return disassembler;
}

TdDisassembler *td_disassembler_for(const char *arch, GError **error) {
    static GHashTable *by_syntax;
    const TdSyntax *syntax = arch ? syntax_of(arch) : NULL;
    G_LOCK(disassemblers);
    if (!by_syntax)
        by_syntax = g_hash_table_new(NULL, NULL);
    if (syntax && !g_hash_table_contains(by_syntax, syntax))
        g_hash_table_insert(by_syntax, (void *)syntax, make_disassembler(syntax));
    TdDisassembler *disassembler = g_hash_table_lookup(by_syntax, syntax);
    G_UNLOCK(disassemblers);
    if (!disassembler)
        g_set_error(error, TD_ERROR, TD_ERROR_UNSUPPORTED,
                    "cannot decode instructions of %s, only those of x86 and arm64",
                    arch ? arch : "an unknown architecture");
    return disassembler;
}

static uint32_t traits_of(TdDisassembler *disassembler, const char *word) {
    void *known;
    if (g_hash_table_lookup_extended(disassembler->traits, word, NULL, &known))
        return GPOINTER_TO_UINT(known);
    const TdSyntax *syntax = disassembler->syntax;
    uint32_t traits = td_word_in(word, syntax->prefixes) ? PREFIX : syntax->traits(word);
    g_hash_table_insert(disassembler->traits, g_strdup(word), GUINT_TO_POINTER(traits));
    return traits;
}

/* Splits at the commas outside brackets. */
static void split_operands(char *text, TdStatement *statement) {
    int n = 0;
    while (n < TD_MAX_OPERANDS && *(text += strspn(text, " \t"))) {
        statement->operands[n++] = text;
        for (int depth = 0; *text && (*text != ',' || depth); text++)
            depth += (*text == '(' || *text == '[' || *text == '{') -
                     (*text == ')' || *text == ']' || *text == '}');
        if (*text)
            *text++ = '\0';
    }
    statement->n_operands = n;
    while (n < TD_MAX_OPERANDS)
        statement->operands[n++] = "";
}

/* Gives the size, or 0 for junk. LLVM gives some prefixes as instructions of their own. */
static size_t read_statement(TdDisassembler *disassembler, TdCodePart from,
                             TdStatement *statement) {
    static const char separators[] = " \t\n;";
    size_t size = 0, limit = MIN(from.size, LONGEST_INSTRUCTION);
    char *prefixes_end = statement->buffer;
    while (size < limit) {
        char *text = prefixes_end + 1;
        size_t more = LLVMDisasmInstruction(disassembler->llvm, (uint8_t *)from.bytes + size,
                                            limit - size, from.address + size, text,
                                            statement->buffer + sizeof statement->buffer - text);
        if (!more || more > limit - size)
            break;
        size += more;
        while (*(text += strspn(text, separators))) {
            char *word = text;
            size_t length = strcspn(word, separators);
            text += length + (word[length] != '\0');
            word[length] = '\0';
            statement->traits = traits_of(disassembler, word);
            if (statement->traits != PREFIX) {
                *prefixes_end = '\0';
                statement->prefixes = statement->buffer;
                statement->mnemonic = word;
                split_operands(text, statement);
                return size;
            }
            memmove(prefixes_end, word, length);
            prefixes_end += length;
            *prefixes_end++ = ' ';
        }
    }
    return 0;
}

static TdControlFlow flow_of(uint32_t traits) {
    return traits & TD_TRAIT_CALL          ? TD_FLOW_CALL
           : traits & TD_TRAIT_JUMP        ? TD_FLOW_JUMP
           : traits & TD_TRAIT_CONDITIONAL ? TD_FLOW_CONDITIONAL
           : traits & TD_TRAIT_RETURN      ? TD_FLOW_RETURN
           : traits & TD_TRAIT_TRAP        ? TD_FLOW_TRAP
                                           : TD_FLOW_NEXT;
}

static TdInstructionKind kind_of(uint32_t traits) {
    const uint32_t branch = TD_TRAIT_CALL | TD_TRAIT_JUMP | TD_TRAIT_CONDITIONAL | TD_TRAIT_RETURN;
    const uint32_t other = TD_TRAIT_OTHER | TD_TRAIT_PADDING | TD_TRAIT_TRAP;
    return traits & TD_TRAIT_ATOMIC   ? TD_INSTRUCTION_ATOMIC
           : traits & TD_TRAIT_DIVIDE ? TD_INSTRUCTION_DIVIDE
           : traits & branch          ? TD_INSTRUCTION_BRANCH
           : traits & TD_TRAIT_READS  ? TD_INSTRUCTION_LOAD
           : traits & TD_TRAIT_WRITES ? TD_INSTRUCTION_STORE
           : traits & other           ? TD_INSTRUCTION_OTHER
           : traits & TD_TRAIT_FLOAT  ? TD_INSTRUCTION_FLOAT
                                      : TD_INSTRUCTION_INTEGER;
}

static TdInstruction decode(TdDisassembler *disassembler, TdCodePart from, TdStatement *statement) {
    TdInstruction instruction = {.address = from.address,
                                 .size = read_statement(disassembler, from, statement)};
    if (!instruction.size) {
        instruction.size = MIN(disassembler->syntax->unit, from.size);
        instruction.kind = TD_INSTRUCTION_OTHER;
        instruction.junk = true;
        return instruction;
    }
    uint32_t traits = disassembler->syntax->describe(statement, &instruction);
    instruction.kind = kind_of(traits);
    instruction.flow = flow_of(traits);
    instruction.reads_memory = traits & TD_TRAIT_READS;
    instruction.writes_memory = traits & TD_TRAIT_WRITES;
    instruction.computes &= instruction.kind == TD_INSTRUCTION_LOAD;
    instruction.float_arithmetic = traits & TD_TRAIT_ARITHMETIC;
    instruction.packed = instruction.vector_bits != 0;
    instruction.padding = traits & TD_TRAIT_PADDING;
    instruction.multiplies = traits & TD_TRAIT_MULTIPLY;
    instruction.fuses = traits & TD_TRAIT_FUSES;
    return instruction;
}

static TdEffect decode_effect(TdDisassembler *disassembler, TdCodePart from,
                              TdInstruction *instruction) {
    TdStatement statement;
    *instruction = decode(disassembler, from, &statement);
    TdEffect effect = TD_NO_EFFECT;
    if (instruction->kind != TD_INSTRUCTION_OTHER)
        disassembler->syntax->effect(&statement, instruction, &effect);
    return effect;
}

TdInstruction td_disassemble(TdDisassembler *disassembler, TdCodePart from, TdEffect *registers) {
    TdInstruction instruction;
    TdEffect fresh;
    G_LOCK(disassemblers);
    const TdEffect *effect = td_instruction_memo_find(disassembler->memo, from, &instruction);
    if (!effect) {
        fresh = decode_effect(disassembler, from, &instruction);
        fresh.constant = 0;
        td_instruction_memo_add(disassembler->memo, from, instruction, fresh);
        effect = &fresh;
    }
    if (registers)
        *registers = *effect;
    G_UNLOCK(disassemblers);
    return instruction;
}

TdInstruction td_disassemble_afresh(TdDisassembler *disassembler, TdCodePart from,
                                    TdEffect *effect) {
    TdInstruction instruction;
    G_LOCK(disassemblers);
    *effect = decode_effect(disassembler, from, &instruction);
    G_UNLOCK(disassemblers);
    return instruction;
}

char *td_disassemble_text(TdDisassembler *disassembler, TdCodePart from) {
    TdStatement statement;
    G_LOCK(disassemblers);
    TdInstruction instruction = decode(disassembler, from, &statement);
    G_UNLOCK(disassemblers);
    if (instruction.junk)
        return g_strdup("(bad)");
    GString *text = g_string_new(statement.prefixes);
    disassembler->syntax->print(&statement, &instruction, text);
    return g_string_free(text, false);
}
