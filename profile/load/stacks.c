#include "profile/load/stacks.h"

#include <linux/perf_event.h>

enum {
    MOST_UNWOUND = 1024,
    ARM64_LINK_REGISTER = 30, /* x86-64 has none of that number */
};

typedef struct {
    const TdUnaligned64 *entries;
    size_t length;
    bool unwound;
} Chain;

typedef struct {
    uint64_t address;
    TdCpuMode mode;
} Caller;

struct TdStacks {
    TdSymbols *symbols;
    TdQueue *queue;
    TdStackCheck *check;
    TdAddressSpace *kernel;
    GArray *completed; /* of uint64_t: a call chain with what the user registers add */
    GArray *callers;   /* of Caller, innermost first */
    GArray *sent;      /* the same for the chain that was sent last */
    uint64_t sent_versions;
    bool sent_broken;
    /* The hash of the chain that has each number: a million chains collide once in 30 million
     * runs. A new one displaces the old, since JITs and short processes would fill any table. */
    uint64_t hashes[TD_N_CHAINS];
};

TdStacks *td_stacks_new(TdSymbols *symbols, TdQueue *queue, TdStackCheck *check) {
    TdStacks *stacks = g_new0(TdStacks, 1);
    stacks->symbols = symbols;
    stacks->queue = queue;
    stacks->check = check;
    stacks->kernel = td_symbols_space(symbols, TD_KERNEL_PID);
    stacks->completed = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    stacks->callers = g_array_new(FALSE, FALSE, sizeof(Caller));
    stacks->sent = g_array_new(FALSE, FALSE, sizeof(Caller));
    return stacks;
}

void td_stacks_free(TdStacks *stacks) {
    g_array_unref(stacks->completed);
    g_array_unref(stacks->callers);
    g_array_unref(stacks->sent);
    g_free(stacks);
}

const char *td_region_name(TdLocation location) {
    switch (location.offset) {
    case TD_MODE_HYPERVISOR:
        return "[hypervisor]";
    case TD_MODE_GUEST_KERNEL:
        return "[guest.kernel.kallsyms]";
    case TD_MODE_GUEST_USER:
        return "[guest]";
    default:
        return TD_UNKNOWN_NAME;
    }
}

/* A guest's addresses mean nothing in the host's spaces. Outside every binary, the offset is the
 * mode. */
static TdLocation locate(TdStacks *stacks, TdAddressSpace *user, TdCpuMode mode, uint64_t address) {
    TdLocation location = {0};
    if (mode == TD_MODE_USER || mode == TD_MODE_UNKNOWN)
        location = td_address_space_locate(user, address);
    if (mode == TD_MODE_KERNEL || (mode == TD_MODE_UNKNOWN && !location.binary))
        location = td_address_space_locate(stacks->kernel, address);
    return location.binary ? location : (TdLocation){NULL, mode};
}

TdLocation td_stacks_leaf(TdStacks *stacks, TdAddressSpace *space, const TdRecord *sample) {
    return locate(stacks, space, sample->mode, sample->sample.ip);
}

static bool is_marker(uint64_t entry) {
    return entry >= (uint64_t)PERF_CONTEXT_MAX;
}

static TdCpuMode marker_mode(uint64_t marker) {
    switch (marker) {
    case PERF_CONTEXT_KERNEL:
        return TD_MODE_KERNEL;
    case PERF_CONTEXT_HV:
        return TD_MODE_HYPERVISOR;
    case PERF_CONTEXT_GUEST_KERNEL:
        return TD_MODE_GUEST_KERNEL;
    case PERF_CONTEXT_GUEST:
    case PERF_CONTEXT_GUEST_USER:
        return TD_MODE_GUEST_USER;
    default:
        return TD_MODE_USER;
    }
}

static void append_unwound(TdStacks *stacks, TdAddressSpace *space, const TdUserState *state) {
    GArray *chain = stacks->completed;
    size_t held = chain->len;
    g_array_set_size(chain, held + 1 + MOST_UNWOUND);
    uint64_t *tail = &g_array_index(chain, uint64_t, held);
    tail[0] = PERF_CONTEXT_USER;
    g_array_set_size(
        chain, held + 1 + td_symbols_unwind(stacks->symbols, space, state, tail + 1, MOST_UNWOUND));
}

/* Adds what the user registers tell: the unwound stack, or else a leaf's caller on arm64. */
static Chain complete_chain(TdStacks *stacks, TdAddressSpace *space, const TdSample *sample) {
    TdUserState state = {sample->user_regs_mask, sample->user_regs, sample->user_stack,
                         sample->user_stack_size};
    GArray *chain = g_array_set_size(stacks->completed, 0);
    g_array_append_vals(chain, sample->callchain, sample->n_callchain);
    size_t user = 0;
    while (user < chain->len && sample->callchain[user] != PERF_CONTEXT_USER)
        user++;

    bool has_user_part = user + 1 < chain->len;
    if (has_user_part) {
        uint64_t caller =
            td_symbols_leaf_caller(stacks->symbols, space, sample->callchain[user + 1], &state);
        if (caller && (user + 2 == chain->len || sample->callchain[user + 2] != caller))
            g_array_insert_val(chain, user + 2, caller);
    } else if (state.stack_size && !sample->user_regs_32bit) {
        append_unwound(stacks, space, &state);
    }
    return (Chain){(const TdUnaligned64 *)chain->data, chain->len, !has_user_part && state.stack};
}

