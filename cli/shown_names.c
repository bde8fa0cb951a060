#include "cli/shown_names.h"

#include "base/error.h"
#include "base/text.h"
#include "metrics/inputs.h"
#include "metrics/row_names.h"
#include "profile/input.h"
#include "profile/load/filter.h"
#include "profile/tally/shelf.h"
#include "render/common/names.h"
#include "render/common/rows.h"
#include "render/common/wording.h"
#include "symbols/made_names.h"

#include <string.h>

bool td_read_renames(TdRequest *request, GError **error) {
    if (!request->renames)
        return true;
    g_autoptr(GStrvBuilder) pairs = g_strv_builder_new();
    for (char **typed = request->renames; *typed; typed++) {
        g_autofree char *text = td_printable(*typed);
        /* The first = that is no part of an operator's name. */
        g_auto(GStrv) parts = g_regex_split_simple(
            "^((?:\\boperator[^\\w\\s(]*(?=[=(<])|[^=])+)=\\s*(\\S.*)$", g_strstrip(text), 0, 0);
        if (g_strv_length(parts) < 3)
            return td_fail(error, TD_ERROR_USAGE, "--rename takes OLD=NEW, not \"%s\"", text);
        g_strv_builder_add_many(pairs, g_strchomp(parts[1]), parts[2], NULL);
    }
    g_strfreev(request->renames);
    request->renames = g_strv_builder_end(pairs);
    return true;
}

/* The last of the pairs whose old (0) or new (1) name is `name`, or NULL. */
static char **find_rename(const TdRequest *request, int side, const char *name) {
    char **found = NULL;
    for (char **pair = request->renames; pair && *pair; pair += 2)
        found = g_str_equal(pair[side], name) ? pair : found;
    return found;
}

static char *without_marks(const char *typed) {
    char *bare = g_strstrip(g_strdup(typed));
    for (TdMark mark = TD_N_MARKS; mark-- > TD_MARK_FLAGGED + 1;)
        if (g_str_has_suffix(bare, td_mark_symbol(mark)))
            bare[strlen(bare) - strlen(td_mark_symbol(mark))] = '\0';
    return g_strchomp(bare);
}

/* The name that the user gave as OLD, if `typed` shows its NEW; else `typed`. */
static const char *before_renaming(const TdRequest *request, const char *typed) {
    g_autofree char *bare = without_marks(typed);
    char **exact = find_rename(request, 1, typed);
    for (char **pair = request->renames; !exact && pair && *pair; pair += 2)
        if (g_str_equal(pair[1], bare) || (strstr(bare, "…") && td_may_be_shown_as(pair[1], bare)))
            return pair[0];
    return exact ? exact[0] : typed;
}

/* Candidates */

typedef struct {
    const char *name, *unit, *dso;
    double share;
} Candidate;

typedef struct {
    GPtrArray *reports; /* which own the names */
    GArray *all;        /* of Candidate, hottest first */
} Candidates;

static void candidates_clear(Candidates *candidates) {
    g_clear_pointer(&candidates->reports, g_ptr_array_unref);
    g_clear_pointer(&candidates->all, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Candidates, candidates_clear)

static int by_falling_share(const void *left, const void *right) {
    return TD_COMPARE(((const Candidate *)right)->share, ((const Candidate *)left)->share);
}

static void add_candidates(GArray *all, const TdCore *core, bool with_frames) {
    for (size_t rank = 0; rank < core->n_rows; rank++) {
        const TdRow *row = td_core_row(core, rank);
        g_array_append_val(all, ((Candidate){row->name, row->unit, row->dso, row->share}));
    }
    size_t n_frames = 0;
    const TdFrame *frames = with_frames ? td_core_frames(core, &n_frames) : NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 1; i < n_frames; i++) {
        const char *name = td_core_function_name(core, frames[i].function);
        if (g_hash_table_add(seen, (char *)name)) /* after every row */
            g_array_append_val(all, ((Candidate){.name = name, .share = -1}));
    }
}

static bool gather(Candidates *candidates, TdProfile *const *profiles, size_t n_profiles,
                   const TdReportOptions *options, bool with_frames, GError **error) {
    candidates->reports = g_ptr_array_new_with_free_func((GDestroyNotify)td_report_free);
    candidates->all = g_array_new(false, false, sizeof(Candidate));
    for (size_t i = 0; i < n_profiles; i++) {
        TdReport *report = td_report_new(profiles[i], options, error);
        if (!report)
            return false;
        g_ptr_array_add(candidates->reports, report);
        for (size_t core = 0; core < report->n_cores; core++)
            add_candidates(candidates->all, &report->cores[core], with_frames);
    }
    g_array_sort(candidates->all, by_falling_share);
    return true;
}

