#include "cli/checks.h"

#include "base/error.h"
#include "record/command.h"

static bool check_node(const TdReport *report, const char *option, const char *id, GError **error) {
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (size_t i = 0; id && i < report->n_cores; i++) {
        const TdBindingInfo *info = report->cores[i].info;
        int index = td_core_quantity(&report->cores[i], id);
        if (index >= 0 && (size_t)index < info->n_nodes)
            return true;
        for (size_t node = 0; node < info->n_nodes; node++)
            g_ptr_array_add(known, (char *)info->quantities[node].id);
    }
    if (!id)
        return true;
    if (known->len == 0)
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "%s %s needs top-down events, and the recording has none", option, id);
    g_ptr_array_add(known, NULL);
    g_autofree char *hint = td_suggestion(id, (const char *const *)known->pdata);
    g_autofree char *listed = g_strjoinv(", ", (char **)known->pdata);
    return td_fail(error, TD_ERROR_USAGE, "%s: this recording has no node %s%s%s", option, id,
                   *hint ? hint : "; it has ", *hint ? "" : listed);
}

bool td_check_node_names(const TdReport *report, const TdRenderOptions *options, GError **error) {
    return check_node(report, "--sort", options->sort, error) &&
           check_node(report, "--weight", options->weight, error);
}

void td_attach_record_command(TdReport *report, const TdMachine *machine, const char *model) {
    static const char *const lacking_events[] = {"no-topdown-events", "partial-topdown", NULL};
    for (size_t i = 0; i < report->notices->len; i++) {
        TdNotice *notice = report->notices->pdata[i];
        if (g_strv_contains(lacking_events, notice->code) && !notice->command)
            notice->command = td_suggest_command(machine, model);
    }
}
