#include "disassembly/code.h"
#include "disassembly/disassembler.h"
#include "disassembly/flow.h"

#include <inttypes.h>
#include <stdlib.h>

/* Keeps the numbers of instructions and edges within 32 bits. */
#define MAX_BYTES (256U << 20)

static int by_address(const void *a, const void *b) {
    const TdCodePart *left = a, *right = b;
    return (left->address > right->address) - (left->address < right->address);
}

static bool copy_parts(TdCode *code, const TdCodePart *parts, size_t n_parts, GError **error) {
    if (!n_parts || !parts[0].size)
        return td_fail(error, TD_ERROR_MALFORMED, "the function has no code");
    code->parts = g_new(TdCodePart, n_parts);
    size_t room = MAX_BYTES;
    for (size_t i = 0; i < n_parts; i++) {
        TdCodePart part = parts[i];
        if (part.size > room)
            return td_fail(error, TD_ERROR_LIMIT, "the function is larger than %u MiB",
                           MAX_BYTES >> 20);
        if (part.address > UINT64_MAX - part.size)
            return td_fail(error, TD_ERROR_MALFORMED, "the function runs past the last address");
        room -= part.size;
        part.bytes = g_memdup2(part.bytes, part.size);
        if (part.size)
            code->parts[code->n_parts++] = part;
    }
    qsort(code->parts, code->n_parts, sizeof *code->parts, by_address);
    for (size_t i = 1; i < code->n_parts; i++)
        if (code->parts[i].address - code->parts[i - 1].address < code->parts[i - 1].size)
            return td_fail(error, TD_ERROR_MALFORMED, "the function's parts overlap at %" PRIx64,
                           code->parts[i].address);
    return true;
}

/* Decodes from start to end, as objdump does. Data among the code can put that out of step, so
 * what nothing is known to reach may not run over the target of a branch that is reached. */
static void sweep(TdDisassembler *disassembler, const TdCodePart *part, GArray *instructions) {
    g_autofree bool *is_target = g_new0(bool, part->size);
    bool reached = true;
    for (size_t at = 0; at < part->size;) {
        TdCodePart rest = {part->address + at, part->bytes + at, part->size - at};
        TdInstruction next = td_disassemble(disassembler, rest);
        reached |= is_target[at];
        for (size_t inside = 1; !reached && inside < next.size; inside++)
            if (is_target[at + inside]) {
                rest.size = inside;
                next = td_disassemble(disassembler, rest);
            }
        if (reached && next.direct && next.target - part->address < part->size)
            is_target[next.target - part->address] = true;
        reached &= td_flow_continues(next.flow) && !next.junk;
        g_array_append_val(instructions, next);
        at += next.size;
    }
}

TdCode *td_code_new(const char *arch, const TdCodePart *parts, size_t n_parts,
                    const TdCodeBinary *binary, GError **error) {
    g_autoptr(TdCode) code = g_new0(TdCode, 1);
    code->disassembler = td_disassembler_for(arch, error);
    if (!code->disassembler || !copy_parts(code, parts, n_parts, error))
        return NULL;
    GArray *instructions = g_array_new(false, false, sizeof(TdInstruction));
    for (size_t i = 0; i < code->n_parts; i++)
        sweep(code->disassembler, &code->parts[i], instructions);
    code->n_instructions = instructions->len;
    code->instructions = (void *)g_array_free(instructions, false);
    code->entry = td_code_find(code, parts[0].address);
    td_flow_analyse(code, binary ? binary : &(TdCodeBinary){0});
    return g_steal_pointer(&code);
}

void td_code_free(TdCode *code) {
    if (!code)
        return;
    td_flow_clear(code);
    for (size_t i = 0; i < code->n_parts; i++)
        g_free((void *)code->parts[i].bytes);
    g_free(code->parts);
    g_free(code->instructions);
    g_free(code);
}

static int against_instruction(const void *key, const void *element) {
    uint64_t address = *(const uint64_t *)key;
    const TdInstruction *instruction = element;
    return address < instruction->address ? -1
                                          : address - instruction->address >= instruction->size;
}

uint32_t td_code_find(const TdCode *code, uint64_t address) {
    const TdInstruction *found = bsearch(&address, code->instructions, code->n_instructions,
                                         sizeof *found, against_instruction);
    return found ? (uint32_t)(found - code->instructions) : TD_CODE_NONE;
}

static int against_part(const void *key, const void *element) {
    uint64_t address = *(const uint64_t *)key;
    const TdCodePart *part = element;
    return address < part->address ? -1 : address - part->address >= part->size;
}

TdCodePart td_code_bytes(const TdCode *code, uint32_t instruction) {
    uint64_t address = code->instructions[instruction].address;
    const TdCodePart *part =
        bsearch(&address, code->parts, code->n_parts, sizeof *part, against_part);
    return (TdCodePart){address, part->bytes + (address - part->address),
                        code->instructions[instruction].size};
}

char *td_code_text(const TdCode *code, uint32_t instruction) {
    return td_disassemble_text(code->disassembler, td_code_bytes(code, instruction));
}
