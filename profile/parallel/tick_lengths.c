#include "profile/parallel/tick_lengths.h"

#include "base/clock.h"

#include <math.h>

enum {
    BINS_PER_OCTAVE = 16,
    N_BINS = 20 * BINS_PER_OCTAVE, /* with one tick in a nanosecond at the middle */
    WHOLE_BINS = 9,                /* below the fast rate: two thirds of it */
    FASTER_PART = 10,              /* one window in so many is faster than the fast rate */
    FEWEST_WINDOWS = 20,
};

typedef struct {
    uint64_t windows, nanoseconds;
    /* Of all the events, in those windows. Groups that ran at once thus share the time out, while
     * those that took turns each have it whole. */
    uint64_t ticks;
} Bin;

/* Work and waiting are kept apart, since wide vectors lower the frequency. */
typedef struct {
    Bin bins[2][N_BINS];
} Rates;

/* A thread at its last sample of one event. */
typedef struct {
    uint64_t time, ticks;
} Mark;

struct TdTickLengths {
    const TdProfile *profile;
    const bool *measures_time;
    Rates **rates; /* by event; NULL where there is no need */
    GArray *marks; /* for each thread: one for each event, and then its ticks so far */
};

bool td_prefer_sampling_clock(const TdProfile *profile, bool *measures_time) {
    for (size_t clock = 0; clock < profile->n_events; clock++) {
        if (td_is_clock(profile->events[clock].name) && profile->events[clock].period) {
            for (size_t event = 0; event < profile->n_events; event++)
                measures_time[event] = event == clock;
            return true;
        }
    }
    return false;
}

TdTickLengths *td_tick_lengths_new(const TdProfile *profile, const bool *measures_time) {
    TdTickLengths *lengths = g_new(TdTickLengths, 1);
    *lengths = (TdTickLengths){profile, measures_time, g_new0(Rates *, profile->n_events),
                               g_array_new(FALSE, TRUE, (profile->n_events + 1) * sizeof(Mark))};
    for (size_t event = 0; event < profile->n_events; event++)
        if (measures_time[event] && !td_is_clock(profile->events[event].name))
            lengths->rates[event] = g_new0(Rates, 1);
    return lengths;
}

void td_tick_lengths_free(TdTickLengths *lengths) {
    for (size_t event = 0; event < lengths->profile->n_events; event++)
        g_free(lengths->rates[event]);
    g_free(lengths->rates);
    g_array_unref(lengths->marks);
    g_free(lengths);
}

static void add_ticks(TdTickLengths *lengths, const TdWindowMessage *window, size_t event,
                      uint64_t ticks) {
    size_t n_events = lengths->profile->n_events;
    if (window->task >= lengths->marks->len)
        g_array_set_size(lengths->marks, window->task + 1);
    Mark *marks = (Mark *)lengths->marks->data + window->task * (n_events + 1);
    Mark before = marks[event];
    marks[n_events].ticks += ticks;
    marks[event] = (Mark){window->time, marks[n_events].ticks};
    if (before.ticks == 0 || window->time <= before.time || window->flaw != TD_SOUND)
        return;
    uint64_t gap = window->time - before.time;
    float place = N_BINS / 2.0F + BINS_PER_OCTAVE * log2f((float)ticks / (float)gap);
    Bin *bin = &lengths->rates[event]
                    ->bins[window->activity != TD_USEFUL][(int)CLAMP(place, 0, N_BINS - 1)];
    bin->windows++;
    bin->nanoseconds += gap;
    bin->ticks += marks[event].ticks - before.ticks;
}

void td_tick_lengths_add(TdTickLengths *lengths, const TdWindowMessage *window) {
    const TdSeries *series = &lengths->profile->series[window->series];
    for (uint32_t i = 0; i < series->n_events; i++)
        if (lengths->rates[series->first_event + i] && window->counts[i])
            add_ticks(lengths, window, series->first_event + i, window->counts[i]);
}

static Bin sum_bins(const Bin *bins, int from) {
    Bin sum = {0};
    for (int i = MAX(from, 0); i < N_BINS; i++)
        sum = (Bin){sum.windows + bins[i].windows, sum.nanoseconds + bins[i].nanoseconds,
                    sum.ticks + bins[i].ticks};
    return sum;
}

static Bin sum_whole_windows(const Bin *bins) {
    uint64_t faster = sum_bins(bins, 0).windows / FASTER_PART;
    int fast = N_BINS - 1;
    for (; fast > 0 && bins[fast].windows <= faster; fast--)
        faster -= bins[fast].windows;
    return sum_bins(bins, fast - WHOLE_BINS);
}

double td_tick_length(const TdTickLengths *lengths, size_t event, TdActivity activity) {
    const Rates *rates = lengths->rates[event];
    if (!rates)
        return lengths->measures_time[event];
    Bin own = sum_whole_windows(rates->bins[activity != TD_USEFUL]);
    Bin other = sum_whole_windows(rates->bins[activity == TD_USEFUL]);
    Bin chosen = own.windows >= MIN(FEWEST_WINDOWS, other.windows) ? own : other;
    return chosen.ticks ? (double)chosen.nanoseconds / (double)chosen.ticks : 0;
}
