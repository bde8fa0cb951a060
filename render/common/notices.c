#include "render/common/notices.h"

static bool has_alike(const TdRun *run, const TdNotice *notice, bool by_code) {
    for (guint i = 0; i < run->report->notices->len; i++) {
        const TdNotice *other = run->report->notices->pdata[i];
        if (by_code ? g_str_equal(other->code, notice->code)
                    : g_str_equal(other->text, notice->text))
            return true;
    }
    return false;
}

static char *list_runs(const TdRun *first, const TdRun *end, const TdNotice *notice, bool by_code) {
    GString *labels = g_string_new(first->label);
    const char *separator = by_code ? "; also in " : ", ";
    for (const TdRun *run = first + 1; run < end; run++)
        if (has_alike(run, notice, by_code)) {
            g_string_append_printf(labels, "%s%s", separator, run->label);
            separator = ", ";
        }
    return g_string_free(labels, !first->label);
}

static void shared_clear(void *shared) {
    g_free(((TdSharedNotice *)shared)->runs);
}

GArray *td_share_notices(const GPtrArray *own, const TdRun *runs, size_t n_runs, bool by_code) {
    GArray *all = g_array_new(false, false, sizeof(TdSharedNotice));
    g_array_set_clear_func(all, shared_clear);
    for (guint i = 0; own && i < own->len; i++)
        g_array_append_vals(all, &(TdSharedNotice){own->pdata[i], NULL}, 1);
    for (const TdRun *run = runs; run < runs + n_runs; run++)
        for (guint i = 0; i < run->report->notices->len; i++) {
            const TdNotice *notice = run->report->notices->pdata[i];
            const TdRun *first = runs;
            while (!has_alike(first, notice, by_code))
                first++;
            if (first != run)
                continue;
            TdSharedNotice shared = {notice, list_runs(run, runs + n_runs, notice, by_code)};
            g_array_append_val(all, shared);
        }
    return all;
}
