/* The colour of each top-down node, the same in every output and on every CPU. The hues are Okabe
 * and Ito's, which colour-blind readers can tell apart. */
#pragma once

#include "metrics/report.h"

typedef uint32_t TdColour; /* 0xRRGGBB */

enum {
    TD_COLOUR_NEUTRAL = 0xC8CCD0, /* no verdict, or no top-down events */
};

/* The colour of `quantities[index]`, from a binding or a comparison. A node with no colour of its
 * own is a shade of its parent's. Metrics are neutral. */
TdColour td_node_colour(const TdQuantity *quantities, size_t index);

/* How a node looks in a table. */
typedef struct {
    TdColour colour;
    const char *category; /* its ancestor at level 1, which picks a pattern; NULL for no swatch */
} TdSwatch;

/* That of its ancestor at level 2, if it is deeper: finer shades are lost in a small sample. */
TdSwatch td_node_swatch(const TdQuantity *quantities, size_t index);

/* `amount` is from 0, for `from`, to 1. */
TdColour td_colour_mix(TdColour from, TdColour to, double amount);

/* Whether text on it should be white and not black. */
bool td_colour_is_dark(TdColour colour);

/* The node whose colour a flame-graph frame takes: its bottleneck, no deeper than `level`. With
 * none, retiring if that is its largest category, and else -1: a small stall deserves no colour. */
int td_dominant_node(const TdCore *core, const TdRow *row, int level);
