#include "metrics/engine/vendor_intel_events.h"

#include "base/error.h"
#include "metrics/engine/encoding.h"
#include "metrics/engine/model_file.h"

#include <string.h>

#define CORE_FILE "_core.json"
#define FIXED_COUNTER "Fixed counter "
#define NEVER "unavailable"

/* Intel suggests this sampling period for an event that counts once in a cycle. */
#define PERIOD_OF_CYCLES 2e6

struct TdIntelEvents {
    TdModel *model;
    json_t *file;
    json_t *latencies; /* or NULL */
    GHashTable *by_name;
};

/* alderlake_metrics_goldencove_core.json has alderlake_goldencove_core.json, and
 * sapphirerapidshbm_metrics.json has sapphirerapids_core.json: the longest name that fits wins. */
static char *event_file_in(const char *folder, const char *stem) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autofree char *best = NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (g_str_has_suffix(name, CORE_FILE) && (!best || strlen(name) > strlen(best)) &&
            g_ascii_strncasecmp(name, stem, strlen(name) - strlen(CORE_FILE)) == 0) {
            g_free(best);
            best = g_strdup(name);
        }
    }
    return best ? g_build_filename(folder, best, NULL) : NULL;
}

static json_t *load_event_file(const char *path, const char *stem, const char *folder,
                               GError **error) {
    g_autofree char *found = NULL;
    if (folder) {
        g_autofree char *beside = g_build_filename(folder, "..", "events", NULL);
        found = event_file_in(beside, stem);
        found = found ? found : event_file_in(folder, stem);
    }
    if (found)
        return td_json_load(found, error);
    g_set_error(error, TD_ERROR, TD_ERROR_UNSUPPORTED,
                "%s: its event file, %s%s, is neither in ../events, where Intel keeps it, nor "
                "beside it",
                path, stem, g_str_has_suffix(stem, "_core") ? ".json" : CORE_FILE);
    return NULL;
}

/* Intel gives typical values for the latencies that only its own tools sample. */
static json_t *load_latencies(const char *stem, const char *folder) {
    g_autofree char *name = g_strconcat(stem, "_retire_latency.json", NULL);
    g_autofree char *path = folder ? g_build_filename(folder, name, NULL) : NULL;
    return path ? td_json_load(path, NULL) : NULL;
}

static uint32_t counters_of(const json_t *event, const char *key) {
    uint32_t counters = 0;
    return td_parse_counters(td_json_text(event, key), &counters) ? counters : 0;
}

static TdEncoding encoding_of(const json_t *event) {
    static const struct {
        const char *key;
        unsigned shift;
    } parts[] = {{"EventCode", 0}, {"UMask", 8},        {"EdgeDetect", 18}, {"AnyThread", 21},
                 {"Invert", 23},   {"CounterMask", 24}, {"Equal", 36},      {"UMaskExt", 40}};
    TdEncoding encoding = {.kind = TD_EVENT_CORE, .config1 = td_json_code(event, "MSRValue")};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        encoding.config |= td_json_code(event, parts[i].key) << parts[i].shift;
    return encoding;
}

static void encode(TdDefinition *definition, const json_t *listed, TdEncoding encoding) {
    td_definition_encode(definition, encoding);
    /* An off-core event has two codes, one for each of its registers. */
    const char *second = strchr(td_json_text(listed, "EventCode"), ',');
    if (second) {
        encoding.config =
            (encoding.config & ~UINT64_C(0xff)) | g_ascii_strtoull(second + 1, NULL, 0);
        g_array_append_val(definition->encodings, encoding);
    }
    TdModelEvent *event = &definition->event;
    event->any_thread = td_encoding_any_thread(TD_LAYOUT_INTEL, event->config);
    event->counters = counters_of(listed, "Counter") | counters_of(listed, "CounterHTOff");
    event->most_per_cycle = (double)td_json_code(listed, "SampleAfterValue") / PERIOD_OF_CYCLES;
    const char *counter = td_json_text(listed, "Counter");
    if (g_str_has_prefix(counter, FIXED_COUNTER))
        event->fixed =
            (int)(g_ascii_strtoull(counter + strlen(FIXED_COUNTER), NULL, 10) % TD_MAX_COUNTERS);
}

