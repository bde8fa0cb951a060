/* Remembers decoded instructions by their bytes. Most instructions recur, and LLVM takes a
 * microsecond for each. No encoding begins another, so equal bytes are an equal instruction. */
#pragma once

#include "disassembly/code.h"

typedef struct TdInstructionMemo TdInstructionMemo;

/* For g_free(). */
TdInstructionMemo *td_instruction_memo_new(void);

/* The instruction that `from` begins with, at its address. */
bool td_instruction_memo_find(const TdInstructionMemo *memo, TdCodePart from, TdInstruction *found);
void td_instruction_memo_add(TdInstructionMemo *memo, TdCodePart from,
                             const TdInstruction *instruction);
