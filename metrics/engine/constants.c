#include "metrics/engine/constants.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

/* Until this version, perf cleared the revision in the MIDR that it recorded. */
enum {
    REVISION_KEPT_MAJOR = 6,
    REVISION_KEPT_MINOR = 6,
};

static bool perf_clears_revision(const char *version) {
    char *end = NULL;
    guint64 major = version ? g_ascii_strtoull(version, &end, 10) : 0;
    if (major == 0 || *end != '.')
        return false;
    return major < REVISION_KEPT_MAJOR ||
           (major == REVISION_KEPT_MAJOR &&
            g_ascii_strtoull(end + 1, NULL, 10) < REVISION_KEPT_MINOR);
}

/* An Arm core's rXpY as 16 X + Y, or -1. */
static double revision(const char *cpuid, const TdMachine *machine) {
    if (!cpuid || !g_str_has_prefix(cpuid, "0x"))
        return -1;
    guint64 midr = g_ascii_strtoull(cpuid, NULL, 16);
    unsigned number = (unsigned)((midr >> 16 & 0xf0) | (midr & 0xf));
    bool cleared = number == 0 && perf_clears_revision(machine->perf_version);
    return cleared ? -1 : (double)number;
}

uint32_t td_base_constant(const TdModel *model, const char *name) {
    g_autofree char *renamed = g_strconcat(TD_RENAMED_PREFIX, name, NULL);
    const TdDefinition *found = td_model_find(model, renamed);
    return (found ? found : td_model_find(model, name))->index;
}

double *td_model_constants(const TdModel *model, const TdMachine *machine, bool counting) {
    guint n_definitions = model->source->definitions->len;
    double *constants = g_new(double, n_definitions);
    for (guint i = 0; i < n_definitions; i++)
        constants[i] = td_model_definition(model, i)->value;
    const struct {
        const char *name;
        double value;
    } known[] = {
        {"smt", machine->smt != TD_SMT_OFF},
        {"system_wide", machine->system_wide},
        {"counting", counting},
        {"revision", revision(model->source->cpuid, machine)},
        {"pipeline_slots", machine->pipeline_slots},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        uint32_t index = td_base_constant(model, known[i].name);
        if (isnan(constants[index]))
            constants[index] = known[i].value;
    }
    return constants;
}

double *td_constants_as_if_set(const TdModel *model, const double *constants) {
    guint n_definitions = model->source->definitions->len;
    double *assumed = g_new(double, n_definitions);
    for (guint i = 0; i < n_definitions; i++)
        assumed[i] = isnan(constants[i]) ? 1 : constants[i];
    return assumed;
}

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
