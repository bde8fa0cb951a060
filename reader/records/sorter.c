#include "reader/records/sorter.h"

#include "base/error.h"
#include "base/prefetch.h"

/* Past this, runs that a file can give again leave memory until they are due. */
#define RESIDENT_BYTES (16 * TD_MIB)

/* Past these, the earliest records are handed out without waiting for a round to end. Old perf
 * versions never end one. Disorder spans one pass over the rings, of 512 KiB each by default. */
#define QUEUED_BYTES_WITHOUT_ROUNDS (64 * TD_MIB)
#define QUEUED_BYTES (1024 * TD_MIB)
#define QUEUED_RUNS (1U << 20)

#define CACHE_LINE_SIZE 64
#define PREFETCHED_LINES 8

typedef struct {
    TdSortedRun run; /* without bytes while it is out of memory */
    uint8_t *reread; /* its bytes, if they came back */
    uint32_t at;     /* the next record */
} QueuedRun;

typedef struct {
    uint64_t time;   /* of the run's next record */
    uint64_t serial; /* the run's place in the file */
    QueuedRun *queued;
} Entry;

struct TdSorter {
    const TdLayouts *layouts;
    TdScanner *scanner;
    TdBatch *batch;
    unsigned next_run; /* in the batch */

    Entry *heap; /* the earliest first */
    size_t n_entries;
    size_t capacity;
    uint64_t serial;
    uint64_t settled; /* records up to this time are due */
    uint64_t resident_bytes;
    uint64_t byte_limit;
    uint64_t absent_bytes; /* of the runs that are out of memory */
    bool overfull;
    bool lent; /* the first entry's record is with the caller */
};

TdSorter *td_sorter_new(const TdRecordSpan *sections, size_t n_sections, const TdLayouts *layouts,
                        TdReadBlockPool *pool) {
    TdSorter *sorter = g_new0(TdSorter, 1);
    sorter->layouts = layouts;
    sorter->scanner = td_scanner_new(sections, n_sections, layouts, pool);
    /* perf had rounds before it could compress, or describe events in a pipe. */
    const TdMetadata *metadata = layouts->metadata;
    bool may_lack_rounds =
        !td_input_is_file(sections->input) && !metadata->features[TD_FEATURE_EVENT_DESC];
    sorter->byte_limit = may_lack_rounds ? QUEUED_BYTES_WITHOUT_ROUNDS : QUEUED_BYTES;
    return sorter;
}

static void weigh_queue(TdSorter *sorter) {
    sorter->overfull =
        sorter->resident_bytes > sorter->byte_limit || sorter->n_entries > QUEUED_RUNS;
}

static void free_run(TdSorter *sorter, QueuedRun *queued) {
    TdReadBlock *block = queued->run.block;
    if (block) {
        if (--block->queued_runs == 0)
            sorter->resident_bytes -= TD_READ_BLOCK_SIZE;
        td_read_block_unref(block);
    }
    g_free(queued->reread);
    g_free(queued);
}

void td_sorter_free(TdSorter *sorter) {
    for (size_t i = 0; i < sorter->n_entries; i++)
        free_run(sorter, sorter->heap[i].queued);
    g_free(sorter->heap);
    td_scanner_free(sorter->scanner);
    g_free(sorter);
}

/* One wide comparison has no branch to mispredict. */
static inline bool precedes(const Entry *a, const Entry *b) {
    return ((__uint128_t)a->time << 64 | a->serial) < ((__uint128_t)b->time << 64 | b->serial);
}

static inline void replace_first(TdSorter *sorter, Entry entry) {
    Entry *heap = sorter->heap;
    size_t count = sorter->n_entries;
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && precedes(&heap[child + 1], &heap[child]);
        if (!precedes(&heap[child], &entry))
            break;
        heap[at] = heap[child];
    }
    heap[at] = entry;
}

static void insert(TdSorter *sorter, Entry entry) {
    if (sorter->n_entries == sorter->capacity) {
        sorter->capacity = MAX(64, 2 * sorter->capacity);
        sorter->heap = g_renew(Entry, sorter->heap, sorter->capacity);
    }
    size_t at = sorter->n_entries++;
    for (; at && precedes(&entry, &sorter->heap[(at - 1) / 2]); at = (at - 1) / 2)
        sorter->heap[at] = sorter->heap[(at - 1) / 2];
    sorter->heap[at] = entry;
}