/* Kernel threads have no user part, and the kernel's own unwinder can be trusted. */
static bool is_broken(TdStacks *stacks, TdAddressSpace *space, const TdRecord *sample,
                      Chain chain) {
    size_t start = 0;
    size_t n_markers = 0;
    for (bool found = false; start < chain.length && !found; start++) {
        n_markers += is_marker(chain.entries[start]);
        found = chain.entries[start] == PERF_CONTEXT_USER;
    }
    /* Where unwinding follows, the kernel's chain may end in a marker of its own. */
    for (; start < chain.length && is_marker(chain.entries[start]); start++)
        n_markers++;
    TdUserStack stack = {
        .space = space,
        .addresses = chain.entries + start,
        .length = chain.length - start,
        .depth = chain.length - n_markers,
        .unwound = chain.unwound,
        .leaf_has_caller = sample->sample.user_regs_mask >> ARM64_LINK_REGISTER & 1,
        .main_thread = sample->pid == sample->tid,
    };
    return td_stack_check_add(stacks->check, &stack);
}

/* The chain's first address is the sampled one, or with precise events a little past it. Sets
 * `mode` to the context of what follows, and tells whether there was one to drop. */
static bool drop_leaf(Chain *chain, TdCpuMode *mode) {
    size_t at = 0;
    TdCpuMode context = *mode;
    for (; at < chain->length && is_marker(chain->entries[at]); at++)
        context = marker_mode(chain->entries[at]);
    if (at == chain->length || (context != *mode && *mode != TD_MODE_UNKNOWN))
        return false;
    chain->entries += at + 1;
    chain->length -= at + 1;
    *mode = context;
    return true;
}

/* A sum of salted products, which unlike a chain of them the CPU can work on all at once. */
static uint64_t hash_chain(uint64_t seed, Chain chain) {
    uint64_t sum = chain.length;
    uint64_t salt = seed;
    for (size_t at = 0; at + 1 < chain.length; at += 2, salt += 0xa0761d6478bd642fU)
        sum += td_hash_mix(chain.entries[at] ^ salt, chain.entries[at + 1] + salt);
    return td_hash_mix(sum ^ seed, chain.length ? chain.entries[chain.length - 1] : 0) | 1;
}

static void list_callers(GArray *list, Chain chain, TdCpuMode mode, bool returns) {
    Caller *callers = (Caller *)g_array_set_size(list, chain.length)->data;
    size_t n_callers = 0;
    for (size_t i = 0; i < chain.length; i++) {
        uint64_t entry = chain.entries[i];
        if (is_marker(entry))
            mode = marker_mode(entry);
        else if (entry != 0)
            /* A return address may lie past the end of the function that called. */
            callers[n_callers++] = (Caller){entry - returns, mode};
        returns = !is_marker(entry);
    }
    g_array_set_size(list, n_callers);
}

static size_t count_shared_outer(const GArray *left, const GArray *right) {
    const Caller *a = (const Caller *)left->data;
    const Caller *b = (const Caller *)right->data;
    size_t i = left->len;
    for (size_t j = right->len; i > 0 && j > 0; i--, j--)
        if (a[i - 1].address != b[j - 1].address || a[i - 1].mode != b[j - 1].mode)
            break;
    return left->len - i;
}

/* A new stack mostly differs from the last one in a few inner frames, and only those are sent. */
static void send_callers(TdStacks *stacks, TdAddressSpace *space, uint32_t number,
                         uint64_t versions, bool broken) {
    GArray *callers = stacks->callers;
    size_t n_shared = versions == stacks->sent_versions && broken == stacks->sent_broken
                          ? count_shared_outer(callers, stacks->sent)
                          : 0;
    size_t n_fresh = callers->len - n_shared;
    TdCallersMessage *message =
        td_queue_add(stacks->queue, TD_MESSAGE_CALLERS, sizeof *message + n_fresh * sizeof(TdSite));
    message->number = number;
    message->n_shared = n_shared;
    message->n_fresh = n_fresh;
    message->broken = broken;
    for (size_t i = 0; i < n_fresh; i++) {
        const Caller *caller = &g_array_index(callers, Caller, n_fresh - 1 - i);
        message->fresh[i].location = locate(stacks, space, caller->mode, caller->address);
    }
    stacks->callers = stacks->sent;
    stacks->sent = callers;
    stacks->sent_versions = versions;
    stacks->sent_broken = broken;
}

uint32_t td_stacks_callers(TdStacks *stacks, TdAddressSpace *space, const TdRecord *sample) {
    Chain chain = {sample->sample.callchain, sample->sample.n_callchain, false};
    if (sample->sample.user_regs_mask)
        chain = complete_chain(stacks, space, &sample->sample);
    if (chain.length == 0 && !chain.unwound)
        return TD_NONE;

    bool broken = stacks->check && is_broken(stacks, space, sample, chain);
    TdCpuMode mode = sample->mode;
    bool returns = drop_leaf(&chain, &mode);
    uint64_t versions =
        td_hash_mix(td_address_space_version(space), td_address_space_version(stacks->kernel));
    uint64_t hash = hash_chain(td_hash_mix(versions, mode << 1 | broken), chain);
    uint32_t number = hash / 2 % TD_N_CHAINS;
    if (stacks->hashes[number] != hash) {
        stacks->hashes[number] = hash;
        list_callers(stacks->callers, chain, mode, returns);
        send_callers(stacks, space, number, versions, broken);
    }
    return number;
}
