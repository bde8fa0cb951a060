/* Shortening drops all bytes of a name below some worth. Names that stand together share that
 * limit, which is one of the stages, and only a name that is still too long gets a higher one. */
#include "render/common/names.h"

#include "render/common/name_worth.h"

#include <stdbool.h>
#include <string.h>

enum {
    MAX_DIFFERENCES = 4,
    GAP = '\n', /* an ellipsis as one byte, which no name holds */
};

static const int stages[] = {
    TD_WORTH_NESTED,      TD_WORTH_PARAMETER,   TD_WORTH_ARGUMENT,      TD_WORTH_QUALIFIER,
    TD_WORTH_REGION_FILE, TD_WORTH_OUTER_SCOPE, TD_WORTH_ARGUMENT_LIST, TD_WORTH_CLASS,
};

const TdRoom td_room_in_sentence = {56, td_measure_cells, NULL};

double td_measure_cells(const char *text, G_GNUC_UNUSED void *data) {
    int cells = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        if (character < 0x80 || !g_unichar_iszerowidth(character))
            cells += character >= 0x80 && g_unichar_iswide(character) ? 2 : 1;
    }
    return cells;
}

/* What is left without whole brackets or leading scopes is still a name, and needs no ellipsis;
 * unless it stands among names that have kept their class. */
static bool gap_shows(const TdWeighedName *name, size_t from, size_t to, bool among_classes) {
    int most = 0;
    for (size_t at = from; at < to; at++)
        most = MAX(most, name->worth[at]);
    if (from == 0)
        return most >= (among_classes ? TD_WORTH_CLASS : TD_WORTH_MIDDLE) ||
               (td_is_in_word(name->text[to - 1]) && td_is_in_word(name->text[to]));
    return most != TD_WORTH_NOISE && most != TD_WORTH_QUALIFIER &&
           most != TD_WORTH_PARAMETER_LIST && most != TD_WORTH_ARGUMENT_LIST;
}

/* A name that has to go beyond the `stage` of its fellows shows that it did. */
static char *cut(const TdWeighedName *name, int least_worth, int stage) {
    GString *kept = g_string_new(NULL);
    for (size_t at = 0; at < name->length;) {
        size_t from = at;
        while (at < name->length && name->worth[at] < least_worth)
            at++;
        if (at == from)
            g_string_append_c(kept, name->text[at++]);
        else if (gap_shows(name, from, at,
                           stage <= TD_WORTH_CLASS && least_worth <= TD_WORTH_MIDDLE))
            g_string_append(kept, "…");
    }
    return g_string_free(kept, false);
}

static bool fits(const char *text, const TdRoom *room) {
    return room->measure(text, room->data) <= room->width;
}

static bool fits_at(const TdWeighedName *name, int least_worth, int stage, const TdRoom *room) {
    g_autofree char *text = cut(name, least_worth, stage);
    return fits(text, room);
}

/* The lowest from `stage` up at which the name fits, or one above all. */
static int find_limit(const TdWeighedName *name, int stage, const TdRoom *room) {
    if (fits_at(name, stage, stage, room))
        return stage;
    int low = stage + 1;
    for (int high = TD_WORTH_END; low <= high;) {
        int middle = (low + high) / 2;
        if (fits_at(name, middle, stage, room))
            high = middle - 1;
        else
            low = middle + 1;
    }
    return low;
}

static char *fit(const TdWeighedName *name, int stage, const TdRoom *room) {
    int limit = find_limit(name, stage, room);
    if (limit > TD_WORTH_END)
        return g_strdup("");
    if (name->tag == name->length || name->worth[name->length - 1] >= limit)
        return cut(name, limit, stage);
    /* The tag is lost anyway, so none of the name need go before it. */
    g_autofree guint16 *worth = g_memdup2(name->worth, (name->length + 1) * sizeof *worth);
    TdWeighedName untagged = {name->text, name->length, name->length, worth, name->depth};
    td_set_worth(&untagged, name->tag, name->length, TD_WORTH_MIDDLE);
    return fit(&untagged, stage, room);
}

char *td_shorten_name(const char *name, const TdRoom *room) {
    g_autofree char **shortened = td_shorten_names((const char *[]){name, NULL}, room);
    return shortened[0];
}

