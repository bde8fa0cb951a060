/* Divides one compiled copy of a function by its loops. */
#include "metrics/annotate/steps.h"
#include "symbols/demangle.h"

enum {
    MOST_LOOPS_ABOVE = 8 /* outer loops that are listed around a part's own */
};

typedef struct {
    uint64_t weight, own_weight;
    TdListedLoop *loop;
    TdListedPart *part;
    TdListedStep *fold; /* what has been passed since the part's last instruction */
    uint32_t next;      /* the instruction after that one */
} Region;

typedef struct {
    TdLister *lister;
    const TdCopy *copy;
    const TdCode *code;
    Region *regions; /* for each loop, and then for the code outside them */
} Divider;

static Region *region_of(const Divider *divider, uint32_t loop) {
    return &divider->regions[loop == TD_CODE_NONE ? divider->code->n_loops : loop];
}

static TdCost cost_of(const Divider *divider, uint32_t instruction) {
    uint32_t hit = td_index_get(&divider->copy->hits, instruction);
    return hit == TD_NONE ? (TdCost){0} : g_array_index(divider->lister->hits, TdHit, hit).cost;
}

static void weigh_loops(const Divider *divider) {
    const TdCode *code = divider->code;
    for (uint32_t i = 0; i < code->n_instructions; i++)
        region_of(divider, td_code_loop_of(code, i))->own_weight += cost_of(divider, i).weight;
    for (uint32_t loop = code->n_loops; loop-- > 0;) {
        Region *region = &divider->regions[loop];
        region->weight += region->own_weight;
        region_of(divider, code->loops[loop].parent)->weight += region->weight;
    }
}

static const TdRow *find_row(const Divider *divider, uint32_t header) {
    const TdLister *lister = divider->lister;
    TdCoreState *state = lister->state;
    if (!lister->options->loop_verdicts || lister->listing->core->info->n_nodes == 0 ||
        !td_profile_rows(state->profile, TD_BY_LOOP))
        return NULL;
    uint32_t label = td_machine_code_row(lister->code, TD_BY_LOOP, &divider->copy->shift, header);
    return td_row_set_row(state, td_core_row_set(state, TD_BY_LOOP, false), label);
}

static TdListedLoop *loop_new(const Divider *divider, uint32_t number) {
    const TdLoop *shape = &divider->code->loops[number];
    const Region *region = &divider->regions[number];
    TdCoreState *state = divider->lister->state;
    TdLabel place = {.offset = divider->code->instructions[shape->header].address};
    if (divider->copy->has_lines) {
        const TdNamedLoop *named = td_body_loop(divider->copy->body, number);
        place.file = named->file;
        place.number = (int32_t)named->line;
    }
    TdListedLoop *loop = td_core_allocate(state, 1, sizeof *loop);
    *loop = (TdListedLoop){place.offset,
                           shape->depth,
                           td_row_names_place(state->names, &place),
                           .weight = region->weight,
                           .own_weight = region->own_weight,
                           .row = find_row(divider, shape->header)};
    g_ptr_array_add(divider->lister->listing->loops, loop);
    return loop;
}

static void list_loops_around(const Divider *divider, uint32_t loop) {
    TdListedLoop *below = NULL;
    for (int up = 0; loop != TD_CODE_NONE && up <= MOST_LOOPS_ABOVE; up++) {
        Region *region = &divider->regions[loop];
        if (!region->loop)
            region->loop = loop_new(divider, loop);
        if (below)
            below->parent = region->loop;
        below = region->loop;
        loop = divider->code->loops[loop].parent;
    }
}

static void open_part(const Divider *divider, uint32_t loop) {
    Region *region = region_of(divider, loop);
    TdCoreState *state = divider->lister->state;
    list_loops_around(divider, loop);
    region->fold = td_core_allocate(state, 1, sizeof *region->fold);
    region->part = td_core_allocate(state, 1, sizeof *region->part);
    *region->part =
        (TdListedPart){region->loop, divider->code->instructions[divider->code->entry].address,
                       .steps = g_array_new(FALSE, FALSE, sizeof(TdListedStep))};
    g_ptr_array_add(divider->lister->listing->parts, region->part);
}

static const char *name_callee(const Divider *divider, const TdInstruction *instruction) {
    TdBinary *binary = divider->copy->body->binary;
    uint64_t offset = 0;
    if (!instruction->direct ||
        (instruction->flow != TD_FLOW_CALL &&
         td_code_find(divider->code, instruction->target) != TD_CODE_NONE) ||
        !td_binary_offset_of(binary, instruction->target, &offset))
        return NULL;
    TdSourceFrame frame;
    td_binary_resolve(binary, offset, 0, &frame, 1);
    g_autofree char *name = frame.symbol ? td_demangle(frame.symbol, false) : NULL;
    return td_row_names_keep(divider->lister->state->names, name);
}

static void close_fold(Region *region, bool even_if_empty) {
    if (even_if_empty || region->fold->n_folded || region->fold->n_inner)
        g_array_append_vals(region->part->steps, region->fold, 1);
    *region->fold = (TdListedStep){0};
}

static void add_instruction(const Divider *divider, Region *region, uint32_t number) {
    const TdInstruction *instruction = &divider->code->instructions[number];
    close_fold(region, region->next && (region->next != number ||
                                        instruction[-1].address + instruction[-1].size !=
                                            instruction->address));
    g_autofree char *text = td_code_text(divider->code, number);
    TdListedStep step = {
        cost_of(divider, number),
        td_row_names_keep(divider->lister->state->names, text),
        instruction->address,
        instruction->kind,
        name_callee(divider, instruction),
        td_lister_line(divider->lister, divider->copy, number),
        .is_header = region->loop && instruction->address == region->loop->address,
        .is_latch = region->loop && instruction->direct && instruction->flow != TD_FLOW_CALL &&
                    instruction->target == region->loop->address,
    };
    g_array_append_val(region->part->steps, step);
    region->next = number + 1;
}

static void pass_instruction(const Divider *divider, uint32_t number) {
    TdLister *lister = divider->lister;
    uint32_t loop = td_code_loop_of(divider->code, number);
    Region *region = region_of(divider, loop);
    if (loop != TD_CODE_NONE && divider->code->loops[loop].header == number) {
        TdListedStep *outer = region_of(divider, divider->code->loops[loop].parent)->fold;
        if (outer)
            outer->inner = outer->n_inner++ ? NULL : region->loop;
    }
    TdCost cost = cost_of(divider, number);
    td_add_cost(lister->state, region->part ? &region->part->cost : &lister->listing->cold, &cost);
    if (!region->part) {
        lister->listing->n_cold++;
    } else if (divider->copy->shown[number]) {
        add_instruction(divider, region, number);
    } else {
        region->fold->n_folded++;
        td_add_cost(lister->state, &region->fold->cost, &cost);
    }
}

void td_lister_add_parts(TdLister *lister, const TdCopy *copy) {
    const TdCode *code = copy->body->code;
    g_autofree Region *regions = g_new0(Region, code->n_loops + 1);
    Divider divider = {lister, copy, code, regions};
    weigh_loops(&divider);
    for (uint32_t i = 0; i < code->n_instructions; i++)
        if (copy->shown[i] && !region_of(&divider, td_code_loop_of(code, i))->part)
            open_part(&divider, td_code_loop_of(code, i));
    for (uint32_t i = 0; i < code->n_instructions; i++)
        pass_instruction(&divider, i);
    for (uint32_t i = 0; i <= code->n_loops; i++)
        if (regions[i].part)
            close_fold(&regions[i], false);
}
