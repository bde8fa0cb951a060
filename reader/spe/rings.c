#include "reader/spe/rings.h"

#include "base/error.h"
#include "base/index.h"

enum {
    WINDOW_SIZE = 16 << 10,
    ALIGNMENT = 8,         /* to which perf pads each buffer with zeros */
    COMPARED_BYTES = 4096, /* of two snapshots, to tell whether they overlap */
};

/* What is still unread of the data that trails one AUXTRACE record. */
typedef struct {
    uint64_t offset, size; /* in the file */
    uint64_t position;     /* in the ring */
    uint32_t next;         /* the ring's next buffer, or TD_NONE */
    bool follows_gap;      /* the trace before it was overwritten */
} Buffer;

typedef struct {
    TdRingOwner owner;
    uint32_t current, last; /* buffers */
    size_t capacity;        /* of the window, which a ring with little data does not fill */
    uint8_t *window;
    TdCursor bytes; /* in the window */
} Ring;

struct TdTraceRings {
    TdInput *input;
    GArray *rings;
    GArray *buffers;
    TdIndex by_owner;
    uint64_t damage;
};

static Ring *ring_at(const TdTraceRings *rings, uint32_t ring) {
    return &g_array_index(rings->rings, Ring, ring);
}

static Buffer *buffer_at(const TdTraceRings *rings, uint32_t buffer) {
    return &g_array_index(rings->buffers, Buffer, buffer);
}

static uint64_t owner_key(int32_t cpu, int32_t tid) {
    return td_pair_key(cpu, cpu < 0 ? tid : 0);
}

static void consume(Buffer *buffer, uint64_t size) {
    buffer->offset += size;
    buffer->position += size;
    buffer->size -= size;
}

/* How many of the first bytes of `next` repeat the end of `last`; 0 if they do not.
 *
 * A snapshot (perf record -S) copies what the ring holds, whether or not an earlier one did. Its
 * position wraps at the ring's size, a power of two that the file does not give. So positions tell
 * only where `last` would end within `next`, and the bytes there tell whether it does. */
static uint64_t find_overlap(TdInput *input, const Buffer *last, const Buffer *next,
                             uint64_t uncut_size) {
    uint64_t mask = UINT64_MAX >> __builtin_clzll((uncut_size - 1) | 1);
    uint64_t overlap = ((last->position + last->size - next->position - 1) & mask) + 1;
    /* Where the file ends before that place, all that is left of `next` may be old. */
    if (overlap > next->size)
        return overlap > uncut_size ? 0 : next->size;
    uint8_t before[COMPARED_BYTES], after[COMPARED_BYTES];
    size_t size = MIN(MIN(overlap, last->size), COMPARED_BYTES);
    if (td_input_read(input, last->offset + last->size - size, before, size, NULL) !=
            (gssize)size ||
        td_input_read(input, next->offset + overlap - size, after, size, NULL) != (gssize)size)
        return 0;
    size_t same = 0;
    while (same < size && before[same] == after[same])
        same++;
    return size - same < ALIGNMENT ? overlap - (size - same) : 0;
}

/* Makes `next` go on where `last` ends, or notes that it cannot. */
static void join(TdInput *input, const Buffer *last, Buffer *next, uint64_t uncut_size) {
    if (last->position + last->size - next->position < ALIGNMENT)
        return;
    uint64_t overlap = find_overlap(input, last, next, uncut_size);
    next->follows_gap = overlap == 0;
    consume(next, overlap);
}

static bool add_buffer(TdTraceRings *rings, TdRingOwner owner, Buffer buffer, uint64_t uncut_size,
                       GError **error) {
    uint32_t number = rings->buffers->len;
    uint32_t at = td_index_get(&rings->by_owner, owner_key(owner.cpu, owner.tid));
    if (number == TD_MAX_TRACE_BUFFERS ||
        (at == TD_NONE && rings->rings->len == TD_MAX_TRACE_RINGS))
        return td_fail(error, TD_ERROR_LIMIT,
                       "more trace data than the limit of %u buffers from %u CPUs or threads",
                       TD_MAX_TRACE_BUFFERS, TD_MAX_TRACE_RINGS);
    if (at == TD_NONE) {
        at = rings->rings->len;
        td_index_set(&rings->by_owner, owner_key(owner.cpu, owner.tid), at);
        Ring fresh = {.owner = owner, .current = number, .bytes = td_cursor(NULL, 0, false)};
        g_array_append_val(rings->rings, fresh);
    } else {
        Buffer *last = buffer_at(rings, ring_at(rings, at)->last);
        join(rings->input, last, &buffer, uncut_size);
        if (buffer.size == 0)
            return true;
        last->next = number;
    }
    g_array_append_val(rings->buffers, buffer);
    Ring *ring = ring_at(rings, at);
    ring->last = number;
    ring->capacity = MAX(ring->capacity, MIN(buffer.size, WINDOW_SIZE));
    return true;
}

