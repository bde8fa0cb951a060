#include "reader/metadata/pmus.h"

#include <fnmatch.h>

#define PMU_TYPE_SHIFT 32

/* Types are keys, and names are values. */
typedef GHashTable Pmus;

char *td_pmu_in_name(const char *name) {
    size_t length = name ? strcspn(name, "/") : 0;
    if (length == 0 || !name[length])
        return NULL;
    /* cycles/period=9/ is an event with terms, where a PMU's terms would begin with its event. */
    static const char *const settings[] = {"period=", "freq=",       "call-graph=", "inherit",
                                           "name=",   "stack-size=", "max-stack=",  "no-inherit",
                                           "time=",   "percore",     "metric-id=",  "/"};
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        if (g_str_has_prefix(name + length + 1, settings[i]))
            return NULL;
    return g_strndup(name, length);
}

static bool is_core(const char *pmu) {
    static const char *const patterns[] = {"cpu",     "cpu_core", "cpu_atom", "cpu_lowpower",
                                           "armv?_*", "apple_*",  "cpum_cf"};
    for (size_t i = 0; pmu && i < G_N_ELEMENTS(patterns); i++)
        if (fnmatch(patterns[i], pmu, 0) == 0)
            return true;
    return false;
}

static const char *name_of(Pmus *pmus, uint32_t type) {
    return g_hash_table_lookup(pmus, GUINT_TO_POINTER(type));
}

/* Takes `name`, which may be NULL. The first name for a type stands. */
static void offer(Pmus *pmus, uint32_t type, char *name) {
    if (name && *name && !name_of(pmus, type) && strlen(name) <= TD_MAX_NAME_LENGTH)
        g_hash_table_insert(pmus, GUINT_TO_POINTER(type), name);
    else
        g_free(name);
}

static void read_mappings(const TdMetadata *metadata, Pmus *pmus) {
    TdCursor table = td_feature(metadata, TD_FEATURE_PMU_MAPPINGS);
    for (uint32_t count = td_take32(&table); count && !table.overrun; count--) {
        uint32_t type = td_take32(&table);
        offer(pmus, type, td_take_string(&table));
    }
}

static bool is_generic(const TdAttr *attr) {
    return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

/* PERF_TYPE_RAW stands for the core PMU that the kernel chooses. */
static uint32_t pmu_type(const TdAttr *attr) {
    if (!is_generic(attr))
        return attr->type;
    return attr->config >> PMU_TYPE_SHIFT ? attr->config >> PMU_TYPE_SHIFT : PERF_TYPE_RAW;
}

static bool is_on_core(Pmus *pmus, const TdAttr *attr) {
    return is_generic(attr) || attr->type == PERF_TYPE_RAW || is_core(name_of(pmus, attr->type));
}

static bool is_arm(const TdMachine *machine) {
    return machine->cpuid ? g_str_has_prefix(machine->cpuid, "0x")
                          : machine->arch && (g_str_has_prefix(machine->arch, "aarch") ||
                                              g_str_has_prefix(machine->arch, "arm"));
}

/* A hybrid Intel CPU gives the raw type to its large cores, and a dynamic one to the small. */
static void deduce_hybrid(const TdMetadata *metadata, Pmus *pmus) {
    for (uint32_t event = 0; event < metadata->attrs->len; event++) {
        const TdAttr *attr = td_attr(metadata, event);
        uint32_t type = pmu_type(attr);
        if (is_generic(attr) && type != PERF_TYPE_RAW)
            offer(pmus, type, g_strdup("cpu_atom"));
        if (g_strcmp0(name_of(pmus, type), "cpu_atom") == 0)
            offer(pmus, PERF_TYPE_RAW, g_strdup("cpu_core"));
    }
}

/* Names the types that the file does not, as far as its events allow. */
static void deduce_names(const TdMetadata *metadata, const TdMachine *machine, Pmus *pmus) {
    static const char *const fixed[] = {[PERF_TYPE_SOFTWARE] = "software",
                                        [PERF_TYPE_TRACEPOINT] = "tracepoint",
                                        [PERF_TYPE_BREAKPOINT] = "breakpoint"};
    for (uint32_t type = 0; type < G_N_ELEMENTS(fixed); type++)
        offer(pmus, type, g_strdup(fixed[type]));
    bool has_dynamic_core = false;
    for (uint32_t event = 0; event < metadata->attrs->len; event++) {
        const TdAttr *attr = td_attr(metadata, event);
        g_autofree char *named = td_pmu_in_name(attr->name);
        if (is_core(named) || (attr->type >= PERF_TYPE_MAX && !is_generic(attr)))
            offer(pmus, pmu_type(attr), g_steal_pointer(&named));
        has_dynamic_core |= attr->type >= PERF_TYPE_MAX && is_core(name_of(pmus, attr->type));
    }
    if (metadata->spe.present && metadata->spe.pmu_type >= PERF_TYPE_MAX)
        offer(pmus, metadata->spe.pmu_type, g_strdup("arm_spe"));
    if (!is_arm(machine))
        deduce_hybrid(metadata, pmus);

    /* An Arm core's type is dynamic. A file that says nothing of its machine may be from one. */
    bool may_be_arm = is_arm(machine) || (!machine->cpuid && !machine->arch);
    for (uint32_t event = 0; may_be_arm && !has_dynamic_core && event < metadata->attrs->len;
         event++) {
        uint32_t type = pmu_type(td_attr(metadata, event));
        has_dynamic_core = type >= PERF_TYPE_MAX && !name_of(pmus, type);
        if (has_dynamic_core)
            offer(pmus, type, g_strdup("cpu"));
    }
}

/* The name of the only core PMU; "cpu" if there are none or several. */
static const char *sole_core(Pmus *pmus) {
    const char *found = NULL;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, pmus);
    for (void *name; g_hash_table_iter_next(&iterator, NULL, &name);) {
        if (is_core(name) && found)
            return "cpu";
        if (is_core(name))
            found = name;
    }
    return found ? found : "cpu";
}

