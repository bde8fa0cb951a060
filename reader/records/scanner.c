#include "reader/records/scanner.h"

enum {
    N_BATCHES = 3,
    BATCH_BYTES = 1 << 20, /* enough that waking the other thread costs little */
    BATCH_RUNS = 1 << 13,
    RUN_BYTES = 32 << 10, /* a run that left memory comes back whole, one for each CPU */
    RING_STEP_BYTES = 32 << 10,
    STAMP_LAG_NS = 100000,
};

/* One file of the recording. */
typedef struct {
    const TdRecordSpan *section;
    TdFramer *framer;   /* NULL once it has ended */
    uint64_t offset;    /* of the last record */
    uint64_t latest;    /* time, so far */
    uint64_t round_end; /* the latest time when the last round ended */
    uint64_t settled;   /* nothing earlier is still to come */
    uint64_t round_bytes;
    uint64_t last_time;
    uint32_t last_type;
} Source;

struct TdScanner {
    const TdLayouts *layouts;
    Source *sources;
    size_t n_sources;
    Source *current; /* the least settled; NULL at the end */
    uint64_t progress;
    bool truncated;
    bool unpacks; /* some record was compressed */

    TdBatch batches[N_BATCHES];
    TdBatch *lent;
    GThread *thread;
    GAsyncQueue *spent; /* batches to fill, or the scanner itself to say stop */
    GAsyncQueue *filled;
};

TdScanner *td_scanner_new(const TdRecordSpan *sections, size_t n_sections, const TdLayouts *layouts,
                          TdReadBlockPool *pool) {
    TdScanner *scanner = g_new0(TdScanner, 1);
    scanner->layouts = layouts;
    scanner->sources = scanner->current = g_new0(Source, n_sections);
    scanner->n_sources = n_sections;
    for (size_t i = 0; i < n_sections; i++) {
        scanner->sources[i].section = &sections[i];
        scanner->sources[i].framer = td_framer_new(&sections[i], layouts->swap, pool);
    }
    for (size_t i = 0; i < N_BATCHES; i++)
        scanner->batches[i].runs = g_array_new(false, false, sizeof(TdSortedRun));
    scanner->spent = g_async_queue_new();
    scanner->filled = g_async_queue_new();
    return scanner;
}

static void empty_batch(TdBatch *batch) {
    for (unsigned i = 0; i < batch->runs->len; i++)
        g_clear_pointer(&g_array_index(batch->runs, TdSortedRun, i).block, td_read_block_unref);
    g_array_set_size(batch->runs, 0);
    g_clear_error(&batch->error);
}

void td_scanner_free(TdScanner *scanner) {
    if (scanner->thread) {
        g_async_queue_push_front(scanner->spent, scanner);
        g_thread_join(scanner->thread);
    }
    g_async_queue_unref(scanner->spent);
    g_async_queue_unref(scanner->filled);
    for (size_t i = 0; i < N_BATCHES; i++) {
        empty_batch(&scanner->batches[i]);
        g_array_unref(scanner->batches[i].runs);
    }
    for (size_t i = 0; i < scanner->n_sources; i++)
        g_clear_pointer(&scanner->sources[i].framer, td_framer_free);
    g_free(scanner->sources);
    g_free(scanner);
}

/* Turns to the file that holds the others back, and marks how far all of them are settled. */
static void mark_settled(TdScanner *scanner, TdBatch *batch) {
    Source *least = NULL;
    for (Source *source = scanner->sources; source < scanner->sources + scanner->n_sources;
         source++)
        if (source->framer && (!least || source->settled < least->settled))
            least = source;
    scanner->current = least;
    TdSortedRun marker = {.time = least ? least->settled : UINT64_MAX};
    g_array_append_val(batch->runs, marker);
}

/* A ring may get a record just after perf has copied it, so a round settles only the one before. */
static void end_round(TdScanner *scanner, TdBatch *batch) {
    Source *source = scanner->current;
    source->settled = source->round_end;
    source->round_end = source->latest;
    source->round_bytes = 0;
    mark_settled(scanner, batch);
}

static void end_source(TdScanner *scanner, TdBatch *batch) {
    Source *source = scanner->current;
    scanner->truncated |= td_framer_truncated(source->framer);
    g_clear_pointer(&source->framer, td_framer_free);
    mark_settled(scanner, batch);
}

static TdSortedRun *add_record(TdBatch *batch, const Source *source, const TdRawRecord *frame,
                               uint32_t size, uint64_t time) {
    GArray *runs = batch->runs;
    TdSortedRun *run = runs->len ? &g_array_index(runs, TdSortedRun, runs->len - 1) : NULL;
    if (run && run->block == frame->block && run->bytes + run->size == frame->bytes &&
        time >= source->last_time && run->size < RUN_BYTES) {
        run->size += size;
        return run;
    }
    TdSortedRun fresh = {
        .section = source->section,
        .block = td_read_block_ref(frame->block),
        .bytes = frame->bytes,
        .offset = frame->offset,
        .time = time,
        .size = size,
        .unpacked = frame->unpacked,
    };
    g_array_append_val(runs, fresh);
    return &g_array_index(runs, TdSortedRun, runs->len - 1);
}

