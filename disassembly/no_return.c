#include "base/index.h"
#include "disassembly/flow.h"
#include "disassembly/syntax.h"

#include <string.h>

/* Those of the C, C++, Fortran and Rust runtimes, and of Linux. */
static const char final_functions[] =
    "abort exit _exit _Exit quick_exit pthread_exit thrd_exit err errx verr verrx longjmp _longjmp "
    "siglongjmp __longjmp_chk __assert __assert_fail __assert_perror_fail __stack_chk_fail* "
    "__chk_fail __fortify_fail __libc_fatal _Unwind_Resume __cxa_throw* __cxa_rethrow __cxa_bad_* "
    "__cxa_call_unexpected __cxa_call_terminate __clang_call_terminate _ZSt9terminatev "
    "_ZSt??__throw_* _ZSt??__glibcxx_assert_fail* _ZSt??rethrow_exception* _ZNSt3__1??__throw_* "
    "_gfortran_stop_* _gfortran_error_stop_* _gfortran_runtime_error* _gfortran_os_error* "
    "_ZN4core9panicking* _ZN5alloc5alloc18handle_alloc_error* panic";

bool td_name_never_returns(const char *name) {
    if (!name)
        return false;
    g_autofree char *plain = g_strndup(name, strcspn(name, "@"));
    return td_word_in(plain, final_functions);
}

static bool is_direct_call(const TdInstruction *instruction) {
    return instruction->flow == TD_FLOW_CALL && instruction->direct;
}

void td_mark_final_calls(const TdCode *code, const TdCodeBinary *binary, bool *stops) {
    /* A call that ends a part has nowhere to return to, which tells of its callee. */
    TdIndex final = {0};
    for (size_t i = 0; i < code->n_parts; i++) {
        const TdInstruction *last = &code->instructions[td_last_of_part(code, i)];
        if (is_direct_call(last))
            td_index_set(&final, last->target, 0);
    }
    for (uint32_t i = 0; i < code->n_instructions; i++) {
        const TdInstruction *call = &code->instructions[i];
        if (is_direct_call(call))
            stops[i] = td_index_get(&final, call->target) != TD_NONE ||
                       binary->never_returns(binary->data, call->target);
    }
    td_index_clear(&final);
}
