#include "symbols/unwind/unwinder.h"

#include "base/index.h"
#include "symbols/binary.h"
#include "symbols/elf/fit.h"
#include "symbols/unwind/expression.h"
#include "symbols/unwind/frame_pointer.h"

#include <string.h>

enum {
    PERF_REGISTERS = 33,
    NO_REGISTER = 0xff,
    /* Where the kernel's signal frame on arm64 has x0 to x30, sp and pc. */
    ARM64_SIGNAL_REGISTERS = 312,
    RECENT_RULES = 1 << 14,
    MOST_PREFETCHED = 8192,
    CACHE_LINE = 64,
};

/* Registers have DWARF's numbers, except for `perf_pc`. */
typedef struct {
    uint8_t from_perf[PERF_REGISTERS];
    uint32_t n_perf;
    uint32_t perf_pc;
    uint32_t sp, fp;
    uint64_t address_mask; /* leaves out a pointer's authentication code */
} Architecture;

static const Architecture X86_64 = {
    /* ax bx cx dx si di bp sp ip, flags and six segment registers, r8 to r15 */
    .from_perf = {0, 3, 2, 1, 4, 5, 6, 7, 16, [9 ... 15] = NO_REGISTER, 8, 9, 10, 11, 12, 13, 14,
                  15},
    .n_perf = 24,
    .perf_pc = 8,
    .sp = TD_X86_64_SP,
    .fp = TD_X86_64_FP,
    .address_mask = UINT64_MAX,
};

static const Architecture ARM64 = {
    .from_perf = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,         16,
                  17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, NO_REGISTER},
    .n_perf = 33,
    .perf_pc = 32,
    .sp = TD_ARM64_SP,
    .fp = TD_ARM64_FP,
    .address_mask = (UINT64_C(1) << 48) - 1,
};

typedef struct {
    uint64_t version, address;
    TdLocation location;
    const TdFrameRule *rule;
} Site;

struct TdUnwinder {
    int machine;
    Site *recent; /* by a hash of version and address; saves locating and the binary's lock */
};

typedef struct {
    TdRegisters registers;
    uint64_t pc;
    bool interrupted; /* `pc` is the next instruction to run, and not a return address */
    bool sp_is_guessed;
} Frame;

typedef struct {
    TdUnwinder *unwinder;
    const Architecture *architecture;
    TdAddressSpace *space;
    TdStackCopy stack;
} Walk;

TdUnwinder *td_unwinder_new(const char *arch) {
    TdUnwinder *unwinder = g_new0(TdUnwinder, 1);
    unwinder->machine = td_elf_machine_of(arch);
    return unwinder;
}

void td_unwinder_free(TdUnwinder *unwinder) {
    g_free(unwinder->recent);
    g_free(unwinder);
}

/* An unfinished recording names no architecture, but perf's choice of registers tells it. */
static const Architecture *architecture_of(const TdUnwinder *unwinder, uint64_t regs_mask) {
    const uint64_t x86_64_mask = 0xff0fff, arm64_link = UINT64_C(1) << TD_ARM64_LINK;
    if (unwinder->machine != EM_NONE)
        return unwinder->machine == EM_X86_64    ? &X86_64
               : unwinder->machine == EM_AARCH64 ? &ARM64
                                                 : NULL;
    if (regs_mask == x86_64_mask)
        return &X86_64;
    return regs_mask == arm64_link || regs_mask >> ARM64.perf_pc & 1 ? &ARM64 : NULL;
}

static Frame sampled_frame(const Architecture *architecture, const TdUserState *state) {
    Frame frame = {.interrupted = true};
    const uint8_t *next = state->regs;
    for (uint32_t number = 0; number < architecture->n_perf; number++) {
        if (!(state->regs_mask >> number & 1))
            continue;
        uint64_t value;
        memcpy(&value, next, sizeof value);
        next += sizeof value;
        if (number == architecture->perf_pc)
            frame.pc = value;
        if (architecture->from_perf[number] != NO_REGISTER)
            td_register_set(&frame.registers, architecture->from_perf[number], value);
    }
    return frame;
}

/* A zeroed site is right as it is: version 0 is the empty space. */
static const Site *site_at(TdUnwinder *unwinder, TdAddressSpace *space, uint64_t address) {
    if (!unwinder->recent)
        unwinder->recent = g_new0(Site, RECENT_RULES);
    uint64_t version = td_address_space_version(space);
    Site *site = &unwinder->recent[td_hash_mix(version, address) % RECENT_RULES];
    if (site->version != version || site->address != address) {
        TdLocation at = td_address_space_locate(space, address);
        *site = (Site){version, address, at,
                       at.binary ? td_binary_frame_rule(at.binary, at.offset) : NULL};
    }
    return site;
}

static bool find_frame_address(const TdRuleLocation *place, const TdFrameState *state,
                               uint64_t *address) {
    if (place->expression)
        return td_expression_value(place->expression, state, address);
    if (!td_register_get(state->registers, place->number, address))
        return false;
    *address += (uint64_t)place->offset;
    return true;
}

static bool restore(const TdRuleLocation *place, const TdFrameState *state, uint64_t *value) {
    if (place->expression)
        return td_expression_fetch(place->expression, state, value);
    uint64_t address = state->frame_address + (uint64_t)place->offset;
    /* The stack copy begins at the stack pointer. What an epilogue's rules still place below it
     * is back in its register. */
    return address < state->stack->start ? td_register_get(state->registers, place->number, value)
                                         : td_stack_read(state->stack, address, value);
}

