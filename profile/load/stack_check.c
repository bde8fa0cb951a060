#include "profile/load/stack_check.h"

#include "symbols/binary.h"
#include "symbols/file_kinds.h"
#include "symbols/made_names.h"
#include "symbols/unwind/frame_pointer.h"

#include <string.h>

enum {
    RECENT_SITES = 1 << 14,
    NEAR_ENTRY = 192,      /* bytes */
    USUAL_MAX_STACK = 127, /* kernel.perf_event_max_stack */
    /* Reading the rules of every frame is slow. So this many stacks are searched for gaps, then as
     * many at twice the distance, and so on. */
    SEARCHES_PER_STRIDE = 256,
};

#define WHOLE TD_N_HEALTH

typedef enum {
    CODE_UNMAPPED,
    CODE_JIT,
    CODE_LIBC,
    CODE_THREAD_LIBRARY, /* starts threads, and calls little else */
    CODE_OTHER,
} Code;

typedef enum {
    NAME_NOT_READ,
    NAME_NONE,
    NAME_ENTRY,
    NAME_GO_RUNTIME, /* Go's stacks begin there, and its rules do not mention the frame pointer */
    NAME_OTHER,
} Name;

typedef enum {
    FRAME_NOT_READ,
    FRAME_UNKNOWN,
    FRAME_OUTERMOST,
    FRAME_WITH_POINTER,
    FRAME_WITHOUT_POINTER,
} Frame;

typedef struct {
    uint64_t version, address;
    TdLocation location;
    Code code : 8;
    Name name : 8;
    Frame frame : 8;
} Site;

struct TdStackCheck {
    bool from_branches;
    GHashTable *programs; /* a process, to the path of the last file it mapped that is no library */
    GHashTable *dynamic;  /* the set of those paths that a library followed */
    TdIndex names;        /* by location: a build has many processes of one program */
    GHashTable *mains;    /* by binary: a TdExtent, in offsets */
    uint64_t sums[TD_N_HEALTH];
    uint64_t searches, until_search;
    Site recent[RECENT_SITES]; /* by a hash; a zeroed one is right for the empty space */
};

TdStackCheck *td_stack_check_new(const TdMachine *machine) {
    TdStackCheck *check = g_new0(TdStackCheck, 1);
    check->from_branches = machine->branch_stacks;
    check->programs = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    check->mains = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    check->dynamic = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return check;
}

void td_stack_check_free(TdStackCheck *check) {
    g_hash_table_unref(check->programs);
    g_hash_table_unref(check->dynamic);
    g_hash_table_unref(check->mains);
    td_index_clear(&check->names);
    g_free(check);
}

void td_stack_check_observe(TdStackCheck *check, const TdRecord *record) {
    if (record->type != TD_RECORD_MMAP || !record->mmap.executable || record->mmap.path[0] != '/')
        return;
    void *pid = GINT_TO_POINTER(record->pid);
    char *program = NULL;
    if (!td_is_library_path(record->mmap.path))
        g_hash_table_insert(check->programs, pid, g_strdup(record->mmap.path));
    else if (g_hash_table_steal_extended(check->programs, pid, NULL, (void **)&program))
        g_hash_table_add(check->dynamic, program);
}

static bool is_listed(const char *const *names, const char *name, const char *endings) {
    size_t length = strcspn(name, endings);
    for (; *names; names++)
        if (strlen(*names) == length && memcmp(*names, name, length) == 0)
            return true;
    return false;
}

static Code code_in(const TdBinary *binary) {
    static const char *const libcs[] = {"libc", "libpthread", "ld", NULL};
    static const char *const thread_libraries[] = {"libgomp",   "libomp", "libiomp5", "libnvomp",
                                                   "libstdc++", "libtbb", NULL};
    if (td_binary_kind(binary) == TD_BINARY_KIND_JIT)
        return CODE_JIT;
    const char *name = td_base_name(td_binary_path(binary));
    if (is_listed(libcs, name, ".-") && td_is_library_path(name))
        return CODE_LIBC;
    return is_listed(thread_libraries, name, ".-") ? CODE_THREAD_LIBRARY : CODE_OTHER;
}

static Name name_at(TdLocation location) {
    static const char *const entries[] = {
        /* Processes, under glibc and musl */
        "main", "_start", "_dl_start", "_dl_start_user", "__libc_start_main",
        "__libc_start_main_impl", "__libc_start_call_main", "libc_start_main_stage2",
        /* Threads */
        "start_thread", "thread_start", "clone", "clone3", "__clone", "__clone3",
        "execute_native_thread_routine", "gomp_thread_start", "g_thread_proxy",
        /* Coroutines */
        "__start_context", "__startcontext", "make_fcontext", NULL};
    TdSourceFrame frame;
    td_binary_resolve(location.binary, location.offset, 0, &frame, 1);
    if (!frame.symbol || td_symbol_address(frame.symbol, td_binary_path(location.binary)))
        return NAME_NONE;
    if (is_listed(entries, frame.symbol, "@"))
        return NAME_ENTRY;
    return g_str_has_prefix(frame.symbol, "runtime.") ? NAME_GO_RUNTIME : NAME_OTHER;
}

