/* The `event` statement of a model file. */
#include "metrics/engine/encoding.h"
#include "metrics/engine/model_file.h"
#include "metrics/engine/model_reader.h"

#include <string.h>

/* Rough ceilings on counts in a cycle, which only guide the choice of sampling periods. */
#define WIDE_RATE 5.0
#define RARE_RATE 0.05
#define LEAST_RATE 0.001
#define MOST_RATE 100.0

enum {
    MAX_EVENT_WORDS = 64,
};

static bool parse_counter(const char *text, guint64 *counter) {
    return g_ascii_string_to_unsigned(text, 10, 0, TD_MAX_COUNTERS - 1, counter, NULL);
}

bool td_parse_counters(const char *text, uint32_t *counters) {
    g_auto(GStrv) ranges = g_strsplit(text, ",", TD_MAX_COUNTERS);
    *counters = 0;
    for (char **range = ranges; *range; range++) {
        g_auto(GStrv) ends = g_strsplit(g_strstrip(*range), "-", 2);
        guint64 first = 0;
        guint64 last = 0;
        if (!ends[0] || !parse_counter(ends[0], &first) ||
            !parse_counter(ends[ends[1] != NULL], &last))
            return false;
        for (; first <= last; first++)
            *counters |= 1U << first;
    }
    return *counters != 0;
}

static bool parse_encoding(const TdModel *model, const char *word, TdEncoding *encoding) {
    static const char *const prefixes[] = {
        [TD_EVENT_HARDWARE] = "hardware:",
        [TD_EVENT_CACHE] = "cache:",
        [TD_EVENT_CORE] = "",
        [TD_EVENT_SOFTWARE] = "software:",
    };
    *encoding = (TdEncoding){.kind = TD_EVENT_CORE};
    for (size_t kind = 0; kind < G_N_ELEMENTS(prefixes); kind++)
        if (*prefixes[kind] && g_str_has_prefix(word, prefixes[kind]))
            encoding->kind = kind;
    g_auto(GStrv) terms = g_strsplit(word + strlen(prefixes[encoding->kind]), ",", MAX_EVENT_WORDS);
    for (char **term = terms; *term; term++)
        if (!td_encoding_apply(model->layout, *term, encoding))
            return false;
    return terms[0] && (encoding->kind != TD_EVENT_CORE || model->layout != TD_LAYOUT_NONE);
}

static bool parse_rate(const char *text, double *rate) {
    char *end = NULL;
    *rate = g_ascii_strtod(text, &end);
    return !*end && *rate >= LEAST_RATE && *rate <= MOST_RATE;
}

static const char *option(const char *word, const char *prefix) {
    return strncmp(word, prefix, strlen(prefix)) == 0 ? word + strlen(prefix) : NULL;
}

static bool add_alias(TdModel *model, TdDefinition *definition, const char *name) {
    const TdDefinition *holder = td_model_find(model, name);
    if (!*name || (holder && holder->kind != TD_DEFINES_EVENT))
        return false;
    td_model_alias(model, definition, name);
    return true;
}

static bool read_option(TdModel *model, TdDefinition *definition, const char *word) {
    TdModelEvent *event = &definition->event;
    const char *value = NULL;
    TdEncoding encoding;
    guint64 fixed = 0;
    if ((value = option(word, "alias=")))
        return add_alias(model, definition, value);
    if (strcmp(word, "counters=none") == 0) {
        event->counters = 0;
    } else if ((value = option(word, "counters="))) {
        return td_parse_counters(value, &event->counters);
    } else if ((value = option(word, "fixed=")) && parse_counter(value, &fixed)) {
        event->fixed = (int)fixed;
    } else if ((value = option(word, "also=")) && parse_encoding(model, value, &encoding)) {
        g_array_append_val(definition->encodings, encoding);
    } else if ((value = option(word, "pmu=")) && event->kind == TD_EVENT_CORE) {
        event->pmu = td_model_keep(model, value);
        event->counters = 0;
        g_array_set_size(definition->encodings, 0);
        td_definition_encode(definition, (TdEncoding){TD_EVENT_OTHER_PMU, event->config, 0});
    } else if (strcmp(word, "metrics-register") == 0) {
        event->metrics_register = true;
        event->counters = 0;
    } else if (strcmp(word, "wide") == 0) {
        event->most_per_cycle = WIDE_RATE;
    } else if (strcmp(word, "rare") == 0) {
        event->most_per_cycle = RARE_RATE;
    } else if ((value = option(word, "rate="))) {
        return parse_rate(value, &event->most_per_cycle);
    } else if (strcmp(word, "paired") == 0) {
        event->paired = true;
    } else if (strcmp(word, "leads-metrics") == 0) {
        event->leads_metrics = true;
    } else {
        return option(word, "is=") != NULL;
    }
    return true;
}

static bool read_encoding(const TdModel *model, TdDefinition *definition, const char *word) {
    TdEncoding encoding;
    if (strcmp(word, "none") == 0)
        return true;
    if (!parse_encoding(model, word, &encoding))
        return false;
    td_definition_encode(definition, encoding);
    TdModelEvent *event = &definition->event;
    bool raw = encoding.kind == TD_EVENT_CORE;
    event->counters = encoding.kind == TD_EVENT_SOFTWARE ? 0 : UINT32_MAX;
    event->fixed = -1;
    event->pmu = NULL;
    event->any_thread = raw && td_encoding_any_thread(model->layout, encoding.config);
    if (!raw)
        event->generic = definition->name;
    return true;
}

/* With `is=NAME`, the statement gives a vendor's name and code to an event that exists. */
static TdDefinition *event_to_define(TdModel *model, const GPtrArray *words, TdSourcePosition place,
                                     GError **error) {
    const char *name = g_ptr_array_index(words, 0);
    for (guint i = 2; i < words->len; i++) {
        const char *existing = option(g_ptr_array_index(words, i), "is=");
        if (!existing)
            continue;
        TdDefinition *definition = td_model_find(model, existing);
        if (!definition || definition->kind != TD_DEFINES_EVENT ||
            !add_alias(model, definition, name)) {
            td_position_fail(place, error, "%s cannot be another name for %s", name, existing);
            return NULL;
        }
        definition->event.name = td_model_keep(model, name);
        return definition;
    }
    return td_model_define(model, TD_DEFINES_EVENT, name, place, error);
}

/* The event's name, its encoding and its options. */
bool td_read_event(TdModelReader *reader, char *rest, GError **error) {
    TdModel *model = reader->model;
    TdSourcePosition place = td_reader_place(reader, rest);
    for (char *at = rest; *at; at++)
        *at = g_ascii_tolower(*at);
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    while (*rest)
        g_ptr_array_add(words, td_take_word(&rest));
    if (words->len < 2 || words->len > MAX_EVENT_WORDS)
        return td_position_fail(place, error, "expected a name, an encoding and a few options");
    reader->current = event_to_define(model, words, place, error);
    if (!reader->current)
        return false;

    const char *code = words->pdata[1];
    if (!read_encoding(model, reader->current, code))
        return td_reader_fail(reader, code, error, "%s %s", code,
                              model->layout == TD_LAYOUT_NONE
                                  ? "needs a line such as \"layout intel\" before it"
                                  : "is not an encoding such as 0x10e or event=0xe,umask=1");
    for (guint i = 2; i < words->len; i++) {
        const char *word = words->pdata[i];
        if (!read_option(model, reader->current, word))
            return td_reader_fail(reader, word, error, "%s is not a valid option for an event",
                                  word);
    }
    return true;
}
