#include "record/call_graph.h"

#include "base/file.h"
#include "base/notice.h"
#include "record/frames.h"
#include "record/programs.h"
#include "record/tool.h"

#include <string.h>

enum {
    LARGEST_COPY = 65528, /* a record's size has 16 bits */
    LARGEST_MAPS = 1 << 24,
};

typedef struct {
    GHashTable *seen; /* of paths */
    size_t n_surveyed;
    char *omitter; /* the name of the first binary without frame pointers */
    uint64_t large_frame;
} Inspection;

/* Every program has these, and most spend little time in them. libstdc++ brings libm with it. */
static bool is_runtime(const char *path, const TdFrameSurvey *program) {
    const char *name = td_base_name(path);
    return g_regex_match_simple("^(ld|lib(c|dl|gcc_s|pthread|resolv|rt|stdc\\+\\+|util))[-.].*so",
                                name, G_REGEX_RAW, 0) ||
           (!program->calls_libm && g_regex_match_simple("^libm[-.]", name, G_REGEX_RAW, 0));
}

static bool inspect_binary(Inspection *found, const char *path, TdFrameSurvey *survey) {
    if (!g_hash_table_add(found->seen, g_strdup(path)) || !td_survey_frames(path, survey))
        return false;
    found->n_surveyed++;
    if (survey->omits_pointers && !found->omitter)
        found->omitter = g_path_get_basename(path);
    return true;
}

/* The pattern's group finds a path in each line. */
static void inspect_libraries(Inspection *found, const char *listing, const char *pattern,
                              const TdFrameSurvey *program) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, listing ? listing : "", 0, &match);
         g_match_info_matches(match) && !found->omitter; g_match_info_next(match, NULL)) {
        g_autofree char *path = g_match_info_fetch(match, 1);
        if (!is_runtime(path, program))
            inspect_binary(found, path, &(TdFrameSurvey){0});
    }
}

/* `maps` is NULL unless the program is running. */
static void inspect_program(Inspection *found, const char *path, const char *maps) {
    TdFrameSurvey program;
    if (!inspect_binary(found, path, &program))
        return;
    found->large_frame = MAX(found->large_frame, program.large_frame);
    /* Compiled code has no unwinding rules there, so DWARF would only cut its stacks short. */
    bool is_jit = g_regex_match_simple("/(java|node|nodejs|dotnet)$", path, G_REGEX_RAW, 0);
    if (found->omitter || !program.is_dynamic || is_jit)
        return;
    g_autofree char *linked = maps ? NULL : td_tool_output((const char *[]){"ldd", path, NULL});
    inspect_libraries(found, maps ? maps : linked,
                      maps ? "^\\S+ r-x[^/\\n]*(/.*)$" : "^\\s(?:\\S+ => )?(.*/.*) \\(0x",
                      &program);
}

static void inspect_processes(Inspection *found, const char *list) {
    g_auto(GStrv) pids = g_strsplit(list, ",", -1);
    for (char **pid = pids; *pid; pid++) {
        g_autofree char *link = g_strdup_printf("/proc/%s/exe", *pid);
        g_autofree char *program = g_file_read_link(link, NULL);
        g_autofree char *maps_path = g_strdup_printf("/proc/%s/maps", *pid);
        g_autofree char *maps = td_read_regular(maps_path, LARGEST_MAPS, NULL, NULL);
        /* The link still leads to a file that was deleted, or is in a container. */
        if (program && maps)
            inspect_program(found, g_file_test(program, G_FILE_TEST_EXISTS) ? program : link, maps);
    }
}

/* False if the command may run programs that were not inspected. */
static bool inspect_command(Inspection *found, const TdCommandOptions *options) {
    const char *first = options->workload ? options->workload[0] : NULL;
    g_autofree char *program = first ? g_find_program_in_path(first) : NULL;
    if (!program || (options->all_cpus && g_str_equal(td_base_name(first), "sleep")))
        return true;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    bool complete = td_find_programs(options->workload, paths);
    for (size_t i = 0; i < paths->len; i++)
        inspect_program(found, paths->pdata[i], NULL);
    return complete;
}

/* Room for one large frame, and half the usual copy for the rest. */
static char *spell_dwarf(uint64_t large_frame) {
    uint64_t size = TD_USUAL_STACK_COPY;
    while (size < large_frame + TD_USUAL_STACK_COPY / 2 && size < LARGEST_COPY)
        size *= 2;
    return size == TD_USUAL_STACK_COPY
               ? g_strdup("dwarf")
               : g_strdup_printf("dwarf,%u", (unsigned)MIN(size, LARGEST_COPY));
}

char *td_choose_call_graph(const TdCommandOptions *options, GPtrArray *notices) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Inspection found = {.seen = seen};
    bool complete = true;
    if (options->pids)
        inspect_processes(&found, options->pids);
    else
        complete = inspect_command(&found, options);

    g_autofree char *omitter = found.omitter;
    if (complete && !omitter) {
        if (options->pids || options->all_cpus || (options->workload && options->workload[0]))
            td_notices_add(notices, "call-graph", "%s",
                           found.n_surveyed
                               ? "Chose --call-graph fp: the program keeps frame pointers."
                               : "Chose --call-graph fp, with no program to inspect. Code without "
                                 "frame pointers needs --call-graph dwarf.");
        return g_strdup("fp");
    }
    char *choice = spell_dwarf(found.large_frame);
    td_notices_add(notices, "call-graph",
                   "Chose --call-graph %s: %s has no frame pointers%s. That writes up to 20 MB a "
                   "second for each busy CPU.",
                   choice, omitter ? omitter : "the command may run code that",
                   strchr(choice, ',') ? ", and some frames are large" : "");
    return choice;
}
