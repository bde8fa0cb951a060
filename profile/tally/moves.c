#include "profile/tally/moves.h"

#include "profile/tally/sums.h"

#include <string.h>

typedef struct {
    uint32_t n_up, n_down;
    uint32_t first_label; /* in `labels` */
    uint32_t next;        /* the same label's next move, or TD_NONE */
} Move;

struct TdMoves {
    size_t n_series;
    GArray *moves, *labels;
    GArray *samples; /* for each move, a number for each series */
    TdIndex first;   /* by label */
    TdIndex known;   /* by a hash of the label and the route */
};

TdMoves *td_moves_new(size_t n_series) {
    TdMoves *moves = g_new0(TdMoves, 1);
    moves->n_series = n_series;
    moves->moves = g_array_new(FALSE, FALSE, sizeof(Move));
    moves->labels = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    moves->samples = g_array_new(FALSE, TRUE, n_series * sizeof(uint64_t));
    return moves;
}

void td_moves_free(TdMoves *moves) {
    g_array_unref(moves->moves);
    g_array_unref(moves->labels);
    g_array_unref(moves->samples);
    td_index_clear(&moves->first);
    td_index_clear(&moves->known);
    g_free(moves);
}

void td_moves_add(TdMoves *moves, uint32_t label, TdRoute route, uint32_t series,
                  uint64_t samples) {
    uint64_t hash = td_hash_mix(label, route.n_up);
    for (uint32_t i = 0; i < route.n_down; i++)
        hash = td_hash_mix(hash, route.labels[i]);
    uint32_t number = td_index_get(&moves->known, hash);
    if (number == TD_NONE) {
        number = moves->moves->len;
        Move move = {route.n_up, route.n_down, moves->labels->len,
                     td_index_get(&moves->first, label)};
        g_array_append_val(moves->moves, move);
        g_array_append_vals(moves->labels, route.labels, route.n_down);
        g_array_set_size(moves->samples, number + 1);
        td_index_set(&moves->first, label, number);
        td_index_set(&moves->known, hash, number);
    }
    ((uint64_t *)moves->samples->data)[number * moves->n_series + series] += samples;
}

/* How far one move has come, for one series. */
typedef struct {
    uint64_t promised;
    uint64_t expected; /* what it and its label's later moves were promised */
    uint64_t seen;     /* of those */
} Progress;

typedef struct {
    TdTally *into;
    const TdTally *from;
    const TdMoves *moves;
    Progress *progress;
    uint32_t *copies; /* of from's keys; 0 until made */
    uint64_t *left, *part;
} Dealer;

static uint64_t scaled(uint64_t amount, uint64_t part, uint64_t whole) {
    __extension__ typedef unsigned __int128 Wide;
    return whole ? (uint64_t)(((Wide)amount * part + whole / 2) / whole) : 0;
}

/* Keys are made only where sums go, so that none is left empty. */
static uint32_t copy_of(Dealer *dealer, uint32_t key) {
    g_autoptr(GArray) missing = NULL;
    for (; key != TD_TALLY_ROOT && !dealer->copies[key]; key = td_tally_parent(dealer->from, key)) {
        missing = missing ? missing : g_array_new(FALSE, FALSE, sizeof key);
        g_array_append_val(missing, key);
    }
    uint32_t copy = dealer->copies[key];
    for (size_t i = missing ? missing->len : 0; i-- > 0;) {
        key = g_array_index(missing, uint32_t, i);
        copy = dealer->copies[key] =
            td_tally_key(dealer->into, copy, td_tally_label(dealer->from, key));
    }
    return copy;
}

static uint32_t follow(Dealer *dealer, uint32_t key, const Move *move) {
    for (uint32_t i = 0; i < move->n_up && key != TD_TALLY_ROOT; i++)
        key = td_tally_parent(dealer->from, key);
    key = copy_of(dealer, key);
    for (uint32_t i = 0; i < move->n_down; i++)
        key = td_tally_key(dealer->into, key,
                           g_array_index(dealer->moves->labels, uint32_t, move->first_label + i));
    return key;
}

