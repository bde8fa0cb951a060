/* The values of a model's constants: from its file, from the recording, and from settings, which
 * are the user's --set NAME=VALUE. */
#pragma once

#include "metrics/engine/source.h"

/* The index of a constant of common/base.model, even if a user's file has taken its name. */
uint32_t td_base_constant(const TdModel *model, const char *name);

/* The value of each constant, by definition, on `machine`. The caller frees it. */
double *td_model_constants(const TdModel *model, const TdMachine *machine, bool counting);

/* A copy in which the constants that await --set have a value, to learn what would follow from
 * one. The caller frees it. */
double *td_constants_as_if_set(const TdModel *model, const double *constants);

/* Fails unless every setting has a valid value and names a constant of one of the `models`. */
bool td_settings_check(char *const *settings, TdModel *const *models, size_t n_models,
                       GError **error);

/* Puts checked settings into the result of td_model_constants(). */
void td_settings_apply(char *const *settings, const TdModel *model, double *constants);
