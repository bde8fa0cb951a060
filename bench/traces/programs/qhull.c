/* Qhull makes the Delaunay triangulation of random points in a cube. */
#include "bench/traces/programs/input.h"

#include <libqhull_r/qhull_ra.h>

enum {
    POINTS = 6000,
    DIMENSIONS = 3,
};

int main(void) {
    static coordT points[POINTS * DIMENSIONS];
    static qhT hull;
    uint64_t seed = 1;
    for (int i = 0; i < POINTS * DIMENSIONS; i++)
        points[i] = next_fraction(&seed);
    qh_zero(&hull, stderr);
    return qh_new_qhull(&hull, DIMENSIONS, POINTS, points, False, "qhull d Qt Qbb", NULL, stderr);
}
