#include "symbols/jit/replay.h"

#include "symbols/evidence/clocks.h"
#include "symbols/jit/claims.h"
#include "symbols/space.h"

typedef struct {
    TdAddressSpace *space;
    TdBinary *binary;
    TdJitDump dump;
    uint64_t mapped;
    bool started;
    uint64_t shift; /* from the dump's clock to the recording's */
    guint next;
} Replay;

static void clear_replay(void *replay) {
    g_array_unref(((Replay *)replay)->dump.loads);
}

void td_jit_replays_clear(TdJitReplays *replays) {
    g_clear_pointer(&replays->replays, g_array_unref);
}

void td_jit_replays_add(TdJitReplays *replays, TdAddressSpace *space, TdBinary *binary,
                        const TdJitDump *dump, uint64_t mapped) {
    if (!replays->replays) {
        replays->replays = g_array_new(false, false, sizeof(Replay));
        g_array_set_clear_func(replays->replays, clear_replay);
    }
    Replay replay = {.space = space, .binary = binary, .dump = *dump, .mapped = mapped};
    g_array_append_val(replays->replays, replay);
    replays->due = 0;
}

void td_jit_replays_forget(TdJitReplays *replays, const TdAddressSpace *space) {
    for (guint i = replays->replays ? replays->replays->len : 0; i-- > 0;)
        if (g_array_index(replays->replays, Replay, i).space == space)
            g_array_remove_index(replays->replays, i);
}

static const TdJitLoad *load_of(const Replay *replay, guint number) {
    return &g_array_index(replay->dump.loads, TdJitLoad, number);
}

static void lay(const Replay *replay, guint number) {
    TdRange range = load_of(replay, number)->range;
    range.value = replay->binary;
    td_address_space_map_compiled(replay->space, &range);
}

/* Without -k, the dump's mapping is a moment that both clocks have dated. */
static bool align_clocks(Replay *replay, const TdProvenance *provenance, uint64_t time) {
    if (replay->dump.counts_cycles || provenance->clock == TD_CLOCK_NONE)
        return false;
    if (provenance->clock != TD_CLOCK_MONOTONIC && replay->mapped && replay->dump.created) {
        replay->shift = replay->mapped - replay->dump.created;
        return true;
    }
    int64_t offset;
    bool known = td_monotonic_offset(provenance, time, &offset);
    replay->shift = (uint64_t)offset;
    return known;
}

static void keep_undisputed(const Replay *replay) {
    g_autoptr(GArray) claims = g_array_new(false, false, sizeof(TdClaim));
    for (guint i = 0; i < replay->dump.loads->len; i++) {
        const TdJitLoad *load = load_of(replay, i);
        TdClaim claim = {load->range.start, load->range.end, load->name ? load->name : ""};
        g_array_append_val(claims, claim);
    }
    td_claims_settle(claims);
    uint64_t start = 0;
    for (guint i = 0; i <= claims->len; i++) {
        TdClaim claim =
            i < claims->len ? g_array_index(claims, TdClaim, i) : (TdClaim){.start = UINT64_MAX};
        td_address_space_map_compiled(replay->space,
                                      &(TdRange){.start = start, .end = claim.start});
        start = claim.end;
    }
}

/* Code may run just before it is reported, so each address begins with its first function. */
static void start(Replay *replay, const TdProvenance *provenance, uint64_t time) {
    replay->started = true;
    for (guint i = replay->dump.loads->len; i-- > 0;)
        lay(replay, i);
    if (!align_clocks(replay, provenance, time)) {
        keep_undisputed(replay);
        replay->next = replay->dump.loads->len;
    }
}

/* Gives the time of the next function, or UINT64_MAX. */
static uint64_t catch_up(Replay *replay, uint64_t time) {
    for (; replay->next < replay->dump.loads->len; replay->next++) {
        int64_t due = (int64_t)(load_of(replay, replay->next)->time + replay->shift);
        if (due > 0 && (uint64_t)due > time)
            return (uint64_t)due;
        lay(replay, replay->next);
    }
    return UINT64_MAX;
}

void td_jit_replays_advance(TdJitReplays *replays, const TdProvenance *provenance, uint64_t time) {
    replays->due = UINT64_MAX;
    for (guint i = replays->replays ? replays->replays->len : 0; i-- > 0;) {
        Replay *replay = &g_array_index(replays->replays, Replay, i);
        /* perf's notes on processes that were already running come before the first time. */
        if (!time && provenance->clock != TD_CLOCK_NONE) {
            replays->due = 1;
            return;
        }
        if (!replay->started)
            start(replay, provenance, time);
        uint64_t due = catch_up(replay, time);
        replays->due = MIN(replays->due, due);
        if (due == UINT64_MAX)
            g_array_remove_index(replays->replays, i);
    }
}
