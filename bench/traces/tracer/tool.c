/* A valgrind tool that runs an unmodified program through the timing model, and writes its trace
 * into the working folder. These files are MIT like the rest; the program links valgrind, and so is
 * under the GPL as a whole. */
#include "bench/traces/tracer/contexts.h"
#include "bench/traces/tracer/timing.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_options.h"
#include "pub_tool_tooliface.h"

/* In slots: what an operation's latency costs beyond its own. */
enum {
    DIVISION = 48,
    ARITHMETIC = 3,
    LOAD = 1,
};

/* These keep a span's fields within their bits. */
enum {
    MOST_INSTRUCTIONS = 24,
    MOST_LATENCY = 64,
};

/* A superblock as it is being instrumented. */
typedef struct {
    IRSB *out;
    Site pending;
    Addr next;    /* after the current instruction; 0 before the first */
    Bool decided; /* that instruction is a conditional branch */
} Block;

static UInt latency_of(const IRExpr *expression) {
    IROp op = expression->tag == Iex_Binop   ? expression->Iex.Binop.op
              : expression->tag == Iex_Triop ? expression->Iex.Triop.details->op
                                             : Iop_INVALID;
    if ((op >= Iop_DivU32 && op <= Iop_DivModU32to32) || op == Iop_Div64F0x2)
        return DIVISION;
    if (op == Iop_Mul32 || op == Iop_Mul64 || op == Iop_MullU64 || op == Iop_Add64F0x2 ||
        op == Iop_Sub64F0x2 || op == Iop_Mul64F0x2)
        return ARITHMETIC;
    return expression->tag == Iex_Load ? LOAD : 0;
}

static void add_hook(Block *block, SiteHook *hook, Site *site, IRExpr *operand) {
    IRExpr **arguments =
        mkIRExprVec_2(mkIRExpr_HWord((HWord)site), operand ? operand : mkIRExpr_HWord(0));
    addStmtToIRSB(block->out, IRStmt_Dirty(unsafeIRDirty_0_N(0, "hook", hook, arguments)));
}

static Site *end_site(Block *block, SiteHook *hook, IRExpr *operand) {
    Site *site = VG_(perm_malloc)(sizeof *site, sizeof(Addr));
    *site = block->pending;
    site->latency = site->latency < MOST_LATENCY ? site->latency : MOST_LATENCY;
    block->pending.instructions = block->pending.latency = 0;
    add_hook(block, hook, site, operand);
    return site;
}

static IRExpr *compute(Block *block, IRExpr *expression) {
    IRTemp result = newIRTemp(block->out->tyenv, Ity_I64);
    addStmtToIRSB(block->out, IRStmt_WrTmp(result, expression));
    return IRExpr_RdTmp(result);
}

static void begin_instruction(Block *block, Addr address, UInt length) {
    Site *pending = &block->pending;
    UInt function = function_at(address);
    if (pending->instructions > MOST_INSTRUCTIONS ||
        (pending->instructions > 0 && function != pending->function))
        end_site(block, run_plain, NULL);
    pending->function = function;
    pending->address = address;
    pending->instructions++;
    block->next = address + length;
    block->decided = False;
}

static void end_at_branch(Block *block, const IRStmt *exit) {
    IRExpr *taken = compute(block, IRExpr_Unop(Iop_1Uto64, exit->Ist.Exit.guard));
    /* valgrind may invert the condition, so that the exit is the way straight on. */
    if (exit->Ist.Exit.dst->Ico.U64 == block->next)
        taken = compute(block, IRExpr_Binop(Iop_Xor64, taken, mkIRExpr_HWord(1)));
    end_site(block, run_branch, taken);
    block->decided = True;
}

static void observe(Block *block, const IRStmt *statement) {
    if (statement->tag == Ist_IMark) {
        begin_instruction(block, statement->Ist.IMark.addr, statement->Ist.IMark.len);
    } else if (!block->next) {
        return;
    } else if (statement->tag == Ist_WrTmp) {
        const IRExpr *data = statement->Ist.WrTmp.data;
        block->pending.latency += latency_of(data);
        if (data->tag == Iex_Load)
            end_site(block, run_load, data->Iex.Load.addr);
    } else if (statement->tag == Ist_Store) {
        end_site(block, run_store, statement->Ist.Store.addr);
    } else if (statement->tag == Ist_Exit && statement->Ist.Exit.jk == Ijk_Boring) {
        end_at_branch(block, statement);
    }
}

/* Returns are taken to be predicted. */
static void end_block(Block *block, const IRSB *in, const VexGuestLayout *layout) {
    Bool indirect = in->next->tag != Iex_Const && in->jumpkind != Ijk_Ret;
    if (!indirect && block->decided)
        return;
    Site *site = end_site(block, indirect ? run_indirect : run_jump, indirect ? in->next : NULL);
    if (in->jumpkind == Ijk_Call || in->jumpkind == Ijk_Ret)
        add_hook(block, in->jumpkind == Ijk_Call ? enter_call : leave_call, site,
                 compute(block, IRExpr_Get(layout->offset_SP, Ity_I64)));
}

static IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                        const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                        IRType host_word) {
    (void)closure, (void)extents, (void)host, (void)guest_word, (void)host_word;
    Block block = {.out = deepCopyIRSBExceptStmts(in)};
    for (Int i = 0; i < in->stmts_used; i++) {
        observe(&block, in->stmts[i]);
        addStmtToIRSB(block.out, in->stmts[i]);
    }
    end_block(&block, in, layout);
    return block.out;
}

static void resume(ThreadId thread, ULong blocks_done) {
    (void)blocks_done;
    timing_switch_thread(thread);
}

/* Chasing and unrolling would hide jumps and calls. */
static void start(void) {
    VG_(clo_vex_control).guest_chase = False;
    VG_(clo_vex_control).iropt_unroll_thresh = 0;
    contexts_start();
}

static void finish(Int status) {
    (void)status;
    timing_finish();
    contexts_finish();
}

static void describe(void) {
    VG_(details_name)("tracer");
    VG_(details_description)("the true top-down breakdown under a timing model");
    VG_(details_copyright_author)("");
    VG_(details_bug_reports_to)("");
    VG_(basic_tool_funcs)(start, instrument, finish);
    VG_(track_start_client_code)(resume);
}

VG_DETERMINE_INTERFACE_VERSION(describe)
