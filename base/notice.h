/* Something that limits a report without stopping it. The text gives the effect and the remedy. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *code; /* a string literal; docs/troubleshooting.md has an entry for each */
    char *text;       /* goes into figures, so it names no host, user or directory */
    char *command;    /* to paste into a shell, or NULL */
} TdNotice;

/* An array of TdNotice pointers that frees them. */
GPtrArray *td_notices_new(void);
TdNotice *td_notices_add(GPtrArray *notices, const char *code, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
bool td_notices_have(const GPtrArray *notices, const char *code);
