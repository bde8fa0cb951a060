#include "metrics/estimate/turns.h"

#include <complex.h>
#include <math.h>
#include <string.h>

enum {
    LOOP_POINTS = 4096, /* at which the loop is sampled */
    ANGLE_ROUNDS = 60,
    MOST_PLACES = 400,
};

static const double MOST_MISFIT = 0.12;
/* A loop that seems shorter than this many windows is as likely to go round more than once in each.
 */
static const double SHORTEST_LOOP = 3;
/* If every run is a whole number of windows, samples may always fall at the same places. */
static const double LEAST_DRIFT = 0.05;
/* The model's error: at least, and for each part of the windows that it cannot account for. */
static const double LEAST_ERROR = 0.001;
static const double MISFIT_ERROR = 0.17;
static const double CREEPING_ERROR = 0.015;
/* In a relay: the most windows with a third run inside, and the most distance from random order. */
static const double MOST_BETWEEN = 0.3;
static const double MOST_ORDER = 0.2;

typedef struct {
    const TdTurns *turns;
    double *samples; /* for each member */
    double total;
    size_t *order;
    uint8_t owners[LOOP_POINTS];
    size_t step;      /* a window's length, in points */
    double *expected; /* as `moves` */
} Loop;

static double row_sum(const TdTurns *turns, size_t from) {
    double sum = 0;
    for (size_t to = 0; to < turns->n; to++)
        sum += turns->moves[from * turns->n + to];
    return sum;
}

/* Lays the members round the loop in their order, and gives the misfit of the moves. */
static double lay_out(Loop *loop) {
    size_t n = loop->turns->n;
    g_autofree double *middles = g_new(double, n);
    double reached = 0;
    size_t point = 0;
    for (size_t i = 0; i < n; i++) {
        double share = loop->samples[loop->order[i]] / loop->total;
        middles[loop->order[i]] = reached + share / 2;
        reached += share;
        for (; point < LOOP_POINTS && (i == n - 1 || (double)point + 0.5 < reached * LOOP_POINTS);
             point++)
            loop->owners[point] = loop->order[i];
    }
    double laps = 0;
    for (size_t move = 0; move < n * n; move++) {
        double distance = middles[move % n] - middles[move / n];
        laps += loop->turns->moves[move] * (distance - floor(distance));
    }
    loop->step = CLAMP(lround(laps / loop->total * LOOP_POINTS), 1, LOOP_POINTS - 1);

    memset(loop->expected, 0, n * n * sizeof *loop->expected);
    for (point = 0; point < LOOP_POINTS; point++)
        loop->expected[loop->owners[point] * n +
                       loop->owners[(point + loop->step) % LOOP_POINTS]]++;
    double misfit = 0;
    for (size_t move = 0; move < n * n; move++)
        misfit += fabs(loop->expected[move] / LOOP_POINTS - loop->turns->moves[move] / loop->total);
    return misfit / 2;
}

/* Pulls each member to where its neighbours say that it is, if a window is `*turn` of the circle.
 */
static void pull_angles(const Loop *loop, double complex *places, double complex *turn) {
    size_t n = loop->turns->n;
    g_autofree double complex *pulled = g_new0(double complex, n);
    double complex moved = 0;
    for (size_t from = 0; from < n; from++)
        for (size_t to = 0; to < n; to++) {
            double moves = loop->turns->moves[from * n + to];
            pulled[to] += moves * places[from] * *turn;
            pulled[from] += moves * places[to] * conj(*turn);
            moved += moves * places[to] * conj(places[from]);
        }
    double complex centre = 0;
    for (size_t i = 0; i < n; i++) {
        places[i] = (places[i] + pulled[i] / (2 * loop->samples[i])) / 2;
        centre += places[i] * loop->samples[i] / loop->total;
    }
    for (size_t i = 0; i < n; i++)
        places[i] -= centre;
    /* The mirror image fits as well, and would run backwards. */
    *turn = cexp(I * fabs(carg(moved)));
}

