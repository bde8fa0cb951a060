#include "render/common/notices.h"

enum {
    LONGEST_LABELS = 24 /* longer lists are counted, to leave room for the text */
};

/* The run's notice with that code and, unless it is NULL, that text. */
static const TdNotice *find_notice(const TdRun *run, const char *code, const char *text) {
    for (guint i = 0; i < run->report->notices->len; i++) {
        const TdNotice *notice = run->report->notices->pdata[i];
        if (g_str_equal(notice->code, code) && (!text || g_str_equal(notice->text, text)))
            return notice;
    }
    return NULL;
}

static const TdRun *find_worst(const TdRun *runs, size_t n_runs, const char *code) {
    const TdRun *worst = runs;
    double largest = -1;
    for (const TdRun *run = runs; run < runs + n_runs; run++) {
        const TdNotice *notice = find_notice(run, code, NULL);
        if (notice && notice->share > largest) {
            worst = run;
            largest = notice->share;
        }
    }
    return worst;
}

static char *list_runs(const TdRun *runs, size_t n_runs, const TdRun *quoted,
                       const TdNotice *notice) {
    g_autoptr(GString) others = g_string_new(NULL);
    size_t n_others = 0;
    bool same_text = true;
    for (const TdRun *run = runs; run < runs + n_runs; run++)
        if (run != quoted && find_notice(run, notice->code, NULL)) {
            g_string_append_printf(others, "%s%s", n_others++ ? ", " : "", run->label);
            same_text &= find_notice(run, notice->code, notice->text) != NULL;
        }
    if (same_text && n_others + 1 == n_runs)
        return NULL;
    bool counted = others->len > LONGEST_LABELS;
    if (counted)
        g_string_printf(others, "%zu more", n_others);
    const char *joint = !same_text ? "; also in " : counted ? " and " : ", ";
    g_autofree char *label = td_brief_name(quoted->label);
    return g_strconcat(label, n_others ? joint : "", others->str, NULL);
}

static void shared_deinit(void *shared) {
    g_free(((TdSharedNotice *)shared)->runs);
}

GArray *td_share_notices(const GPtrArray *own, const TdRun *runs, size_t n_runs) {
    GArray *all = g_array_new(false, false, sizeof(TdSharedNotice));
    g_array_set_clear_func(all, shared_deinit);
    for (guint i = 0; own && i < own->len; i++)
        g_array_append_vals(all, &(TdSharedNotice){own->pdata[i], NULL}, 1);
    for (const TdRun *run = runs; run < runs + n_runs; run++)
        for (guint i = 0; i < run->report->notices->len; i++) {
            const TdNotice *notice = run->report->notices->pdata[i];
            if (find_worst(runs, n_runs, notice->code) != run)
                continue;
            TdSharedNotice shared = {notice, list_runs(runs, n_runs, run, notice)};
            g_array_append_val(all, shared);
        }
    return all;
}
