/* Finds what is wrong with a scene's layout. */
#pragma once

#include "render/figures/scene/scene.h"

/* A line for each text that is under 7 pt, meets other text, straddles the edge of a box, is
 * painted over or struck through; and for each item that leaves the scene. The caller frees it. */
char *td_scene_faults(const TdScene *scene);
