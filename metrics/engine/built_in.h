/* The files of metrics/models, which the build puts into the program. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *name; /* its path without ".model"; the parts that models share are in folders */
    const char *text;
} TdBuiltIn;

/* By name, and ended by an entry without one. */
extern const TdBuiltIn td_built_ins[];

/* A model or a shared part, by its name in any letter case; NULL if there is none. */
const TdBuiltIn *td_built_in(const char *name);

/* The same, for whole models alone. */
const TdBuiltIn *td_built_in_model(const char *name);

/* The model whose `cpu` lines claim a CPUID, a PMU or another name, found without parsing any. */
const TdBuiltIn *td_built_in_claiming(const char *cpu);

/* The names of the models. The caller frees the NULL-terminated array, but not the names. */
const char **td_built_in_names(void);
