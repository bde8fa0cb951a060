#include "record/tool.h"

#include <glib.h>

char *td_tool_output(const char *const *words) {
    g_autofree char *output = NULL;
    int status = 0;
    gboolean ran =
        g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
                     NULL, NULL, &output, NULL, &status, NULL);
    return ran && status == 0 ? g_steal_pointer(&output) : NULL;
}
