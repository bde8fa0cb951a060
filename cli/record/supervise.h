/* Runs perf so that, to the shell and to launchers, this process behaves as perf would. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Passes signals on until the command ends, and gives its wait status. */
bool td_supervise(char **words, int *status, GError **error);

/* The exit code for a wait status. If a signal ended the command, it ends this process too. */
int td_pass_on_status(int status);
