/* The paths of source files. */
#pragma once

#include <glib.h>

/* One spelling for each file, however its units reached it. `folder` is the unit's, or NULL. The
 * caller frees the result. */
char *td_source_path(const char *folder, const char *file);

/* The fewest last components of `path` that none of the different `others` ends in: "util.c", or
 * "net/util.c". It points into `path`. */
const char *td_distinct_tail(const char *path, const GPtrArray *others);

/* Adds `path` to the GPtrArray that `files` has for its base name, unless that pointer is there. */
void td_add_namesake(GHashTable *files, const char *path);
