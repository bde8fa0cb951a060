/* perf renames whatever is in the way of its output to FILE.old, and deletes what was there. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Fails if that would befall anything but a recording. */
bool td_check_output(const char *path, GError **error);
