#include "bench/traces/tracer/timing.h"

#include "bench/traces/format.h"
#include "bench/traces/tracer/contexts.h"
#include "pub_tool_libcassert.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_mallocfree.h"

/* In cycles. */
enum {
    L2_LATENCY = 6,
    L3_LATENCY = 30,
    DRAM_LATENCY = 160,
    MISPREDICT_PENALTY = 15,
};

enum {
    LINE_BITS = 6,
    PREFETCH_OVERLAP = 10, /* misses in flight at once */
    STORE_OVERLAP = 4,
    DECODE_SLOTS = 8, /* lost for each line that misses the cache of decoded operations */
    TAKEN_SLOTS = 2,  /* lost at each taken branch */
    LONGEST_SPAN = 120,
    BUFFERED_SPANS = 1 << 16,
    DEEPEST_CALL = 1 << 16,
};

typedef struct {
    UInt context;
    Addr stack_pointer;
} Call;

typedef struct {
    UInt decoded[64][4], l1i[64][8], l1d[64][8], l2[2048][8];
    UChar bimodal[1 << 14], gshare[1 << 16], chooser[1 << 14];
    Addr targets[1 << 14];
    Addr outcomes, path, fetched_line;

    Call calls[DEEPEST_CALL]; /* the first is the root, which never returns */
    UInt depth;

    Span spans[BUFFERED_SPANS], *span;
    Int file;
} Core;

static Core *cores[MOST_THREADS + 1], *core;
static UInt l3[16384][8];

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define ENTRY(table, index) (&(table)[(index) % LENGTH(table)])
#define HITS(cache, line) touch_set(*ENTRY(cache, line), LENGTH(*(cache)), line)

/* Moves the line to the front of its set, and tells whether it was there. */
static inline Bool touch_set(UInt *set, UInt ways, UInt line) {
    for (UInt way = 0, moved = line; way < ways; way++) {
        UInt old = set[way];
        set[way] = moved;
        moved = old;
        if (old == line)
            return True;
    }
    return False;
}

static UInt miss_slots(Addr line) {
    UInt latency = HITS(core->l2, line) ? L2_LATENCY : HITS(l3, line) ? L3_LATENCY : DRAM_LATENCY;
    return SLOTS_PER_CYCLE * latency;
}

static void end_span(StallCause cause, UInt stall) {
    UInt context = core->span->context;
    core->span->cause = cause;
    core->span->stall = stall;
    if (++core->span == core->spans + BUFFERED_SPANS) {
        VG_(write)(core->file, core->spans, sizeof core->spans);
        core->span = core->spans;
    }
    *core->span = (Span){.context = context};
}

static inline void execute(Site *site) {
    UInt caller = core->calls[core->depth].context;
    if (site->caller != caller || site->context == 0) {
        site->caller = caller;
        site->context = context_of(caller, site->function);
    }
    UInt length = core->span->retiring + core->span->core + core->span->bandwidth;
    if (length > 0 && (core->span->context != site->context || length > LONGEST_SPAN))
        end_span(STALL_FETCH, 0);
    core->span->context = site->context;

    Addr line = site->address >> LINE_BITS;
    if (line != core->fetched_line && !HITS(core->decoded, line)) {
        if (HITS(core->l1i, line))
            core->span->bandwidth += DECODE_SLOTS;
        else
            end_span(STALL_FETCH, miss_slots(line));
    }
    core->fetched_line = line;
    core->span->retiring += site->instructions;
    core->span->core += site->latency;
}

static inline void access_memory(Site *site, Addr address, UInt overlap) {
    execute(site);
    Addr line = address >> LINE_BITS;
    if (line == site->last_line)
        return;
    Bool prefetched = line - site->last_line == site->stride;
    site->stride = line - site->last_line;
    site->last_line = line;
    if (!HITS(core->l1d, line))
        end_span(STALL_MEMORY, miss_slots(line) / (prefetched ? PREFETCH_OVERLAP : overlap));
}

void run_plain(Site *site, UWord operand) {
    (void)operand;
    execute(site);
}

void run_jump(Site *site, UWord operand) {
    run_plain(site, operand);
    core->span->bandwidth += TAKEN_SLOTS;
}

void run_load(Site *site, UWord operand) {
    access_memory(site, operand, 1);
}

void run_store(Site *site, UWord operand) {
    access_memory(site, operand, STORE_OVERLAP);
}

/* A two-bit saturating counter. */
static inline void train(UChar *counter, Bool up) {
    *counter += up ? *counter < 3 : -(*counter > 0);
}

/* A tournament between a predictor for each branch and one that knows the recent outcomes. */
void run_branch(Site *site, UWord operand) {
    Bool taken = operand;
    (taken ? run_jump : run_plain)(site, operand);
    UChar *bimodal = ENTRY(core->bimodal, site->address);
    UChar *gshare = ENTRY(core->gshare, site->address * 40503 ^ core->outcomes);
    UChar *chooser = ENTRY(core->chooser, site->address);
    Bool local = *bimodal >> 1;
    Bool global = *gshare >> 1;
    if ((*chooser >> 1 ? global : local) != taken)
        end_span(STALL_MISPREDICT, SLOTS_PER_CYCLE * MISPREDICT_PENALTY);
    if (local != global)
        train(chooser, global == taken);
    train(bimodal, taken);
    train(gshare, taken);
    core->outcomes = core->outcomes << 1 | taken;
}

void run_indirect(Site *site, UWord operand) {
    run_jump(site, operand);
    Addr *guess = ENTRY(core->targets, site->address ^ core->path);
    if (*guess != operand)
        end_span(STALL_MISPREDICT, SLOTS_PER_CYCLE * MISPREDICT_PENALTY);
    *guess = operand;
    core->path = core->path << 5 ^ operand >> 2;
}

/* By the stack pointer, so that longjmp and exceptions leave no frames behind. */
void leave_call(Site *site, UWord stack_pointer) {
    (void)site;
    while (core->depth > 0 && core->calls[core->depth].stack_pointer < stack_pointer)
        core->depth--;
}

void enter_call(Site *site, UWord stack_pointer) {
    leave_call(site, stack_pointer + 1);
    tl_assert(core->depth + 1 < DEEPEST_CALL);
    core->calls[++core->depth] = (Call){site->context, stack_pointer};
}

void timing_switch_thread(ThreadId thread) {
    tl_assert(thread <= MOST_THREADS);
    if (!cores[thread]) {
        HChar name[32];
        VG_(sprintf)(name, "thread-%u", thread);
        cores[thread] = VG_(calloc)("core", 1, sizeof(Core));
        cores[thread]->span = cores[thread]->spans;
        cores[thread]->file = create_file(name);
    }
    core = cores[thread];
}

void timing_finish(void) {
    for (ThreadId thread = 1; thread <= MOST_THREADS; thread++) {
        const Core *done = cores[thread];
        if (!done)
            continue;
        Int size = (Int)(sizeof(Span) * (done->span + 1 - done->spans));
        VG_(write)(done->file, done->spans, size);
    }
}
