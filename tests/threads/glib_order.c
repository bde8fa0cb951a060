/* Linked into builds with ThreadSanitizer. GLib locks with futexes of its own, which the sanitizer
 * cannot see, so these stand in front of the calls that we use and tell it what they order. A queue
 * or a pool orders only the item that it hands over, and so hides no race between other data. */
#include <dlfcn.h>
#include <glib.h>
#include <sanitizer/tsan_interface.h>

#define IN_GLIB(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

// NOLINTBEGIN(bugprone-reserved-identifier)
const char *__tsan_default_suppressions(void);

/* These libraries guard their own memory with locks that it cannot see either. */
const char *__tsan_default_suppressions(void) {
    return "called_from_lib:libglib-2.0.so\n"
           "called_from_lib:libgobject-2.0.so\n"
           "called_from_lib:libpango-1.0.so\n"
           "called_from_lib:libpangocairo-1.0.so\n"
           "called_from_lib:libpangoft2-1.0.so\n"
           "called_from_lib:libfontconfig.so\n";
}
// NOLINTEND(bugprone-reserved-identifier)

void g_mutex_lock(GMutex *mutex) {
    IN_GLIB(g_mutex_lock)(mutex);
    __tsan_acquire(mutex);
}

void g_mutex_unlock(GMutex *mutex) {
    __tsan_release(mutex);
    IN_GLIB(g_mutex_unlock)(mutex);
}

/* GLib's own unlocking and locking, around the wait, do not pass through the two above. */
void g_cond_wait(GCond *cond, GMutex *mutex) {
    __tsan_release(mutex);
    IN_GLIB(g_cond_wait)(cond, mutex);
    __tsan_acquire(mutex);
}

void g_async_queue_push(GAsyncQueue *queue, gpointer data) {
    __tsan_release(data);
    IN_GLIB(g_async_queue_push)(queue, data);
}

void g_async_queue_push_front(GAsyncQueue *queue, gpointer item) {
    __tsan_release(item);
    IN_GLIB(g_async_queue_push_front)(queue, item);
}

static void *received(void *item) {
    if (item)
        __tsan_acquire(item);
    return item;
}

gpointer g_async_queue_pop(GAsyncQueue *queue) {
    return received(IN_GLIB(g_async_queue_pop)(queue));
}

gpointer g_async_queue_try_pop(GAsyncQueue *queue) {
    return received(IN_GLIB(g_async_queue_try_pop)(queue));
}

typedef struct {
    GFunc work;
    void *user_data;
} Pool;

static void run_task(void *item, void *data) {
    Pool *pool = data;
    __tsan_acquire(item);
    pool->work(item, pool->user_data);
    __tsan_release(pool);
}

GThreadPool *g_thread_pool_new(GFunc func, gpointer user_data, gint max_threads, gboolean exclusive,
                               GError **error) {
    Pool *pool = g_memdup2(&(Pool){func, user_data}, sizeof *pool);
    return IN_GLIB(g_thread_pool_new)(run_task, pool, max_threads, exclusive, error);
}

gboolean g_thread_pool_push(GThreadPool *pool, gpointer data, GError **error) {
    __tsan_release(data);
    return IN_GLIB(g_thread_pool_push)(pool, data, error);
}

void g_thread_pool_free(GThreadPool *pool, gboolean immediate, gboolean wait_) {
    g_autofree Pool *ours = pool->user_data;
    IN_GLIB(g_thread_pool_free)(pool, immediate, wait_);
    __tsan_acquire(ours);
}
