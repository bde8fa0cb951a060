/* Questions about a list of quantities, from a binding or a comparison, and about their values. */
#pragma once

#include "render/options.h"

/* --level, else `default_level`. */
int td_shown_level(const TdRenderOptions *options, int default_level);
/* Whether that level lets a quantity show. Metrics always do. */
bool td_level_shows(const TdQuantity *quantity, const TdRenderOptions *options, int default_level);

/* Whether it heads a tree. That is level 1, unless only deeper nodes were recorded. */
bool td_is_top_node(const TdQuantity *quantity);

/* How many recorded ancestors it has. */
int td_depth_of(const TdQuantity *quantities, size_t index);

/* Whether `node` is `ancestor` or descends from it. Never so if either is -1. */
bool td_lies_under(const TdQuantity *nodes, int node, int ancestor);

/* Time slices have none, and neither have exact counts. */
bool td_has_interval(TdValue value);
