#include "metrics/mergeable.h"

#include "base/error.h"
#include "metrics/engine/model.h"

bool td_check_formulas_agree(const TdProfile *into, const TdProfile *from, GError **error) {
    if (!into || !into->machine.cpuid || !from->machine.cpuid ||
        td_models_agree(&into->machine, &from->machine))
        return true;
    return td_fail(error, TD_ERROR_UNSUPPORTED,
                   "the recordings come from different CPU models or revisions (%s and %s), whose "
                   "formulas differ",
                   into->machine.cpuid, from->machine.cpuid);
}
