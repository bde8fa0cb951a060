#include "metrics/inputs.h"

#include "base/error.h"
#include "metrics/engine/model.h"
#include "profile/store/merge.h"

bool td_check_formulas_agree(const TdProfile *into, const TdProfile *from, GError **error) {
    if (!into || !into->machine.cpuid || !from->machine.cpuid ||
        td_models_agree(&into->machine, &from->machine))
        return true;
    return td_fail(error, TD_ERROR_UNSUPPORTED,
                   "the recordings come from different CPU models or revisions (%s and %s), whose "
                   "formulas differ",
                   into->machine.cpuid, from->machine.cpuid);
}

TdProfile *td_merge_inputs(char *const *paths, const TdLoadOptions *options, GError **error) {
    g_autoptr(TdProfile) merged = NULL;
    size_t n_paths = g_strv_length((char **)paths);
    for (size_t i = 0; i < n_paths; i++) {
        if (n_paths > 1 && options->progress)
            options->progress("all files", i, n_paths);
        g_autoptr(TdProfile) profile = td_load_input(paths[i], options, error);
        if (!profile)
            return NULL;
        if (!td_check_formulas_agree(merged, profile, error) ||
            !td_profile_merge(&merged, g_steal_pointer(&profile), error)) {
            g_prefix_error(error, "cannot merge %s: ", paths[i]);
            return NULL;
        }
    }
    td_merge_finish(merged);
    return g_steal_pointer(&merged);
}
