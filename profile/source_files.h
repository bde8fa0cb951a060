/* What the binaries tell of the source files that hold sampled lines. A profile keeps it, because
 * the files may be edited and the binaries rebuilt before it is read. */
#pragma once

#include "symbols/evidence/source.h"

#include <glib.h>

typedef struct {
    char *path;
    char *md5;         /* hexadecimal; NULL if there is none, and empty if builds disagree */
    int64_t built;     /* of the earliest build; 0 if unknown */
    GArray *positions; /* of TdLineColumn, in order and each once */
} TdSourceFile;

/* A tree of TdSourceFile, by path. Adding to it gives the same in any order. */
GTree *td_source_files_new(void);

/* The file's entry, which is made if new. `md5` may be NULL, and `built` 0. */
TdSourceFile *td_source_files_add(GTree *files, const char *path, const char *md5, int64_t built);
void td_source_file_add_position(TdSourceFile *file, TdLineColumn position);

void td_source_files_add_evidence(GTree *files, const char *path, const TdSourceEvidence *evidence);
void td_source_files_merge(GTree *into, GTree *from);
