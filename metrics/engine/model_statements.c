/* The statements of a model file that are about the model as a whole. */
#include "metrics/engine/built_in.h"
#include "metrics/engine/model_reader.h"

#include <string.h>

static bool read_layout(TdModelReader *reader, char *word, GError **error) {
    static const char *const layouts[] = {"intel", "amd", "arm", "power", NULL};
    int chosen = td_reader_choose(reader, word, layouts, error);
    reader->model->layout = (TdEventLayout)(TD_LAYOUT_INTEL + chosen);
    return chosen >= 0;
}

static void keep_words(const TdModelReader *reader, char *rest, GPtrArray *words) {
    while (*rest)
        g_ptr_array_add(words, (char *)td_model_keep(reader->model, td_take_word(&rest)));
}

static bool read_checked(TdModelReader *reader, char *rest, GError **error) {
    static const char *const degrees[] = {"proposal", "formulas", "counts", NULL};
    int chosen = td_reader_choose(reader, td_take_word(&rest), degrees, error);
    if (reader->outermost) {
        reader->model->checked = (TdChecked)(TD_CHECKED_PROPOSAL + chosen);
        keep_words(reader, rest, reader->model->source->counted);
    }
    return chosen >= 0;
}

static bool read_kind(TdModelReader *reader, char *word, GError **error) {
    static const char *const kinds[] = {"generic", "efficiency-core", NULL};
    int chosen = td_reader_choose(reader, word, kinds, error);
    reader->model->coarse = chosen == 0;
    reader->model->source->little = chosen == 1;
    return chosen >= 0;
}

static bool read_counters(TdModelReader *reader, char *rest, GError **error) {
    const char *on = td_take_word(&rest);
    guint64 counts[2];
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        if (!g_ascii_string_to_unsigned(i && *rest ? rest : on, 10, 1, TD_MAX_COUNTERS, &counts[i],
                                        NULL))
            return td_reader_fail(reader, on, error, "expected one or two numbers from 1 to %d",
                                  TD_MAX_COUNTERS);
    reader->model->counters = (unsigned)counts[0];
    reader->model->counters_smt_off = (unsigned)counts[1];
    return true;
}

static bool read_title(TdModelReader *reader, char *text, GError **error G_GNUC_UNUSED) {
    if (reader->outermost)
        reader->model->title = td_model_keep(reader->model, text);
    return true;
}

static bool read_family(TdModelReader *reader, char *name, GError **error G_GNUC_UNUSED) {
    reader->model->source->family = td_model_keep(reader->model, name);
    return true;
}

static bool read_cpu(TdModelReader *reader, char *rest, GError **error G_GNUC_UNUSED) {
    if (reader->outermost)
        keep_words(reader, rest, reader->model->source->cpus);
    return true;
}

static bool read_core_type(TdModelReader *reader, char *rest, GError **error) {
    const char *pmu = td_take_word(&rest);
    if (!td_built_in_model(rest))
        return td_reader_fail(reader, rest, error,
                              "expected a built-in model after the PMU's name");
    TdCoreType type = {td_model_keep(reader->model, pmu), td_model_keep(reader->model, rest)};
    if (reader->outermost)
        g_array_append_val(reader->model->source->core_types, type);
    return true;
}

static bool read_note(TdModelReader *reader, char *text, GError **error G_GNUC_UNUSED) {
    g_ptr_array_add(reader->model->source->notes, (char *)td_model_keep(reader->model, text));
    return true;
}

static bool read_notice(TdModelReader *reader, char *rest, GError **error) {
    const char *name = td_take_word(&rest);
    const char *code = td_take_word(&rest);
    if (!*rest)
        return td_reader_fail(reader, name, error, "expected a name, a code and a text");
    GHashTable *caveats = reader->model->source->caveats;
    TdCaveat *caveat = g_hash_table_lookup(caveats, name);
    if (!caveat) {
        caveat = g_new(TdCaveat, 1);
        g_hash_table_insert(caveats, (char *)td_model_keep(reader->model, name), caveat);
    }
    *caveat = (TdCaveat){td_model_keep(reader->model, code), td_model_keep(reader->model, rest)};
    return true;
}

static bool read_set(TdModelReader *reader, char *rest, GError **error) {
    const char *name = td_take_word(&rest);
    char *members = strchr(rest, '=');
    if (!members)
        return td_reader_fail(reader, name, error, "expected a name, a title, = and the members");
    *members++ = '\0';
    TdModel *model = reader->model;
    TdSetSource set = {td_model_keep(model, name), td_model_keep(model, rest),
                       td_model_keep(model, members),
                       td_reader_place(reader, td_skip_spaces(members))};
    g_array_append_val(model->source->sets, set);
    return true;
}

static bool read_instead(TdModelReader *reader, char *names, GError **error) {
    char *text = strchr(names, '=');
    if (!text || text == names || !*td_skip_spaces(text + 1))
        return td_reader_fail(reader, names, error, "expected names, = and a text");
    *text = '\0';
    TdModel *model = reader->model;
    const char *kept = td_model_keep(model, text + 1);
    while (*names)
        g_hash_table_insert(model->source->instead,
                            (char *)td_model_keep(model, td_take_word(&names)), (char *)kept);
    return true;
}

static bool read_never_zero(TdModelReader *reader, char *rest, GError **error G_GNUC_UNUSED) {
    keep_words(reader, rest, reader->model->source->never_zero);
    return true;
}

static bool read_samples(TdModelReader *reader, char *word, GError **error) {
    static const char *const kinds[] = {"skid", "precise", NULL};
    int chosen = td_reader_choose(reader, word, kinds, error);
    reader->model->precise = chosen > 0;
    return chosen >= 0;
}

static bool read_memory_samples(TdModelReader *reader, char *word, GError **error) {
    static const char *const kinds[] = {"none", "pebs", "pebs-loads", "pebs-aux",
                                        "ibs",  "spe",  "marked",     NULL};
    int chosen = td_reader_choose(reader, word, kinds, error);
    reader->model->memory_sampling = (TdMemorySampling)MAX(chosen, 0);
    return chosen >= 0;
}

static bool read_quirk(TdModelReader *reader, char *word, GError **error) {
    static const char *const quirks[] = {"none", "halved-counters", "counts-handler", NULL};
    int chosen = td_reader_choose(reader, word, quirks, error);
    reader->model->quirk = (TdQuirk)MAX(chosen, 0);
    return chosen >= 0;
}

const TdKeyword td_model_statements[] = {
    {.word = "model", read_title},         {.word = "family", read_family},
    {.word = "cite", td_read_citation},    {.word = "reference", td_read_reference},
    {.word = "include", td_read_include},  {.word = "layout", read_layout},
    {.word = "checked", read_checked},     {.word = "kind", read_kind},
    {.word = "counters", read_counters},   {.word = "never-zero", read_never_zero},
    {.word = "samples", read_samples},     {.word = "memory-samples", read_memory_samples},
    {.word = "quirk", read_quirk},         {.word = "cpu", read_cpu},
    {.word = "core-type", read_core_type}, {.word = "note", read_note},
    {.word = "notice", read_notice},       {.word = "set", read_set},
    {.word = "instead", read_instead},     {0},
};
