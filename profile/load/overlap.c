/* An event's "rivals" are the others that measure the same time: those of its PMU, with its
 * privilege levels. */
#include "profile/load/overlap.h"

#include <math.h>

enum {
    /* In nanoseconds. The kernel rotates groups at most once in a millisecond, so a rival that
     * samples within a window this short was on the counters at the same time. */
    LONGEST_SHORT_WINDOW = 900000,
    FEWEST_SHORT = 20,
    FEWEST_ALONE = 4,
    /* Windows of some kind speak for their event if they are at least one in so many. */
    TELLING_PART = 4,
};

/* How far a measured part of the rivals' ticks may be from none or all of them. */
static const double TOLERANCE = 0.05;
/* With this part of a running rival's period, too few of an event's windows are alone to tell. */
static const double LIKE_PERIOD = 0.85;

typedef struct {
    uint32_t first_rival; /* or the event itself, if that comes first; TD_NONE if it has none */
    double total;
    uint64_t samples, windows, short_windows;
    uint64_t windows_alone, stretches_alone; /* within which no rival sampled */
    /* In the short windows: its own ticks, the rivals', and its own since any of them sampled. */
    double own, rivals, fresh;
} Evidence;

/* A thread or a CPU at its last sample of one event, or of any among rivals. */
typedef struct {
    uint64_t time;
    uint64_t ticks; /* so far, of the event and its rivals */
    uint32_t track;
    bool alone; /* the window that it closed */
} Mark;

typedef struct {
    Mark own;
    Mark latest; /* kept under the first rival */
} Marks;

struct TdOverlap {
    const TdProfile *profile;
    Evidence *events;
    TdIndex places; /* of threads or CPUs in `marks` */
    GArray *marks;  /* for each place: Marks for each event */
};

/* Copies of any event are compared, since it may take --model to know that they count cycles. */
static bool are_rivals(const TdProfile *profile, const bool *measures_time, uint32_t i,
                       uint32_t j) {
    const TdEvent *a = &profile->events[i], *b = &profile->events[j];
    bool copies = td_event_is_hardware(a) && a->group != b->group && a->kind == b->kind &&
                  a->config == b->config && a->config1 == b->config1;
    return (copies || (measures_time[i] && measures_time[j])) && g_strcmp0(a->pmu, b->pmu) == 0 &&
           a->exclude_user == b->exclude_user && a->exclude_kernel == b->exclude_kernel;
}

TdOverlap *td_overlap_new(const TdProfile *profile, const bool *measures_time) {
    g_autofree Evidence *events = g_new(Evidence, profile->n_events);
    bool any = false;
    for (uint32_t i = 0; i < profile->n_events; i++) {
        events[i] = (Evidence){.first_rival = TD_NONE};
        for (uint32_t j = 0; j < i && events[i].first_rival == TD_NONE; j++)
            if (are_rivals(profile, measures_time, i, j))
                events[i].first_rival = events[j].first_rival = MIN(j, events[j].first_rival);
        any |= events[i].first_rival != TD_NONE;
    }
    if (!any)
        return NULL;
    TdOverlap *overlap = g_new(TdOverlap, 1);
    *overlap = (TdOverlap){.profile = profile,
                           .events = g_steal_pointer(&events),
                           .marks = g_array_new(FALSE, TRUE, profile->n_events * sizeof(Marks))};
    return overlap;
}

static Marks *marks_of(TdOverlap *overlap, const TdRecord *sample) {
    bool by_cpu = overlap->profile->machine.system_wide && sample->cpu >= 0;
    uint64_t key = td_pair_key(by_cpu, by_cpu ? sample->cpu : sample->tid);
    uint32_t place = td_index_get(&overlap->places, key);
    if (place == TD_NONE) {
        place = overlap->marks->len;
        td_index_set(&overlap->places, key, place);
        g_array_set_size(overlap->marks, place + 1);
    }
    return (Marks *)overlap->marks->data + place * overlap->profile->n_events;
}

