#include "metrics/estimate/unmix.h"

#include "metrics/estimate/pattern.h"
#include "metrics/estimate/turns.h"

#include <math.h>
#include <string.h>

enum {
    FEWEST_MEMBERS = 3,
    MOST_MEMBERS = 64,
    RELAY_PHASES = 40,
};

/* Two keys are of one group if their moves are this part of the rarer one's exits. */
static const double TIE = 0.08;
/* The most of a member's exits that may lead out of its group. */
static const double MOST_OUTSIDE = 0.15;
/* A group needs no solving if every member has this part of its windows within. */
static const double AMPLE_WITHIN = 0.5;
/* The error in an edge window for each part of the exits that leads out of the group. */
static const double OUTSIDE_ERROR = 0.15;
/* A member's length is known only roughly, and its correction is in proportion: the relative error
 * for each unit of the model's own. */
static const double LENGTH_ERROR = 15;
static const double LEAST_NOISE = 1e-6;
/* The most that functions are taken to differ from their mean. */
static const double WIDEST_SPREAD = 3.5;

typedef struct {
    const TdRates *rates;
    TdPeer *members[MOST_MEMBERS];
    TdTurns turns;
    double outside;  /* the part of the windows that lead elsewhere */
    double *inverse; /* of the normal equations */
    double *own;     /* by member, then event */
    double misfit;   /* of the best solution so far */
} Group;

/* Gauss-Jordan in place. The matrix is positive definite, so it needs no pivoting. */
static void invert(double *matrix, size_t n) {
    for (size_t pivot = 0; pivot < n; pivot++) {
        double *row = matrix + pivot * n;
        double scale = 1 / row[pivot];
        row[pivot] = 1;
        for (size_t j = 0; j < n; j++)
            row[j] *= scale;
        for (size_t i = 0; i < n; i++) {
            if (i == pivot)
                continue;
            double factor = matrix[i * n + pivot];
            matrix[i * n + pivot] = 0;
            for (size_t j = 0; j < n; j++)
                matrix[i * n + j] -= factor * row[j];
        }
    }
}

/* One member's windows of one kind. */
typedef struct {
    const double *parts, *rates;
    double precision; /* 0 if the recording or the model has no such windows */
} Equation;

static Equation equation_at(const Group *group, size_t index) {
    size_t member = index / TD_N_MODELLED;
    TdKind kind = index % TD_N_MODELLED;
    const TdPeer *peer = group->members[member];
    Equation equation = {td_turn_parts(&group->turns, member, kind),
                         peer->rates + (size_t)kind * group->rates->series->n_events, 0};
    double error = kind == TD_WITHIN ? 0 : group->turns.error + OUTSIDE_ERROR * group->outside;
    double noise = td_cautious_noise(&peer->evidence, kind, TD_USUAL_EDGE_SCATTER / 4);
    if (kind != TD_WITHIN || equation.parts[member] > 0)
        equation.precision = 1 / (noise + error * error + LEAST_NOISE);
    return equation;
}

/* A weak pull towards the program's rates keeps the equations solvable. */
static void solve(Group *group) {
    size_t n = group->turns.n;
    size_t n_events = group->rates->series->n_events;
    g_autofree double *sums = g_new0(double, (n * n_events));
    memset(group->inverse, 0, n * n * sizeof *group->inverse);
    for (size_t i = 0; i < n; i++)
        group->inverse[i * n + i] = 1 / TD_USUAL_DIFFERENCE;
    for (size_t index = 0; index < n * TD_N_MODELLED; index++) {
        Equation equation = equation_at(group, index);
        for (size_t i = 0; i < n; i++) {
            double weight = equation.precision * equation.parts[i];
            for (size_t j = 0; j < n; j++)
                group->inverse[i * n + j] += weight * equation.parts[j];
            for (size_t e = 0; e < n_events; e++)
                sums[i * n_events + e] += weight * (equation.rates[e] - group->rates->usual[e]);
        }
    }
    invert(group->inverse, n);
    for (size_t i = 0; i < n; i++)
        for (size_t e = 0; e < n_events; e++) {
            double *own = &group->own[i * n_events + e];
            *own = group->rates->usual[e];
            for (size_t j = 0; j < n; j++)
                *own += group->inverse[i * n + j] * sums[j * n_events + e];
        }
}

/* A difference of rates, squared as in evidence.h. */
static double relative_square(const Group *group, size_t event, double gap) {
    const TdRates *rates = group->rates;
    if (rates->usual[event] <= 0)
        return 0;
    return rates->trust[event] * td_square(gap / rates->usual[event]) /
           group->members[0]->evidence.n_varying;
}

/* How far the solution is from the equations, where 1 is what their noise explains. */
static double misfit_of(const Group *group) {
    size_t n = group->turns.n;
    size_t n_events = group->rates->series->n_events;
    double sum = 0;
    double spare = -(double)n;
    for (size_t index = 0; index < n * TD_N_MODELLED; index++) {
        Equation equation = equation_at(group, index);
        if (equation.precision == 0)
            continue;
        spare++;
        for (size_t e = 0; e < n_events; e++) {
            double gap = equation.rates[e];
            for (size_t i = 0; i < n; i++)
                gap -= equation.parts[i] * group->own[i * n_events + e];
            sum += equation.precision * relative_square(group, e, gap);
        }
    }
    return sum / fmax(1, spare);
}