/* A group cannot span core PMUs, so an event that names none shares that of its group. */
static const char *core_of_group(const TdMetadata *metadata, Pmus *pmus, const TdEvent *events,
                                 uint32_t first) {
    for (uint32_t event = first; event < metadata->attrs->len && events[event].group == first;
         event++) {
        const TdAttr *attr = td_attr(metadata, event);
        const char *name = name_of(pmus, pmu_type(attr));
        if (name && pmu_type(attr) != PERF_TYPE_RAW && is_on_core(pmus, attr))
            return name;
    }
    return NULL;
}

static TdEventKind kind_of(Pmus *pmus, const TdAttr *attr) {
    switch (attr->type) {
    case PERF_TYPE_HARDWARE:
        return TD_EVENT_HARDWARE;
    case PERF_TYPE_HW_CACHE:
        return TD_EVENT_CACHE;
    case PERF_TYPE_SOFTWARE:
        return TD_EVENT_SOFTWARE;
    case PERF_TYPE_TRACEPOINT:
        return TD_EVENT_TRACEPOINT;
    default:
        return is_on_core(pmus, attr) ? TD_EVENT_CORE : TD_EVENT_OTHER_PMU;
    }
}

void td_find_pmus(const TdMetadata *metadata, const TdMachine *machine, TdEvent *events) {
    g_autoptr(GHashTable) pmus = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    read_mappings(metadata, pmus);
    deduce_names(metadata, machine, pmus);
    const char *usual_core = sole_core(pmus);
    const char *group_core = NULL;
    for (uint32_t event = 0; event < metadata->attrs->len; event++) {
        const TdAttr *attr = td_attr(metadata, event);
        if (events[event].group == event)
            group_core = core_of_group(metadata, pmus, events, event);
        const char *pmu = name_of(pmus, pmu_type(attr));
        if (!pmu && is_on_core(pmus, attr))
            pmu = group_core ? group_core : usual_core;
        g_autofree char *named = td_pmu_in_name(attr->name);
        if (is_on_core(pmus, attr) && is_core(named) && g_str_has_prefix(named, "cpu_"))
            pmu = named; /* the kind of core that the user asked for */
        events[event].pmu = g_strdup(pmu);
        events[event].kind = kind_of(pmus, attr);
        events[event].config = is_generic(attr) ? (uint32_t)attr->config : attr->config;
    }
}