static void add_ticks(TdOverlap *overlap, const TdRecord *sample, const TdWindowMessage *window,
                      uint32_t event, uint64_t ticks) {
    Evidence *evidence = &overlap->events[event];
    Marks *marks = marks_of(overlap, sample);
    Mark before = marks[event].own, latest = marks[evidence->first_rival].latest;
    marks[event].own = marks[evidence->first_rival].latest =
        (Mark){sample->time, latest.ticks + ticks, window->track, false};
    evidence->total += (double)ticks;
    evidence->samples++;
    /* A thread that moves to another CPU finds counters that are anywhere in their periods. */
    if (before.ticks == 0 || before.track != window->track || sample->time <= before.time ||
        sample->time < latest.time)
        return;
    uint64_t length = sample->time - before.time;
    evidence->windows++;
    bool alone = marks[event].own.alone = latest.ticks == before.ticks;
    evidence->windows_alone += alone;
    evidence->stretches_alone += alone && !before.alone;
    if (length > LONGEST_SHORT_WINDOW)
        return;
    evidence->short_windows++;
    evidence->own += (double)ticks;
    evidence->rivals += (double)(latest.ticks - before.ticks);
    evidence->fresh += (double)ticks * (double)(sample->time - latest.time) / (double)length;
}

void td_overlap_add(TdOverlap *overlap, const TdRecord *sample, const TdWindowMessage *window) {
    const TdSeries *series = &overlap->profile->series[window->series];
    for (uint32_t i = 0; i < series->n_events; i++)
        if (overlap->events[series->first_event + i].first_rival != TD_NONE && window->counts[i])
            add_ticks(overlap, sample, window, series->first_event + i, window->counts[i]);
}

static bool are_telling(const Evidence *event, uint64_t windows, uint64_t fewest) {
    return windows >= fewest && windows * TELLING_PART >= event->windows;
}

static double period_of(const Evidence *event) {
    return event->total / (double)event->samples;
}

/* Whether it often had the counters to itself. A rival with a much longer period is silent in most
 * windows even while it runs, so the silence must then outlast that period. */
static bool often_ran_alone(const Evidence *event, double longest_period) {
    if (!are_telling(event, event->windows_alone, FEWEST_ALONE))
        return false;
    double stretch =
        period_of(event) * (double)event->windows_alone / (double)event->stretches_alone;
    return period_of(event) >= LIKE_PERIOD * longest_period || stretch > 2 * longest_period;
}

/* The part of its rivals' ticks that were counted while it ran; NAN if unknown. */
static double part_beside(const Evidence *event, double total_of_all) {
    return are_telling(event, event->short_windows, FEWEST_SHORT)
               ? event->rivals / event->own * event->total / (total_of_all - event->total)
               : NAN;
}

/* How many of the events counted each tick, on average; NAN if their samples do not show it. Long
 * windows that interleave may have taken turns at one frequency, or run at once at a lower one. */
static double judge(const GPtrArray *rivals) {
    const Evidence *const *all = (const Evidence *const *)rivals->pdata;
    double total = 0, distinct = 0, longest_period = 0;
    for (size_t i = 0; i < rivals->len; i++) {
        total += all[i]->total;
        longest_period = fmax(longest_period, period_of(all[i]));
    }
    size_t n_apart = 0, n_often_alone = 0;
    for (size_t i = 0; i < rivals->len; i++) {
        double beside = part_beside(all[i], total);
        if (beside >= 1 - TOLERANCE) /* it ran throughout */
            return total / all[i]->total;
        n_apart += beside <= TOLERANCE;
        n_often_alone += beside <= TOLERANCE || often_ran_alone(all[i], longest_period);
        distinct += isnan(beside) ? NAN : all[i]->total * all[i]->fresh / all[i]->own;
    }
    /* The kernel fills the counters from a list that it rotates. So if a group ever shares them
     * with the next, it never has them alone. */
    return n_apart + 1 >= rivals->len || n_often_alone == rivals->len ? 1 : total / distinct;
}

void td_overlap_finish(TdOverlap *overlap, TdSource *source) {
    size_t n_events = overlap->profile->n_events;
    for (uint32_t first = 0; first < n_events; first++) {
        if (overlap->events[first].first_rival != first)
            continue;
        g_autoptr(GPtrArray) rivals = g_ptr_array_new();
        for (size_t i = first; i < n_events; i++)
            if (overlap->events[i].first_rival == first && overlap->events[i].total > 0)
                g_ptr_array_add(rivals, &overlap->events[i]);
        double at_once = judge(rivals);
        for (size_t i = first; i < n_events && isfinite(at_once); i++)
            if (overlap->events[i].first_rival == first)
                source->overlaps[i] =
                    (uint64_t)llround(TD_NO_OVERLAP * CLAMP(at_once, 1, MAX(rivals->len, 1)));
    }
    td_index_clear(&overlap->places);
    g_array_unref(overlap->marks);
    g_free(overlap->events);
    g_free(overlap);
}
