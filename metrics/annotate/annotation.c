/* Chooses the functions to list, and tells why some cannot be. */
#include "metrics/annotate/steps.h"
#include "metrics/notices.h"
#include "profile/load/filter.h"

enum {
    MOST_PASSED_OVER = 3 /* unreadable functions that are named, for each core */
};

typedef struct {
    TdCost cost;
    const TdLabel *label;
    uint32_t number;
} Function;

typedef struct {
    TdAnnotation *annotation;
    const TdMachineCode *code;
    const TdAnnotationOptions *options;
    TdFilter *named;        /* NULL for any function */
    TdIndex first_address;  /* by function */
    uint32_t *next_address; /* of the same function */
    GPtrArray *lines;
} Chooser;

static int by_falling_cost(const void *left, const void *right) {
    const Function *a = left, *b = right;
    int order = td_compare_costs(&a->cost, &b->cost);
    return order ? order : td_label_compare(a->label, b->label);
}

static bool is_wanted(const Chooser *chooser, TdRowNames *names, const TdLabel *label) {
    return !chooser->named || td_filter_keeps_label(chooser->named, TD_BY_FUNCTION, label) ||
           td_names_function(td_row_names_function(names, label), chooser->options->function);
}

static GArray *rank_functions(const Chooser *chooser, const TdCoreState *state) {
    TdTally *tally = td_profile_rows(state->profile, TD_BY_FUNCTION);
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(Function));
    for (uint32_t key = 1; key < td_tally_n_keys(tally); key++) {
        TdVolume volume = td_core_measure(state, tally, &key, 1, NULL);
        uint32_t number = td_tally_label(tally, key);
        Function function = {{volume.samples, volume.weight, NULL, NULL},
                             td_labels_get(state->profile->labels, number),
                             number};
        if (volume.samples &&
            td_core_share(state, volume.weight) >= chooser->options->least_share &&
            is_wanted(chooser, state->names, function.label))
            g_array_append_val(functions, function);
    }
    g_array_sort(functions, by_falling_cost);
    return functions;
}

static TdCodeState explain_status(TdBinaryStatus status, TdCodeState otherwise) {
    return status == TD_BINARY_MISSING    ? TD_CODE_MISSING
           : status == TD_BINARY_MISMATCH ? TD_CODE_REBUILT
                                          : otherwise;
}

static TdCodeState explain_unnamed(const TdProfile *profile, const char *dso) {
    for (guint i = 0; i < profile->unnamed->len; i++) {
        const TdUnnamedBinary *unnamed = &g_array_index(profile->unnamed, TdUnnamedBinary, i);
        if (td_labels_get(profile->labels, unnamed->label)->dso == dso)
            return explain_status(unnamed->status, TD_CODE_UNNAMED);
    }
    return TD_CODE_UNNAMED;
}

static TdCodeState try_address(const TdMachineCode *code, const TdLabel *function, uint32_t index) {
    TdLocation location = g_array_index(code->addresses->all, TdAddress, index).location;
    uint32_t instruction = 0;
    if (td_body_at(code->bodies, location, &instruction))
        return TD_CODE_READ;
    if (location.binary)
        return explain_status(td_binary_status(location.binary), TD_CODE_UNDECODED);
    if (function->dso && g_str_has_prefix(function->dso, "[kernel"))
        return TD_CODE_IN_KERNEL;
    if (!location.offset)
        return TD_CODE_IN_MEMORY;
    return function->symbol ? TD_CODE_UNCHECKED : explain_unnamed(code->profile, function->dso);
}

/* Of several causes, the same one in any order of addresses. */
static TdCodeState try_function(const Chooser *chooser, const Function *function) {
    TdCodeState state = TD_CODE_UNDECODED;
    for (uint32_t index = td_index_get(&chooser->first_address, function->number);
         index != TD_NONE && state != TD_CODE_READ; index = chooser->next_address[index]) {
        TdCodeState own = try_address(chooser->code, function->label, index);
        state = MIN(state, own);
    }
    return state;
}

static void list_core(const Chooser *chooser, const TdCore *core) {
    TdAnnotation *annotation = chooser->annotation;
    g_autoptr(GArray) functions = rank_functions(chooser, core->state);
    size_t n_listed = 0, n_passed = 0;
    for (guint i = 0; i < functions->len && n_listed < chooser->options->most_functions; i++) {
        const Function *function = &g_array_index(functions, Function, i);
        TdCodeState state = try_function(chooser, function);
        if (state != TD_CODE_READ && n_passed == MOST_PASSED_OVER)
            continue;
        TdListing *listing = td_listing_new(core, function->number, state);
        listing->samples_moved =
            !annotation->report->raw && td_has_inexact_samples(core->state->profile);
        if (state == TD_CODE_READ)
            td_listing_fill(listing, function->number, chooser->code, chooser->options,
                            chooser->lines);
        if (listing->parts->len > 0) {
            g_ptr_array_add(annotation->listings, listing);
            n_listed++;
        } else if (n_passed < MOST_PASSED_OVER) {
            listing->state = state == TD_CODE_READ ? TD_CODE_UNDECODED : state;
            g_ptr_array_add(annotation->passed_over, listing);
            n_passed++;
        } else {
            td_listing_free(listing);
        }
    }
}

TdAnnotation *td_annotation_new(const TdReport *report, const TdMachineCode *code,
                                const TdAnnotationOptions *options) {
    TdAnnotation *annotation = g_new(TdAnnotation, 1);
    *annotation =
        (TdAnnotation){report, g_ptr_array_new_with_free_func((GDestroyNotify)td_listing_free),
                       g_ptr_array_new_with_free_func((GDestroyNotify)td_listing_free)};
    TdFilters filters = {.lists[TD_FILTER_SYMBOLS] = (char *)options->function};
    g_autoptr(TdFilter) named = options->function ? td_filter_new(&filters, NULL) : NULL;
    const GArray *addresses = code->addresses->all;
    g_autofree uint32_t *next_address = g_new(uint32_t, addresses->len);
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    Chooser chooser = {annotation, code, options, named, {0}, next_address, lines};
    for (uint32_t index = 0; index < addresses->len; index++) {
        uint32_t function = g_array_index(addresses, TdAddress, index).function;
        next_address[index] = td_index_get(&chooser.first_address, function);
        td_index_set(&chooser.first_address, function, index);
    }
    for (size_t i = 0; i < report->n_cores; i++)
        list_core(&chooser, &report->cores[i]);
    td_read_lines(report, lines);
    td_index_clear(&chooser.first_address);
    return annotation;
}

void td_annotation_free(TdAnnotation *annotation) {
    g_ptr_array_unref(annotation->listings);
    g_ptr_array_unref(annotation->passed_over);
    g_free(annotation);
}

/* Labels intern their strings. */
int td_annotation_find(const TdAnnotation *annotation, const TdCore *core, const TdRow *row) {
    for (guint i = 0; row->label && i < annotation->listings->len; i++) {
        const TdListing *listing = annotation->listings->pdata[i];
        const TdLabel *a = listing->function->label, *b = row->label;
        if (listing->core == core && a->symbol == b->symbol && a->unit == b->unit &&
            a->dso == b->dso)
            return (int)i;
    }
    return -1;
}
