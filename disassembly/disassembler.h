/* Decodes single instructions, through LLVM's disassemblers. */
#pragma once

#include "disassembly/code.h"
#include "disassembly/syntax.h"

typedef struct TdDisassembler TdDisassembler;

/* One takes long to make and much memory, so all code of an architecture shares it, in any thread.
 * It lasts as long as the process. */
TdDisassembler *td_disassembler_for(const char *arch, GError **error);

/* Each of these takes the bytes from the instruction on, of which there is at least one. */

/* Unless NULL, `registers` gets its effect, without the constant. Most calls need no LLVM. */
TdInstruction td_disassemble(TdDisassembler *disassembler, TdCodePart from, TdEffect *registers);
/* Gives the whole effect, and takes many times as long. */
TdInstruction td_disassemble_afresh(TdDisassembler *disassembler, TdCodePart from,
                                    TdEffect *effect);
char *td_disassemble_text(TdDisassembler *disassembler, TdCodePart from);