GStrv td_shorter_names(const char *name, const TdRoom *room) {
    static const int steps[] = {TD_WORTH_REGION_FILE, TD_WORTH_ARGUMENT_LIST, TD_WORTH_CLASS,
                                TD_WORTH_MIDDLE};
    GStrv shorter = g_new0(char *, G_N_ELEMENTS(steps) + 2);
    if (fits(name, room) && !strpbrk(name, "(<:"))
        return shorter;
    g_auto(TdWeighedName) weighed = td_weigh_name(name);
    size_t count = 0;
    if (!fits(name, room))
        shorter[count++] = td_shorten_name(name, room);
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        g_autofree char *text = cut(&weighed, steps[i], steps[i]);
        const char *last = count > 0 ? shorter[count - 1] : name;
        if (room->measure(text, room->data) < room->measure(last, room->data))
            shorter[count++] = g_steal_pointer(&text);
    }
    return shorter;
}

typedef struct {
    const char *text;
    char *shortened;
    TdWeighedName weighed;
} Entry;

static int by_shortened_then_whole(const void *left, const void *right) {
    const Entry *a = *(Entry *const *)left, *b = *(Entry *const *)right;
    int order = strcmp(a->shortened, b->shortened);
    return order ? order : strcmp(a->text, b->text);
}

/* How far two names agree, if they were shortened to the same text; else -1. */
static long shared_start(const Entry *a, const Entry *b) {
    if (!g_str_equal(a->shortened, b->shortened))
        return -1;
    long length = 0;
    while (a->text[length] == b->text[length])
        length++;
    return length;
}

/* Once sorted, the twin that is most like a name stands next to it. False if there were none. */
static bool part_twins(GPtrArray *order, int stage, const TdRoom *room) {
    g_ptr_array_sort(order, by_shortened_then_whole);
    Entry **entries = (Entry **)order->pdata;
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    for (guint i = 0; i < order->len; i++) {
        long before = i > 0 ? shared_start(entries[i], entries[i - 1]) : -1;
        long after = i + 1 < order->len ? shared_start(entries[i], entries[i + 1]) : -1;
        if (MAX(before, after) >= 0) {
            td_keep_difference(&entries[i]->weighed, entries[before > after ? i - 1 : i + 1]->text);
            g_ptr_array_add(changed, entries[i]);
        }
    }
    for (guint i = 0; i < changed->len; i++) {
        Entry *entry = changed->pdata[i];
        g_free(entry->shortened);
        entry->shortened = fit(&entry->weighed, stage, room);
    }
    return changed->len > 0;
}

/* The first scope of a name, with its colons: its length, or 0 if it has none. */
static size_t first_scope(const TdWeighedName *name) {
    size_t length = strcspn(name->text, ":<( ");
    return g_str_has_prefix(name->text + length, "::") ? length + strlen("::") : 0;
}

/* In hydro::scatter, hydro looks like a class, until hydro::Hilbert::sort shows it to be none. */
static void share_outer_scopes(const GPtrArray *entries) {
    g_autoptr(GHashTable) outer = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int pass = 0; pass < 2; pass++)
        for (guint i = 0; i < entries->len; i++) {
            TdWeighedName *name = &((Entry *)entries->pdata[i])->weighed;
            size_t length = first_scope(name);
            g_autofree char *scope = g_strndup(name->text, length);
            if (name->worth[0] == TD_WORTH_OUTER_SCOPE)
                g_hash_table_add(outer, g_steal_pointer(&scope));
            else if (name->worth[0] == TD_WORTH_CLASS_START && g_hash_table_contains(outer, scope))
                td_set_worth(name, 0, length, TD_WORTH_OUTER_SCOPE);
        }
}

/* Whether some name fits only without its class, and none then looks like another. Among others, it
 * need keep only the start of it, as they would all lose theirs. */
static bool do_without_classes(const GPtrArray *entries, const TdRoom *room) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    int least = entries->len > 1 ? TD_WORTH_CLASS_START - 2 : TD_WORTH_CLASS;
    bool helps = false;
    for (guint i = 0; i < entries->len; i++) {
        const TdWeighedName *name = &((Entry *)entries->pdata[i])->weighed;
        char *with = cut(name, TD_WORTH_CLASS, TD_WORTH_CLASS);
        char *without = cut(name, TD_WORTH_MIDDLE, TD_WORTH_MIDDLE);
        const char *other = g_hash_table_lookup(seen, without);
        bool clashes = other && !g_str_equal(other, with);
        helps |= !fits_at(name, least, TD_WORTH_CLASS, room) && fits(without, room);
        g_hash_table_insert(seen, without, with);
        if (clashes)
            return false;
    }
    return helps;
}

