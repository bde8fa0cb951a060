/* The suffixes that gcc and LLVM add to the parts and copies that they make of a function, and the
 * versions that linkers add. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    size_t length; /* of the source function's symbol, which the name begins with */
    /* Stands for the number by which the compiler told apart equal names of different files or
     * scopes, or for a version that only old programs call; 0 if there is none. */
    uint64_t homonym;
} TdCloneName;

TdCloneName td_clone_name(const char *name);

/* The length of `name` without a version such as @GLIBC_2.2.5 or @@GLIBC_2.14. */
size_t td_unversioned_length(const char *name);

/* The symbol of the source function: `name` itself, or a copy of its beginning in `strings`. */
const char *td_source_symbol(const char *name, GStringChunk *strings);

/* A function that a compiler made of an OpenMP region or task. */
typedef struct {
    size_t length;    /* of the name without the suffixes of its clones and parts */
    uint64_t homonym; /* of those suffixes */
    uint64_t number;  /* the compiler's, or 0 */
    bool is_body;     /* with -g, clang moves the code here and has the region call it */
} TdOutlinedName;

/* False for other names. */
bool td_outlined_name(const char *name, TdOutlinedName *outlined);

/* Whether clang made this function from an OpenMP construct, and left the parent out of its name.
 */
bool td_is_nameless_region(const char *name);
