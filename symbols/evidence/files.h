/* Whether a file here is the one that a process mapped, by its inode and times. */
#pragma once

#include "base/provenance.h"

/* What the recording saw of a file. */
typedef struct {
    const TdProvenance *provenance; /* NULL leaves no evidence */
    TdInode inode;
    uint64_t time; /* at which the file was mapped, or still was; 0 if unknown */
    int32_t pid;
} TdSighting;

typedef enum {
    TD_FILE_UNKNOWN, /* missing, or what a copy on another machine would be */
    TD_FILE_SAME,    /* the mapped inode, not written since */
    TD_FILE_NEWER,   /* written since */
    TD_FILE_OTHER,   /* another inode: the host's in place of a container's, or one moved here */
} TdFileVerdict;

TdFileVerdict td_judge_file(const TdSighting *seen, const char *path);

/* The same for a file that its process goes on writing, so that only the inode counts. */
bool td_is_other_inode(const TdSighting *seen, const char *path);

/* Whether the mapped inode is at `path` and was overwritten since. Does not open it. */
bool td_was_overwritten(const TdSighting *seen, const char *path);

/* Whether the file was at `path`, as it is now, when the recording ended. */
bool td_predates_end(const TdProvenance *provenance, const char *path);

/* Whether it was written to the mapped file's device between the mapping and the last sample. */
bool td_was_built_meanwhile(const TdSighting *seen, const char *path);