static int compare_angles(gconstpointer a, gconstpointer b, gpointer places) {
    const double complex *place = places;
    return TD_COMPARE(carg(place[*(const size_t *)a]), carg(place[*(const size_t *)b]));
}

static void guess_order(Loop *loop, double angle) {
    size_t n = loop->turns->n;
    g_autofree double complex *places = g_new0(double complex, n);
    double complex turn = cexp(I * angle);
    for (size_t i = 0; i < n; i++) {
        loop->order[i] = i;
        places[i] = cexp(I * (double)(i * i));
    }
    for (size_t round = 0; round < ANGLE_ROUNDS; round++) {
        double complex next = turn;
        pull_angles(loop, places, &next);
        turn = round < ANGLE_ROUNDS / 2 ? turn : next;
    }
    g_qsort_with_data(loop->order, (int)n, sizeof *loop->order, compare_angles, places);
}

static void swap_with_next(Loop *loop, size_t i) {
    size_t next = (i + 1) % loop->turns->n;
    size_t member = loop->order[i];
    loop->order[i] = loop->order[next];
    loop->order[next] = member;
}

/* Angles can misplace short members that are neighbours. */
static double improve_order(Loop *loop) {
    double misfit = lay_out(loop);
    for (double before = 4 * MOST_MISFIT; misfit < before;) {
        before = misfit;
        for (size_t i = 0; i < loop->turns->n; i++) {
            swap_with_next(loop, i);
            double swapped = lay_out(loop);
            if (swapped < misfit)
                misfit = swapped;
            else
                swap_with_next(loop, i);
        }
    }
    return lay_out(loop);
}

static bool samples_drift(const Loop *loop) {
    double windows = (double)LOOP_POINTS / (double)loop->step;
    double drift = 0;
    for (size_t i = 0; i < loop->turns->n; i++) {
        double length = loop->samples[i] / loop->total * windows;
        drift = fmax(drift, fabs(length - round(length)));
    }
    return windows >= SHORTEST_LOOP && drift >= LEAST_DRIFT;
}

/* If a few laps last a whole number of windows, samples fall at only so many places. Each member's
 * samples are then a multiple of one number, and give its length only to the nearest place. */
static double rounding_error(const Loop *loop, double lap) {
    for (int places = 1; places <= MOST_PLACES; places++) {
        double each = loop->total / places;
        double worst = 0;
        for (size_t i = 0; i < loop->turns->n; i++)
            worst = fmax(worst, fabs(remainder(loop->samples[i], each)));
        if (worst < fmin(4, each / 10))
            return lap / places / 3;
    }
    return 0;
}

/* If one lap lasts nearly a whole number of windows, samples only creep round it, and cover it
 * unevenly. */
static double creeping_error(double lap) {
    return CREEPING_ERROR * fmax(0, 1 - fabs(lap - round(lap)) / LEAST_DRIFT);
}

static void add_window(TdTurns *turns, size_t member, TdKind kind, const double *held) {
    double *parts = td_turn_parts(turns, member, kind);
    for (size_t i = 0; i < turns->n; i++)
        parts[i] += held[i];
}

static void normalise_parts(TdTurns *turns) {
    for (size_t row = 0; row < turns->n * TD_N_MODELLED; row++) {
        double *parts = turns->parts + row * turns->n;
        double sum = DBL_MIN;
        for (size_t i = 0; i < turns->n; i++)
            sum += parts[i];
        for (size_t i = 0; i < turns->n; i++)
            parts[i] /= sum;
    }
}

