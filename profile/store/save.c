#include "profile/store/container.h"
#include "profile/store/sections.h"
#include "profile/store/store.h"
#include "profile/store/summary.h"
#include "profile/store/tallies.h"

#include <string.h>

static int by_name(const void *a, const void *b) {
    g_autofree char *first = td_shape_name(td_tally_shape(*(TdTally *const *)a));
    g_autofree char *second = td_shape_name(td_tally_shape(*(TdTally *const *)b));
    return strcmp(first, second);
}

static void add_section(TdContainerWriter *file, const char *kind, TdShape shape,
                        const GString *content) {
    g_autofree char *name = td_section_name(kind, shape);
    if (content->len)
        td_container_add(file, name, content);
}

void td_store_save(const TdProfile *profile, GString *out) {
    TdContainerWriter *file = td_container_begin();
    g_autoptr(GString) section = g_string_new(NULL), estimates = g_string_new(NULL);
    g_auto(TdTexts) texts;
    td_texts_init(&texts);
    td_summary_save(profile, &texts, section);
    td_container_add(file, TD_SUMMARY_SECTION, section);

    g_autoptr(GPtrArray) tallies = g_ptr_array_new();
    g_ptr_array_extend(tallies, profile->tallies, NULL, NULL);
    g_ptr_array_sort(tallies, by_name);
    for (size_t i = 0; i < tallies->len; i++) {
        const TdTally *tally = tallies->pdata[i];
        td_tally_save(tally, profile->labels, &texts, g_string_truncate(section, 0),
                      g_string_truncate(estimates, 0));
        add_section(file, TD_COUNTS_SECTION, td_tally_shape(tally), section);
        add_section(file, TD_ESTIMATES_SECTION, td_tally_shape(tally), estimates);
    }

    td_texts_save(&texts, g_string_truncate(section, 0));
    td_container_add(file, TD_TEXTS_SECTION, section);
    td_container_end(file, out);
}