/* From the best way to match to the worst. */
typedef enum {
    MATCH_TYPED,
    MATCH_UNMARKED,
    MATCH_SHORTENED,
    N_MATCHES,
} Match;

static bool matches(Match how, const char *name, const char *typed) {
    return how == MATCH_SHORTENED ? td_may_be_shown_as(name, typed)
                                  : td_names_function(name, typed);
}

/* The whole name that `typed` stands for, or NULL. If that has a place, `placed` is its row. */
static char *spell_out(const Candidates *candidates, const char *typed, const Candidate **placed) {
    g_autofree char *bare = without_marks(typed);
    for (Match how = 0; how < N_MATCHES; how++) {
        const char *shown = how == MATCH_TYPED ? typed : bare;
        for (guint i = 0; i < candidates->all->len; i++) {
            const Candidate *one = &g_array_index(candidates->all, Candidate, i);
            const char *region = strstr(one->name, TD_REGION_MARK);
            g_autofree char *function = region ? g_strndup(one->name, region - one->name) : NULL;
            if (function && matches(how, function, shown))
                return g_strdup(how == MATCH_SHORTENED ? function : shown);
            if (matches(how, one->name, shown))
                return g_strdup(how == MATCH_SHORTENED ? one->name : shown);
            g_autofree char *title = td_placed_name(one->name, one->unit, one->dso);
            if (matches(how, title, shown)) {
                *placed = one;
                return g_steal_pointer(&title);
            }
        }
    }
    return NULL;
}

/* --function and --rename */

/* One list of names should serve a whole report and its filtered parts. */
static bool resolve_renames(TdRequest *request, const Candidates *candidates, GError **error) {
    const TdReport *report = candidates->reports->pdata[0];
    for (char **pair = request->renames; pair && *pair; pair += 2) {
        char *whole = spell_out(candidates, *pair, &(const Candidate *){NULL});
        if (whole) {
            g_free(*pair);
            *pair = whole;
        } else if (!report->filters) {
            td_fail_to_find(report->cores, *pair, error);
            g_prefix_error(error, "--rename: ");
            return false;
        }
    }
    request->report.renames = request->renames;
    return true;
}

bool td_resolve_shown_names(TdRequest *request, TdProfile *const *profiles, size_t n_profiles,
                            GError **error) {
    const char *typed = request->render.function;
    if (!typed && !request->renames)
        return true;
    TdReportOptions options = request->report;
    options.mix = NULL;
    g_auto(Candidates) candidates = {0};
    if (!gather(&candidates, profiles, n_profiles, &options, request->renames != NULL, error) ||
        !resolve_renames(request, &candidates, error))
        return false;
    char *whole =
        typed ? spell_out(&candidates, before_renaming(request, typed), &(const Candidate *){NULL})
              : NULL;
    if (whole) {
        g_ptr_array_add(request->strings, whole);
        char **pair = find_rename(request, 0, whole);
        request->render.function = pair ? pair[1] : whole;
    }
    return true;
}

/* --symbols */

static bool holds_symbol(const GPtrArray *profiles, const char *name) {
    g_autoptr(TdFilter) filter =
        td_filter_new(&(TdFilters){.lists[TD_FILTER_SYMBOLS] = (char *)name}, NULL);
    for (guint i = 0; i < profiles->len; i++) {
        const TdProfile *profile = profiles->pdata[i];
        const TdTally *stacks = profile->filters.any_frame ? td_profile_stacks(profile) : NULL;
        const TdTally *tally = stacks ? stacks : td_profile_rows(profile, TD_BY_FUNCTION);
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        for (uint32_t key = 1; key < td_tally_n_keys(tally); key++) {
            const TdLabel *label = td_labels_get(profile->labels, td_tally_label(tally, key));
            if (g_hash_table_add(seen, (char *)label->symbol) &&
                td_filter_keeps_label(filter, TD_BY_FUNCTION, label))
                return true;
        }
    }
    return false;
}

