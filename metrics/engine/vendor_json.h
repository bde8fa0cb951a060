/* What the readers of Intel's and Arm's files share. */
#pragma once

#include "metrics/engine/source.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

json_t *td_json_parse(const char *path, const char *text, GError **error);
json_t *td_json_load(const char *path, GError **error);

/* "" where there is no such string. */
const char *td_json_text(const json_t *object, const char *key);

/* The first of the numbers in a string such as "0x2A,0x2B"; 0 if there is none. */
uint64_t td_json_code(const json_t *object, const char *key);

/* The place of a named entry of the file, for messages. */
TdSourcePosition td_vendor_place(TdModel *model, const char *path, const char *name);

/* A node or metric with no formula yet, under our id for the vendor's `name`. Where we have no
 * words of our own for it, it gets `title` and the first sentence of `description`. */
TdDefinition *td_vendor_define(TdModel *model, TdDefines kind, const char *name, const char *title,
                               const char *description, TdSourcePosition place, GError **error);
