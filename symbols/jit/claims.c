#include "symbols/jit/claims.h"

#include "base/index.h"

static int by_start(const void *left, const void *right) {
    const TdClaim *a = left, *b = right;
    return TD_COMPARE(a->start, b->start);
}

/* Going up the addresses, `open` is the claim that reaches farthest, less the part that another
 * name has claimed too. Each claim closes at most one piece, so the result fits
 * where the claims were. */
void td_claims_settle(GArray *claims) {
    g_array_sort(claims, by_start);
    TdClaim *all = (TdClaim *)claims->data;
    TdClaim open = {0};
    guint kept = 0;
    for (guint i = 0; i < claims->len; i++) {
        TdClaim next = all[i];
        if (next.start < open.end && g_str_equal(next.name, open.name)) {
            open.end = MAX(open.end, next.end);
            continue;
        }
        if (open.start < MIN(open.end, next.start))
            all[kept++] = (TdClaim){open.start, MIN(open.end, next.start), open.name};
        uint64_t disputed = MAX(open.start, MIN(open.end, next.end));
        if (next.end > open.end)
            open = next;
        open.start = MAX(open.start, disputed);
    }
    if (open.start < open.end)
        all[kept++] = open;
    g_array_set_size(claims, kept);
}

static int holds(const void *address, const void *element) {
    const TdClaim *claim = element;
    return (*(const uint64_t *)address >= claim->end) - (*(const uint64_t *)address < claim->start);
}

const char *td_claims_find(const GArray *claims, uint64_t address) {
    const TdClaim *claim =
        claims->len ? bsearch(&address, claims->data, claims->len, sizeof *claim, holds) : NULL;
    return claim ? claim->name : NULL;
}
