#include "cli/arguments.h"

#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SEE_HELP "; see --help"

/* The first long option in `words` that `entries` lacks, with a suggestion; NULL if none does. */
static char *unknown_option_message(char **words, const GOptionEntry *entries) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; entries->long_name; entries++) {
        g_autofree char *spelled = g_strconcat("--", entries->long_name, NULL);
        g_strv_builder_add(builder, spelled);
    }
    g_auto(GStrv) known = g_strv_builder_end(builder);
    for (; *words && strcmp(*words, "--") != 0; words++) {
        g_autofree char *option = g_strndup(*words, strcspn(*words, "="));
        if (g_str_has_prefix(option, "--") && !g_strv_contains((const char **)known, option)) {
            g_autofree char *hint = td_suggestion(option, (const char **)known);
            return g_strdup_printf("unknown option %s%s", option, *hint ? hint : SEE_HELP);
        }
    }
    return NULL;
}

/* GLib leaves "--" in place when an option follows it. With `only_in_front`, a later one belongs to
 * the program that is to be run. */
static char **without_separator(char **words, bool only_in_front) {
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    bool looking = true;
    for (; *words; words++) {
        bool separates = looking && strcmp(*words, "--") == 0;
        if (!separates)
            g_strv_builder_add(kept, *words);
        looking &= !separates && !only_in_front;
    }
    return g_strv_builder_end(kept);
}

char **td_parse_arguments(char **argv, const GOptionEntry *entries, const char *help,
                          bool stop_at_word, GError **error) {
    gboolean wants_help = FALSE;
    const GOptionEntry help_entries[] = {
        {"help", 'h', 0, G_OPTION_ARG_NONE, &wants_help, NULL, NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_set_strict_posix(context, stop_at_word);
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_add_main_entries(context, help_entries, NULL);

    g_auto(GStrv) words = g_strdupv(argv);
    g_autoptr(GError) refusal = NULL;
    if (!g_option_context_parse_strv(context, &words, &refusal)) {
        g_autofree char *unknown = NULL;
        if (refusal->code == G_OPTION_ERROR_UNKNOWN_OPTION)
            unknown = unknown_option_message(argv, entries);
        g_set_error(error, TD_ERROR, TD_ERROR_USAGE, "%s%s", unknown ? unknown : refusal->message,
                    unknown ? "" : SEE_HELP);
        return NULL;
    }
    if (wants_help) {
        fputs(help, stdout);
        exit(EXIT_SUCCESS);
    }
    return without_separator(words + 1, stop_at_word);
}

void td_adopt_words(const GOptionEntry *entries, GPtrArray *owner) {
    for (; entries->long_name; entries++)
        if (entries->arg == G_OPTION_ARG_FILENAME)
            g_ptr_array_add(owner, *(char **)entries->arg_data);
}

bool td_parse_count(const char *option, const char *typed, int *count, GError **error) {
    guint64 value = *count;
    if (typed && !g_ascii_string_to_unsigned(typed, 10, 1, G_MAXINT, &value, NULL))
        return td_fail(error, TD_ERROR_USAGE, "%s takes a whole number from 1 up, not \"%s\"",
                       option, typed);
    *count = (int)value;
    return true;
}

int td_parse_choice(const char *option, const char *typed, const char *const *choices,
                    GError **error) {
    for (int i = 0; choices[i]; i++)
        if (g_ascii_strcasecmp(typed, choices[i]) == 0)
            return i;
    g_autofree char *listed = g_strjoinv(", ", (char **)choices);
    g_autofree char *hint = td_suggestion(typed, choices);
    g_set_error(error, TD_ERROR, TD_ERROR_USAGE, "%s takes one of %s, not \"%s\"%s", option, listed,
                typed, hint);
    return -1;
}
