#include "cli/inputs.h"

#include "base/error.h"
#include "cli/messages.h"
#include "metrics/mergeable.h"
#include "profile/store/merge.h"
#include "profile/store/store.h"

static bool keeps_enough(const TdProfile *saved, const TdLoadOptions *options, GError **error) {
    g_autofree char *filters = td_filter_describe(&options->filters);
    if (filters && g_strcmp0(filters, saved->filters) != 0)
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "a saved profile keeps sums and not samples, so %s cannot choose among "
                       "them; give the option when you save it from the recording%s%s",
                       filters, saved->filters ? ". This one was saved with " : "",
                       saved->filters ? saved->filters : "");
    if (options->inlined && !saved->inlined)
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "the saved profile does not keep inlined functions; save it again from the "
                       "recording with --inline");
    return true;
}

TdProfile *td_load_input(const TdRequest *request, const char *path, GError **error) {
    if (!td_store_recognises(path))
        return td_profile_load(path, &request->load, error);
    g_autoptr(TdProfile) saved = td_store_load(path, &request->load.parts, error);
    if (saved && !keeps_enough(saved, &request->load, error)) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    return g_steal_pointer(&saved);
}

TdProfile *td_merge_inputs(const TdRequest *request, GError **error) {
    g_autoptr(TdProfile) merged = NULL;
    size_t n_inputs = g_strv_length(request->inputs);
    for (size_t i = 0; i < n_inputs; i++) {
        const char *path = request->inputs[i];
        if (n_inputs > 1)
            td_show_progress("all files", i, n_inputs);
        g_autoptr(TdProfile) profile = td_load_input(request, path, error);
        if (!profile)
            return NULL;
        if (!td_check_formulas_agree(merged, profile, error) ||
            !td_profile_merge(&merged, g_steal_pointer(&profile), error)) {
            g_prefix_error(error, "cannot merge %s: ", path);
            return NULL;
        }
    }
    return g_steal_pointer(&merged);
}
