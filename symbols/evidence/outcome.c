#include "symbols/evidence/outcome.h"

#include <inttypes.h>

typedef struct {
    TdInode last;
    bool several;
} Turns;

struct TdOutcome {
    TdLookAhead look_ahead;
    const char *path;
    gsize is_known;
    GHashTable *turns; /* by device and path */
    GHashTable *exited;
};

TdOutcome *td_outcome_new(TdLookAhead look_ahead, const char *path) {
    TdOutcome *outcome = g_new(TdOutcome, 1);
    *outcome = (TdOutcome){
        .look_ahead = look_ahead,
        .path = path,
        .turns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .exited = g_hash_table_new(NULL, NULL),
    };
    return outcome;
}

void td_outcome_free(TdOutcome *outcome) {
    if (!outcome)
        return;
    g_hash_table_unref(outcome->turns);
    g_hash_table_unref(outcome->exited);
    g_free(outcome);
}

static char *key_of(const char *path, const TdInode *inode) {
    return g_strdup_printf("%" PRIx64 " %s", inode->device, path);
}

/* perf gives no generation for what was mapped before it began. */
static bool differ(const TdInode *a, const TdInode *b) {
    return a->number != b->number ||
           (a->generation && b->generation && a->generation != b->generation);
}

void td_outcome_note_mapping(TdOutcome *outcome, const char *path, const TdInode *inode) {
    char *key = key_of(path, inode);
    const Turns *known = g_hash_table_lookup(outcome->turns, key);
    Turns turns = {*inode, known && (known->several || differ(&known->last, inode))};
    g_hash_table_insert(outcome->turns, key, g_memdup2(&turns, sizeof turns));
}

void td_outcome_note_exit(TdOutcome *outcome, int32_t pid) {
    g_hash_table_add(outcome->exited, GINT_TO_POINTER(pid));
}

static bool learn(TdOutcome *outcome) {
    if (outcome && g_once_init_enter(&outcome->is_known)) {
        outcome->look_ahead(outcome->path, outcome);
        g_once_init_leave(&outcome->is_known, 1);
    }
    return outcome;
}

TdTurn td_outcome_turn(TdOutcome *outcome, const char *path, const TdInode *inode) {
    g_autofree char *key = key_of(path, inode);
    const Turns *turns =
        inode->number && learn(outcome) ? g_hash_table_lookup(outcome->turns, key) : NULL;
    if (!turns || !turns->several)
        return TD_TURN_ONLY;
    return differ(&turns->last, inode) ? TD_TURN_EARLIER : TD_TURN_LAST;
}

bool td_outcome_has_exit(TdOutcome *outcome, int32_t pid) {
    return learn(outcome) && g_hash_table_contains(outcome->exited, GINT_TO_POINTER(pid));
}
