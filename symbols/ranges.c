/* A B-tree whose nodes are copied when a change would reach another owner. Nodes are never joined,
 * so its height follows the logarithm of how many ranges were ever added. */
#include "symbols/ranges.h"

#include <glib.h>
#include <string.h>

enum {
    WIDTH = 16
};

/* Above the leaves, an entry spans all the ranges of a child, which is its value. */
struct TdRanges {
    uint32_t owners;
    uint16_t count; /* at least 1 */
    bool is_leaf;
    TdRange entries[WIDTH];
};

TdRanges *td_ranges_copy(TdRanges *ranges) {
    if (ranges)
        ranges->owners++;
    return ranges;
}

void td_ranges_free(TdRanges *ranges) {
    if (!ranges || --ranges->owners > 0)
        return;
    for (size_t i = 0; !ranges->is_leaf && i < ranges->count; i++)
        td_ranges_free(ranges->entries[i].value);
    g_free(ranges);
}

/* Unused entries start at the last address, so that a search need not stop before them. */
static void set_count(TdRanges *node, size_t count) {
    node->count = (uint16_t)count;
    for (size_t i = count; i < WIDTH; i++)
        node->entries[i].start = UINT64_MAX;
}

static TdRanges *new_node(bool is_leaf, const TdRange *entries, size_t count) {
    TdRanges *node = g_new(TdRanges, 1);
    node->owners = 1;
    set_count(node, count);
    node->is_leaf = is_leaf;
    memcpy(node->entries, entries, count * sizeof *entries);
    return node;
}

static TdRanges *make_own(TdRanges *node) {
    if (node->owners == 1)
        return node;
    node->owners--;
    for (size_t i = 0; !node->is_leaf && i < node->count; i++)
        td_ranges_copy(node->entries[i].value);
    return new_node(node->is_leaf, node->entries, node->count);
}

static TdRange entry_for(TdRanges *child) {
    return (TdRange){child->entries[0].start, child->entries[child->count - 1].end, 0, child};
}

/* How many entries start at or before `address`. Unlike a binary search, counting has no branch to
 * mispredict, and waits for all of the node's cache lines at once. */
static size_t rank_in(const TdRanges *node, uint64_t address) {
    size_t rank = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < WIDTH; i++)
        rank += node->entries[i].start <= address;
    return MIN(rank, node->count);
}

/* Takes `node`, and gives what is left of it, or NULL. A range that reaches past both ends of
 * `hole` keeps its lower part, and `rest` gets the upper. */
static TdRanges *clear(TdRanges *node, const TdRange *hole, TdRange *rest) {
    node = make_own(node);
    size_t kept = 0;
    for (size_t i = 0; i < node->count; i++) {
        TdRange entry = node->entries[i];
        if (entry.end <= hole->start || entry.start >= hole->end) {
            node->entries[kept++] = entry;
        } else if (entry.start >= hole->start && entry.end <= hole->end) {
            td_ranges_free(node->is_leaf ? NULL : entry.value);
        } else if (!node->is_leaf) {
            node->entries[kept++] = entry_for(clear(entry.value, hole, rest));
        } else {
            TdRange lower = entry, upper = entry;
            lower.end = hole->start;
            upper.start = hole->end;
            bool has_lower = lower.start < lower.end;
            node->entries[kept++] = has_lower ? lower : upper;
            if (has_lower && upper.start < upper.end)
                *rest = upper;
        }
    }
    set_count(node, kept);
    if (kept == 0)
        g_clear_pointer(&node, g_free);
    return node;
}

/* Gives the upper half of `node` if that had to be split, or else NULL. */
static TdRanges *add_entry(TdRanges *node, size_t at, TdRange entry) {
    if (node->count < WIDTH) {
        memmove(&node->entries[at + 1], &node->entries[at], (node->count++ - at) * sizeof entry);
        node->entries[at] = entry;
        return NULL;
    }
    TdRanges *upper = new_node(node->is_leaf, &node->entries[WIDTH / 2], WIDTH / 2);
    set_count(node, WIDTH / 2);
    if (at <= WIDTH / 2)
        add_entry(node, at, entry);
    else
        add_entry(upper, at - WIDTH / 2, entry);
    return upper;
}

/* The same for a range that overlaps none under `node`, which has one owner. */
static TdRanges *add_range(TdRanges *node, const TdRange *range) {
    size_t rank = rank_in(node, range->start);
    if (node->is_leaf)
        return add_entry(node, rank, *range);
    size_t at = rank ? rank - 1 : 0;
    TdRanges *child = make_own(node->entries[at].value);
    TdRanges *upper = add_range(child, range);
    node->entries[at] = entry_for(child);
    return upper ? add_entry(node, at + 1, entry_for(upper)) : NULL;
}

/* Takes `root`, and gives the new one. */
static TdRanges *insert(TdRanges *root, const TdRange *range) {
    if (!root)
        return new_node(true, range, 1);
    root = make_own(root);
    TdRanges *upper = add_range(root, range);
    return upper ? new_node(false, (TdRange[]){entry_for(root), entry_for(upper)}, 2) : root;
}

void td_ranges_set(TdRanges **ranges, const TdRange *range) {
    if (range->start >= range->end)
        return;
    TdRange rest = {0};
    const TdRange *first = td_ranges_near(*ranges, range->start, true);
    if (first && first->start < range->end)
        *ranges = clear(*ranges, range, &rest);
    if (rest.value)
        *ranges = insert(*ranges, &rest);
    if (range->value)
        *ranges = insert(*ranges, range);
}

const TdRange *td_ranges_near(const TdRanges *ranges, uint64_t address, bool above) {
    while (ranges) {
        size_t rank = rank_in(ranges, address);
        rank += above && (rank == 0 || address >= ranges->entries[rank - 1].end);
        if (rank == 0 || rank > ranges->count)
            break;
        const TdRange *entry = &ranges->entries[rank - 1];
        if (ranges->is_leaf)
            return entry;
        ranges = entry->value;
    }
    return NULL;
}

const TdRange *td_ranges_find(const TdRanges *ranges, uint64_t address) {
    const TdRange *range = td_ranges_near(ranges, address, false);
    return range && address < range->end ? range : NULL;
}
