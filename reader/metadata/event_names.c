#include "reader/metadata/event_names.h"

#include "base/error.h"

#include <inttypes.h>

/* Takes `name`, which may be NULL. The first name for an event stands. */
static void offer(TdAttr *attr, char *name) {
    if (attr->name && *attr->name) {
        g_free(name);
        return;
    }
    g_free(attr->name);
    attr->name = name;
}

static void read_descriptions(TdMetadata *metadata) {
    TdCursor table = td_feature(metadata, TD_FEATURE_EVENT_DESC);
    uint32_t count = td_take32(&table);
    uint32_t attr_size = td_take32(&table);
    for (uint32_t position = 0; position < count && !table.overrun; position++) {
        td_take(&table, attr_size, 1);
        uint32_t n_ids = td_take32(&table);
        g_autofree char *name = td_take_string(&table);
        TdCursor ids = td_take_part(&table, (uint64_t)n_ids * sizeof(uint64_t));
        uint32_t event = n_ids ? td_event_of_id(metadata, td_take64(&ids)) : TD_NONE;
        if (event == TD_NONE)
            event = position;
        if (event < metadata->attrs->len && !table.overrun)
            offer(td_attr(metadata, event), g_steal_pointer(&name));
    }
}

/* simpleperf has a line of "name,type,config" for each event. */
static void read_simpleperf_names(TdMetadata *metadata) {
    const char *list = td_simpleperf_property(metadata, "event_type_info");
    g_auto(GStrv) lines = g_strsplit(list ? list : "", "\n", (int)metadata->attrs->len + 1);
    for (uint32_t event = 0; event < metadata->attrs->len && lines[event]; event++) {
        TdAttr *attr = td_attr(metadata, event);
        g_autofree char *encoding = g_strdup_printf(",%u,%" PRIu64, attr->type, attr->config);
        if (g_str_has_suffix(lines[event], encoding))
            offer(attr, g_strndup(lines[event], strlen(lines[event]) - strlen(encoding)));
    }
}

/* An old file's event types go by config alone, so they cannot tell cycles from cpu-clock. */
static const char *name_by_config(const TdMetadata *metadata, const TdAttr *attr) {
    for (uint32_t event = 0; event < metadata->attrs->len; event++) {
        const TdAttr *other = td_attr(metadata, event);
        if (other->config == attr->config &&
            (other->type != attr->type ||
             td_attr_has(other, TD_ATTR_EXCLUDE_USER) != td_attr_has(attr, TD_ATTR_EXCLUDE_USER) ||
             td_attr_has(other, TD_ATTR_EXCLUDE_KERNEL) !=
                 td_attr_has(attr, TD_ATTR_EXCLUDE_KERNEL)))
            return NULL;
    }
    return g_hash_table_lookup(metadata->config_names, &attr->config);
}

bool td_read_event_names(TdMetadata *metadata, const TdTracepoint *tracepoints, GError **error) {
    read_descriptions(metadata);
    read_simpleperf_names(metadata);
    for (uint32_t event = 0; event < metadata->attrs->len; event++) {
        TdAttr *attr = td_attr(metadata, event);
        offer(attr, g_strdup(tracepoints[event].name));
        if (!attr->name)
            offer(attr, g_strdup(name_by_config(metadata, attr)));
        if (attr->name && !*attr->name)
            g_clear_pointer(&attr->name, g_free);
        if (attr->name && strlen(attr->name) > TD_MAX_NAME_LENGTH)
            return td_fail(error, TD_ERROR_LIMIT,
                           "the name of event %u is longer than the limit of %u bytes", event + 1,
                           TD_MAX_NAME_LENGTH);
    }
    return true;
}

#define NAME_AT(names, index) ((index) < G_N_ELEMENTS(names) ? (names)[index] : NULL)

/* The config's bytes are a cache, an operation and a result. */
static char *cache_name(uint64_t config) {
    static const char *const caches[] = {"L1-dcache", "L1-icache", "LLC", "dTLB",
                                         "iTLB",      "branch",    "node"};
    static const char *const accesses[] = {"loads", "stores", "prefetches"};
    static const char *const misses[] = {"load-misses", "store-misses", "prefetch-misses"};
    const char *cache = NAME_AT(caches, config & 0xff);
    uint64_t operation = config >> 8 & 0xff;
    uint64_t result = config >> 16;
    if (!cache || operation >= G_N_ELEMENTS(accesses) || result > PERF_COUNT_HW_CACHE_RESULT_MISS)
        return NULL;
    return g_strconcat(cache, "-", (result ? misses : accesses)[operation], NULL);
}

/* NULL if the encoding has no name of its own. */
static char *plain_name(const TdEvent *event) {
    static const char *const hardware[] = {"cycles",
                                           "instructions",
                                           "cache-references",
                                           "cache-misses",
                                           "branches",
                                           "branch-misses",
                                           "bus-cycles",
                                           "stalled-cycles-frontend",
                                           "stalled-cycles-backend",
                                           "ref-cycles"};
    static const char *const software[] = {
        "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
        "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
        "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches"};
    switch (event->kind) {
    case TD_EVENT_HARDWARE:
        return g_strdup(NAME_AT(hardware, event->config));
    case TD_EVENT_SOFTWARE:
        return g_strdup(NAME_AT(software, event->config));
    case TD_EVENT_CACHE:
        return cache_name(event->config);
    case TD_EVENT_CORE:
        return g_strdup_printf("raw 0x%" PRIx64, event->config);
    default:
        return NULL;
    }
}

static void append_modifiers(GString *name, const TdEvent *event, const TdAttr *attr) {
    if (event->exclude_user != event->exclude_kernel)
        g_string_append_c(name, event->exclude_user ? 'k' : 'u');
    g_string_append_len(name, "ppp",
                        td_attr_has(attr, TD_ATTR_PRECISE_LOW) +
                            2 * td_attr_has(attr, TD_ATTR_PRECISE_HIGH));
}

char *td_name_from_encoding(const TdEvent *event, const TdAttr *attr) {
    g_autofree char *plain = plain_name(event);
    GString *name = g_string_new(NULL);
    bool hybrid = event->pmu && g_str_has_prefix(event->pmu, "cpu_");
    if (plain && hybrid && event->kind != TD_EVENT_CORE)
        g_string_printf(name, "%s/%s/", event->pmu, plain);
    else if (plain && !hybrid)
        g_string_printf(name, "%s:", plain);
    else if (event->pmu)
        g_string_printf(name, "%s/config=0x%" PRIx64 "/", event->pmu, event->config);
    else
        g_string_printf(name, "type%u/config=0x%" PRIx64 "/", attr->type, event->config);
    append_modifiers(name, event, attr);
    if (g_str_has_suffix(name->str, ":"))
        g_string_truncate(name, name->len - 1);
    return g_string_free(name, false);
}
