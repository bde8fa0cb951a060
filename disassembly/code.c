#include "disassembly/code.h"

#include "base/index.h"
#include "disassembly/disassembler.h"
#include "disassembly/flow.h"

#include <inttypes.h>
#include <stdlib.h>

/* Keeps the numbers of instructions and edges within 32 bits. */
#define MAX_BYTES (256U << 20)

enum {
    SPAN = 32
};

/* SPAN bytes of the parts, which for this are laid end to end. */
struct TdCodeSpan {
    uint32_t starts;   /* a bit for each byte at which an instruction begins */
    uint32_t n_before; /* instructions that begin in earlier spans */
};

static int by_address(const void *a, const void *b) {
    const TdCodePart *left = a, *right = b;
    return TD_COMPARE(left->address, right->address);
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
static void sweep(TdCode *code, const TdCodePart *part, size_t *room) {
    TdDisassembler *disassembler = code->disassembler;
    g_autofree bool *is_target = g_new0(bool, part->size);
    bool reached = true;
    for (size_t at = 0; at < part->size;) {
        TdCodePart rest = {part->address + at, part->bytes + at, part->size - at};
        TdInstruction next = td_disassemble(disassembler, rest, NULL);
        reached |= is_target[at];
        for (size_t inside = 1; !reached && inside < next.size; inside++)
            if (is_target[at + inside]) {
                rest.size = inside;
                next = td_disassemble(disassembler, rest, NULL);
            }
        if (reached && next.direct && next.target - part->address < part->size)
            is_target[next.target - part->address] = true;
        reached &= td_flow_continues(next.flow) && !next.junk;
        if (code->n_instructions == *room) {
            *room += part->size / 3 + 1; /* mostly enough at once */
            code->instructions = g_renew(TdInstruction, code->instructions, *room);
        }
        code->instructions[code->n_instructions++] = next;
        at += next.size;
    }
}

static void decode_parts(TdCode *code) {
    size_t size = 0, room = 0;
    for (size_t i = 0; i < code->n_parts; size += code->parts[i++].size)
        sweep(code, &code->parts[i], &room);
    code->instructions = g_renew(TdInstruction, code->instructions, code->n_instructions);

    size_t n_spans = size / SPAN + 1;
    code->spans = g_new0(struct TdCodeSpan, n_spans);
    for (size_t i = 0, at = 0; i < code->n_instructions; at += code->instructions[i++].size)
        code->spans[at / SPAN].starts |= 1U << at % SPAN;
    for (size_t i = 1; i < n_spans; i++)
        code->spans[i].n_before =
            code->spans[i - 1].n_before + __builtin_popcount(code->spans[i - 1].starts);
}

TdCode *td_code_new(const char *arch, const TdCodePart *parts, size_t n_parts,
                    const TdCodeBinary *binary, GError **error) {
    g_autoptr(TdCode) code = g_new0(TdCode, 1);
    code->disassembler = td_disassembler_for(arch, error);
    if (!code->disassembler || !copy_parts(code, parts, n_parts, error))
        return NULL;
    decode_parts(code);
    code->entry = td_code_find(code, parts[0].address);
    td_flow_analyse(code, binary);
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
    g_free(code->spans);
    g_free(code);
}

/* A function has few parts. */
uint32_t td_code_find(const TdCode *code, uint64_t address) {
    for (size_t i = 0, before = 0; i < code->n_parts; before += code->parts[i++].size) {
        if (address - code->parts[i].address >= code->parts[i].size)
            continue;
        size_t at = before + (address - code->parts[i].address);
        const struct TdCodeSpan *span = &code->spans[at / SPAN];
        return span->n_before + __builtin_popcount(span->starts << (SPAN - 1 - at % SPAN)) - 1;
    }
    return TD_CODE_NONE;
}

TdCodePart td_code_bytes(const TdCode *code, uint32_t instruction) {
    uint64_t address = code->instructions[instruction].address;
    const TdCodePart *part = code->parts;
    while (address - part->address >= part->size)
        part++;
    return (TdCodePart){address, part->bytes + (address - part->address),
                        code->instructions[instruction].size};
}

char *td_code_text(const TdCode *code, uint32_t instruction) {
    return td_disassemble_text(code->disassembler, td_code_bytes(code, instruction));
}
