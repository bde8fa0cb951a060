/* Remembers decoded instructions, since LLVM takes a microsecond for each.
 *
 * An instruction is known by its head: the bytes that settle everything but its constants (see
 * TdSyntax). On x86, calls or loads that differ only in their offsets thus share one entry. */
#pragma once

#include "disassembly/code.h"
#include "disassembly/syntax.h"

typedef struct TdInstructionMemo TdInstructionMemo;

/* For g_free(). */
TdInstructionMemo *td_instruction_memo_new(const TdSyntax *syntax);

/* If the instruction that `from` begins with is known, writes it and gives its effect, which lacks
 * the constant and lasts until the next addition. Else NULL. */
const TdEffect *td_instruction_memo_find(const TdInstructionMemo *memo, TdCodePart from,
                                         TdInstruction *found);
void td_instruction_memo_add(TdInstructionMemo *memo, TdCodePart from, TdInstruction instruction,
                             TdEffect effect);
