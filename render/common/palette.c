#include "render/common/palette.h"

#include <glib.h>
#include <math.h>

static const struct {
    const char *id;
    TdColour colour;
} fixed_colours[] = {
    {"retiring", 0x009E73},        {"light_operations", 0x3DB893},   {"heavy_operations", 0x00684C},
    {"frontend_bound", 0xF0E442},  {"fetch_latency", 0xD9C514},      {"fetch_bandwidth", 0xF8F29B},
    {"bad_speculation", 0xD55E00}, {"branch_mispredicts", 0xB34700}, {"machine_clears", 0xF0A468},
    {"backend_bound", 0x2B93CE},   {"memory_bound", 0x0072B2},       {"core_bound", 0x56B4E9},
    {"smt_contention", 0xCC79A7},  {"unattributed", 0x999999},
};

static bool find_fixed(const char *id, TdColour *colour) {
    for (size_t i = 0; i < G_N_ELEMENTS(fixed_colours); i++)
        if (g_strcmp0(id, fixed_colours[i].id) == 0) {
            *colour = fixed_colours[i].colour;
            return true;
        }
    return false;
}

TdColour td_node_colour(const TdQuantity *quantities, size_t index) {
    /* Lighter and darker by turns, so that neighbours in a bar differ. */
    static const double shades[] = {0.45, -0.25, 0.2, -0.5, 0.65, -0.1};
    const TdQuantity *node = &quantities[index];
    TdColour colour = TD_COLOUR_NEUTRAL;
    if (node->level == 0 || find_fixed(node->id, &colour))
        return colour;
    if (node->parent >= 0)
        colour = td_node_colour(quantities, (size_t)node->parent);
    else if (!find_fixed(node->parent_id, &colour))
        find_fixed(node->root_id, &colour);

    size_t elders = 0;
    for (size_t i = 0; i < index; i++)
        elders += g_strcmp0(quantities[i].parent_id, node->parent_id) == 0;
    double shade = shades[elders % G_N_ELEMENTS(shades)];
    return td_colour_mix(colour, shade > 0 ? 0xFFFFFF : 0x000000, fabs(shade));
}

static size_t ancestor_at(const TdQuantity *nodes, size_t node, int level) {
    while (nodes[node].level > level && nodes[node].parent >= 0)
        node = (size_t)nodes[node].parent;
    return node;
}

TdSwatch td_node_swatch(const TdQuantity *quantities, size_t index) {
    return (TdSwatch){td_node_colour(quantities, ancestor_at(quantities, index, 2)),
                      quantities[index].root_id};
}

TdColour td_colour_mix(TdColour from, TdColour to, double amount) {
    TdColour mixed = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        double channel = (from >> shift & 0xFF) * (1 - amount) + (to >> shift & 0xFF) * amount;
        mixed |= (TdColour)lround(channel) << shift;
    }
    return mixed;
}

static double linear_channel(TdColour colour, int shift) {
    return pow((colour >> shift & 0xFF) / 255.0, 2.2);
}

bool td_colour_is_dark(TdColour colour) {
    /* The luminance at which black and white text have equal contrast. */
    return 0.2126 * linear_channel(colour, 16) + 0.7152 * linear_channel(colour, 8) +
               0.0722 * linear_channel(colour, 0) <
           0.18;
}

int td_dominant_node(const TdCore *core, const TdRow *row, int level) {
    const TdQuantity *nodes = core->info->quantities;
    int node = row->bound;
    for (int i = 0; row->bound < 0 && i < (int)core->info->n_nodes; i++)
        if (nodes[i].parent < 0 && row->values[i].value > (node < 0 ? 0 : row->values[node].value))
            node = i;
    if (row->bound < 0 && node >= 0 &&
        (row->rivals[0] >= 0 || !g_str_equal(nodes[node].id, "retiring")))
        return -1;
    return node < 0 ? node : (int)ancestor_at(nodes, (size_t)node, level);
}