static void take_words(Dealer *dealer, size_t first, size_t end, uint64_t part, uint64_t whole) {
    for (size_t word = first; word < end; word++) {
        dealer->part[word] = scaled(dealer->left[word], part, whole);
        dealer->left[word] -= dealer->part[word];
    }
}

/* Takes one move's part out of what is left of the cell. False if it gets no sample. */
static bool take_part(Dealer *dealer, Progress *progress) {
    const TdCellLayout *layout = td_tally_layout(dealer->from);
    uint64_t all_taken = 0, all = 0;
    for (size_t s = 0; s < layout->n_series; s++, progress++) {
        uint64_t samples = dealer->left[layout->offsets[s]];
        uint64_t before = scaled(progress->seen, progress->promised, progress->expected);
        progress->seen += samples;
        uint64_t taken = scaled(progress->seen, progress->promised, progress->expected) - before;
        take_words(dealer, layout->offsets[s], layout->offsets[s + 1], taken, samples);
        all_taken += taken;
        all += samples;
    }
    take_words(dealer, layout->offsets[layout->n_series], layout->width, all_taken, all);
    return all_taken > 0;
}

static void add_cell(Dealer *dealer, uint32_t key, uint32_t block, const uint64_t *words) {
    uint64_t *cell = td_tally_open_cell(dealer->into, key, block);
    for (size_t word = 0; word < td_tally_layout(dealer->from)->width; word++)
        cell[word] += words[word];
}

static void deal_cell(Dealer *dealer, uint32_t key, uint32_t block, const uint64_t *cell,
                      bool keeps_others) {
    const TdMoves *moves = dealer->moves;
    size_t width = td_tally_layout(dealer->from)->width;
    memcpy(dealer->left, cell, width * sizeof *cell);
    uint32_t number = td_index_get(&moves->first, td_tally_label(dealer->from, key));
    for (const Move *move; number != TD_NONE; number = move->next) {
        move = &g_array_index(moves->moves, Move, number);
        if (take_part(dealer, &dealer->progress[number * moves->n_series]))
            add_cell(dealer, follow(dealer, key, move), block, dealer->part);
    }
    uint64_t any_left = 0;
    for (size_t word = 0; word < width; word++)
        any_left |= dealer->left[word];
    if (any_left && keeps_others)
        add_cell(dealer, copy_of(dealer, key), block, dealer->left);
}

/* A move's next has a lower number. */
static Progress *begin_progress(const TdMoves *moves) {
    size_t n_series = moves->n_series;
    Progress *progress = g_new0(Progress, moves->moves->len * n_series + 1);
    for (size_t i = 0; i < moves->moves->len * n_series; i++) {
        uint32_t next = g_array_index(moves->moves, Move, i / n_series).next;
        progress[i].promised = progress[i].expected = ((uint64_t *)moves->samples->data)[i];
        if (next != TD_NONE)
            progress[i].expected += progress[next * n_series + i % n_series].expected;
    }
    return progress;
}

void td_tally_move(TdTally *into, const TdTally *from, const TdMoves *moves, bool keeps_others) {
    size_t width = td_tally_layout(from)->width;
    g_autofree Progress *progress = begin_progress(moves);
    g_autofree uint32_t *copies = g_new0(uint32_t, td_tally_n_keys(from));
    g_autofree uint64_t *words = g_new(uint64_t, 2 * width);
    Dealer dealer = {into, from, moves, progress, copies, words, words + width};
    for (uint32_t key = 0; key < td_tally_n_keys(from); key++) {
        const uint64_t *cells[TD_N_BLOCKS + 1];
        for (uint64_t blocks = td_tally_own_cells(from, key, cells); blocks; blocks &= blocks - 1) {
            uint32_t block = __builtin_ctzll(blocks);
            deal_cell(&dealer, key, block, cells[block], keeps_others);
        }
    }
}
