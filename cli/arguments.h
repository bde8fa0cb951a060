/* Option parsing that every subcommand shares. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Words are taken as file names, which GLib passes through whatever the locale. */
#define TD_OPTION(name, letter, kind, place) ((GOptionEntry){name, letter, 0, kind, place, 0, 0})
#define TD_WORD(name, letter, place) TD_OPTION(name, letter, G_OPTION_ARG_FILENAME, place)
#define TD_WORDS(name, letter, place) TD_OPTION(name, letter, G_OPTION_ARG_FILENAME_ARRAY, place)
#define TD_FLAG(name, letter, place) TD_OPTION(name, letter, G_OPTION_ARG_NONE, place)

/* Parses `argv` by `entries`. Gives the other words, with everything after "--" unchanged, for the
 * caller to free; or NULL and a usage error that suggests the nearest option. -h and --help print
 * `help` and exit. With `stop_at_word`, options end at the first other word. */
char **td_parse_arguments(char **argv, const GOptionEntry *entries, const char *help,
                          bool stop_at_word, GError **error);

/* Hands what was parsed for each TD_WORD of `entries` to an array that frees it. */
void td_adopt_words(const GOptionEntry *entries, GPtrArray *owner);

/* Reads a whole number from 1 up. Leaves `count` alone if `typed` is NULL. */
bool td_parse_count(const char *option, const char *typed, int *count, GError **error);

/* Index of `typed`, in any letter case, among the NULL-terminated `choices` of `option`; or -1 and
 * a usage error that lists them. */
int td_parse_choice(const char *option, const char *typed, const char *const *choices,
                    GError **error);
