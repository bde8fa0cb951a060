#include "render/pprof/pprof.h"

#include "base/error.h"
#include "base/varint.h"
#include "render/common/numbers.h"
#include "symbols/made_names.h"

#include <math.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

/* Field numbers of the messages in pprof's profile.proto. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_DURATION = 10,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_SAMPLE_TYPE = 14,

    TYPE_NAME = 1,
    TYPE_UNIT = 2,
    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES = 2,
    MAPPING_ID = 1,
    MAPPING_FILE = 5,
    MAPPING_HAS_FUNCTIONS = 7,
    LOCATION_ID = 1,
    LOCATION_MAPPING = 2,
    LOCATION_LINE = 4,
    LINE_FUNCTION = 1,
    FUNCTION_ID = 1,
    FUNCTION_NAME = 2,
    FUNCTION_SYSTEM_NAME = 3,
    FUNCTION_FILE = 4,
};

enum {
    WIRE_VARINT = 0,
    WIRE_BYTES = 2,
    WIRE_TYPE_BITS = 3,

    GZIP_WINDOW_BITS = 15 + 16, /* the 16 asks zlib for a gzip header */
    GZIP_MEMORY_LEVEL = 8,
    GZIP_LEVEL = 3,
};

/* A message's fields may come in any order, so each string, mapping and function goes into the
 * profile when it is first needed. */
typedef struct {
    GString *profile;
    GString *message, *inner; /* empty between uses */
    GHashTable *strings;      /* to their indices */
    GHashTable *mappings;     /* from binaries' names to their ids */
    uint32_t n_functions;
} Encoder;

static void put_number(GString *out, unsigned field, uint64_t value) {
    td_append_varint(out, field << WIRE_TYPE_BITS | WIRE_VARINT);
    td_append_varint(out, value);
}

static void put_bytes(GString *out, unsigned field, const char *bytes, size_t length) {
    td_append_varint(out, field << WIRE_TYPE_BITS | WIRE_BYTES);
    td_append_varint(out, length);
    g_string_append_len(out, bytes, (gssize)length);
}

/* Leaves `message` empty. */
static void put_message(GString *out, unsigned field, GString *message) {
    put_bytes(out, field, message->str, message->len);
    g_string_truncate(message, 0);
}

static unsigned string_index(Encoder *encoder, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    void *index = NULL;
    if (!g_hash_table_lookup_extended(encoder->strings, valid, NULL, &index)) {
        index = GUINT_TO_POINTER(g_hash_table_size(encoder->strings));
        put_bytes(encoder->profile, PROFILE_STRING, valid, strlen(valid));
        g_hash_table_insert(encoder->strings, g_steal_pointer(&valid), index);
    }
    return GPOINTER_TO_UINT(index);
}

/* 0, for none, if `dso` is NULL. */
static unsigned mapping_id(Encoder *encoder, const char *dso) {
    unsigned id = dso ? GPOINTER_TO_UINT(g_hash_table_lookup(encoder->mappings, dso)) : 0;
    if (id || !dso)
        return id;
    id = g_hash_table_size(encoder->mappings) + 1;
    g_hash_table_insert(encoder->mappings, (char *)dso, GUINT_TO_POINTER(id));
    put_number(encoder->message, MAPPING_ID, id);
    put_number(encoder->message, MAPPING_FILE, string_index(encoder, dso));
    put_number(encoder->message, MAPPING_HAS_FUNCTIONS, true);
    put_message(encoder->profile, PROFILE_MAPPING, encoder->message);
    return id;
}

/* Gives the id of both the function and its one location. */
static uint32_t add_function(Encoder *encoder, const TdRow *row) {
    uint32_t id = ++encoder->n_functions;
    unsigned mapping = mapping_id(encoder, row->dso);
    const char *symbol = row->label && row->label->symbol ? row->label->symbol : row->name;
    put_number(encoder->message, FUNCTION_ID, id);
    put_number(encoder->message, FUNCTION_NAME, string_index(encoder, row->name));
    put_number(encoder->message, FUNCTION_SYSTEM_NAME, string_index(encoder, symbol));
    /* The unit of a function without a name is no file. */
    put_number(encoder->message, FUNCTION_FILE,
               string_index(encoder, td_symbol_address(symbol, row->dso) ? NULL : row->unit));
    put_message(encoder->profile, PROFILE_FUNCTION, encoder->message);

    put_number(encoder->message, LOCATION_ID, id);
    put_number(encoder->message, LOCATION_MAPPING, mapping);
    put_number(encoder->inner, LINE_FUNCTION, id);
    put_message(encoder->message, LOCATION_LINE, encoder->inner);
    put_message(encoder->profile, PROFILE_LOCATION, encoder->message);
    return id;
}

/* Neither the root nor, where there are no stacks, a binary. */
static bool is_call(const TdReport *report, const TdFrame *frame) {
    return frame->depth > (report->has_stacks ? 0 : 1);
}

