/* The symbols that we make up: for a function that has none, and for an OpenMP region. Profiles
 * hold them like any other. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* "liblzma.so.5+0x1a2b0", for the caller to free. Such a function's unit stands for its build. */
char *td_address_symbol(const char *binary_path, uint64_t address);

/* The "+0x1a2b0" of such a symbol, or NULL for any other. Both arguments may be NULL. */
const char *td_symbol_address(const char *symbol, const char *binary_path);

/* Follows the function's name, in a region's symbol and in its shown name. */
#define TD_REGION_MARK " [omp "

typedef struct {
    size_t function_length; /* of the function's symbol, which the region's begins with */
    unsigned order, count;  /* among the function's regions, from 1 */
    const char *place;      /* "stencil.f90:88"; no terminator follows it */
    size_t place_length;    /* 0 without lines */
} TdRegionSymbol;

/* "solve [omp 2/3 stencil.f90:88]", for the caller to free. `place` may be NULL. */
char *td_region_symbol(const char *function, unsigned order, unsigned count, const char *place);

/* False for NULL and for other symbols. */
bool td_parse_region_symbol(const char *symbol, TdRegionSymbol *region);