/* The file may end before the data does. */
static bool note_trace(TdTraceRings *rings, const TdRecordSpan *section, const TdRawRecord *frame,
                       bool swap, GError **error) {
    TdCursor body = td_record_body(frame->bytes, swap);
    uint64_t end = MIN(section->end, td_input_size(section->input));
    Buffer buffer = {.offset = frame->offset + td_record_size(frame->bytes, swap), .next = TD_NONE};
    buffer.size = MIN(frame->payload_size, end - MIN(end, buffer.offset));
    td_take64(&body); /* size */
    buffer.position = td_take64(&body);
    td_take64(&body); /* a time of perf's own */
    td_take32(&body); /* the ring's number */
    TdRingOwner owner = {.tid = (int32_t)td_take32(&body)};
    owner.cpu = (int32_t)td_take32(&body);
    if (body.overrun)
        return td_fail(error, TD_ERROR_MALFORMED, "a record of trace is shorter than its fields");
    return buffer.size == 0 || add_buffer(rings, owner, buffer, frame->payload_size, error);
}

TdTraceRings *td_trace_rings_find(const TdRecordSpan *section, bool swap, TdReadBlockPool *pool,
                                  GError **error) {
    g_autoptr(TdTraceRings) rings = g_new0(TdTraceRings, 1);
    rings->input = section->input;
    rings->rings = g_array_new(false, false, sizeof(Ring));
    rings->buffers = g_array_new(false, false, sizeof(Buffer));
    g_autoptr(TdFramer) framer = td_framer_new(section, swap, pool);
    /* The pass that reads the other records meets the same faults, and reports them. */
    for (TdRawRecord frame; td_framer_next(framer, &frame, NULL);) {
        if (td_record_type(frame.bytes, swap) == TD_PERF_AUXTRACE &&
            !note_trace(rings, section, &frame, swap, error)) {
            td_prefix_place(error, section, frame.offset);
            return NULL;
        }
    }
    return g_steal_pointer(&rings);
}

void td_trace_rings_free(TdTraceRings *rings) {
    for (uint32_t i = 0; i < rings->rings->len; i++)
        g_free(ring_at(rings, i)->window);
    g_array_unref(rings->rings);
    g_array_unref(rings->buffers);
    td_index_clear(&rings->by_owner);
    g_free(rings);
}

uint32_t td_trace_rings_count(const TdTraceRings *rings) {
    return rings->rings->len;
}

TdRingOwner td_trace_ring_owner(const TdTraceRings *rings, uint32_t ring) {
    return ring_at(rings, ring)->owner;
}

uint32_t td_trace_ring_of(const TdTraceRings *rings, int32_t cpu, int32_t tid) {
    uint32_t ring = td_index_get(&rings->by_owner, owner_key(cpu, tid));
    return ring != TD_NONE ? ring : td_index_get(&rings->by_owner, owner_key(-1, tid));
}

uint64_t td_trace_rings_damage(const TdTraceRings *rings) {
    return rings->damage;
}

static bool read_more(TdTraceRings *rings, Ring *ring, Buffer *buffer, GError **error) {
    if (!ring->window)
        ring->window = g_malloc(ring->capacity);
    size_t kept = td_left(&ring->bytes);
    size_t wanted = MIN(buffer->size, ring->capacity - kept);
    memmove(ring->window, ring->bytes.at, kept);
    gssize got = td_input_read(rings->input, buffer->offset, ring->window + kept, wanted, error);
    if (got < 0)
        return false;
    if ((size_t)got != wanted)
        return td_fail(error, TD_ERROR_SYSTEM, "the file changed while it was being read");
    ring->bytes = td_cursor(ring->window, kept + wanted, false);
    consume(buffer, wanted);
    return true;
}

/* A record may go on in the next buffer. A packet may not, since perf pads each buffer. */
bool td_trace_ring_next(TdTraceRings *rings, uint32_t ring, TdSpeRecord *record, uint64_t *end,
                        GError **error) {
    Ring *own = ring_at(rings, ring);
    bool damaged = false;
    *record = (TdSpeRecord){0};
    while (own->current != TD_NONE) {
        Buffer *buffer = buffer_at(rings, own->current);
        TdSpeProgress progress =
            td_spe_take_packets(&own->bytes, buffer->size ? TD_SPE_LONGEST_PACKET : 0, record);
        if (progress == TD_SPE_WHOLE) {
            *end = buffer->position - td_left(&own->bytes);
            rings->damage += damaged;
            return true;
        }
        if (progress == TD_SPE_DAMAGED || buffer->follows_gap) {
            buffer->follows_gap = false;
            damaged = true;
            *record = (TdSpeRecord){0};
        } else if (buffer->size == 0) {
            own->current = buffer->next;
        } else if (!read_more(rings, own, buffer, error)) {
            return false;
        }
    }
    rings->damage += damaged || record->has_pc;
    return false;
}
