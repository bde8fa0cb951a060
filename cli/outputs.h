/* Where results go. Files are written whole or not at all, and never over an input. */
#pragma once

#include "cli/formats.h"

typedef struct {
    const TdFormat *format;
    char *path;       /* NULL for standard output */
    GString *content; /* what its writer has made, and its sink has not yet taken */
    TdSink *sink;
} TdOutput;

/* An array of TdOutput for the `paths` of -o and the `format` of --format, either of which may be
 * NULL. Refuses what could not be written, so that no input need be read first. */
GArray *td_plan_outputs(char *const *paths, const char *format, char *const *inputs,
                        GError **error);

bool td_outputs_have(const GArray *outputs, TdFormatTraits trait);

/* `options` with the output's sink, and fitted to the terminal if the output goes to one. */
TdRenderOptions td_output_options(const TdOutput *output, const TdRenderOptions *options);

/* Writes the rest of each output's content. If all of them succeed, puts the files in place. */
bool td_write_outputs(const GArray *outputs, GError **error);
