#include "symbols/elf/debuginfod.h"

#include "base/error.h"
#include "base/file.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    __typeof__(debuginfod_begin) *begin;
    __typeof__(debuginfod_end) *end;
    __typeof__(debuginfod_find_debuginfo) *find_debuginfo;
    __typeof__(debuginfod_find_executable) *find_executable;
    __typeof__(debuginfod_set_progressfn) *set_progressfn;
    __typeof__(debuginfod_set_user_data) *set_user_data;
    __typeof__(debuginfod_get_user_data) *get_user_data;
    __typeof__(debuginfod_get_url) *get_url;
} Library;

/* It is never unloaded, since curl may leave a thread that looks up a name. */
static Library library;

struct TdDebuginfod {
    TdDownloadObserver observer;
    GMutex lock; /* for what follows */
    debuginfod_client *handle;
    int64_t time_left; /* in microseconds */
    const char *name;  /* of the download under way */
    int64_t deadline;
    bool cancelled;
};

#define LOAD(module, function) (library.function = dlsym(module, "debuginfod_" #function))

static bool load_library(GError **error) {
    void *module = dlopen(DEBUGINFOD_SONAME, RTLD_NOW);
    if (module && LOAD(module, begin) && LOAD(module, end) && LOAD(module, find_debuginfo) &&
        LOAD(module, find_executable) && LOAD(module, set_progressfn) &&
        LOAD(module, set_user_data) && LOAD(module, get_user_data) && LOAD(module, get_url))
        return true;
    return td_fail(error, TD_ERROR_SYSTEM, "--debuginfod needs elfutils' libdebuginfod: %s",
                   dlerror());
}

/* Called at least once a second. */
static int on_progress(debuginfod_client *handle, long done, long total) {
    TdDebuginfod *client = library.get_user_data(handle);
    client->cancelled = g_get_monotonic_time() >= client->deadline;
    /* Until a server answers, the numbers count rounds of waiting, or files in the cache. */
    bool receiving = library.get_url(handle) && total > 0;
    if (!client->cancelled)
        client->observer.progress(client->name, receiving ? (uint64_t)MAX(done, 0) : 0,
                                  receiving ? (uint64_t)total : 0);
    return client->cancelled;
}

TdDebuginfod *td_debuginfod_new(int seconds, const TdDownloadObserver *observer, GError **error) {
    const char *servers = g_getenv(DEBUGINFOD_URLS_ENV_VAR);
    if (!servers || !servers[strspn(servers, " ")]) {
        g_set_error(error, TD_ERROR, TD_ERROR_USAGE,
                    "--debuginfod needs the address of a server in " DEBUGINFOD_URLS_ENV_VAR
                    "; docs/symbols.md has an example");
        return NULL;
    }
    if (!load_library(error))
        return NULL;
    debuginfod_client *handle = library.begin();
    if (!handle) {
        g_set_error(error, TD_ERROR, TD_ERROR_SYSTEM, "libdebuginfod: %s", g_strerror(errno));
        return NULL;
    }
    TdDebuginfod *client = g_new(TdDebuginfod, 1);
    *client = (TdDebuginfod){
        .observer = *observer, .handle = handle, .time_left = (int64_t)seconds * G_USEC_PER_SEC};
    g_mutex_init(&client->lock);
    library.set_user_data(handle, client);
    library.set_progressfn(handle, on_progress);
    return client;
}

void td_debuginfod_free(TdDebuginfod *client) {
    if (!client)
        return;
    library.end(client->handle);
    g_mutex_clear(&client->lock);
    g_free(client);
}

/* As debuginfod-client-config(7) has it. */
static char *cache_folder(void) {
    if (g_getenv(DEBUGINFOD_CACHE_PATH_ENV_VAR))
        return g_strdup(g_getenv(DEBUGINFOD_CACHE_PATH_ENV_VAR));
    g_autofree char *old = g_build_filename(g_get_home_dir(), ".debuginfod_client_cache", NULL);
    return g_file_test(old, G_FILE_TEST_EXISTS)
               ? g_steal_pointer(&old)
               : g_build_filename(g_get_user_cache_dir(), "debuginfod_client", NULL);
}

/* elfutils 0.188 takes a cancelled download for a file that no server has, and leaves an empty one
 * to say so. A run with more time would then not ask for ten minutes. */
static void forget_miss(TdDownloadKind kind, const TdBuildId *id) {
    g_autofree char *folder = cache_folder(), *digits = td_build_id_text(id, id->size);
    g_autofree char *path = g_build_filename(
        folder, digits, kind == TD_DOWNLOAD_BINARY ? "executable" : "debuginfo", NULL);
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size == 0)
        unlink(path);
}

/* Gives the file's path in the cache, or NULL. */
static char *download(TdDebuginfod *client, TdDownloadKind kind, const TdBuildId *id) {
    char *path = NULL;
    client->cancelled = false;
    client->deadline = g_get_monotonic_time() + client->time_left;
    int result = (kind == TD_DOWNLOAD_BINARY ? library.find_executable : library.find_debuginfo)(
        client->handle, id->bytes, id->size, &path);
    client->time_left = client->deadline - g_get_monotonic_time();
    if (result >= 0) {
        close(result);
        return path;
    }
    if (client->cancelled) {
        forget_miss(kind, id);
        client->observer.failure(client->name, "the time of --debuginfod-timeout is up");
    } else if (result != -ENOENT) {
        client->observer.failure(client->name, g_strerror(-result));
    }
    return NULL;
}

TdElfFile *td_debuginfod_fetch(TdDebuginfod *client, TdDownloadKind kind, const TdBuildId *id,
                               const char *path) {
    if (!client || id->size == 0)
        return NULL;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&client->lock);
    client->name = td_base_name(path);
    g_autofree char *cached = download(client, kind, id);
    if (!cached)
        return NULL;
    g_autoptr(TdElfFile) file = td_elf_file_open(cached);
    if (file && td_build_id_equal(&file->id, id))
        return g_steal_pointer(&file);
    client->observer.failure(client->name, "the server sent a file without the build-id asked for");
    /* The cache would otherwise answer with it from now on. */
    unlink(cached);
    return NULL;
}
