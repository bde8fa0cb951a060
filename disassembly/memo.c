#include "disassembly/memo.h"

#include "base/index.h"

enum {
    N_ENTRIES = 1 << 14
};

typedef struct {
    uint64_t key;              /* a 1, and then the head's bytes */
    TdInstruction instruction; /* its target is what it would be at address 0 with no offset */
    TdEffect effect;
} Entry;

struct TdInstructionMemo {
    const TdSyntax *syntax;
    Entry entries[N_ENTRIES];
};

TdInstructionMemo *td_instruction_memo_new(const TdSyntax *syntax) {
    TdInstructionMemo *memo = g_new0(TdInstructionMemo, 1);
    memo->syntax = syntax;
    return memo;
}

/* 0 if the head is unknown, cut short, or too long for a key. */
static size_t read_head(const TdInstructionMemo *memo, TdCodePart from, uint64_t *key) {
    size_t size = memo->syntax->head_size(from.bytes, MIN(from.size, sizeof *key));
    if (size > from.size || size >= sizeof *key)
        return 0;
    *key = 1;
    for (size_t i = 0; i < size; i++)
        *key = *key << 8 | from.bytes[i];
    return size;
}

/* What follows a branch's head is a signed, little-endian offset. */
static uint64_t branch_offset(TdCodePart from, size_t head, size_t size) {
    uint64_t offset = size > head && from.bytes[size - 1] >= 0x80 ? UINT64_MAX : 0;
    while (size-- > head)
        offset = offset << 8 | from.bytes[size];
    return offset;
}

const TdEffect *td_instruction_memo_find(const TdInstructionMemo *memo, TdCodePart from,
                                         TdInstruction *found) {
    uint64_t key = 0;
    size_t head = read_head(memo, from, &key);
    const Entry *entry = &memo->entries[td_hash_mix(key, 1) % N_ENTRIES];
    if (!head || entry->key != key || entry->instruction.size > from.size)
        return NULL;
    *found = entry->instruction;
    found->address = from.address;
    if (found->direct)
        found->target += from.address + branch_offset(from, head, found->size);
    return &entry->effect;
}

void td_instruction_memo_add(TdInstructionMemo *memo, TdCodePart from, TdInstruction instruction,
                             TdEffect effect) {
    uint64_t key = 0;
    size_t head = read_head(memo, from, &key);
    if (!head || instruction.junk)
        return;
    if (instruction.direct)
        instruction.target -= from.address + branch_offset(from, head, instruction.size);
    memo->entries[td_hash_mix(key, 1) % N_ENTRIES] = (Entry){key, instruction, effect};
}
