/* For a build without libdebuginfod's header. */
#include "base/error.h"
#include "symbols/elf/debuginfod.h"

TdDebuginfod *td_debuginfod_new(int seconds G_GNUC_UNUSED,
                                const TdDownloadObserver *observer G_GNUC_UNUSED, GError **error) {
    g_set_error(error, TD_ERROR, TD_ERROR_UNSUPPORTED,
                "--debuginfod needs a tdreport that was built with libdebuginfod");
    return NULL;
}

void td_debuginfod_free(TdDebuginfod *client G_GNUC_UNUSED) {
}

TdElfFile *td_debuginfod_fetch(TdDebuginfod *client G_GNUC_UNUSED,
                               TdDownloadKind kind G_GNUC_UNUSED, const TdBuildId *id G_GNUC_UNUSED,
                               const char *path G_GNUC_UNUSED) {
    return NULL;
}