/* For each frame, the id of its location. */
static uint32_t *add_locations(Encoder *encoder, const TdReport *report, const TdCore *core) {
    size_t n_frames = 0;
    const TdFrame *frames = td_core_frames(core, &n_frames);
    uint32_t *locations = g_new0(uint32_t, n_frames);
    TdIndex ids = {0};
    for (size_t i = 0; i < n_frames; i++) {
        if (!is_call(report, &frames[i]))
            continue;
        uint32_t function = frames[i].function;
        if (td_index_get(&ids, function) == TD_NONE)
            td_index_set(&ids, function, add_function(encoder, td_core_function(core, function)));
        locations[i] = td_index_get(&ids, function);
    }
    td_index_clear(&ids);
    return locations;
}

static void add_samples(Encoder *encoder, const TdReport *report, const TdCore *core) {
    size_t n_frames = 0;
    const TdFrame *frames = td_core_frames(core, &n_frames);
    g_autofree uint32_t *locations = add_locations(encoder, report, core);
    g_autofree uint64_t *counts = g_new(uint64_t, report->n_events);
    for (uint32_t leaf = 0; leaf < n_frames; leaf++) {
        td_core_frame_self(core, leaf, counts);
        bool counted = false;
        for (size_t event = 0; event < report->n_events; event++)
            counted |= counts[event] > 0;
        if (!counted)
            continue;
        for (uint32_t frame = leaf; is_call(report, &frames[frame]); frame = frames[frame].parent)
            td_append_varint(encoder->inner, locations[frame]);
        put_message(encoder->message, SAMPLE_LOCATIONS, encoder->inner);
        for (size_t event = 0; event < report->n_events; event++)
            td_append_varint(encoder->inner, counts[event]);
        put_message(encoder->message, SAMPLE_VALUES, encoder->inner);
        put_message(encoder->profile, PROFILE_SAMPLE, encoder->message);
    }
}

static void add_sample_types(Encoder *encoder, const TdReport *report) {
    const char *shown_first = NULL;
    for (size_t i = 0; i < report->n_events; i++) {
        const char *name = report->events[i].name;
        put_number(encoder->message, TYPE_NAME, string_index(encoder, name));
        put_number(encoder->message, TYPE_UNIT,
                   string_index(encoder, td_counts_nanoseconds(name) ? "nanoseconds" : "count"));
        put_message(encoder->profile, PROFILE_SAMPLE_TYPE, encoder->message);
        if (!shown_first && report->cores[0].info->weighs[i])
            shown_first = name;
    }
    put_number(encoder->profile, PROFILE_DEFAULT_SAMPLE_TYPE, string_index(encoder, shown_first));
}

static void add_comment(Encoder *encoder, const char *text) {
    put_number(encoder->profile, PROFILE_COMMENT, string_index(encoder, text));
}

static void encode(const TdReport *report, GString *profile) {
    g_autoptr(GString) message = g_string_new(NULL), inner = g_string_new(NULL);
    g_autoptr(GHashTable) strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) mappings = g_hash_table_new(g_str_hash, g_str_equal);
    Encoder encoder = {profile, message, inner, strings, mappings, 0};

    /* The first string must be empty, and the first mapping is taken for the program. */
    string_index(&encoder, "");
    mapping_id(&encoder, report->program);
    add_sample_types(&encoder, report);
    for (size_t i = 0; i < report->n_cores; i++)
        add_samples(&encoder, report, &report->cores[i]);
    put_number(profile, PROFILE_DURATION, (uint64_t)fmin(report->seconds * 1e9, 0x1p62));
    if (report->simulated)
        add_comment(&encoder, "Simulated counts");
    if (report->cpu)
        add_comment(&encoder, report->cpu);
    g_autofree char *filters = report->filters ? g_strconcat("Only ", report->filters, NULL) : NULL;
    if (filters)
        add_comment(&encoder, filters);
    add_comment(&encoder, "Plain counts: each window goes to the stack that was sampled");
    for (size_t i = 0; i < report->notices->len; i++)
        add_comment(&encoder, ((const TdNotice *)report->notices->pdata[i])->text);
}

static bool gzip(const GString *plain, GString *out, GError **error) {
    if (plain->len > INT32_MAX)
        return td_fail(error, TD_ERROR_LIMIT, "the profile is past pprof's limit of 2 GB");
    z_stream stream = {.next_in = (const Bytef *)plain->str, .avail_in = plain->len};
    int status = deflateInit2(&stream, GZIP_LEVEL, Z_DEFLATED, GZIP_WINDOW_BITS, GZIP_MEMORY_LEVEL,
                              Z_DEFAULT_STRATEGY);
    if (status == Z_OK) {
        size_t start = out->len;
        stream.avail_out = deflateBound(&stream, plain->len);
        stream.next_out = (Bytef *)g_string_set_size(out, start + stream.avail_out)->str + start;
        status = deflate(&stream, Z_FINISH);
        g_string_truncate(out, start + stream.total_out);
        deflateEnd(&stream);
    }
    return status == Z_STREAM_END || td_fail(error, TD_ERROR_SYSTEM, "zlib: %s", zError(status));
}

bool td_write_pprof(const TdReport *report, const TdRenderOptions *options G_GNUC_UNUSED,
                    GString *out, GError **error) {
    size_t n_frames = 0;
    td_core_frames(report->cores, &n_frames);
    if (n_frames == 0)
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "pprof's format needs samples, and counts from perf stat have none");
    g_autoptr(GString) profile = g_string_new(NULL);
    encode(report, profile);
    return gzip(profile, out, error);
}
