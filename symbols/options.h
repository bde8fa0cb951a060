/* Where to look for names. */
#pragma once

/* Strings may be NULL. They must outlive the symbols. */
typedef struct {
    const char *symfs;
    const char *buildid_dir;
    const char *kallsyms;
    const char *vmlinux;
    struct TdDebuginfod *debuginfod; /* NULL unless the user asked for downloads */
    const char *kcore_dir;
    const char *arch;           /* of the recording */
    const char *kernel_release; /* of the recording */
} TdSymbolOptions;
