/* Decodes single instructions, through LLVM's disassemblers. */
#pragma once

#include "disassembly/code.h"
#include "disassembly/syntax.h"

typedef struct TdDecoder TdDecoder;

TdDecoder *td_decoder_new(const char *arch, GError **error);
void td_decoder_free(TdDecoder *decoder);

/* Each of these takes the bytes from the instruction on, of which there is at least one. */
TdInstruction td_decode(TdDecoder *decoder, TdCodePart from);
TdEffect td_decode_effect(TdDecoder *decoder, TdCodePart from);
char *td_decode_text(TdDecoder *decoder, TdCodePart from);

/* The bytes of one of the code's instructions. */
TdCodePart td_code_bytes(const TdCode *code, uint32_t instruction);
