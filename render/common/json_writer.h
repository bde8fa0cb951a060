/* Writes JSON as it goes. A jansson tree would take a kilobyte for each row, and cannot hold
 * unsigned 64-bit counts.
 *
 * `key` is NULL inside an array, and after td_json_key(). Otherwise it is a literal that needs no
 * escaping. */
#pragma once

#include "render/common/numbers.h"
#include "render/sink.h"

typedef struct {
    GString *out;
    TdSink *sink; /* or NULL */
    bool in_html; /* so no string may hold a "<" */
    int depth;
    int flat_depth; /* members deeper than this share a line; 0 while each has its own */
    bool has_member;
    bool has_key;
} TdJson;

/* `bracket` is '{' or '['. All that a flat one holds stands on one line. */
void td_json_open(TdJson *json, const char *key, char bracket);
void td_json_open_flat(TdJson *json, const char *key, char bracket);
void td_json_close(TdJson *json, char bracket);

/* The key of the next value, from any text. */
void td_json_key(TdJson *json, const char *text);

/* NULL and "" from the number formats become null. */
void td_json_string(TdJson *json, const char *key, const char *text);
void td_json_number(TdJson *json, const char *key, TdNumber number);
void td_json_bool(TdJson *json, const char *key, bool value);

/* These leave out what would be null. */
void td_json_optional_string(TdJson *json, const char *key, const char *text);
void td_json_optional_number(TdJson *json, const char *key, TdNumber number);
