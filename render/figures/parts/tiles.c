#include "render/figures/parts/tiles.h"

#include "base/index.h"
#include "metrics/loss.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_DEPTH = 1024,
    ALWAYS_ROWS = 8,  /* so few rows never look empty */
    LEAST_FOLDED = 3, /* a fold of fewer frames saves too little */
};

#define LEAST_INK 0.3 /* of the picture's area, for it not to look empty */
/* Of the width. A row is worth its height if one tile is as wide as the first, and so may have a
 * name, or all together are as wide as the second. */
#define LEAST_NAMED_WIDTH 0.03
#define LEAST_ROW_COVER 0.1
#define MOST_FOLDED_AWAY 0.02

/* In an inverted graph, a leaf on its way up to the root. */
typedef struct {
    uint32_t leaf, at, function;
    double amount;
} Climber;

typedef struct {
    TdTile tile;
    double amount; /* what its width stands for */
    Climber *climbers;
    size_t n_climbers;
} Candidate;

typedef struct {
    const TdCore *core;
    const TdTileOptions *options;
    const TdFrame *frames;
    double total;
    GArray *tiles;
} Builder;

static double lost(const Builder *builder, const TdRow *row, double weight) {
    return fmax(td_slots_lost(weight, &row->values[builder->options->node]), 0);
}

static void list_callees(const Builder *builder, const Candidate *parent, GArray *children) {
    const TdFrame *frames = builder->frames;
    double least = builder->options->least_width * builder->total;
    for (uint32_t i = frames[parent->tile.frame].first_child; i != TD_NONE;
         i = frames[i].next_sibling) {
        double weight = (double)frames[i].weight, amount = weight;
        /* No frame loses more than its time, so a narrow one needs no estimate. */
        if (builder->options->node >= 0)
            amount =
                weight < least ? 0 : lost(builder, td_core_frame_row(builder->core, i), weight);
        Candidate child = {.tile = {.function = frames[i].function, .frame = i, .weight = weight},
                           .amount = amount};
        g_array_append_val(children, child);
    }
}

static int by_function(const void *left, const void *right) {
    const Climber *a = left, *b = right;
    return a->function != b->function ? TD_COMPARE(a->function, b->function)
                                      : TD_COMPARE(a->leaf, b->leaf);
}

static void list_callers(const Builder *builder, const Candidate *parent, GArray *children) {
    Climber *climbers = parent->climbers;
    for (size_t i = 0; i < parent->n_climbers; i++) {
        if (parent->tile.kind != TD_TILE_ROOT)
            climbers[i].at = builder->frames[climbers[i].at].parent;
        climbers[i].function = climbers[i].at ? builder->frames[climbers[i].at].function : TD_NONE;
    }
    qsort(climbers, parent->n_climbers, sizeof *climbers, by_function);
    for (size_t i = 0; i < parent->n_climbers && climbers[i].function != TD_NONE; i++) {
        if (i == 0 || climbers[i].function != climbers[i - 1].function) {
            Candidate child = {
                .tile = {.function = climbers[i].function, .frame = climbers[i].leaf},
                .climbers = &climbers[i]};
            g_array_append_val(children, child);
        }
        Candidate *child = &g_array_index(children, Candidate, children->len - 1);
        child->n_climbers++;
        child->amount += climbers[i].amount;
        child->tile.weight += (double)builder->frames[climbers[i].leaf].self_weight;
    }
}

static int by_name(const void *left, const void *right, void *core) {
    const Candidate *a = left, *b = right;
    int order = strcmp(td_core_function_name(core, a->tile.function),
                       td_core_function_name(core, b->tile.function));
    return order ? order : TD_COMPARE(a->tile.frame, b->tile.frame);
}

static void add_tile(Builder *builder, const Candidate *parent) {
    g_array_append_val(builder->tiles, parent->tile);
    if (parent->tile.depth == MAX_DEPTH)
        return;
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(Candidate));
    (builder->options->inverted ? list_callers : list_callees)(builder, parent, all);

    /* Each estimate is made on its own, so children can come to more than their parent. */
    double sum = 0;
    for (guint i = 0; i < all->len; i++)
        sum += g_array_index(all, Candidate, i).amount;
    double scale = MIN(1 / builder->total, parent->tile.width / sum);

    g_autoptr(GArray) wide = g_array_new(false, false, sizeof(Candidate));
    TdTile narrow = {.kind = TD_TILE_NARROW, .x = parent->tile.x};
    for (guint i = 0; i < all->len; i++) {
        Candidate *child = &g_array_index(all, Candidate, i);
        child->tile.width = child->amount * scale;
        if (child->tile.width >= builder->options->least_width) {
            g_array_append_val(wide, *child);
        } else if (child->amount > 0) {
            narrow.count++;
            narrow.width += child->tile.width;
            narrow.weight += child->tile.weight;
        }
    }
    g_array_sort_with_data(wide, by_name, (void *)builder->core);
    narrow.depth = parent->tile.depth + 1;
    for (guint i = 0; i < wide->len; i++) {
        Candidate *child = &g_array_index(wide, Candidate, i);
        child->tile.kind = TD_TILE_FRAME;
        child->tile.depth = narrow.depth;
        child->tile.x = narrow.x;
        narrow.x += child->tile.width;
        add_tile(builder, child);
    }
    if (narrow.width >= builder->options->least_width)
        g_array_append_val(builder->tiles, narrow);
}

