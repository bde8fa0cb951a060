#include "render/common/listing_words.h"

#include "render/common/names.h"
#include "render/common/wording.h"

enum {
    MOST_FILES_NAMED = 4
};

/* In percent of a function's time. */
static const double least_lineless = 1;

const char *td_source_remark(TdSourceState state) {
    static const char *const remarks[] = {
        [TD_SOURCE_AS_BUILT] = NULL,
        [TD_SOURCE_COPIED] = "copied after the build, with its code in the same places",
        [TD_SOURCE_MISSING] = "not at hand",
        [TD_SOURCE_OTHER_CHECKSUM] = "not shown: its checksum is not that of the build",
        [TD_SOURCE_CODE_MOVED] = "not shown: its code is not where the build had it",
        [TD_SOURCE_NEWER] = "not shown: it was written after the build",
    };
    return remarks[state];
}

char *td_unlisted_text(const TdListing *listing) {
    static const char *const causes[] = {
        [TD_CODE_IN_KERNEL] = "it is kernel code",
        [TD_CODE_IN_MEMORY] = "it is JIT, vDSO or kernel module code, which is read from no file",
        [TD_CODE_MISSING] = "its binary was not found (see --symfs)",
        [TD_CODE_REBUILT] = "only another build of its binary was found (see --symfs)",
        [TD_CODE_UNCHECKED] = "its binary has no build-id, so a saved profile cannot find it",
        [TD_CODE_UNNAMED] = "its binary does not tell where its functions are",
        [TD_CODE_UNDECODED] = "it does not decode as x86 or arm64 code",
    };
    const TdRow *row = listing->function;
    g_autofree char *name = td_shorten_name(row->name, &td_room_in_sentence);
    return g_strdup_printf("%s%s%s (%s%% of %s) cannot be listed: %s", name, row->dso ? " in " : "",
                           row->dso ? row->dso : "", td_fixed(row->share, 1).text,
                           td_weight_title(listing->core), causes[listing->state]);
}

static void remark_on_files(GString *out, const TdListing *listing, TdSourceState state) {
    g_autoptr(GString) names = g_string_new(NULL);
    guint count = 0;
    for (guint i = 0; i < listing->files->len; i++) {
        const TdListedFile *file = listing->files->pdata[i];
        if (file->state == state && count++ < MOST_FILES_NAMED)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", file->name);
    }
    if (count > MOST_FILES_NAMED)
        g_string_append_printf(names, " and %u more", count - MOST_FILES_NAMED);
    if (count)
        g_string_append_printf(out, "The source of %s %s %s. ", names->str,
                               state <= TD_SOURCE_MISSING ? "was" : "has changed, and is",
                               state == TD_SOURCE_MISSING ? "not found" : td_source_remark(state));
}

char *td_listing_remarks(const TdReport *report, const TdListing *listing) {
    GString *out = g_string_new(NULL);
    double lineless = td_listing_share(listing, listing->lineless.weight);
    if (listing->lines_skipped)
        g_string_append(out, "For source lines, use --source or tdreport annotate. ");
    else if (listing->files->len == 0)
        g_string_append_printf(out,
                               "There are no source lines, because %s has no debug information for "
                               "this code. Build it with -g, or install its debug package. ",
                               listing->function->dso);
    else if (lineless >= least_lineless)
        g_string_append_printf(out, "The debug information gives no line for %s%%. ",
                               td_fixed(lineless, 1).text);
    for (TdSourceState state = TD_SOURCE_COPIED; report->sources && state <= TD_SOURCE_NEWER;
         state++)
        remark_on_files(out, listing, state);
    return g_strchomp(g_string_free(out, false));
}
