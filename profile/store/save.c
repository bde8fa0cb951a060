#include "base/clock.h"
#include "profile/store/balance_tables.h"
#include "profile/store/container.h"
#include "profile/store/sections.h"
#include "profile/store/store.h"
#include "profile/store/summary.h"
#include "profile/store/tallies.h"

#include <string.h>

static int compare_names(const TdTally *a, const TdTally *b) {
    g_autofree char *first = td_shape_name(td_tally_shape(a));
    g_autofree char *second = td_shape_name(td_tally_shape(b));
    return strcmp(first, second);
}

static int by_name(const void *left, const void *right) {
    const TdTally *a = *(TdTally *const *)left, *b = *(TdTally *const *)right;
    int order = compare_names(a, b);
    return order ? order : TD_COMPARE(td_tally_shape(a).sums, td_tally_shape(b).sums);
}

/* The estimator's sums serve ratios, and time alone has none. */
static bool is_time_alone(const TdProfile *profile) {
    size_t n_counted = 0;
    for (size_t i = 0; i < profile->n_events; i++)
        n_counted += profile->sums[i].readings > 0;
    return n_counted == 1 && profile->sums[0].readings && td_is_clock(profile->events[0].name);
}

/* Empties `content`. */
static void add_section(TdContainerWriter *file, const char *kind, TdShape shape,
                        GString *content) {
    g_autofree char *name = td_section_name(kind, shape);
    if (content->len)
        td_container_add(file, name, content);
    g_string_truncate(content, 0);
}

void td_store_save(const TdProfile *profile, GString *out) {
    TdContainerWriter *file = td_container_writer_new();
    g_autoptr(GString) section = g_string_new(NULL), estimates = g_string_new(NULL);
    g_auto(TdTexts) texts;
    td_texts_init(&texts);
    td_summary_save(profile, &texts, section);
    td_container_add(file, TD_SUMMARY_SECTION, section);
    g_string_truncate(section, 0);

    g_autoptr(GPtrArray) tallies = g_ptr_array_new();
    for (size_t i = 0; i < profile->tallies->len; i++)
        if (!(td_tally_shape(profile->tallies->pdata[i]).sums & TD_SUM_STEPS))
            g_ptr_array_add(tallies, profile->tallies->pdata[i]);
    g_ptr_array_sort(tallies, by_name);
    for (size_t i = 0; i < tallies->len; i++) {
        const TdTally *tally = tallies->pdata[i];
        td_tally_save(tally, profile->labels, &texts, section,
                      is_time_alone(profile) ? NULL : estimates);
        if (i + 1 < tallies->len && compare_names(tally, tallies->pdata[i + 1]) == 0)
            continue;
        add_section(file, TD_COUNTS_SECTION, td_tally_shape(tally), section);
        add_section(file, TD_ESTIMATES_SECTION, td_tally_shape(tally), estimates);
    }
    for (TdDimension by = 0; by < TD_N_DIMENSIONS; by++) {
        if (profile->balances[by])
            td_balances_save(profile, by, &texts, section);
        add_section(file, TD_BALANCES_SECTION, td_rows_shape(by), section);
    }

    td_texts_save(&texts, section);
    td_container_add(file, TD_TEXTS_SECTION, section);
    td_container_finish(file, out);
}
