#include "metrics/engine/settings.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

static char *setting_name(const char *setting) {
    return g_strstrip(g_strndup(setting, strcspn(setting, "=")));
}

/* NAN if there is none. */
static double setting_value(const char *setting) {
    const char *equals = strchr(setting, '=');
    g_autofree char *text = g_strstrip(g_ascii_strdown(equals ? equals + 1 : "", -1));
    if (strcmp(text, "on") == 0 || strcmp(text, "off") == 0)
        return strcmp(text, "on") == 0;
    char *end = NULL;
    double value = g_ascii_strtod(text, &end);
    return end > text && !*end && isfinite(value) && value >= 0 ? value : NAN;
}

static const TdDefinition *constant_for(const TdModel *model, const char *setting) {
    g_autofree char *name = setting_name(setting);
    const TdDefinition *found = td_model_find(model, name);
    return found && found->kind == TD_DEFINES_CONSTANT ? found : NULL;
}

static bool fail_unknown(const char *setting, const TdModel *model, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (guint i = 0; i < model->source->definitions->len; i++)
        if (td_model_definition(model, i)->kind == TD_DEFINES_CONSTANT)
            g_strv_builder_add(builder, td_model_definition(model, i)->name);
    g_auto(GStrv) known = g_strv_builder_end(builder);
    g_autofree char *listed = g_strjoinv(", ", known);
    g_autofree char *name = setting_name(setting);
    g_autofree char *hint = td_suggestion(name, (const char **)known);
    return td_fail(error, TD_ERROR_USAGE, "--set: the model %s has no constant \"%s\", only %s%s",
                   model->name, name, listed, hint);
}

bool td_settings_check(char *const *settings, TdModel *const *models, size_t n_models,
                       GError **error) {
    for (; settings && *settings; settings++) {
        if (isnan(setting_value(*settings)))
            return td_fail(error, TD_ERROR_USAGE,
                           "--set takes NAME=VALUE, with on, off or a number such as 2.5 that is "
                           "not negative, not \"%s\"",
                           *settings);
        bool known = false;
        for (size_t i = 0; i < n_models; i++)
            known |= constant_for(models[i], *settings) != NULL;
        if (!known)
            return fail_unknown(*settings, models[0], error);
    }
    return true;
}

void td_settings_apply(char *const *settings, const TdModel *model, double *constants) {
    for (; settings && *settings; settings++) {
        const TdDefinition *constant = constant_for(model, *settings);
        if (constant)
            constants[constant->index] = setting_value(*settings);
    }
}