static void enqueue(TdSorter *sorter, TdSortedRun *run) {
    QueuedRun *queued = g_new(QueuedRun, 1);
    *queued = (QueuedRun){.run = *run};
    TdReadBlock *block = g_steal_pointer(&run->block);
    bool can_reread = !run->unpacked && td_input_is_file(run->section->input);
    if (can_reread && !block->queued_runs && sorter->resident_bytes >= RESIDENT_BYTES) {
        g_clear_pointer(&queued->run.block, td_read_block_unref);
        queued->run.bytes = NULL;
        sorter->absent_bytes += run->size;
    } else if (block->queued_runs++ == 0) {
        sorter->resident_bytes += TD_READ_BLOCK_SIZE;
    }
    insert(sorter, (Entry){run->time, sorter->serial++, queued});
    weigh_queue(sorter);
}

/* Takes in one run or marker. False at the end. */
static bool take_in(TdSorter *sorter, GError **error) {
    while (!sorter->batch || sorter->next_run == sorter->batch->runs->len) {
        if (sorter->batch && sorter->batch->last)
            return false;
        sorter->batch = td_scanner_next(sorter->scanner);
        sorter->next_run = 0;
        if (sorter->batch->error) {
            g_propagate_error(error, g_steal_pointer(&sorter->batch->error));
            return false;
        }
    }
    TdSortedRun *run = &g_array_index(sorter->batch->runs, TdSortedRun, sorter->next_run++);
    if (run->size) {
        enqueue(sorter, run);
    } else {
        sorter->settled = run->time;
        sorter->byte_limit = QUEUED_BYTES;
    }
    return true;
}

static bool holds_whole_records(const uint8_t *bytes, size_t size, bool swap) {
    TdCursor records = td_cursor(bytes, size, swap);
    while (td_left(&records))
        if (!td_take_record(&records))
            return false;
    return true;
}

static bool reread(TdSorter *sorter, QueuedRun *queued, GError **error) {
    TdSortedRun *run = &queued->run;
    sorter->absent_bytes -= run->size;
    run->bytes = queued->reread = g_malloc(run->size);
    gssize got = td_input_read(run->section->input, run->offset, queued->reread, run->size, error);
    if (got < 0)
        return false;
    if (got != run->size || !holds_whole_records(run->bytes, run->size, sorter->layouts->swap))
        return td_fail(error, TD_ERROR_SYSTEM, "the file changed while it was being read");
    return true;
}

/* The processor follows only a few runs by itself. A fixed count keeps this free of branches. */
static inline void prefetch(const uint8_t *bytes) {
#pragma GCC unroll 8
    for (size_t line = 1; line <= PREFETCHED_LINES; line++)
        td_prefetch((const void *)((uintptr_t)bytes + line * CACHE_LINE_SIZE));
}

static inline void pass_lent_record(TdSorter *sorter) {
    QueuedRun *queued = sorter->heap->queued;
    queued->at += td_record_size(queued->run.bytes + queued->at, sorter->layouts->swap);
    if (queued->at < queued->run.size) {
        const uint8_t *next = queued->run.bytes + queued->at;
        prefetch(next);
        replace_first(sorter,
                      (Entry){td_sort_time(sorter->layouts, next), sorter->heap->serial, queued});
        return;
    }
    sorter->n_entries--;
    replace_first(sorter, sorter->heap[sorter->n_entries]);
    free_run(sorter, queued);
    weigh_queue(sorter);
}

const uint8_t *td_sorter_next(TdSorter *sorter, GError **error) {
    if (sorter->lent)
        pass_lent_record(sorter);
    sorter->lent = false;
    while (!sorter->n_entries || (sorter->heap->time > sorter->settled && !sorter->overfull))
        if (!take_in(sorter, error))
            return NULL;
    QueuedRun *queued = sorter->heap->queued;
    if (!queued->run.bytes && !reread(sorter, queued, error))
        return NULL;
    sorter->lent = true;
    return queued->run.bytes + queued->at;
}

void td_sorter_prefix_place(const TdSorter *sorter, GError **error) {
    const QueuedRun *queued = sorter->heap->queued;
    const TdSortedRun *run = &queued->run;
    td_prefix_place(error, run->section, run->offset + (run->unpacked ? 0 : queued->at));
}

uint64_t td_sorter_progress(const TdSorter *sorter) {
    uint64_t scanned = sorter->batch ? sorter->batch->progress : 0;
    return scanned - MIN(scanned, sorter->absent_bytes);
}

bool td_sorter_truncated(const TdSorter *sorter) {
    return sorter->batch && sorter->batch->truncated;
}
