#include "metrics/engine/built_in.h"

#include <fnmatch.h>
#include <glib.h>
#include <stdbool.h>
#include <string.h>

#define CPU_LINE "\ncpu "

static bool is_model(const TdBuiltIn *file) {
    return !strchr(file->name, '/');
}

const TdBuiltIn *td_built_in(const char *name) {
    for (const TdBuiltIn *file = td_built_ins; file->name; file++)
        if (g_ascii_strcasecmp(file->name, name) == 0)
            return file;
    return NULL;
}

const TdBuiltIn *td_built_in_model(const char *name) {
    const TdBuiltIn *file = td_built_in(name);
    return file && is_model(file) ? file : NULL;
}

/* A pattern without a stepping claims them all. */
static bool claims(const char *pattern, const char *cpu) {
    g_autofree char *any_stepping = g_strconcat(pattern, "-*", NULL);
    return fnmatch(pattern, cpu, FNM_CASEFOLD) == 0 ||
           fnmatch(any_stepping, cpu, FNM_CASEFOLD) == 0;
}

const TdBuiltIn *td_built_in_claiming(const char *cpu) {
    for (const TdBuiltIn *file = td_built_ins; cpu && file->name; file++) {
        const char *at = is_model(file) ? file->text : "";
        while ((at = strstr(at, CPU_LINE))) {
            at += strlen(CPU_LINE);
            g_autofree char *line = g_strndup(at, strcspn(at, "#\n"));
            char *rest = NULL;
            for (char *word = strtok_r(line, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
                if (claims(word, cpu))
                    return file;
        }
    }
    return NULL;
}

const char **td_built_in_names(void) {
    GPtrArray *names = g_ptr_array_new();
    for (const TdBuiltIn *file = td_built_ins; file->name; file++)
        if (is_model(file))
            g_ptr_array_add(names, (char *)file->name);
    g_ptr_array_add(names, NULL);
    return (const char **)g_ptr_array_free(names, FALSE);
}
