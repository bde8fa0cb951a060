/* Opening paths that someone else's file names. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* How the kernel tells files apart. What is unknown is 0. */
typedef struct {
    uint64_t device; /* as makedev() gives it */
    uint64_t number;
    uint32_t generation; /* differs when a number is used again */
} TdInode;

/* Times are in nanoseconds since 1970. */
typedef struct {
    TdInode inode; /* without its generation */
    int64_t born;  /* 0 where the file system does not keep it */
    int64_t modified, changed;
    uint32_t links;
} TdFileStatus;

/* False for anything but a regular file. A NULL `path` stands for standard input. */
bool td_file_status(const char *path, TdFileStatus *status);

/* A read-only descriptor, or -1 if `path` is anything but a regular file. */
int td_open_regular(const char *path, GError **error);

/* The whole of a regular file of at most `limit` bytes, followed by a NUL that `length` (which may
 * be NULL) leaves out. Works on /proc files too. The caller frees it. */
char *td_read_regular(const char *path, size_t limit, size_t *length, GError **error);

/* What follows the last slash. Unlike g_path_get_basename(), it points into `path`. */
const char *td_base_name(const char *path);
