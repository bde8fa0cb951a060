/* --set NAME=VALUE: the user's values for a model's constants. */
#pragma once

#include "metrics/engine/source.h"

/* Fails unless every setting has a valid value and names a constant of one of the `models`. */
bool td_settings_check(char *const *settings, TdModel *const *models, size_t n_models,
                       GError **error);

/* Puts checked settings into the result of td_model_constants(). */
void td_settings_apply(char *const *settings, const TdModel *model, double *constants);
