#include "profile/code/bodies.h"

#include "base/index.h"
#include "symbols/made_names.h"

#include <string.h>

enum {
    MOST_INLINED = 64,
    PROBES = 8, /* instructions at each end of a loop that vote on its function */
};

struct TdBodies {
    GPtrArray *all; /* of TdBody, or NULL for one that cannot be decoded */
    TdIndex by_entry;
    TdIndex never_returns; /* 0 or 1, by callee */
};

/* What the decoding of one body asks of its binary. */
typedef struct {
    TdBodies *bodies;
    TdBinary *binary;
} Decoding;

static void body_free(void *data) {
    TdBody *body = data;
    if (!body)
        return;
    td_code_free(body->code);
    g_free(body->loops);
    g_free(body);
}

TdBodies *td_bodies_new(void) {
    TdBodies *bodies = g_new(TdBodies, 1);
    *bodies = (TdBodies){g_ptr_array_new_with_free_func(body_free), {0}, {0}};
    return bodies;
}

void td_bodies_free(TdBodies *bodies) {
    g_ptr_array_unref(bodies->all);
    td_index_clear(&bodies->by_entry);
    td_index_clear(&bodies->never_returns);
    g_free(bodies);
}

static bool read_bytes(void *decoding, uint64_t address, void *bytes, size_t size) {
    const uint8_t *found = td_binary_bytes(((Decoding *)decoding)->binary, address, size);
    if (found)
        memcpy(bytes, found, size);
    return found != NULL;
}

static const char *name_at(TdBinary *binary, uint64_t address) {
    TdSourceFrame frame = {0};
    uint64_t offset = 0;
    if (td_binary_offset_of(binary, address, &offset))
        td_binary_resolve(binary, offset, 0, &frame, 1);
    return td_symbol_address(frame.symbol, td_binary_path(binary)) ? NULL : frame.symbol;
}

static bool never_returns(void *data, uint64_t address) {
    Decoding *decoding = data;
    uint64_t callee = td_hash_mix((uintptr_t)decoding->binary, address);
    uint32_t known = td_index_get(&decoding->bodies->never_returns, callee);
    if (known == TD_NONE) {
        known = td_name_never_returns(name_at(decoding->binary, address));
        td_index_set(&decoding->bodies->never_returns, callee, known);
    }
    return known;
}

static TdBody *decode(TdBodies *bodies, TdBinary *binary, const TdExtent *extents, size_t count) {
    TdCodePart parts[TD_MOST_EXTENTS];
    for (size_t i = 0; i < count; i++) {
        parts[i] = (TdCodePart){extents[i].address,
                                td_binary_bytes(binary, extents[i].address, extents[i].size),
                                extents[i].size};
        if (!parts[i].bytes)
            return NULL;
    }
    TdCodeBinary around = {read_bytes, never_returns, &(Decoding){bodies, binary}};
    TdCode *code = td_code_new(td_binary_architecture(binary), parts, count, &around, NULL);
    return code ? g_memdup2(&(TdBody){binary, code, g_new0(TdNamedLoop, code->n_loops)},
                            sizeof(TdBody))
                : NULL;
}

TdBody *td_body_at(TdBodies *bodies, TdLocation location, uint32_t *instruction) {
    TdExtent extents[TD_MOST_EXTENTS];
    uint64_t address = 0;
    if (!location.binary || !td_binary_address_of(location.binary, location.offset, &address))
        return NULL;
    size_t count = td_binary_extents(location.binary, address, extents);
    if (count == 0)
        return NULL;
    uint64_t entry = td_hash_mix((uintptr_t)location.binary, extents->address);
    uint32_t number = td_index_get(&bodies->by_entry, entry);
    if (number == TD_NONE) {
        number = bodies->all->len;
        g_ptr_array_add(bodies->all, decode(bodies, location.binary, extents, count));
        td_index_set(&bodies->by_entry, entry, number);
    }
    TdBody *body = bodies->all->pdata[number];
    *instruction = body ? td_code_find(body->code, address) : TD_CODE_NONE;
    return *instruction == TD_CODE_NONE ? NULL : body;
}

TdLocation td_body_location(const TdBody *body, uint32_t instruction) {
    TdLocation location = {body->binary, 0};
    td_binary_offset_of(body->binary, body->code->instructions[instruction].address,
                        &location.offset);
    return location;
}

/* An instruction's function and those inlined there, innermost first. */
typedef struct {
    size_t depth;
    TdSourceFrame frames[MOST_INLINED];
} Scopes;

static void find_scopes(const TdBody *body, uint32_t instruction, Scopes *scopes) {
    scopes->depth =
        td_binary_resolve(body->binary, td_body_location(body, instruction).offset,
                          TD_DETAIL_LINES | TD_DETAIL_INLINES, scopes->frames, MOST_INLINED);
}

/* How many of their outer scopes are the same inlined calls. */
static size_t count_shared(const Scopes *a, const Scopes *b) {
    size_t shared = 1;
    for (; shared < MIN(a->depth, b->depth); shared++) {
        const TdSourceFrame *x = &a->frames[a->depth - shared], *y = &b->frames[b->depth - shared];
        if (x->line != y->line || g_strcmp0(x[-1].symbol, y[-1].symbol) != 0)
            break;
    }
    return shared;
}

/* A loop's test is often an inlined comparison of iterators. Its own line is that of the innermost
 * scope that holds most of the loop too. */
static TdSourceFrame find_line(const TdBody *body, uint32_t loop) {
    const TdCode *code = body->code;
    const TdLoop *shape = &code->loops[loop];
    Scopes test, other;
    find_scopes(body, shape->test, &test);
    size_t votes[MOST_INLINED + 1] = {0}, n_votes = 0;
    for (uint32_t i = 0; i < 2 * PROBES && test.depth > 1; i++) {
        uint32_t probe = i < PROBES ? shape->header + i : shape->test - (i - PROBES);
        if (probe < code->n_instructions && td_code_loop_of(code, probe) == loop) {
            find_scopes(body, probe, &other);
            votes[count_shared(&test, &other)]++;
            n_votes++;
        }
    }
    size_t shared = test.depth;
    for (size_t inside = votes[shared]; shared > 1 && 4 * inside < 3 * n_votes;)
        inside += votes[--shared];
    return test.frames[test.depth - shared];
}

const TdNamedLoop *td_body_loop(TdBody *body, uint32_t loop) {
    const TdCode *code = body->code;
    for (uint32_t at = loop; at != TD_CODE_NONE && !body->loops[at].depth;
         at = code->loops[at].parent) {
        const TdLoop *shape = &code->loops[at];
        TdSourceFrame source = find_line(body, at);
        body->loops[at] = (TdNamedLoop){
            code->instructions[shape->header].address, shape->depth, source.file, source.line,
            shape->parent == TD_CODE_NONE ? NULL : &body->loops[shape->parent]};
    }
    return loop == TD_CODE_NONE ? NULL : &body->loops[loop];
}

TdLabel td_loop_label(const TdSourceFrame *function, const char *dso, const TdNamedLoop *loop) {
    loop = loop ? loop : &(TdNamedLoop){0};
    return (TdLabel){function->symbol,
                     function->unit,
                     dso,
                     loop->file,
                     .offset = loop->address,
                     .depth = loop->depth,
                     .number = (int32_t)loop->line};
}