/* In a stripped glibc, the function that calls main() lies just before __libc_start_main. And
 * makecontext() makes up a return address, which is the first of its function. */
static bool precedes_entry(TdLocation location) {
    for (uint64_t ahead = 1; ahead < NEAR_ENTRY; ahead += 16)
        if (name_at((TdLocation){location.binary, location.offset + ahead}) == NAME_ENTRY)
            return true;
    return false;
}

static Name known_name(TdStackCheck *check, const Site *site) {
    uint64_t key = td_hash_mix((uintptr_t)site->location.binary, site->location.offset);
    uint32_t name = td_index_get(&check->names, key);
    if (name == TD_NONE) {
        name = name_at(site->location);
        if (site->code == CODE_LIBC && name == NAME_NONE && precedes_entry(site->location))
            name = NAME_ENTRY;
        td_index_set(&check->names, key, name);
    }
    return name;
}

/* It holds until the next call. */
static Site *locate(TdStackCheck *check, const TdUserStack *stack, size_t index) {
    uint64_t version = td_address_space_version(stack->space);
    uint64_t address = stack->addresses[index] - (index > 0);
    Site *site = &check->recent[td_hash_mix(version, address) % RECENT_SITES];
    if (G_LIKELY(site->version == version && site->address == address))
        return site;
    *site = (Site){version, address, td_address_space_locate(stack->space, address),
                   .code = CODE_UNMAPPED};
    if (site->location.binary)
        site->code = code_in(site->location.binary);
    return site;
}

/* The same, with its name. */
static Site *site_of(TdStackCheck *check, const TdUserStack *stack, size_t index) {
    Site *site = locate(check, stack, index);
    if (site->name == NAME_NOT_READ)
        site->name = site->code == CODE_UNMAPPED || site->code == CODE_JIT
                         ? NAME_NONE
                         : known_name(check, site);
    return site;
}

static Frame frame_of(Site *site) {
    if (site->frame != FRAME_NOT_READ)
        return site->frame;
    TdLocation at = site->location;
    const TdFrameRule *rule = at.binary ? td_binary_frame_rule(at.binary, at.offset) : NULL;
    if (!rule || rule->is_signal_frame)
        site->frame = FRAME_UNKNOWN;
    else if (rule->is_outermost)
        site->frame = FRAME_OUTERMOST;
    else
        site->frame =
            td_rule_keeps_frame_pointer(rule) ? FRAME_WITH_POINTER : FRAME_WITHOUT_POINTER;
    return site->frame;
}

static bool may_hold_libc(const TdStackCheck *check, const Site *site) {
    const char *path = td_binary_path(site->location.binary);
    return site->code == CODE_LIBC ||
           (td_binary_is_file(site->location.binary) && !td_is_library_path(path) &&
            !g_hash_table_contains(check->dynamic, path));
}

/* A function of a stripped libc may have started the thread, unless what it called says no. */
static bool passes_for_entry(TdStackCheck *check, const TdUserStack *stack, size_t index) {
    Site site = *site_of(check, stack, index);
    if (site.name != NAME_NONE || !may_hold_libc(check, &site))
        return false;
    Site *callee = site_of(check, stack, index - 1);
    if (callee->name == NAME_ENTRY || frame_of(callee) != FRAME_WITH_POINTER)
        return true;
    return callee->code != CODE_LIBC && !(stack->main_thread && callee->name == NAME_OTHER);
}

static TdHealth judge_unwound(Site *end, size_t index) {
    if (end->code == CODE_JIT || index == 0)
        return frame_of(end) == FRAME_UNKNOWN ? TD_HEALTH_STACKS_WITHOUT_RULES
                                              : TD_HEALTH_STACKS_PAST_COPY;
    if (frame_of(end) != FRAME_UNKNOWN)
        return TD_HEALTH_STACKS_PAST_COPY;
    /* Entry points in assembly often have no rules. */
    return end->name == NAME_NONE && td_binary_status(end->location.binary) == TD_BINARY_STRIPPED
               ? WHOLE
               : TD_HEALTH_STACKS_WITHOUT_RULES;
}

static TdHealth judge_chain(TdStackCheck *check, const TdUserStack *stack, size_t index) {
    Site *end = site_of(check, stack, index);
    bool is_last = index + 1 == stack->length;
    if (is_last && stack->depth >= USUAL_MAX_STACK)
        return TD_HEALTH_STACKS_TOO_DEEP;
    if (index == 0 || end->code == CODE_JIT)
        return TD_HEALTH_STACKS_WITHOUT_POINTERS;
    switch (frame_of(end)) {
    case FRAME_WITH_POINTER:
        /* The kernel could have gone on. A coroutine's stack ends in one more, void, address. */
        return is_last ? TD_HEALTH_STACKS_TOO_DEEP : WHOLE;
    case FRAME_WITHOUT_POINTER:
        return passes_for_entry(check, stack, index) ? WHOLE : TD_HEALTH_STACKS_WITHOUT_POINTERS;
    default:
        return may_hold_libc(check, end) ||
                       frame_of(site_of(check, stack, index - 1)) != FRAME_WITHOUT_POINTER
                   ? WHOLE
                   : TD_HEALTH_STACKS_WITHOUT_POINTERS;
    }
}

