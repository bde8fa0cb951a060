/* Lines of event names, as perf stat's text gives them. The first line is a CPUID. */
#include "base/notice.h"
#include "metrics/engine/binding_parts.h"
#include "metrics/engine/cores.h"
#include "tests/fuzz/target.h"

enum {
    MOST_LINES = 40,
    MOST_USES = 1000, /* of the kept models, whose strings grow with each binding */
};

/* Parsing a model takes most of td_bind()'s time, so models are kept between inputs. */
static TdModel *model_for(const TdMachine *machine, const char *pmu) {
    static GHashTable *kept;
    static unsigned uses;
    if (!kept)
        kept =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)td_model_free);
    if (++uses % MOST_USES == 0)
        g_hash_table_remove_all(kept);
    g_autofree char *key = g_strconcat(machine->cpuid, "\n", pmu, NULL);
    if (!g_hash_table_contains(kept, key))
        g_hash_table_insert(kept, g_strdup(key), td_model_choose(NULL, machine, pmu, NULL));
    return g_hash_table_lookup(kept, key);
}

static void bind_core(const TdRecorded *recorded, uint32_t core, const char *pmu) {
    TdModel *model = model_for(recorded->machine, pmu);
    g_assert_nonnull(model);
    TdBinding *binding = td_binding_new(recorded, core, model);
    binding->info.pmu = pmu;
    g_autoptr(GPtrArray) notices = td_notices_new();
    td_binding_notify(binding, recorded->machine, false, notices);
    binding->model = NULL;
    td_binding_free(binding);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup((const char *)data, size);
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", MOST_LINES);
    if (!lines[0])
        return 0;
    TdEvent events[MOST_LINES];
    TdEventState states[MOST_LINES];
    uint32_t n_events = 0;
    for (char **name = lines + 1; *name; name++, n_events++) {
        events[n_events] = (TdEvent){.name = *name,
                                     .kind = TD_EVENT_NAME_ONLY,
                                     .method = TD_METHOD_COUNTING,
                                     .group = n_events};
        states[n_events] = TD_RAN;
    }
    uint32_t owners[MOST_LINES];
    g_autoptr(GPtrArray) pmus = td_core_pmus(events, states, n_events, owners);
    TdRecorded recorded = {
        &(TdMachine){.cpuid = lines[0]}, events, states, n_events, &(TdModelChoice){0}, owners};
    for (uint32_t core = 0; core < pmus->len; core++)
        bind_core(&recorded, core, pmus->pdata[core]);
    return 0;
}
