/* What a binary's unwinding rules tell about its stack frames. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool omits_pointers;
    bool is_dynamic;
    bool calls_libm;      /* itself, and not only through other libraries */
    uint64_t large_frame; /* in bytes; hardly any of its code has a larger one */
} TdFrameSurvey;

/* False if it is not a 64-bit ELF file. */
bool td_survey_frames(const char *path, TdFrameSurvey *survey);
