/* Opening paths that someone else's file names. */
#pragma once

#include <glib.h>

/* A read-only descriptor, or -1 if `path` is anything but a regular file. */
int td_open_regular(const char *path, GError **error);

/* The whole of a regular file of at most `limit` bytes, followed by a NUL that `length` (which may
 * be NULL) leaves out. Works on /proc files too. The caller frees it. */
char *td_read_regular(const char *path, size_t limit, size_t *length, GError **error);

/* What follows the last slash. Unlike g_path_get_basename(), it points into `path`. */
const char *td_base_name(const char *path);
