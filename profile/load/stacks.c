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

/* An entry of a chain, with what the entries before it say of it. */
typedef struct {
    uint64_t entry;
    uint32_t n_callers; /* among it and those further out */
    uint8_t mode;       /* TdCpuMode */
    bool returns;       /* it is a return address */
} Link;

struct TdStacks {
    TdSymbols *symbols;
    TdQueue *queue;
    TdStackCheck *check;
    TdAddressSpace *kernel;
    GArray *completed; /* of uint64_t: a call chain with what the user registers add */
    GArray *salts;     /* of uint64_t: a random one for each place in a chain */
    GArray *links;     /* of Link: the chain that was sent last, outermost first */
    size_t n_links;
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
    stacks->salts = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    stacks->links = g_array_new(FALSE, FALSE, sizeof(Link));
    return stacks;
}

void td_stacks_free(TdStacks *stacks) {
    g_array_unref(stacks->completed);
    g_array_unref(stacks->salts);
    g_array_unref(stacks->links);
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
static inline TdLocation locate(TdStacks *stacks, TdAddressSpace *user, TdCpuMode mode,
                                uint64_t address) {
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

/* A sum of salted products (UMAC's NH), which the CPU can work on all at once. */
static uint64_t hash_chain(GArray *salts, Chain chain) {
    while (salts->len < chain.length)
        g_array_append_vals(salts, &(uint64_t){td_hash_mix(td_hash_mix(salts->len, 1), 2)}, 1);
    const uint64_t *salt = (const uint64_t *)salts->data;
    __uint128_t sum = chain.length % 2 ? chain.entries[0] : 0;
    for (size_t at = chain.length % 2; at < chain.length; at += 2)
        sum += (__uint128_t)(chain.entries[at] + salt[at]) * (chain.entries[at + 1] + salt[at + 1]);
    return td_hash_mix(td_hash_mix((uint64_t)sum, chain.length), (uint64_t)(sum >> 64));
}

static bool is_caller(uint64_t entry) {
    return entry != 0 && !is_marker(entry);
}

/* Writes the links in which `chain` differs from the last one, of which only the first `n_usable`
 * may be kept. Gives how many were kept. */
static size_t relink(Link *links, size_t n_usable, Chain chain, TdCpuMode mode, bool returns) {
    size_t n_same = 0;
    for (size_t most = MIN(n_usable, chain.length);
         n_same < most && links[n_same].entry == chain.entries[chain.length - 1 - n_same];)
        n_same++;
    size_t at = chain.length;
    for (; at > n_same ||
           (at > 0 && (links[at - 1].mode != mode || links[at - 1].returns != returns));
         at--) {
        uint64_t entry = chain.entries[chain.length - at];
        links[at - 1] = (Link){entry, .mode = mode, .returns = returns};
        returns = !is_marker(entry);
        mode = returns ? mode : marker_mode(entry);
    }
    for (size_t i = at, count = at ? links[at - 1].n_callers : 0; i < chain.length; i++)
        links[i].n_callers = count += is_caller(links[i].entry);
    return at;
}

/* A new stack mostly differs from the last one in a few inner frames, and only those are sent. */
static TdCallersMessage *send_callers(TdStacks *stacks, TdAddressSpace *space, Chain chain,
                                      TdCpuMode mode, bool returns) {
    if (stacks->links->len < chain.length)
        g_array_set_size(stacks->links, chain.length);
    Link *links = (Link *)stacks->links->data;
    size_t n_kept = relink(links, stacks->n_links, chain, mode, returns);
    stacks->n_links = chain.length;
    uint32_t n_shared = n_kept ? links[n_kept - 1].n_callers : 0;
    uint32_t n_fresh = chain.length ? links[chain.length - 1].n_callers - n_shared : 0;
    TdCallersMessage *message =
        td_queue_add(stacks->queue, TD_MESSAGE_CALLERS, sizeof *message + n_fresh * sizeof(TdSite));
    message->n_shared = n_shared;
    message->n_fresh = n_fresh;
    TdSite *site = message->fresh;
    /* A return address may lie past the end of the function that called. */
    for (size_t i = n_kept; i < chain.length; i++)
        if (is_caller(links[i].entry))
            site++->location =
                locate(stacks, space, links[i].mode, links[i].entry - links[i].returns);
    return message;
}

uint32_t td_stacks_callers(TdStacks *stacks, TdAddressSpace *space, const TdRecord *sample) {
    Chain whole = {sample->sample.callchain, sample->sample.n_callchain, false};
    if (sample->sample.user_regs_mask)
        whole = complete_chain(stacks, space, &sample->sample);
    if (whole.length == 0 && !whole.unwound)
        return TD_NONE;

    Chain chain = whole;
    TdCpuMode mode = sample->mode;
    bool returns = drop_leaf(&chain, &mode);
    uint64_t versions =
        td_hash_mix(td_address_space_version(space), td_address_space_version(stacks->kernel));
    uint64_t hash = td_hash_mix(hash_chain(stacks->salts, chain) + mode, versions);
    uint32_t number = hash / 4 % TD_N_CHAINS;
    td_prefetch(&stacks->hashes[number]);
    bool broken = stacks->check && is_broken(stacks, space, sample, whole);
    hash = (hash | 3) - broken;
    if (stacks->hashes[number] == hash)
        return number;
    stacks->hashes[number] = hash;
    if (versions != stacks->sent_versions || broken != stacks->sent_broken)
        stacks->n_links = 0;
    stacks->sent_versions = versions;
    stacks->sent_broken = broken;
    TdCallersMessage *message = send_callers(stacks, space, chain, mode, returns);
    message->number = number;
    message->broken = broken;
    return number;
}