static GArray *all_tiles(const TdCore *core, const TdTileOptions *options) {
    size_t n_frames = 0;
    Builder builder = {core, options, td_core_frames(core, &n_frames), 0,
                       g_array_new(false, false, sizeof(TdTile))};
    double weight = (double)builder.frames[0].weight;
    g_autofree Climber *climbers = g_new(Climber, options->inverted ? n_frames : 0);
    Candidate root = {.tile = {.width = 1, .weight = weight}, .climbers = climbers};
    if (!options->inverted)
        builder.total = options->node < 0 ? weight : lost(&builder, &core->total, weight);
    for (uint32_t i = 1; options->inverted && i < n_frames; i++) {
        double amount = (double)builder.frames[i].self_weight;
        if (amount > 0 && options->node >= 0)
            amount = lost(&builder, td_core_function(core, builder.frames[i].function), amount);
        if (amount > 0)
            climbers[root.n_climbers++] = (Climber){.leaf = i, .at = i, .amount = amount};
        builder.total += amount;
    }
    if (builder.total > 0)
        add_tile(&builder, &root);
    else
        g_array_append_val(builder.tiles, root.tile);
    return builder.tiles;
}

static TdTile *tile_at(const GArray *tiles, size_t index) {
    return &g_array_index(tiles, TdTile, index);
}

/* How many rows to draw, so that the picture is neither too tall nor mostly empty. `whole` tells
 * whether they hold all that is worth drawing. */
static uint32_t choose_rows(const GArray *tiles, uint32_t most_rows, bool *whole) {
    double cover[MAX_DEPTH + 2] = {0}, ink = 0;
    bool worthwhile[MAX_DEPTH + 2] = {false};
    for (size_t i = 0; i < tiles->len; i++) {
        const TdTile *tile = tile_at(tiles, i);
        cover[tile->depth] += tile->width;
        worthwhile[tile->depth] |=
            tile->width >= LEAST_NAMED_WIDTH || cover[tile->depth] >= LEAST_ROW_COVER;
    }
    uint32_t rows = 0;
    for (; rows < most_rows && cover[rows] > 0; rows++) {
        ink += cover[rows];
        if (rows >= ALWAYS_ROWS && (!worthwhile[rows] || ink < LEAST_INK * (rows + 1)))
            break;
    }
    *whole = !worthwhile[rows];
    return rows;
}

/* The callee that takes over nearly all of tile `parent`: a frame of at least `width`. Or 0. */
static size_t heir_of(const GArray *tiles, size_t parent, double width) {
    uint32_t depth = tile_at(tiles, parent)->depth;
    for (size_t i = parent + 1; i < tiles->len && tile_at(tiles, i)->depth > depth; i++)
        if (tile_at(tiles, i)->width >= width && tile_at(tiles, i)->kind == TD_TILE_FRAME)
            return i;
    return 0;
}

/* Copies tile `index` and its descendants to `depth` and beyond, with each long chain of frames
 * that only pass their time on as one tile. Gives the index after them. */
static size_t fold(const GArray *tiles, size_t index, uint32_t depth, GArray *folded) {
    TdTile tile = *tile_at(tiles, index);
    uint32_t own_depth = tile.depth, length = 0;
    double least = tile.width - MIN(MOST_FOLDED_AWAY, tile.width / 10);
    size_t last = index;
    for (size_t heir = 0; tile.kind == TD_TILE_FRAME && (heir = heir_of(tiles, last, least));
         last = heir)
        length++;
    tile.depth = depth;
    g_array_append_val(folded, tile);

    size_t next = index + 1;
    if (length > LEAST_FOLDED) {
        TdTile run = *tile_at(tiles, last);
        run.kind = TD_TILE_FOLDED;
        run.count = length - 1;
        run.depth = depth + 1;
        g_array_append_val(folded, run);
        next = fold(tiles, last, depth + 2, folded);
    }
    while (next < tiles->len && tile_at(tiles, next)->depth > own_depth)
        next = length > LEAST_FOLDED ? next + 1 : fold(tiles, next, depth + 1, folded);
    return next;
}

GArray *td_flame_tiles(const TdCore *core, const TdTileOptions *options) {
    g_autoptr(GArray) tiles = all_tiles(core, options);
    bool whole = false;
    uint32_t rows = choose_rows(tiles, options->most_rows, &whole);
    if (!whole) {
        g_autoptr(GArray) unfolded = tiles;
        tiles = g_array_new(false, false, sizeof(TdTile));
        fold(unfolded, 0, 0, tiles);
        rows = choose_rows(tiles, options->most_rows, &whole);
    }

    GArray *shown = g_array_new(false, false, sizeof(TdTile));
    for (size_t i = 0; i < tiles->len; i++)
        if (tile_at(tiles, i)->depth < rows)
            g_array_append_val(shown, *tile_at(tiles, i));
        else
            tile_at(shown, shown->len - 1)->cut = true;
    return shown;
}
