/* Lines of event names, as perf stat's text gives them. The first line is a CPUID. */
#include "base/notice.h"
#include "metrics/engine/binding.h"
#include "tests/fuzz/target.h"

enum {
    MOST_LINES = 40,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup((const char *)data, size);
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", MOST_LINES);
    if (!lines[0])
        return 0;
    TdEvent events[MOST_LINES];
    TdActivity activity[MOST_LINES];
    uint32_t n_events = 0;
    for (char **name = lines + 1; *name; name++, n_events++) {
        events[n_events] = (TdEvent){.name = *name,
                                     .kind = TD_EVENT_NAME_ONLY,
                                     .method = TD_METHOD_COUNTING,
                                     .group = n_events};
        activity[n_events] = TD_RAN;
    }
    g_autoptr(GPtrArray) notices = td_notices_new();
    g_autoptr(GPtrArray) bindings = td_bind(&(TdMachine){.cpuid = lines[0]}, events, activity,
                                            n_events, &(TdModelChoice){0}, notices, NULL);
    g_assert_nonnull(bindings);
    return 0;
}