static bool step_by_rule(const Walk *walk, const TdFrameRule *rule, const Frame *frame,
                         Frame *caller) {
    TdFrameState state = {&frame->registers, &walk->stack, 0};
    uint64_t frame_address;
    if (rule->is_outermost || !find_frame_address(&rule->frame_address, &state, &frame_address))
        return false;
    state.frame_address = frame_address;
    caller->registers = frame->registers;
    caller->interrupted = rule->is_signal_frame;
    caller->sp_is_guessed = false;
    td_register_set(&caller->registers, walk->architecture->sp, frame_address);
    for (const TdRuleLocation *saved = rule->saved; saved < rule->saved + rule->n_saved; saved++) {
        uint64_t value;
        if (restore(saved, &state, &value))
            td_register_set(&caller->registers, saved->number, value);
        else
            caller->registers.known &= ~(UINT32_C(1) << saved->number);
    }
    return td_register_get(&caller->registers, rule->return_register, &caller->pc);
}

static bool step_by_frame_pointer(const Walk *walk, const Frame *frame, Frame *caller) {
    const Architecture *architecture = walk->architecture;
    uint64_t record, next_record;
    if (!td_register_get(&frame->registers, architecture->fp, &record) || record % 8 != 0 ||
        !td_stack_read(&walk->stack, record, &next_record) ||
        !td_stack_read(&walk->stack, record + 8, &caller->pc))
        return false;
    caller->registers.known = 0;
    caller->interrupted = false;
    /* On arm64 the record may lie anywhere in its frame. */
    caller->sp_is_guessed = architecture == &ARM64;
    td_register_set(&caller->registers, architecture->fp, next_record);
    td_register_set(&caller->registers, architecture->sp, record + 16);
    return true;
}

/* The arm64 vdso has no usable rules for its signal return. That frame shows in its record, which
 * repeats the interrupted x29 and x30. */
static bool step_over_arm64_signal(const Walk *walk, const Frame *frame, Frame *caller) {
    uint64_t saved = frame->registers.values[ARM64.sp] + ARM64_SIGNAL_REGISTERS;
    Frame recorded;
    for (uint32_t number = 0; number < TD_REGISTERS; number++, saved += 8)
        if (!td_stack_read(&walk->stack, saved, &caller->registers.values[number]))
            return false;
    caller->registers.known = UINT32_MAX;
    caller->interrupted = true;
    caller->sp_is_guessed = false;
    return td_stack_read(&walk->stack, saved, &caller->pc) &&
           step_by_frame_pointer(walk, frame, &recorded) &&
           recorded.pc == caller->registers.values[TD_ARM64_LINK] &&
           recorded.registers.values[ARM64.fp] == caller->registers.values[ARM64.fp];
}

static bool step(const Walk *walk, const Site *site, const Frame *frame, Frame *caller) {
    if (walk->architecture == &ARM64 && !frame->interrupted && site->location.binary &&
        td_binary_kind(site->location.binary) == TD_BINARY_KIND_VDSO &&
        step_over_arm64_signal(walk, frame, caller))
        return true;
    return site->rule && !frame->sp_is_guessed ? step_by_rule(walk, site->rule, frame, caller)
                                               : step_by_frame_pointer(walk, frame, caller);
}

/* Stacks grow down. Only an arm64 function that has called nothing can have an empty frame, and a
 * signal handler may run on a stack of its own. */
static bool moves_outwards(const Walk *walk, const Frame *frame, const Frame *caller) {
    uint64_t sp = frame->registers.values[walk->architecture->sp];
    uint64_t caller_sp = caller->registers.values[walk->architecture->sp];
    return caller_sp > sp || caller->interrupted || (caller_sp == sp && frame->interrupted);
}

size_t td_unwinder_walk(TdUnwinder *unwinder, TdAddressSpace *space, const TdUserState *state,
                        uint64_t *addresses, size_t limit) {
    const Architecture *architecture = architecture_of(unwinder, state->regs_mask);
    if (!architecture || limit == 0)
        return 0;
    Frame frames[2] = {sampled_frame(architecture, state)};
    if (!frames[0].pc)
        return 0;
    Walk walk = {unwinder, architecture, space, {0, state->stack, state->stack_size}};
    addresses[0] = frames[0].pc;
    if (!td_register_get(&frames[0].registers, architecture->sp, &walk.stack.start))
        return 1;

    /* Another thread read the copy, and each step would otherwise wait for a part of it. */
    for (size_t at = 0; at < MIN(state->stack_size, MOST_PREFETCHED); at += CACHE_LINE)
        td_prefetch(state->stack + at);

    const Site *site = site_at(unwinder, space, frames[0].pc);
    size_t count = 1;
    for (; count < limit; count++) {
        const Frame *frame = &frames[(count - 1) % 2];
        Frame *caller = &frames[count % 2];
        if (!step(&walk, site, frame, caller) || !moves_outwards(&walk, frame, caller))
            break;
        caller->pc &= architecture->address_mask;
        site = site_at(unwinder, space, caller->pc - !caller->interrupted);
        if (!site->location.binary)
            break;
        /* Callers step back from a return address, so an interrupted instruction is given as one.
         */
        addresses[count] = caller->pc + caller->interrupted;
    }
    return count;
}

uint64_t td_unwinder_leaf_caller(TdUnwinder *unwinder, TdAddressSpace *space, uint64_t ip,
                                 const TdUserState *state) {
    if (architecture_of(unwinder, state->regs_mask) != &ARM64)
        return 0;
    const TdFrameRule *rule = site_at(unwinder, space, ip)->rule;
    if (!rule || rule->is_outermost || td_rule_saves(rule, TD_ARM64_LINK))
        return 0;
    Frame frame = sampled_frame(&ARM64, state);
    return frame.registers.values[TD_ARM64_LINK] & ARM64.address_mask;
}
