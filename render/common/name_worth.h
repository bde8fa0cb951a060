/* How much each byte of a name helps a reader to know the function. For names.c. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum {
    TD_WORTH_NOISE,     /* return types, inline namespaces, ABI tags */
    TD_WORTH_NESTED,    /* inside two or more brackets */
    TD_WORTH_PARAMETER, /* inside round brackets */
    TD_WORTH_ARGUMENT,  /* inside other brackets */
    TD_WORTH_QUALIFIER, /* const, after the parameters */
    TD_WORTH_PARAMETER_LIST,
    TD_WORTH_REGION_FILE,
    TD_WORTH_OUTER_SCOPE,
    TD_WORTH_ARGUMENT_LIST,
    TD_WORTH_CLASS, /* its last letters; the first are worth more */
    TD_WORTH_CLASS_START = TD_WORTH_CLASS + 64,
    TD_WORTH_MIDDLE, /* of the function's own name; its ends are worth more */
    TD_WORTH_END = TD_WORTH_MIDDLE + 256,
    TD_WORTH_DIFFERENCE = TD_WORTH_END - 4,
    TD_WORTH_TAG = TD_WORTH_END - 7, /* the brackets of "solve [omp a.c:20]", and that line */
};

typedef struct {
    const char *text;
    size_t length;
    size_t tag; /* where a closing " [...]" or " (...)" begins; else the length */
    guint16 *worth;
    guint8 *depth; /* brackets around each byte; a bracket lies outside itself */
} TdWeighedName;

static inline bool td_is_in_word(char byte) {
    return g_ascii_isalnum(byte) || (byte & 0x80);
}

static inline void td_set_worth(TdWeighedName *name, size_t from, size_t to, int worth) {
    for (size_t at = from; at < to; at++)
        name->worth[at] = (guint16)worth;
}

/* Borrows `text`. */
TdWeighedName td_weigh_name(const char *text);
void td_weighed_name_deinit(TdWeighedName *name);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TdWeighedName, td_weighed_name_deinit)

/* Raises the word in which `name` parts from `other`, and the outer brackets around it. */
void td_keep_difference(TdWeighedName *name, const char *other);
