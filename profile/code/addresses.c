#include "profile/code/addresses.h"

#include "base/clock.h"
#include "disassembly/waiting.h"
#include "profile/tally/sums.h"

#include <math.h>
#include <string.h>

TdAddresses *td_addresses_new(const TdProfile *profile) {
    TdAddresses *addresses = g_new(TdAddresses, 1);
    addresses->all = g_array_new(FALSE, FALSE, sizeof(TdAddress));
    addresses->tally =
        td_tally_new((TdShape){1, {TD_BY_LOCATION}, 0}, profile->series, profile->n_series);
    return addresses;
}

void td_addresses_free(TdAddresses *addresses) {
    g_array_unref(addresses->all);
    td_tally_free(addresses->tally);
    g_free(addresses);
}

uint32_t td_addresses_add(TdAddresses *addresses, TdAddress address) {
    g_array_append_val(addresses->all, address);
    return td_tally_key(addresses->tally, TD_TALLY_ROOT, addresses->all->len - 1);
}

/* Of the kernel's own events, only clocks interrupt. */
bool td_series_is_exact(const TdProfile *profile, size_t series) {
    uint32_t leader = profile->series[series].first_event;
    const TdEvent *event = &profile->events[leader];
    if (event->kind == TD_EVENT_SOFTWARE || event->kind == TD_EVENT_TRACEPOINT)
        return !td_is_clock(event->name);
    return td_event_samples_memory(event) ||
           profile->sums[leader].exact > profile->sums[leader].readings / 2;
}

/* One body's inexact samples, and then where they go. */
typedef struct {
    uint64_t *samples;
    GArray *charges; /* NULL until first asked for */
    uint32_t *first_charge;
} Waiting;

static void waiting_free(void *data) {
    Waiting *waiting = data;
    g_free(waiting->samples);
    g_clear_pointer(&waiting->charges, g_array_unref);
    g_free(waiting->first_charge);
    g_free(waiting);
}

static Waiting *waiting_of(GHashTable *by_body, const TdBody *body) {
    Waiting *waiting = g_hash_table_lookup(by_body, body);
    if (!waiting) {
        waiting = g_new0(Waiting, 1);
        waiting->samples = g_new0(uint64_t, body->code->n_instructions);
        g_hash_table_insert(by_body, (void *)body, waiting);
    }
    return waiting;
}

/* Shares one address's samples among its charges, rounding so that none is lost. */
static void split(Waiting *waiting, TdShift whole, GArray *shifts) {
    if (!waiting->charges) {
        waiting->charges = td_code_charge(whole.body->code, waiting->samples);
        waiting->first_charge = g_new0(uint32_t, whole.body->code->n_instructions);
        for (uint32_t i = waiting->charges->len; i-- > 0;)
            waiting->first_charge[g_array_index(waiting->charges, TdCharge, i).sampled] = i;
    }
    const TdCharge *all = (const TdCharge *)waiting->charges->data;
    const TdCharge *end = all + waiting->charges->len;
    double due = 0;
    uint64_t given = 0;
    for (const TdCharge *charge = all + waiting->first_charge[whole.sampled]; given < whole.samples;
         charge++) {
        bool is_last = charge + 1 == end || charge[1].sampled != whole.sampled;
        due += charge->fraction * (double)whole.samples;
        TdShift part = whole;
        part.charged = charge->charged;
        part.samples =
            (is_last || due >= (double)whole.samples ? whole.samples : (uint64_t)round(due)) -
            given;
        given += part.samples;
        if (part.samples)
            g_array_append_val(shifts, part);
    }
}

/* Zeros decode on x86, but no compiler emits them. */
static bool is_data(const TdCode *code, uint32_t instruction) {
    const TdInstruction *own = &code->instructions[instruction];
    return own->junk ||
           (own->size == 2 && memcmp(td_code_bytes(code, instruction).bytes, "\0", 2) == 0);
}

/* An address inside an instruction shows that the code was read wrongly there. */
static TdBody *body_of(TdBodies *bodies, TdLocation location, uint32_t *instruction) {
    TdBody *body = td_body_at(bodies, location, instruction);
    bool sound = body && !is_data(body->code, *instruction) &&
                 td_body_location(body, *instruction).offset == location.offset;
    return sound ? body : NULL;
}

static GArray *list_samples(const TdAddresses *addresses, TdBodies *bodies,
                            const TdIndex *functions) {
    const TdCellLayout *layout = td_tally_layout(addresses->tally);
    GArray *all = g_array_new(FALSE, FALSE, sizeof(TdShift));
    for (uint32_t index = 0; index < addresses->all->len; index++) {
        const TdAddress *address = &g_array_index(addresses->all, TdAddress, index);
        const uint64_t *cells[TD_N_BLOCKS + 1];
        if ((functions && td_index_get(functions, address->function) == TD_NONE) ||
            !td_tally_own_cells(addresses->tally, index + 1, cells))
            continue;
        TdShift shift = {.address = index};
        shift.body = body_of(bodies, address->location, &shift.sampled);
        shift.charged = shift.sampled;
        for (; shift.series < layout->n_series; shift.series++)
            if ((shift.samples = cells[0][layout->offsets[shift.series]]))
                g_array_append_val(all, shift);
    }
    return all;
}

GArray *td_shift_samples(const TdProfile *profile, const TdAddresses *addresses, TdBodies *bodies,
                         const TdIndex *functions, bool raw) {
    g_autoptr(GArray) sampled = list_samples(addresses, bodies, functions);
    g_autofree bool *moves = g_new(bool, profile->n_series);
    for (size_t series = 0; series < profile->n_series; series++)
        moves[series] = !raw && !td_series_is_exact(profile, series);

    g_autoptr(GHashTable) by_body = g_hash_table_new_full(NULL, NULL, NULL, waiting_free);
    const TdShift *all = (const TdShift *)sampled->data;
    for (size_t i = 0; i < sampled->len; i++)
        if (all[i].body && moves[all[i].series])
            waiting_of(by_body, all[i].body)->samples[all[i].sampled] += all[i].samples;
    GArray *shifts = g_array_sized_new(FALSE, FALSE, sizeof(TdShift), sampled->len);
    for (size_t i = 0; i < sampled->len; i++) {
        if (all[i].body && moves[all[i].series])
            split(waiting_of(by_body, all[i].body), all[i], shifts);
        else
            g_array_append_val(shifts, all[i]);
    }
    return shifts;
}
