/* Symbols as their authors wrote them. */
#pragma once

#include <stdbool.h>

/* The readable form of a C++, Rust or Fortran symbol or an OpenMP region's, or a copy of any other.
 * The caller frees it. `parameters` adds what tells C++ overloads apart. */
char *td_demangle(const char *symbol, bool parameters);