static void index_events(TdIntelEvents *events) {
    TdModel *model = events->model;
    const json_t *listed = json_object_get(events->file, "Events");
    uint32_t smt_on = 0;
    uint32_t smt_off = 0;
    for (size_t i = 0; i < json_array_size(listed); i++) {
        json_t *event = json_array_get(listed, i);
        const char *name = td_json_text(event, "EventName");
        g_hash_table_insert(events->by_name, (char *)name, event);
        smt_on |= counters_of(event, "Counter");
        smt_off |= counters_of(event, "CounterHTOff");
        TdDefinition *awaited = td_model_find(model, name);
        if (awaited && awaited->kind == TD_DEFINES_EVENT && awaited->encodings->len == 0)
            encode(awaited, event, encoding_of(event));
    }
    model->counters = g_bit_storage(smt_on);
    model->counters_smt_off = g_bit_storage(smt_on | smt_off);
    model->source->little = g_hash_table_contains(events->by_name, "TOPDOWN_FE_BOUND.ICACHE");
}

TdIntelEvents *td_intel_events_new(TdModel *model, const char *path, const json_t *root,
                                   const char *folder, GError **error) {
    g_autoptr(GString) stem = g_string_new(model->name);
    g_string_replace(stem, "_metrics", "", 1);
    json_t *file = json_object_get(root, "Events")
                       ? json_incref((json_t *)root)
                       : load_event_file(path, stem->str, folder, error);
    if (!file)
        return NULL;
    TdIntelEvents *events = g_new(TdIntelEvents, 1);
    *events = (TdIntelEvents){model, file, load_latencies(stem->str, folder),
                              g_hash_table_new(g_str_hash, g_str_equal)};
    index_events(events);
    return events;
}

void td_intel_events_free(TdIntelEvents *events) {
    if (!events)
        return;
    json_decref(events->file);
    json_decref(events->latencies);
    g_hash_table_unref(events->by_name);
    g_free(events);
}

static const char *define_latency(TdIntelEvents *events, const char *name, const char *base,
                                  TdSourcePosition place, GError **error) {
    TdDefinition *constant =
        td_model_define(events->model, TD_DEFINES_CONSTANT, name, place, error);
    if (!constant)
        return NULL;
    const json_t *typical =
        json_object_get(json_object_get(json_object_get(events->latencies, "Data"), base), "MEAN");
    if (json_is_number(typical))
        constant->value = json_number_value(typical);
    return constant->name;
}

static const char *define_event(TdIntelEvents *events, const char *name, char **parts,
                                TdSourcePosition place, GError **error) {
    const json_t *listed = g_hash_table_lookup(events->by_name, parts[0]);
    if (!listed)
        return NEVER;
    TdEncoding encoding = encoding_of(listed);
    for (char **suffix = parts + 1; *suffix; suffix++)
        if (!td_encoding_apply(TD_LAYOUT_INTEL, *suffix, &encoding))
            return NEVER;
    /* perf's text names a variant by way of the plain event. */
    if (parts[1] && !td_intel_event(events, parts[0], place, error))
        return NULL;
    TdDefinition *definition = td_model_define(events->model, TD_DEFINES_EVENT, name, place, error);
    if (!definition)
        return NULL;
    encode(definition, listed, encoding);
    return definition->name;
}

const char *td_intel_event(TdIntelEvents *events, const char *name, TdSourcePosition place,
                           GError **error) {
    if (strcmp(name, "CPU_CLK_UNHALTED.THREAD_ANY") == 0)
        return "both_threads_cycles";
    g_auto(GStrv) parts = g_strsplit(name, ":", -1);
    if (!parts[0])
        return NEVER;
    bool from_register = g_strcmp0(parts[1], "perf_metrics") == 0;
    g_autofree char *ours = g_strcanon(g_ascii_strdown(from_register ? parts[0] : name, -1),
                                       G_CSET_a_2_z G_CSET_DIGITS ".", '_');
    const TdDefinition *known = td_model_find(events->model, ours);
    if (known)
        return known->kind <= TD_DEFINES_CONSTANT ? td_model_keep(events->model, ours) : NEVER;
    if (g_strcmp0(parts[1], "retire_latency") == 0)
        return define_latency(events, ours, parts[0], place, error);
    return define_event(events, ours, parts, place, error);
}
