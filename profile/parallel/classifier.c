#include "profile/parallel/classifier.h"

enum {
    /* So many samples in a row may take their activity from the one before. A loop around a system
     * call is seen in its own code more often than that. */
    MOST_CARRIED = 32
};

/* What the frames so far amount to. */
typedef enum {
    UNKNOWN,
    IN_LIBRARY, /* with no known caller, as are the next two */
    IN_TRANSPORT,
    IN_WAIT,
    IN_PROGRAM,
    IN_OPENMP, /* which may call the program's work, as a pool may */
    IN_POOL,
    IN_OPENMP_LOCK,
    IN_MPI,
    IN_LOCKS,
    N_CONTEXTS,
} Context;

typedef struct {
    TdActivity runtime; /* the last that the thread was seen in; useful if none */
    TdActivity last;
    uint32_t carried;
} Thread;

struct TdClassifier {
    GArray *threads;
    GByteArray *path; /* the context after each caller of the last chain */
    uint8_t chains[TD_N_CHAINS];
};

TdClassifier *td_classifier_new(void) {
    TdClassifier *classifier = g_new0(TdClassifier, 1);
    classifier->threads = g_array_new(FALSE, TRUE, sizeof(Thread));
    classifier->path = g_byte_array_append(g_byte_array_new(), &(uint8_t){UNKNOWN}, 1);
    return classifier;
}

void td_classifier_free(TdClassifier *classifier) {
    g_array_unref(classifier->threads);
    g_byte_array_unref(classifier->path);
    g_free(classifier);
}

static Context enter_lock(Context caller) {
    return caller == IN_OPENMP || caller == IN_OPENMP_LOCK ? IN_OPENMP_LOCK
           : caller == IN_MPI                              ? IN_MPI
                                                           : IN_LOCKS;
}

/* A function without a frame pointer hides its caller, so memcpy() that seems to be called by
 * OpenMP was called by the program. */
static Context enter_library(Context caller) {
    return caller == IN_OPENMP || caller == IN_POOL ? IN_PROGRAM : MAX(caller, IN_LIBRARY);
}

static inline Context enter(Context caller, TdRole role) {
    switch (role) {
    case TD_ROLE_OPENMP:
        return IN_OPENMP;
    case TD_ROLE_MPI:
        return IN_MPI;
    case TD_ROLE_POOL:
        return IN_POOL;
    case TD_ROLE_LOCKS:
        return enter_lock(caller);
    case TD_ROLE_WAIT:
        return caller <= IN_WAIT ? IN_WAIT : enter_lock(caller);
    case TD_ROLE_TRANSPORT:
        return caller <= IN_TRANSPORT ? IN_TRANSPORT : enter_library(caller);
    case TD_ROLE_LIBRARY:
        return enter_library(caller);
    case TD_ROLE_CALLER:
        return caller;
    default:
        return IN_PROGRAM;
    }
}

void td_classify_callers(TdClassifier *classifier, const TdCallersMessage *callers) {
    size_t length = 1 + callers->n_shared + callers->n_fresh;
    if (length > classifier->path->len)
        g_byte_array_set_size(classifier->path, length);
    uint8_t *context = classifier->path->data + callers->n_shared;
    for (uint32_t i = 0; i < callers->n_fresh; i++, context++)
        context[1] = enter(*context, callers->fresh[i].place->role);
    classifier->chains[callers->number] = *context;
}

static TdActivity decide(Thread *thread, Context context) {
    switch (context) {
    case UNKNOWN:
        return thread->carried <= MOST_CARRIED ? thread->last : TD_USEFUL;
    case IN_TRANSPORT:
        return thread->runtime == TD_IN_MPI ? TD_IN_MPI : TD_USEFUL;
    case IN_WAIT:
        return thread->runtime == TD_USEFUL ? TD_IN_LOCKS : thread->runtime;
    case IN_OPENMP:
    case IN_OPENMP_LOCK:
        return thread->runtime = TD_IN_OPENMP;
    case IN_POOL:
        return thread->runtime = TD_IN_LOCKS;
    case IN_MPI:
        return thread->runtime = TD_IN_MPI;
    case IN_LOCKS:
        return TD_IN_LOCKS;
    default:
        return TD_USEFUL;
    }
}

TdActivity td_classify_window(TdClassifier *classifier, const TdWindowMessage *window) {
    if (window->task >= classifier->threads->len)
        g_array_set_size(classifier->threads, window->task + 1);
    Thread *thread = &g_array_index(classifier->threads, Thread, window->task);
    TdRole role = window->leaf.place->role;
    bool has_callers = window->callers_matter && window->callers != TD_NONE;
    Context context = enter(has_callers ? classifier->chains[window->callers] : UNKNOWN, role);
    thread->carried = context == UNKNOWN ? thread->carried + 1 : 0;
    TdActivity activity = decide(thread, context);
    /* Most locks are taken without a system call. */
    thread->last = role == TD_ROLE_LOCKS ? TD_USEFUL : activity;
    return activity;
}

struct TdCallerGate {
    const TdRules *rules;
    GHashTable *roles; /* by path */
    TdIndex of_binary; /* roles too */
    TdIndex processes; /* those with threads or a runtime */
};

TdCallerGate *td_caller_gate_new(const TdRules *rules) {
    TdCallerGate *gate = g_new0(TdCallerGate, 1);
    gate->rules = rules;
    gate->roles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return gate;
}

void td_caller_gate_free(TdCallerGate *gate) {
    g_hash_table_unref(gate->roles);
    td_index_clear(&gate->of_binary);
    td_index_clear(&gate->processes);
    g_free(gate);
}

static TdRole role_of_path(TdCallerGate *gate, const char *path) {
    void *role = NULL;
    if (!g_hash_table_lookup_extended(gate->roles, path, NULL, &role)) {
        role = GUINT_TO_POINTER(td_binary_role(gate->rules, path));
        g_hash_table_insert(gate->roles, g_strdup(path), role);
    }
    return GPOINTER_TO_UINT(role);
}

static bool is_runtime(TdRole role) {
    return role >= TD_ROLE_OPENMP && role <= TD_ROLE_WAIT;
}

void td_caller_gate_observe(TdCallerGate *gate, const TdRecord *record) {
    if (record->pid != record->tid || (record->type == TD_RECORD_MMAP && record->mmap.executable &&
                                       is_runtime(role_of_path(gate, record->mmap.path))))
        td_index_set(&gate->processes, (uint32_t)record->pid, 0);
}

bool td_callers_matter(TdCallerGate *gate, const TdRecord *sample, TdLocation leaf) {
    if (sample->pid == sample->tid &&
        td_index_get(&gate->processes, (uint32_t)sample->pid) == TD_NONE)
        return false;
    if (!leaf.binary)
        return leaf.offset == TD_MODE_KERNEL;
    uint32_t role = td_index_get(&gate->of_binary, (uintptr_t)leaf.binary);
    if (role == TD_NONE) {
        role = role_of_path(gate, td_binary_path(leaf.binary));
        td_index_set(&gate->of_binary, (uintptr_t)leaf.binary, role);
    }
    return role >= TD_ROLE_LOCKS;
}
