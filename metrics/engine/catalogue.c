/* Which model a name, a CPUID, a file or a recording's PMU stands for. */
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "metrics/engine/built_in.h"
#include "metrics/engine/cpuid.h"
#include "metrics/engine/model_file.h"
#include "metrics/engine/vendor.h"

#include <string.h>

static TdModel *load_built_in(const TdBuiltIn *file, const char *cpuid, GError **error) {
    g_autoptr(TdModel) model = td_model_new(file->name);
    if (!td_model_read(model, file->name, file->text, NULL, error) ||
        !td_model_finish(model, error))
        return NULL;
    if (model->coarse)
        model->name = "generic";
    model->source->cpuid = cpuid ? td_model_keep(model, cpuid) : NULL;
    return g_steal_pointer(&model);
}

static bool looks_like_json(const char *text) {
    text += td_byte_order_mark(text);
    text += strspn(text, " \t\r\n");
    return *text == '{' || *text == '[';
}

TdModel *td_model_parse(const char *path, const char *text, const char *folder, GError **error) {
    g_autofree char *name = g_path_get_basename(path);
    char *extension = strrchr(name, '.');
    if (extension && extension > name)
        *extension = '\0';
    g_autoptr(TdModel) model = td_model_new(name);
    bool read = looks_like_json(text) ? td_vendor_read(model, path, text, folder, error)
                                      : td_model_read(model, path, text, folder, error);
    /* A copy of one of our files may have been changed since it was checked. */
    model->checked = TD_CHECKED_NOT;
    return read && td_model_finish(model, error) ? g_steal_pointer(&model) : NULL;
}

static TdModel *load_file(const char *path, GError **error) {
    size_t length = 0;
    g_autofree char *text = td_read_regular(path, TD_MAX_MODEL_BYTES, &length, error);
    if (!text)
        return NULL;
    if (strlen(text) != length || text[strspn(text, " \t\r\n")] == '\0') {
        g_set_error(error, TD_ERROR, TD_ERROR_MALFORMED, "%s: %s", path,
                    strlen(text) != length ? "not a model file, which is UTF-8 text"
                                           : "the model file is empty");
        return NULL;
    }
    g_autofree char *folder = g_path_get_dirname(path);
    return td_model_parse(path, text, folder, error);
}

/* An unknown Arm CPU has a generic model of its own, since the architecture fixes the codes of its
 * common events. */
static TdModel *load_for_cpu(const char *spelled, bool is_arm, GError **error) {
    g_autofree char *cpuid = spelled ? td_cpuid_spell(spelled) : NULL;
    const TdBuiltIn *file = td_built_in_claiming(cpuid);
    return load_built_in(file ? file : td_built_in(is_arm ? "generic-arm" : "generic"), cpuid,
                         error);
}

static bool starts(const char *text, const char *prefix) {
    return text && g_str_has_prefix(text, prefix);
}

TdModel *td_model_load(const char *spec, GError **error) {
    const TdBuiltIn *file = td_built_in_model(spec);
    if (file)
        return load_built_in(file, NULL, error);
    g_autofree char *cpuid = td_cpuid_spell(spec);
    if (cpuid)
        return load_for_cpu(cpuid, td_cpuid_is_arm(cpuid), error);
    file = td_built_in_claiming(spec);
    if (file)
        return load_built_in(file, NULL, error);
    if (strpbrk(spec, "/.") || g_file_test(spec, G_FILE_TEST_EXISTS))
        return load_file(spec, error);
    g_autofree const char **names = td_built_in_names();
    g_autofree char *hint = td_suggestion(spec, names);
    g_set_error(error, TD_ERROR, TD_ERROR_USAGE,
                "\"%s\" is not a model that `tdreport models` lists, a CPUID or a file%s", spec,
                hint);
    return NULL;
}

/* Replaces a hybrid CPU's model by that of its core type for `pmu`. */
static TdModel *for_core_type(TdModel *model, const char *pmu, GError **error) {
    for (size_t i = 1; model && i < model->n_core_types; i++) {
        if (g_strcmp0(model->core_types[i].pmu, pmu) == 0) {
            g_autoptr(TdModel) hybrid = model;
            return load_built_in(td_built_in(hybrid->core_types[i].model), hybrid->source->cpuid,
                                 error);
        }
    }
    return model;
}

static bool is_little_pmu(const char *pmu) {
    return g_strcmp0(pmu, "cpu_atom") == 0 || g_strcmp0(pmu, "cpu_lowpower") == 0;
}

static TdModel *load_for_machine(const TdMachine *machine, const char *pmu, GError **error) {
    /* Arm's header has the first CPU's MIDR alone, but a PMU may be named after its own core. */
    const TdBuiltIn *named = td_built_in_claiming(pmu);
    if (named) {
        bool same = td_built_in_claiming(machine->cpuid) == named;
        return load_built_in(named, same ? machine->cpuid : NULL, error);
    }
    bool is_arm = machine->arch ? starts(machine->arch, "aarch64") || starts(machine->arch, "arm64")
                                : td_cpuid_is_arm(machine->cpuid) || starts(pmu, "armv8");
    if (pmu && strstr(pmu, "_cortex_"))
        return load_for_cpu(NULL, is_arm, error);
    TdModel *model = for_core_type(load_for_cpu(machine->cpuid, is_arm, error), pmu, error);
    if (model && is_little_pmu(pmu) && !model->source->little && !model->coarse) {
        td_model_free(model);
        return load_for_cpu(NULL, is_arm, error);
    }
    return model;
}

TdModel *td_model_choose(const char *spec, const TdMachine *machine, const char *pmu,
                         GError **error) {
    if (!spec)
        return load_for_machine(machine, pmu, error);
    g_autoptr(TdModel) model = for_core_type(td_model_load(spec, error), pmu, error);
    if (!model)
        return NULL;
    bool wrong_core_type =
        model->source->little ? g_strcmp0(pmu, "cpu_core") == 0 : is_little_pmu(pmu);
    if (wrong_core_type && !model->coarse)
        return load_for_machine(machine, pmu, error);
    const TdBuiltIn *own = td_built_in_claiming(machine->cpuid);
    if (!model->source->cpuid && own && strcmp(own->name, model->name) == 0)
        model->source->cpuid = td_model_keep(model, machine->cpuid);
    return g_steal_pointer(&model);
}