/* Most records are samples that go on with the run. Adds those after `frame`, and gives their size.
 */
static size_t extend_run(const TdLayouts *layouts, Source *source, const TdRawRecord *frame,
                         TdSortedRun *run) {
    size_t time_at = td_sample_time_at(layouts), n_records = 0;
    TdCursor rest = td_framer_rest(source->framer, frame);
    const uint8_t *at = rest.at;
    uint64_t last_time = source->last_time;
    for (size_t room = RUN_BYTES - MIN(run->size, RUN_BYTES);
         time_at && (size_t)(at - rest.at) < room && (size_t)(rest.end - at) >= time_at + 8;
         n_records++) {
        size_t size = td_record_size(at, false);
        uint64_t time = td_load64(at + time_at, false);
        if (td_record_type(at, false) != PERF_RECORD_SAMPLE || size < time_at + 8 ||
            size > (size_t)(rest.end - at) || time < last_time || time == UINT64_MAX)
            break;
        last_time = time;
        at += size;
    }
    source->last_time = last_time;
    td_framer_pass(source->framer, frame, n_records, at - rest.at);
    run->size += at - rest.at;
    return at - rest.at;
}

/* The kernel stamps the note of a gap a little later than the record that follows it in its ring.
 * That record must not overtake the note. */
static uint64_t time_in_ring(const Source *source, uint64_t time) {
    bool after_gap =
        source->last_type == PERF_RECORD_LOST || source->last_type == PERF_RECORD_UNTHROTTLE;
    return after_gap && source->last_time - time < STAMP_LAG_NS ? source->last_time : time;
}

/* Gives the bytes that it passed. Trace data counts, since the records around it hold its blocks.
 */
static size_t scan_record(TdScanner *scanner, TdBatch *batch) {
    Source *source = scanner->current;
    TdRawRecord frame;
    if (!td_framer_next(source->framer, &frame, &batch->error)) {
        end_source(scanner, batch);
        return 0;
    }
    uint32_t type = td_record_type(frame.bytes, scanner->layouts->swap);
    uint32_t size = td_record_size(frame.bytes, scanner->layouts->swap);
    scanner->progress += frame.offset - source->offset;
    source->offset = frame.offset;
    scanner->unpacks |= frame.unpacked;
    if (type == TD_PERF_FINISHED_ROUND) {
        end_round(scanner, batch);
        return size;
    }
    uint64_t time = time_in_ring(source, td_sort_time(scanner->layouts, frame.bytes));
    TdSortedRun *run = add_record(batch, source, &frame, size, time);
    source->last_time = time;
    source->last_type = type;
    if (type == PERF_RECORD_SAMPLE)
        size += extend_run(scanner->layouts, source, &frame, run);
    source->latest = MAX(source->latest, source->last_time);
    if (source->section->one_ring && (source->round_bytes += size) >= RING_STEP_BYTES)
        end_round(scanner, batch);
    return size + frame.payload_size;
}

static void fill_batch(TdScanner *scanner, TdBatch *batch) {
    empty_batch(batch);
    size_t bytes = 0;
    while (scanner->current && !batch->error && bytes < BATCH_BYTES &&
           batch->runs->len < BATCH_RUNS)
        bytes += scan_record(scanner, batch);
    batch->last = !scanner->current || batch->error;
    batch->truncated = scanner->truncated;
    batch->progress = scanner->progress;
}

static void *fill_batches(void *data) {
    TdScanner *scanner = data;
    for (bool last = false; !last;) {
        void *next = g_async_queue_pop(scanner->spent);
        if (next == scanner)
            break;
        TdBatch *batch = next;
        fill_batch(scanner, batch);
        last = batch->last;
        g_async_queue_push(scanner->filled, batch);
    }
    return NULL;
}

/* A thread that waited on a stream could not be stopped, and the stream's writer needs a core. The
 * reader's caller keeps two cores busy, and copying on one of those only moves bytes between their
 * caches. Where no thread is to be had, the caller's goes on doing the work. */
static bool wants_thread(const TdScanner *scanner) {
    return td_input_is_file(scanner->sources->section->input) &&
           (scanner->unpacks || g_get_num_processors() > 2);
}

TdBatch *td_scanner_next(TdScanner *scanner) {
    if (scanner->thread) {
        g_async_queue_push(scanner->spent, scanner->lent);
        return scanner->lent = g_async_queue_pop(scanner->filled);
    }
    scanner->lent = &scanner->batches[0];
    fill_batch(scanner, scanner->lent);
    if (!scanner->lent->last && wants_thread(scanner))
        scanner->thread = g_thread_try_new("reader", fill_batches, scanner, NULL);
    for (size_t i = 1; scanner->thread && i < N_BATCHES; i++)
        g_async_queue_push(scanner->spent, &scanner->batches[i]);
    return scanner->lent;
}