/* A loop of little more or less than one window looks like a long one whose members differ less. So
 * if they would still differ plausibly as the short loop, the two cannot be told apart. */
static double alias_hazard(const Group *group) {
    size_t n = group->turns.n;
    size_t n_events = group->rates->series->n_events;
    double spread = 0;
    for (size_t a = 0; a < n; a++)
        for (size_t b = 0; b < a; b++)
            for (size_t e = 0; e < n_events; e++)
                spread += relative_square(
                    group, e, group->own[a * n_events + e] - group->own[b * n_events + e]);
    spread /= (double)(n * (n - 1));
    return spread * td_square(group->turns.lap - 1) < WIDEST_SPREAD ? TD_USUAL_DIFFERENCE : 0;
}

/* Solves under the present model, and keeps the result if it is the best so far. */
static void try_model(Group *group) {
    solve(group);
    double misfit = misfit_of(group);
    if (!(misfit < group->misfit))
        return;
    group->misfit = misfit;
    size_t n = group->turns.n;
    size_t n_events = group->rates->series->n_events;
    double hazard = alias_hazard(group);
    for (size_t i = 0; i < n; i++) {
        TdPeer *peer = group->members[i];
        peer->hazard = hazard;
        g_free(peer->own);
        peer->own = g_memdup2(group->own + i * n_events, n_events * sizeof *group->own);
        /* Each window is in two equations, so their errors are not independent. */
        peer->error = 2 * fabs(group->inverse[i * n + i]) * fmax(1, misfit);
        for (size_t e = 0; e < n_events; e++) {
            double correction = peer->own[e] - peer->rates[TD_ENTERING * n_events + e];
            peer->error +=
                relative_square(group, e, LENGTH_ERROR * group->turns.error * correction);
        }
    }
}

/* Moves are not counted while a key is rare, so each member's are scaled to its exits. */
static bool read_moves(Group *group, const TdTally *tally, const TdPeer *peers, size_t n_peers) {
    size_t n = group->turns.n;
    bool needed = false;
    for (size_t from = 0; from < n; from++) {
        const TdPeer *member = group->members[from];
        const double *windows = member->evidence.windows.of;
        double *row = group->turns.moves + from * n;
        double inside = 0;
        double counted = 0;
        for (size_t to = 0; to < n; to++) {
            row[to] = (double)td_tally_moves(tally, member->key, group->members[to]->key);
            inside += row[to];
        }
        for (size_t to = 0; to < n_peers; to++)
            counted += (double)td_tally_moves(tally, member->key, peers[to].key);
        if (inside < (1 - MOST_OUTSIDE) * windows[TD_LEAVING])
            return false;
        group->outside += fmax(0, 1 - inside / windows[TD_LEAVING]) / (double)n;
        for (size_t to = 0; to < n; to++)
            row[to] *= windows[TD_LEAVING] / counted;
        row[from] = windows[TD_WITHIN];
        needed |= windows[TD_WITHIN] < AMPLE_WITHIN * member->evidence.samples;
    }
    return needed;
}

static void unmix_group(Group *group, const TdTally *tally, const TdPeer *peers, size_t n_peers) {
    size_t n = group->turns.n;
    g_autofree double *moves = g_new0(double, (n * n));
    g_autofree double *parts = g_new0(double, (n * TD_N_MODELLED * n));
    g_autofree double *inverse = g_new0(double, (n * n));
    g_autofree double *own = g_new0(double, (n * group->rates->series->n_events));
    group->turns.moves = moves;
    group->turns.parts = parts;
    group->inverse = inverse;
    group->own = own;
    if (!read_moves(group, tally, peers, n_peers))
        return;
    if (td_model_loop(&group->turns))
        try_model(group);
    else
        for (int phase = 0;
             phase <= RELAY_PHASES && td_model_relay(&group->turns, (double)phase / RELAY_PHASES);
             phase++)
            try_model(group);
}

static bool are_tied(const TdTally *tally, const TdPeer *a, const TdPeer *b) {
    uint64_t moves =
        MAX(td_tally_moves(tally, a->key, b->key), td_tally_moves(tally, b->key, a->key));
    return (double)moves >=
           TIE * fmin(a->evidence.windows.of[TD_LEAVING], b->evidence.windows.of[TD_LEAVING]);
}

void td_unmix(const TdTally *tally, const TdRates *rates, TdPeer *peers, size_t n_peers) {
    /* Each group in turn is drawn to the front of those that are left. */
    g_autofree TdPeer **order = g_new(TdPeer *, n_peers);
    for (size_t i = 0; i < n_peers; i++)
        order[i] = &peers[i];
    for (size_t first = 0, end = 1; first < n_peers; first = end++) {
        for (size_t member = first; member < end; member++)
            for (size_t other = end; other < n_peers; other++)
                if (are_tied(tally, order[member], order[other])) {
                    TdPeer *tied = order[other];
                    order[other] = order[end];
                    order[end++] = tied;
                }
        Group group = {.rates = rates, .turns.n = end - first, .misfit = INFINITY};
        if (group.turns.n < FEWEST_MEMBERS || group.turns.n > MOST_MEMBERS)
            continue;
        memcpy(group.members, order + first, group.turns.n * sizeof *order);
        unmix_group(&group, tally, peers, n_peers);
    }
}