static GPtrArray *load(const TdRequest *request, const TdLoadOptions *options, bool apart,
                       GPtrArray *notices, GError **error) {
    g_autoptr(GPtrArray) profiles = g_ptr_array_new_with_free_func((GDestroyNotify)td_profile_free);
    g_autoptr(TdShelf) shelf = apart ? td_shelf_new(g_strv_length(request->inputs)) : NULL;
    for (char **path = request->inputs; *path && (apart || profiles->len == 0); path++) {
        TdProfile *profile = apart ? td_load_input(*path, options, error)
                                   : td_merge_inputs(path, options, notices, error);
        if (!profile)
            return NULL;
        /* The first is used beside each of the others. */
        if (profiles->len > 0)
            td_shelve(shelf, profile->tallies);
        g_ptr_array_add(profiles, profile);
    }
    return g_steal_pointer(&profiles);
}

static void set_filter(TdRequest *request, TdFilterKind kind, char *list) {
    g_ptr_array_add(request->strings, list);
    request->load.filters.lists[kind] = list;
}

/* Filters take a function and a binary apart, so a placed name must be their only one. */
static bool choose_namesake(TdRequest *request, const Candidate *placed, bool alone,
                            GError **error) {
    if (placed->unit || !alone)
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "--symbols cannot tell this %s from its namesakes%s", placed->name,
                       placed->unit ? " in one binary; use --function or --by file"
                                    : " among other names; use --dsos");
    set_filter(request, TD_FILTER_DSOS, g_strdup(placed->dso));
    set_filter(request, TD_FILTER_SYMBOLS, g_strdup(placed->name));
    return true;
}

static bool spell_out_symbols(TdRequest *request, const GPtrArray *filtered, bool apart,
                              GError **error) {
    TdLoadOptions unfiltered = request->load;
    unfiltered.filters.lists[TD_FILTER_SYMBOLS] = NULL;
    bool children = request->report.children;
    unfiltered.parts = td_choose_parts(&(TdNeeds){.by = TD_BY_FUNCTION, .children = children});
    g_autoptr(GPtrArray) notices = td_notices_new();
    g_autoptr(GPtrArray) profiles = load(request, &unfiltered, apart, notices, error);
    TdReportOptions options = {.model = request->report.model, .children = children};
    g_auto(Candidates) candidates = {0};
    if (!profiles ||
        !gather(&candidates, (TdProfile **)profiles->pdata, profiles->len, &options, false, error))
        return false;
    g_auto(GStrv) names = td_split_names(request->load.filters.lists[TD_FILTER_SYMBOLS]);
    for (char **name = names; *name; name++) {
        const Candidate *placed = NULL;
        char *whole = holds_symbol(filtered, *name)
                          ? NULL
                          : spell_out(&candidates, before_renaming(request, *name), &placed);
        if (whole) {
            g_free(*name);
            *name = whole;
        }
        if (placed)
            return choose_namesake(request, placed, !names[1], error);
    }
    set_filter(request, TD_FILTER_SYMBOLS, g_strjoinv(",", names));
    return true;
}

static bool may_have_shown_symbols(const TdRequest *request, const GPtrArray *profiles) {
    /* A stream cannot be read again. */
    for (char **path = request->inputs; *path; path++)
        if (g_str_equal(*path, "-") ||
            !g_file_test(*path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR))
            return false;
    g_auto(GStrv) names = td_split_names(request->load.filters.lists[TD_FILTER_SYMBOLS]);
    for (char **name = names; name && *name; name++)
        if (!holds_symbol(profiles, *name))
            return true;
    return false;
}

static GPtrArray *load_named(TdRequest *request, bool apart, GPtrArray *notices, GError **error) {
    g_autoptr(GPtrArray) profiles = load(request, &request->load, apart, notices, error);
    if (!profiles || !may_have_shown_symbols(request, profiles))
        return g_steal_pointer(&profiles);
    TdFilters typed = request->load.filters;
    if (!spell_out_symbols(request, profiles, apart, error))
        return NULL;
    if (td_filters_agree(&typed, &request->load.filters))
        return g_steal_pointer(&profiles);
    g_autoptr(GPtrArray) repeated = td_notices_new();
    return load(request, &request->load, apart, repeated, error);
}

TdProfile *td_load_merged(TdRequest *request, GPtrArray *notices, GError **error) {
    g_autoptr(GPtrArray) profiles = load_named(request, false, notices, error);
    return profiles ? g_ptr_array_steal_index(profiles, 0) : NULL;
}

GPtrArray *td_load_apart(TdRequest *request, GError **error) {
    return load_named(request, true, NULL, error);
}
