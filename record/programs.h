/* The programs that a command will run, as far as reading it tells. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Appends their paths, seeing through launchers such as mpirun, `#!` lines and plain shell scripts.
 * False if it may run others too. */
bool td_find_programs(char *const *command, GPtrArray *paths);
