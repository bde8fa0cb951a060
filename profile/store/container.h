/* The envelope of a saved profile: a header, compressed sections and a checksum. */
#pragma once

#include "profile/profile.h"

#define TD_STORE_MAGIC "\x89TDP\r\n\x1a\n"

/* These numbers are in users' files, and never change. */
typedef enum {
    TD_SECTION_SUMMARY = 1,
    TD_SECTION_LABELS = 2,
    TD_SECTION_SOURCES = 3,
    TD_SECTION_UNNAMED = 4,
    TD_SECTION_THREAD_TIMES = 5,
    TD_SECTION_TIMELINE = 6,
    TD_SECTION_STACKS = 7,
    TD_SECTION_ROWS = 16, /* plus a TdBy */
    TD_N_SECTIONS = TD_SECTION_ROWS + TD_N_BY,
} TdSectionId;

/* Writing, to an empty string */

void td_container_begin(GString *file);
void td_container_add(GString *file, TdSectionId id, const GString *content);
void td_container_end(GString *file);

/* Reading */

typedef struct {
    const uint8_t *packed; /* NULL if the file has no such section */
    size_t size;
    size_t offset; /* in the file */
} TdSection;

/* Checks the whole file and finds its sections, which point into `data`. */
bool td_container_open(const uint8_t *data, size_t size, unsigned *format,
                       TdSection sections[TD_N_SECTIONS], GError **error);

GBytes *td_section_unpack(const TdSection *section, GError **error);
