/* The one error domain. A message is one line that names the cause, with no full stop. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define TD_ERROR td_error_quark()

typedef enum {
    TD_ERROR_SYSTEM,      /* the operating system refused */
    TD_ERROR_MALFORMED,   /* the input breaks its format */
    TD_ERROR_UNSUPPORTED, /* the input is valid, but cannot serve this request */
    TD_ERROR_LIMIT,       /* the input is past a stated limit */
    TD_ERROR_USAGE,       /* the command line is wrong: exit status 2 */
} TdErrorCode;

GQuark td_error_quark(void);

/* Sets `error` and gives false, so that a failure is one statement: `return td_fail(...)`. */
#define td_fail(error, code, ...) (g_set_error(error, TD_ERROR, code, __VA_ARGS__), false)

/* "; did you mean X?" for the nearest of the NULL-terminated `choices`, or "" if none is near.
 * The caller frees it. */
char *td_suggestion(const char *typed, const char *const *choices);