/* The first at which each name fits, or has nothing more to lose but its class. */
static int choose_stage(const GPtrArray *entries, const TdRoom *room) {
    size_t stage = 0, last = G_N_ELEMENTS(stages) - 1;
    for (guint i = 0; i < entries->len && stage < last; i++) {
        const TdWeighedName *name = &((Entry *)entries->pdata[i])->weighed;
        g_autofree char *least = cut(name, stages[last], stages[last]);
        for (; stage < last; stage++) {
            g_autofree char *text = cut(name, stages[stage], stages[stage]);
            if (fits(text, room) || g_str_equal(text, least))
                break;
        }
    }
    return do_without_classes(entries, room) ? TD_WORTH_MIDDLE : stages[stage];
}

static void entry_free(void *pointer) {
    Entry *entry = pointer;
    td_weighed_name_deinit(&entry->weighed);
    g_free(entry->shortened);
    g_free(entry);
}

GStrv td_shorten_names(const char *const *names, const TdRoom *room) {
    guint count = g_strv_length((GStrv)names), n_fitting = 0;
    while (n_fitting < count && fits(names[n_fitting], room))
        n_fitting++;
    if (n_fitting == count)
        return g_strdupv((GStrv)names);

    g_autoptr(GHashTable) by_text = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(entry_free);
    for (guint i = 0; i < count; i++) {
        if (g_hash_table_contains(by_text, names[i]))
            continue;
        Entry *entry = g_new(Entry, 1);
        *entry = (Entry){names[i], NULL, td_weigh_name(names[i])};
        g_hash_table_insert(by_text, (char *)names[i], entry);
        g_ptr_array_add(entries, entry);
    }
    share_outer_scopes(entries);
    int stage = choose_stage(entries, room);
    for (guint i = 0; i < entries->len; i++) {
        Entry *entry = entries->pdata[i];
        entry->shortened = fit(&entry->weighed, stage, room);
    }
    for (int round = 0; round < MAX_DIFFERENCES; round++)
        if (!part_twins(entries, stage, room))
            break;

    GStrv shortened = g_new0(char *, count + 1);
    for (guint i = 0; i < count; i++)
        shortened[i] = g_strdup(((Entry *)g_hash_table_lookup(by_text, names[i]))->shortened);
    return shortened;
}

/* Most names fail this, which needs no weighing. */
static bool has_in_order(const char *name, const char *shown) {
    for (; name && *shown; shown++)
        if (*shown != GAP && (name = strchr(name, *shown)))
            name++;
    return name != NULL;
}

/* The end of the part at `at` that may be missing without an ellipsis; else `at`. */
static size_t silent_end(const TdWeighedName *name, size_t at) {
    int worth = name->worth[at];
    size_t end = at;
    if (worth == TD_WORTH_NOISE || worth == TD_WORTH_QUALIFIER) {
        while (end < name->length && name->worth[end] == worth)
            end++;
    } else if ((worth == TD_WORTH_PARAMETER_LIST || worth == TD_WORTH_ARGUMENT_LIST) &&
               strchr("(<", name->text[at])) {
        for (end++; name->depth[end] > 0;)
            end++;
        end = MIN(end + 1, name->length);
    }
    return end;
}

bool td_may_be_shown_as(const char *name, const char *shown) {
    g_autoptr(GString) pattern = g_string_new(shown);
    g_string_replace(pattern, "…", (char[]){GAP, '\0'}, 0);
    g_string_replace(pattern, "...", (char[]){GAP, '\0'}, 0);
    if (!*shown || !has_in_order(name, pattern->str))
        return false;
    g_auto(TdWeighedName) weighed = td_weigh_name(name);
    /* Whether so many bytes of the name can give so many of the pattern. */
    size_t width = pattern->len + 1;
    g_autofree bool *gives = g_new0(bool, (weighed.length + 2) * width);
    bool in_scopes = true;
    for (size_t at = 0; at <= weighed.length; at++) {
        bool *here = gives + at * width, *skipped = gives + silent_end(&weighed, at) * width;
        here[0] |= at == 0 || (in_scopes && !weighed.depth[at] &&
                               !(td_is_in_word(name[at - 1]) && td_is_in_word(name[at])));
        in_scopes &= weighed.worth[at] < TD_WORTH_MIDDLE;
        for (size_t i = 0; i < width; i++) {
            if (!here[i])
                continue;
            skipped[i] = true;
            if (pattern->str[i] == GAP)
                here[i + 1] = here[width + i] = true;
            else if (name[at] && pattern->str[i] == name[at])
                here[width + i + 1] = true;
        }
    }
    return gives[weighed.length * width + pattern->len];
}