static bool is_in_main(TdStackCheck *check, TdLocation at) {
    TdExtent *known = g_hash_table_lookup(check->mains, at.binary);
    if (!known) {
        TdExtent extents[TD_MOST_EXTENTS];
        uint64_t address =
            td_is_library_path(td_binary_path(at.binary)) ? 0 : td_binary_main(at.binary);
        g_hash_table_insert(check->mains, at.binary, known = g_new0(TdExtent, 1));
        if (address && td_binary_extents(at.binary, address, extents) &&
            td_binary_offset_of(at.binary, extents->address, &known->address))
            known->size = extents->size;
    }
    return at.offset - known->address < known->size;
}

/* `index` is that of the outermost address that lies in code. */
static TdHealth judge(TdStackCheck *check, const TdUserStack *stack, size_t index) {
    Site *end = locate(check, stack, index);
    /* Without frame pointers most stacks are a leaf alone, and naming each one would double the
     * work of a report. Other entry points take next to no time of their own. */
    if (index == 0 && !stack->unwound && !check->from_branches && end->code == CODE_OTHER &&
        stack->depth < USUAL_MAX_STACK)
        return is_in_main(check, end->location) ? WHOLE : TD_HEALTH_STACKS_WITHOUT_POINTERS;
    end = site_of(check, stack, index);
    if (end->name == NAME_ENTRY || end->name == NAME_GO_RUNTIME ||
        (end->code == CODE_THREAD_LIBRARY && !stack->main_thread && !stack->unwound) ||
        (index > 0 && frame_of(end) == FRAME_OUTERMOST))
        return WHOLE;
    if (check->from_branches)
        return TD_HEALTH_STACKS_PAST_BRANCHES;
    return stack->unwound ? judge_unwound(end, index) : judge_chain(check, stack, index);
}

/* A function that leaves the frame pointer alone does not end the chain, but hides its caller. That
 * matters where the caller is not the runtime's. */
static bool has_gap(TdStackCheck *check, const TdUserStack *stack, size_t end) {
    if (site_of(check, stack, end)->name == NAME_GO_RUNTIME)
        return false;
    for (size_t index = stack->leaf_has_caller; index < end; index++) {
        Site *site = site_of(check, stack, index);
        if (site->name == NAME_ENTRY || (site->code == CODE_THREAD_LIBRARY && !stack->main_thread))
            return false;
        if (frame_of(site) == FRAME_WITHOUT_POINTER)
            return index == 0 || index + 1 < end || site->name != NAME_NONE ||
                   !may_hold_libc(check, site);
    }
    return false;
}

static void search_now_and_then(TdStackCheck *check, const TdUserStack *stack, size_t end) {
    if (check->until_search-- > 0)
        return;
    uint64_t stride = UINT64_C(1) << MIN(check->searches / SEARCHES_PER_STRIDE, 16);
    check->searches++;
    /* Events take turns, so an even stride could meet the same one each time. */
    check->until_search = (stride | 1) - 1;
    if (has_gap(check, stack, end))
        check->sums[TD_HEALTH_STACKS_WITH_GAPS] += stride | 1;
}

/* Past its true end, a chain may come upon a pointer to a function, as in a table of methods. */
static bool is_wild(TdStackCheck *check, const TdUserStack *stack, size_t index) {
    const Site *site = site_of(check, stack, index);
    return site->code == CODE_UNMAPPED || (site->name != NAME_ENTRY && index > 1 &&
                                           site_of(check, stack, index - 1)->code == CODE_UNMAPPED);
}

bool td_stack_check_add(TdStackCheck *check, const TdUserStack *stack) {
    size_t end = stack->length ? stack->length - 1 : 0;
    while (end > 0 && is_wild(check, stack, end))
        end--;
    TdHealth fault = stack->length    ? judge(check, stack, end)
                     : stack->unwound ? TD_HEALTH_STACKS_WITHOUT_RULES
                                      : WHOLE;
    check->sums[TD_HEALTH_STACKS_CHECKED]++;
    if (fault != WHOLE)
        check->sums[fault]++;
    else if (stack->length && !stack->unwound && !check->from_branches)
        search_now_and_then(check, stack, end);
    return fault != WHOLE;
}

void td_stack_check_finish(const TdStackCheck *check, TdProfile *profile) {
    for (TdHealth sum = 0; sum < TD_N_HEALTH; sum++)
        profile->health[sum] += check->sums[sum];
}
