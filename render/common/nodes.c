#include "render/common/nodes.h"

int td_find_quantity(const TdQuantity *quantities, size_t n_quantities, const char *id) {
    for (size_t i = 0; id && i < n_quantities; i++)
        if (g_str_equal(quantities[i].id, id))
            return (int)i;
    return -1;
}

int td_shown_level(const TdRenderOptions *options, int default_level) {
    return options->level > 0 ? options->level : default_level;
}

bool td_level_shows(const TdQuantity *quantity, const TdRenderOptions *options, int default_level) {
    return quantity->level <= td_shown_level(options, default_level);
}

bool td_is_top_node(const TdQuantity *quantity) {
    return quantity->level > 0 && quantity->parent < 0;
}

int td_depth_of(const TdQuantity *quantities, size_t index) {
    int parent = quantities[index].parent;
    return parent < 0 ? 0 : 1 + td_depth_of(quantities, (size_t)parent);
}

bool td_lies_under(const TdQuantity *nodes, int node, int ancestor) {
    while (node >= 0 && node != ancestor)
        node = nodes[node].parent;
    return node >= 0;
}

bool td_has_interval(TdValue value) {
    return value.high > value.low;
}

bool td_intervals_part(TdValue a, TdValue b) {
    return a.low > b.high || a.high < b.low;
}
