#include "base/error.h"

#include <string.h>

/* Not G_DEFINE_QUARK, whose cache threads would race to fill. */
GQuark td_error_quark(void) {
    return g_quark_from_static_string("tdreport-error");
}

static size_t edit_distance(const char *a, const char *b) {
    size_t length = strlen(b);
    g_autofree size_t *row = g_new(size_t, length + 1);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (g_ascii_tolower(*a) != g_ascii_tolower(b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

char *td_suggestion(const char *typed, const char *const *choices) {
    const char *nearest = NULL;
    size_t least = MAX(2, strlen(typed) / 3) + 1;
    for (; *choices; choices++) {
        size_t distance = edit_distance(typed, *choices);
        if (strlen(typed) >= 3 && strstr(*choices, typed))
            distance = MIN(distance, 2);
        if (distance < least) {
            least = distance;
            nearest = *choices;
        }
    }
    return nearest ? g_strdup_printf("; did you mean %s?", nearest) : g_strdup("");
}
