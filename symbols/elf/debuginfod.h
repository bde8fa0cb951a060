/* Files from the debuginfod servers that DEBUGINFOD_URLS names. This is the only code that uses the
 * network. It loads libdebuginfod itself, because that brings curl and its many libraries, which
 * would slow every start. */
#pragma once

#include "symbols/elf/file.h"

typedef struct TdDebuginfod TdDebuginfod;

/* Called from any thread, one call at a time. `name` is the base name of a binary. */
typedef struct {
    void (*progress)(const char *name, uint64_t done, uint64_t total); /* `total` may be 0 */
    void (*failure)(const char *name, const char *cause); /* unless no server has the file */
} TdDownloadObserver;

/* All downloads together may take `seconds`. */
TdDebuginfod *td_debuginfod_new(int seconds, const TdDownloadObserver *observer, GError **error);
void td_debuginfod_free(TdDebuginfod *client);

typedef enum {
    TD_DOWNLOAD_DEBUG_FILE,
    TD_DOWNLOAD_BINARY,
} TdDownloadKind;

/* The file with that build-id, from a server or libdebuginfod's cache. NULL if there is none, or no
 * `client`. `path` is the binary's, for the observer. Any thread may call it. */
TdElfFile *td_debuginfod_fetch(TdDebuginfod *client, TdDownloadKind kind, const TdBuildId *id,
                               const char *path);
