#include "profile/memory/contention.h"

#include "profile/key_paths.h"
#include "profile/memory/shapes.h"

enum {
    MOST_LINES = 256,
    FIRST_LIMIT = 1 << 16, /* on notes */
    N_LABELS = 7,          /* the tally's dimensions, but for the byte */
};

/* Equal accesses of one byte. */
typedef struct {
    uint64_t address, samples, latency;
    uint32_t labels[N_LABELS];
    uint32_t series;
    int32_t place_in_variable;
    bool contended;
} Note;

typedef struct {
    uint64_t key, samples;
    uint32_t first_note;
} Line;

struct TdContention {
    TdProfile *profile;
    TdTally *tally;
    GArray *notes;
    TdIndex known; /* notes, by a hash */
    size_t limit;
};

TdContention *td_contention_new(TdProfile *profile) {
    TdContention *contention = g_new0(TdContention, 1);
    contention->profile = profile;
    contention->tally = td_profile_tally(profile, TD_CONTENTION_SHAPE);
    contention->notes = g_array_new(FALSE, FALSE, sizeof(Note));
    contention->limit = FIRST_LIMIT;
    return contention;
}

static uint64_t hash_of(const Note *note) {
    uint64_t hash = td_hash_mix(note->address, note->series);
    for (size_t i = 0; i < N_LABELS; i++)
        hash = td_hash_mix(hash, note->labels[i]);
    return hash;
}

/* The labels are not this thread's to read, so it goes by addresses alone. */
static void forget_quiet_lines(TdContention *contention) {
    uint32_t size = td_cache_line_size(&contention->profile->machine), n_kept = 0;
    Note *notes = (Note *)contention->notes->data;
    TdIndex contended = {0};
    for (uint32_t i = 0; i < contention->notes->len; i++)
        if (notes[i].contended)
            td_index_set(&contended, notes[i].address / size, 0);
    td_index_clear(&contention->known);
    for (uint32_t i = 0; i < contention->notes->len; i++) {
        if (td_index_get(&contended, notes[i].address / size) != TD_NONE) {
            td_index_set(&contention->known, hash_of(&notes[i]), n_kept);
            notes[n_kept++] = notes[i];
        }
    }
    td_index_clear(&contended);
    g_array_set_size(contention->notes, n_kept);
    contention->limit = FIRST_LIMIT + 2 * (size_t)n_kept;
}

void td_contention_add(TdContention *contention, const TdWindowMessage *window) {
    const TdAccessMessage *message = td_access_of(window);
    TdMemoryAccess access = message->access;
    if (!contention->tally || !message->data.region ||
        !(access.contended || access.locked || access.kind == TD_ACCESS_STORE))
        return;
    Note note = {
        .address = message->data.address,
        .labels = {TD_SAMPLE_VALUE(window, TD_BY_PROCESS).label,
                   TD_SAMPLE_VALUE(window, TD_BY_THREAD).label,
                   TD_SAMPLE_VALUE(window, TD_BY_COMMAND).label,
                   window->leaf.place->rows[TD_BY_FUNCTION].label,
                   TD_ACCESS_LABEL(message, TD_BY_DATA), TD_ACCESS_LABEL(message, TD_BY_SITE),
                   TD_ACCESS_LABEL(message, TD_BY_ACCESS)},
        .series = window->series,
        .place_in_variable = message->place_in_variable,
        .contended = access.contended,
    };
    if (contention->notes->len >= contention->limit)
        forget_quiet_lines(contention);
    uint64_t hash = hash_of(&note);
    uint32_t number = td_index_get(&contention->known, hash);
    if (number == TD_NONE) {
        number = contention->notes->len;
        td_index_set(&contention->known, hash, number);
        g_array_append_val(contention->notes, note);
    }
    g_array_index(contention->notes, Note, number).samples++;
    g_array_index(contention->notes, Note, number).latency += message->latency;
}

uint32_t td_cache_line_size(const TdMachine *machine) {
    return machine->arch && g_str_has_prefix(machine->arch, "ppc64") ? 128 : 64;
}

uint64_t td_cache_line_key(const TdProfile *profile, const uint32_t labels[TD_N_DIMENSIONS],
                           uint64_t address) {
    const TdLabel *process = td_labels_get(profile->labels, labels[TD_BY_PROCESS]);
    bool is_global = td_data_is_global(td_labels_get(profile->labels, labels[TD_BY_DATA]));
    uint64_t owner = td_pair_key(is_global, labels[is_global ? TD_BY_DATA : TD_BY_PROCESS]);
    return td_hash_mix(td_hash_mix(process->origin, owner),
                       address / td_cache_line_size(&profile->machine));
}

/* Also writes the note's labels. */
static uint64_t line_of(const TdContention *contention, const Note *note, uint32_t *labels) {
    for (size_t i = 0; i < N_LABELS; i++)
        labels[TD_CONTENTION_SHAPE.dimensions[i]] = note->labels[i];
    return td_cache_line_key(contention->profile, labels, note->address);
}

static int by_falling_samples(const void *left, const void *right) {
    const Line *a = left, *b = right;
    return a->samples != b->samples ? TD_COMPARE(b->samples, a->samples)
                                    : TD_COMPARE(a->first_note, b->first_note);
}

/* A set of their keys. */
static TdIndex choose_lines(const TdContention *contention) {
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(Line));
    TdIndex numbers = {0};
    for (uint32_t i = 0; i < contention->notes->len; i++) {
        const Note *note = &g_array_index(contention->notes, Note, i);
        if (!note->contended)
            continue;
        uint32_t labels[TD_N_DIMENSIONS];
        Line line = {line_of(contention, note, labels), 0, i};
        if (td_index_get(&numbers, line.key) == TD_NONE)
            td_index_set(&numbers, line.key, g_array_append_val(lines, line)->len - 1);
        g_array_index(lines, Line, td_index_get(&numbers, line.key)).samples += note->samples;
    }
    td_index_clear(&numbers);
    g_array_sort(lines, by_falling_samples);
    for (uint32_t i = 0; i < MIN(lines->len, MOST_LINES); i++)
        td_index_set(&numbers, g_array_index(lines, Line, i).key, i);
    return numbers;
}

void td_contention_finish(TdContention *contention) {
    td_index_clear(&contention->known);
    TdIndex chosen = choose_lines(contention);
    for (uint32_t i = 0; i < contention->notes->len && chosen.count > 0; i++) {
        const Note *note = &g_array_index(contention->notes, Note, i);
        uint32_t labels[TD_N_DIMENSIONS];
        if (td_index_get(&chosen, line_of(contention, note, labels)) == TD_NONE)
            continue;
        TdLabel byte = {.offset = note->address, .number = note->place_in_variable};
        labels[TD_BY_BYTE] = td_labels_intern(contention->profile->labels, &byte);
        td_add_accesses(contention->tally, td_tally_follow(contention->tally, labels), note->series,
                        note->samples, note->latency);
    }
    td_index_clear(&chosen);
    g_array_unref(contention->notes);
    g_free(contention);
}
