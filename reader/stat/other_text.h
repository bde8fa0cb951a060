/* Recognises text that perf prints and that holds no counts. */
#pragma once

#include <glib.h>

/* What a text with these first lines is and what to pass instead, or NULL if that is unknown. */
const char *td_other_text_advice(const GPtrArray *lines);
