/* For arm64. Writes a thread's registers and stack as perf would sample them: x0 to x30, sp and pc,
 * then the stack. The thread is in a leaf function. */
#include <signal.h>
#include <stdint.h>
#include <unistd.h>

static uint64_t registers[33];
static volatile char *stack_top;

#ifdef __aarch64__
#include <ucontext.h>

static void take(int number, siginfo_t *info, void *context) {
    const mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    for (int i = 0; i < 31; i++)
        registers[i] = machine->regs[i];
    registers[31] = machine->sp;
    registers[32] = machine->pc;
    _exit(write(1, registers, sizeof registers) < 0 ||
          write(1, (void *)machine->sp, (uint64_t)stack_top - machine->sp) < 0);
}
#else
void take(int number, siginfo_t *info, void *context);
#endif

static __attribute__((noinline)) void leaf(void) {
    if (stack_top)
        __builtin_trap();
}

static __attribute__((noinline)) void framed(int depth) {
    volatile char buffer[depth + 1];
    buffer[0] = 0;
    if (depth > 0)
        framed(depth - 1);
    else
        leaf();
    registers[0] += buffer[0];
}

static void handler(int number) {
    framed(1);
    registers[0] += number;
}

/* With an argument, the calls come from a signal handler. */
int main(int argc, char **argv) {
    stack_top = (char *)argv;
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = take, .sa_flags = SA_SIGINFO}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler}, NULL);
    if (argc > 1)
        raise(SIGUSR1);
    framed(1);
    return 0;
}
