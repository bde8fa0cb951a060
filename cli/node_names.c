#include "cli/node_names.h"

#include "base/error.h"

static bool resolve_node(const TdReport *report, const char *option, const char **name,
                         GError **error) {
    const char *id = *name;
    if (!id)
        return true;
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (size_t i = 0; i < report->n_cores; i++) {
        const TdBindingInfo *info = report->cores[i].info;
        int index = td_find_quantity(info->quantities, info->n_nodes, id);
        if (index >= 0) {
            *name = info->quantities[index].id;
            return true;
        }
        for (size_t node = 0; node < info->n_nodes; node++)
            g_ptr_array_add(known, (char *)info->quantities[node].id);
    }
    if (known->len == 0)
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "%s %s needs top-down events, and the recording has none", option, id);
    g_ptr_array_add(known, NULL);
    g_autofree char *hint = td_suggestion(id, (const char *const *)known->pdata);
    g_autofree char *listed = g_strjoinv(", ", (char **)known->pdata);
    return td_fail(error, TD_ERROR_USAGE, "%s: this recording has no node %s%s%s", option, id,
                   *hint ? hint : "; it has ", *hint ? "" : listed);
}

bool td_resolve_node_names(const TdReport *report, TdRenderOptions *options, GError **error) {
    return resolve_node(report, "--sort", &options->sort, error) &&
           resolve_node(report, "--weight", &options->weight, error);
}
