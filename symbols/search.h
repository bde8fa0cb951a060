/* Finds the files that belong to a recording on the analysing machine, and refuses other builds.
 * Nothing here looks beyond the local file system. */
#pragma once

#include "base/file.h"
#include "symbols/elf/file.h"
#include "symbols/evidence/files.h"
#include "symbols/symbols.h"

/* What the recording says of a binary. */
typedef struct {
    const char *path;
    TdBuildId id;
    bool id_is_listed;  /* perf read the id from the path afterwards, and not from the mapping */
    TdBuildId wrong_id; /* a listed id that turned out to be a later build's */
    TdSighting seen;    /* by the first process that mapped it */
    TdOutcome *outcome; /* may be NULL */
    bool ambiguous;     /* the recording lists several builds under this path */
    bool deleted;       /* the file was gone, or replaced, while it ran */
    /* The part of the file that its mappings span. They say something of the file only if a real
     * loader made them, and not a converter or a simulator. */
    uint64_t mapped_from, mapped_to;
    bool from_loader;
} TdWanted;

/* Drops a listed build-id if the file that perf read it from was not the mapped one. */
void td_search_check_listed_id(const TdSymbolOptions *options, TdWanted *wanted);

/* The following give NULL if they find nothing, and set `mismatch` if they refused something. */
TdElfFile *td_search_binary(const TdSymbolOptions *options, const TdWanted *wanted, bool *mismatch);
TdElfFile *td_search_vdso(const TdSymbolOptions *options, const TdWanted *wanted);
TdElfFile *td_search_vmlinux(const TdSymbolOptions *options, const TdWanted *wanted,
                             bool *mismatch);

/* The file with the symbols and DWARF that were stripped from `binary`. Without a binary, only the
 * recording's build-id can lead to it. */
TdElfFile *td_search_debug_file(const TdSymbolOptions *options, const TdWanted *wanted,
                                const TdElfFile *binary);

/* The file into which dwz moved what `debug` shares with others. */
TdElfFile *td_search_shared_debug_file(const TdSymbolOptions *options, const TdElfFile *debug,
                                       const char *link, const TdBuildId *id);

/* Where the build-id cache may hold a kernel's symbol table, as strings. */
GPtrArray *td_search_kallsyms_paths(const TdSymbolOptions *options, const TdBuildId *id);

/* --symfs / vouches for the files at the recorded paths, whatever their inodes and times. */
bool td_trusts_paths(const TdSymbolOptions *options);
