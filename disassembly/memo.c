#include "disassembly/memo.h"

#include "base/index.h"

enum {
    N_PLACES = 1 << 13,
    TELLING_BYTES = 3, /* they mostly settle an instruction's size */
};

typedef struct {
    uint64_t bytes;
    TdInstruction instruction;
} Entry;

struct TdInstructionMemo {
    uint8_t sizes[N_PLACES]; /* a guess, by the first bytes */
    Entry entries[N_PLACES];
};

TdInstructionMemo *td_instruction_memo_new(void) {
    return g_new0(TdInstructionMemo, 1);
}

static uint64_t first_bytes(TdCodePart from, size_t count) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < MIN(count, from.size); i++)
        bytes = bytes << 8 | from.bytes[i];
    return bytes;
}

static size_t place_of(uint64_t bytes) {
    return td_hash_mix(bytes, 1) % N_PLACES;
}

bool td_instruction_memo_find(const TdInstructionMemo *memo, TdCodePart from,
                              TdInstruction *found) {
    size_t size = memo->sizes[place_of(first_bytes(from, TELLING_BYTES))];
    uint64_t bytes = first_bytes(from, size);
    const Entry *entry = &memo->entries[place_of(bytes)];
    if (size == 0 || size > from.size || entry->instruction.size != size || entry->bytes != bytes)
        return false;
    *found = entry->instruction;
    found->address = from.address;
    return true;
}

/* A branch's target depends on its address, and seldom recurs. */
void td_instruction_memo_add(TdInstructionMemo *memo, TdCodePart from,
                             const TdInstruction *instruction) {
    if (instruction->junk || instruction->direct || instruction->size > sizeof(uint64_t))
        return;
    uint64_t bytes = first_bytes(from, instruction->size);
    memo->sizes[place_of(first_bytes(from, TELLING_BYTES))] = instruction->size;
    memo->entries[place_of(bytes)] = (Entry){bytes, *instruction};
}
