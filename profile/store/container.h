/* The envelope of a saved profile: a header, named and compressed sections, and a checksum. */
#pragma once

#include "profile/store/fields.h"

#define TD_STORE_MAGIC "\x89TDP\r\n\x1a\n"

/* Writing */

typedef struct TdContainerWriter TdContainerWriter;

TdContainerWriter *td_container_writer_new(void);
/* Sections with the same content are stored once. */
void td_container_add(TdContainerWriter *writer, const char *name, const GString *content);
/* Appends the file, and frees the writer. */
void td_container_finish(TdContainerWriter *writer, GString *out);

/* Reading */

typedef struct TdContainer TdContainer;

/* Checks the whole file, and borrows `data`. */
TdContainer *td_container_open(const uint8_t *data, size_t size, GError **error);
void td_container_free(TdContainer *container);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdContainer, td_container_free)

unsigned td_container_format(const TdContainer *container);

/* In format 1, a section's name is its number. */
bool td_container_has(const TdContainer *container, const char *name);

/* Unpacks a section, which lasts as long as the container. One that is absent or cannot be unpacked
 * has a fault. */
TdFields *td_container_read(TdContainer *container, const char *name);

/* Fails if any section that was read has a fault, and names the first. */
bool td_container_check(const TdContainer *container, GError **error);
