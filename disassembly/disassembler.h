/* Decodes single instructions, through LLVM's disassemblers. */
#pragma once

#include "disassembly/code.h"
#include "disassembly/syntax.h"

typedef struct TdDisassembler TdDisassembler;

/* One is as large as many functions, so all code of an architecture shares it, in any thread. It
 * lasts as long as the process. */
TdDisassembler *td_disassembler_for(const char *arch, GError **error);

/* Each of these takes the bytes from the instruction on, of which there is at least one. */
TdInstruction td_disassemble(TdDisassembler *disassembler, TdCodePart from);
TdEffect td_disassemble_effect(TdDisassembler *disassembler, TdCodePart from);
char *td_disassemble_text(TdDisassembler *disassembler, TdCodePart from);

/* The bytes of one of the code's instructions. */
TdCodePart td_code_bytes(const TdCode *code, uint32_t instruction);
