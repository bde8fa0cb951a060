#include "reader/stat/stat_json.h"

#include <string.h>

/* Steps past the string that begins at `*text`. NULL if it has no end. */
static char *take_string(const char **text) {
    const char *start = *text + 1;
    const char *end = start;
    while (*end && *end != '"')
        end += end[0] == '\\' && end[1] ? 2 : 1;
    *text = end + (*end != '\0');
    if (!*end)
        return NULL;
    GString *string = g_string_new_len(start, end - start);
    g_string_replace(string, "\\/", "/", 0);
    return g_string_free(string, false);
}

/* A comma belongs to a number if a digit follows it. */
static char *take_value(const char **text) {
    const char *start = *text += strspn(*text, " \t");
    if (*start == '"')
        return take_string(text);
    while (g_ascii_isalnum(**text) || **text == '.' || **text == '+' || **text == '-' ||
           (**text == ',' && g_ascii_isdigit((*text)[1])))
        ++*text;
    return g_strndup(start, *text - start);
}

static char **field_for(TdStatFields *fields, const char *key) {
    const struct {
        const char *key;
        char **field;
    } members[] = {
        {"counter-value", &fields->value},
        {"unit", &fields->unit},
        {"event", &fields->event},
        {"event-runtime", &fields->run_time},
        {"pcnt-running", &fields->percent},
        {"interval", &fields->time},
        {"timestamp", &fields->time},
        {"cgroup", &fields->cgroup},
        {"cpu", &fields->place},
        {"core", &fields->place},
        {"cache", &fields->place},
        {"cluster", &fields->place},
        {"die", &fields->place},
        {"socket", &fields->place},
        {"node", &fields->place},
        {"thread", &fields->place},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        if (g_ascii_strcasecmp(key, members[i].key) == 0)
            return members[i].field;
    return NULL;
}

static void take_member(const char **text, TdStatFields *fields) {
    g_autofree char *key = take_string(text);
    *text += strspn(*text, " \t");
    if (!key || **text != ':')
        return;
    ++*text;
    g_autofree char *value = take_value(text);
    char **field = field_for(fields, key);
    if (field && value) {
        g_free(*field);
        /* A CPU is spelled as in the other format. */
        *field =
            g_strconcat(g_ascii_strcasecmp(key, "cpu") == 0 ? "CPU" : "", g_strstrip(value), NULL);
    }
}

bool td_stat_json_take(const char **text, TdStatFields *fields) {
    while (*(*text += strcspn(*text, "\"{}"))) {
        if (**text == '"') {
            take_member(text, fields);
            continue;
        }
        ++*text;
        if (fields->value && fields->event)
            return true;
        td_stat_fields_clear(fields);
    }
    return false;
}
