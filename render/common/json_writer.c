#include "render/common/json_writer.h"

#include <jansson.h>

static int append(const char *bytes, size_t length, void *data) {
    TdJson *json = data;
    for (const char *at = bytes; at < bytes + length; at++) {
        if (*at == '<' && json->in_html)
            g_string_append(json->out, "\\u003c");
        else
            g_string_append_c(json->out, *at);
    }
    return 0;
}

static bool needs_escaping(const char *text) {
    for (const char *at = text; *at; at++)
        if ((guchar)*at < ' ' || *at == '"' || *at == '\\' || *at == '<')
            return true;
    return !g_utf8_validate(text, -1, NULL);
}

/* Most strings need nothing from jansson, which would copy each of them twice. */
static void quote(TdJson *json, const char *text) {
    if (!needs_escaping(text)) {
        g_string_append_c(json->out, '"');
        g_string_append(json->out, text);
        g_string_append_c(json->out, '"');
        return;
    }
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    json_auto_t *string = json_string_nocheck(valid);
    json_dump_callback(string, append, json, JSON_ENCODE_ANY);
}

static void new_line(TdJson *json) {
    td_drain_if_full(json->sink, json->out);
    g_string_append_c(json->out, '\n');
    for (int i = 0; i < 2 * json->depth; i++)
        g_string_append_c(json->out, ' ');
}

static void begin_member(TdJson *json, const char *key) {
    if (json->has_member && !json->has_key)
        g_string_append_c(json->out, ',');
    if (json->depth > 0 && json->flat_depth == 0 && !json->has_key)
        new_line(json);
    json->has_member = true;
    json->has_key = false;
    if (key) {
        g_string_append_c(json->out, '"');
        g_string_append(json->out, key);
        g_string_append(json->out, json->flat_depth ? "\":" : "\": ");
    }
}

void td_json_open(TdJson *json, const char *key, char bracket) {
    begin_member(json, key);
    g_string_append_c(json->out, bracket);
    json->depth++;
    json->has_member = false;
}

void td_json_open_flat(TdJson *json, const char *key, char bracket) {
    td_json_open(json, key, bracket);
    if (json->flat_depth == 0)
        json->flat_depth = json->depth;
}

void td_json_close(TdJson *json, char bracket) {
    json->depth--;
    if (json->has_member && json->flat_depth == 0)
        new_line(json);
    if (json->flat_depth > json->depth)
        json->flat_depth = 0;
    g_string_append_c(json->out, bracket);
    json->has_member = true;
    if (json->depth == 0)
        g_string_append_c(json->out, '\n');
}

void td_json_key(TdJson *json, const char *text) {
    begin_member(json, NULL);
    quote(json, text);
    g_string_append(json->out, json->flat_depth ? ":" : ": ");
    json->has_key = true;
}

void td_json_string(TdJson *json, const char *key, const char *text) {
    begin_member(json, key);
    if (text)
        quote(json, text);
    else
        g_string_append(json->out, "null");
}

void td_json_number(TdJson *json, const char *key, TdNumber number) {
    begin_member(json, key);
    g_string_append(json->out, *number.text ? number.text : "null");
}

void td_json_bool(TdJson *json, const char *key, bool value) {
    begin_member(json, key);
    g_string_append(json->out, value ? "true" : "false");
}

void td_json_optional_string(TdJson *json, const char *key, const char *text) {
    if (text)
        td_json_string(json, key, text);
}

void td_json_optional_number(TdJson *json, const char *key, TdNumber number) {
    if (*number.text)
        td_json_number(json, key, number);
}
