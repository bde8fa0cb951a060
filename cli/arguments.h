/* Option parsing that every subcommand shares. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Parses `argv` by `entries`. Gives the other words, with everything after "--" unchanged, for the
 * caller to free; or NULL and a usage error that suggests the nearest option. -h and --help print
 * `help` and exit. With `stop_at_word`, options end at the first other word. */
char **td_parse_arguments(char **argv, const GOptionEntry *entries, const char *help,
                          bool stop_at_word, GError **error);

/* Index of `typed`, in any letter case, among the NULL-terminated `choices` of `option`; or -1 and
 * a usage error that lists them. */
int td_parse_choice(const char *option, const char *typed, const char *const *choices,
                    GError **error);
