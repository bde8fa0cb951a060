#include "disassembly/instruction.h"

const char *td_instruction_kind_name(TdInstructionKind kind) {
    static const char *const names[TD_INSTRUCTION_KINDS] = {
        [TD_INSTRUCTION_LOAD] = "load",       [TD_INSTRUCTION_STORE] = "store",
        [TD_INSTRUCTION_DIVIDE] = "divide",   [TD_INSTRUCTION_ATOMIC] = "atomic",
        [TD_INSTRUCTION_BRANCH] = "branch",   [TD_INSTRUCTION_FLOAT] = "float",
        [TD_INSTRUCTION_INTEGER] = "integer", [TD_INSTRUCTION_OTHER] = "other",
    };
    return names[kind];
}
