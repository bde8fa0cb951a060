#include "reader/records/deferred.h"

/* A thread can sleep in the kernel for ever. Past this, its sample goes without a user part. */
#define MAX_HELD_BYTES (32 * TD_MIB)

typedef struct {
    uint64_t cookie;
    bool settled; /* it came, or it never will */
    GArray *addresses;
} Chain;

typedef struct {
    Chain *chain; /* a reference; NULL if it awaits none */
    size_t cost;
    uint8_t bytes[];
} Held;

struct TdDeferred {
    bool swap;
    GQueue queue; /* of Held */
    size_t held_bytes;
    GHashTable *chains; /* each thread's latest: a sample may also follow its chain */
    Held *released;
    GArray *joined;
};

static void clear_chain(void *chain) {
    g_array_unref(((Chain *)chain)->addresses);
}

static void release_chain(void *chain) {
    g_rc_box_release_full(chain, clear_chain);
}

/* When a thread moves on, its earlier chain can no longer come. */
static void retire_chain(void *chain) {
    ((Chain *)chain)->settled = true;
    release_chain(chain);
}

static void free_held(void *data) {
    Held *held = data;
    g_clear_pointer(&held->chain, release_chain);
    g_free(held);
}

TdDeferred *td_deferred_new(bool swap) {
    TdDeferred *deferred = g_new0(TdDeferred, 1);
    deferred->swap = swap;
    deferred->chains = g_hash_table_new_full(NULL, NULL, NULL, retire_chain);
    deferred->joined = g_array_new(false, false, sizeof(uint64_t));
    return deferred;
}

void td_deferred_free(TdDeferred *deferred) {
    g_queue_clear_full(&deferred->queue, free_held);
    g_clear_pointer(&deferred->released, free_held);
    g_hash_table_unref(deferred->chains);
    g_array_unref(deferred->joined);
    g_free(deferred);
}

static Chain *chain_of(TdDeferred *deferred, int32_t tid, uint64_t cookie) {
    Chain *chain = g_hash_table_lookup(deferred->chains, GINT_TO_POINTER(tid));
    if (chain && chain->cookie == cookie)
        return chain;
    chain = g_rc_box_new(Chain);
    *chain = (Chain){.cookie = cookie, .addresses = g_array_new(false, false, sizeof(uint64_t))};
    g_hash_table_insert(deferred->chains, GINT_TO_POINTER(tid), chain);
    return chain;
}

void td_deferred_hold(TdDeferred *deferred, const uint8_t *bytes, const TdRecord *decoded) {
    size_t size = td_record_size(bytes, deferred->swap);
    Held *held = g_malloc(sizeof(Held) + size);
    *held = (Held){.cost = sizeof(Held) + sizeof(GList) + size};
    memcpy(held->bytes, bytes, size);
    if (td_awaits_callchain(decoded)) {
        uint64_t cookie = decoded->sample.callchain[decoded->sample.n_callchain - 1];
        held->chain = g_rc_box_acquire(chain_of(deferred, decoded->tid, cookie));
    } else if (decoded->type == TD_RECORD_EXIT) {
        g_hash_table_remove(deferred->chains, GINT_TO_POINTER(decoded->tid));
    }
    g_queue_push_tail(&deferred->queue, held);
    deferred->held_bytes += held->cost;
}

void td_deferred_supply(TdDeferred *deferred, int32_t tid, TdCursor body) {
    Chain *chain = chain_of(deferred, tid, td_take64(&body));
    uint64_t count = td_take64(&body);
    if (chain->settled || count > td_left(&body) / sizeof(uint64_t))
        return;
    chain->settled = true;
    while (count--) {
        uint64_t address = td_take64(&body);
        if (address != PERF_CONTEXT_USER)
            g_array_append_val(chain->addresses, address);
    }
    /* The chain stays in memory for as long as the queue does not move. */
    Held *last = g_queue_peek_tail(&deferred->queue);
    if (last) {
        last->cost += chain->addresses->len * sizeof(uint64_t);
        deferred->held_bytes += chain->addresses->len * sizeof(uint64_t);
    }
}

const uint8_t *td_deferred_release(TdDeferred *deferred, bool at_end) {
    const Held *first = g_queue_peek_head(&deferred->queue);
    if (!first)
        return NULL;
    if (first->chain && !first->chain->settled && !at_end && deferred->held_bytes <= MAX_HELD_BYTES)
        return NULL;
    g_clear_pointer(&deferred->released, free_held);
    deferred->released = g_queue_pop_head(&deferred->queue);
    deferred->held_bytes -= first->cost;
    return first->bytes;
}

void td_deferred_join(TdDeferred *deferred, TdRecord *record) {
    const Chain *chain = deferred->released->chain;
    if (!chain)
        return;
    TdSample *sample = &record->sample;
    sample->n_callchain -= 2;
    if (chain->addresses->len == 0)
        return;
    const uint64_t marker = PERF_CONTEXT_USER;
    GArray *joined = g_array_set_size(deferred->joined, 0);
    g_array_append_vals(joined, sample->callchain, sample->n_callchain);
    g_array_append_val(joined, marker);
    g_array_append_vals(joined, chain->addresses->data, chain->addresses->len);
    sample->callchain = (const TdUnaligned64 *)joined->data;
    sample->n_callchain = joined->len;
}

bool td_deferred_is_empty(const TdDeferred *deferred) {
    return deferred->queue.length == 0;
}