/* A window runs from the middle of one point to the middle of another. */
static void slide_window(const Loop *loop, TdTurns *turns) {
    g_autofree double *held = g_new0(double, turns->n);
    for (size_t point = 0; point < loop->step; point++) {
        held[loop->owners[point]]++;
        held[loop->owners[point + 1]]++;
    }
    for (size_t point = 0; point < LOOP_POINTS; point++) {
        size_t from = loop->owners[point];
        size_t to = loop->owners[(point + loop->step) % LOOP_POINTS];
        add_window(turns, to, from == to ? TD_WITHIN : TD_ENTERING, held);
        if (from != to)
            add_window(turns, from, TD_LEAVING, held);
        held[from]--;
        held[loop->owners[(point + 1) % LOOP_POINTS]]--;
        held[to]++;
        held[loop->owners[(point + loop->step + 1) % LOOP_POINTS]]++;
    }
}

static void clear_parts(TdTurns *turns) {
    memset(turns->parts, 0, turns->n * TD_N_MODELLED * turns->n * sizeof *turns->parts);
}

bool td_model_loop(TdTurns *turns) {
    static const double angles[] = {1.2, 0.6, 0.3, 1.8, 0.15};
    size_t n = turns->n;
    g_autofree double *samples = g_new(double, n);
    g_autofree size_t *order = g_new(size_t, n);
    g_autofree double *expected = g_new(double, (n * n));
    Loop loop = {.turns = turns, .samples = samples, .order = order, .expected = expected};
    for (size_t i = 0; i < n; i++) {
        samples[i] = row_sum(turns, i);
        loop.total += samples[i];
    }
    double best = MOST_MISFIT;
    for (size_t i = 0; i < G_N_ELEMENTS(angles); i++) {
        guess_order(&loop, angles[i]);
        double misfit = improve_order(&loop);
        if (misfit < best && samples_drift(&loop)) {
            best = misfit;
            turns->lap = (double)LOOP_POINTS / (double)loop.step;
            turns->error = LEAST_ERROR + MISFIT_ERROR * misfit + rounding_error(&loop, turns->lap) +
                           creeping_error(turns->lap);
            clear_parts(turns);
            slide_window(&loop, turns);
            normalise_parts(turns);
        }
    }
    return best < MOST_MISFIT;
}

/* How far the moves between members are from those of a random order, as a part of them all. */
static double orderliness(const TdTurns *turns) {
    size_t n = turns->n;
    g_autofree double *samples = g_new(double, n);
    double total = 0;
    for (size_t i = 0; i < n; i++) {
        samples[i] = row_sum(turns, i);
        total += samples[i];
    }
    double distance = 0;
    for (size_t from = 0; from < n; from++)
        for (size_t to = 0; to < n; to++) {
            double due = from == to ? 0 : samples[from] * samples[to] / (total - samples[from]);
            distance += fabs(turns->moves[from * n + to] - due);
        }
    return distance / total / 2;
}

/* In a random order, a window with anything between its ends would often end where it began. */
bool td_model_relay(TdTurns *turns, double late) {
    size_t n = turns->n;
    double stays = 0;
    double by_chance = 0;
    double total = 0;
    clear_parts(turns);
    for (size_t from = 0; from < n; from++) {
        double samples = row_sum(turns, from);
        total += samples;
        by_chance += samples * samples;
        stays += turns->moves[from * n + from];

        for (size_t to = 0; to < n; to++) {
            double moves = from == to ? 0 : turns->moves[from * n + to];
            td_turn_parts(turns, to, TD_ENTERING)[from] += moves * (1 - late);
            td_turn_parts(turns, to, TD_ENTERING)[to] += moves * late;
            td_turn_parts(turns, from, TD_LEAVING)[from] += moves * (1 - late);
            td_turn_parts(turns, from, TD_LEAVING)[to] += moves * late;
        }
    }
    normalise_parts(turns);
    double between = stays / (by_chance / total);
    turns->error = LEAST_ERROR + MISFIT_ERROR * between / 2;
    turns->lap = INFINITY;
    return between < MOST_BETWEEN && orderliness(turns) < MOST_ORDER;
}
