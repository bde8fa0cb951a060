#include "reader/metadata/command_line.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* The options that take the next word, unless a value is attached. */
typedef struct {
    const char *letters;
    const char *optional_letters; /* these take only an attached value */
    const char *task_letters;     /* these attach to running tasks */
    const char *names;            /* between spaces */
} Syntax;

#define SHARED_NAMES " event filter pid tid cpu output cgroup delay uid pfm-events control "

static const char record_names[] =
    SHARED_NAMES "realtime count freq mmap-pages mmap-flush call-graph branch-filter clockid "
                 "proc-map-timeout clang-path clang-opt vmlinux switch-output-event "
                 "switch-max-files affinity max-size num-thread-synthesize synth setup-filter "
                 "off-cpu-thresh ldlat type ";

static const Syntax record_syntax = {"eptrCcoFmGDujk", "ISz", "ptu", record_names};

/* These pass their options on to perf record, but for some letters that they have taken over. */
static const Syntax mem_syntax = {"etrCcoFmGujk", "ISz", "u", record_names};
static const Syntax c2c_syntax = {"eptrCcoFmGDjl", "ISz", "pt", record_names};

static const Syntax stat_syntax = {
    "eptbrCxGoIDM",
    "",
    "pt",
    SHARED_NAMES "bpf-prog bpf-attr-map repeat field-separator for-each-cgroup log-fd pre post "
                 "interval-print interval-count timeout td-level metrics cputype pmu-filter ",
};

static const Syntax simpleperf_syntax = {
    "eptcfojm",
    "",
    "pt",
    " app call-graph clockid cpu duration symfs size-limit cpu-percent user-buffer-size "
    "callchain-joiner-min-matching-nodes add-counter tp-filter ",
};

typedef struct {
    const Syntax *syntax;
    bool cpus;
    bool tasks;
    bool some_cpus;
} Parser;

/* Both give the number of further words that the option takes. */

static int parse_letters(Parser *parser, const char *letters) {
    for (; *letters && !strchr(parser->syntax->optional_letters, *letters); letters++) {
        parser->cpus |= *letters == 'a' || *letters == 'C';
        parser->tasks |= strchr(parser->syntax->task_letters, *letters) != NULL;
        parser->some_cpus |= *letters == 'C';
        if (strchr(parser->syntax->letters, *letters))
            return letters[1] == '\0';
    }
    return 0;
}

static int parse_name(Parser *parser, const char *option) {
    size_t length = strcspn(option, "=");
    g_autofree char *name = g_strdup_printf(" %.*s ", (int)length, option);
    parser->some_cpus |= g_str_equal(name, " cpu ") && parser->syntax != &simpleperf_syntax;
    parser->cpus |= g_str_equal(name, " all-cpus ") || parser->some_cpus;
    parser->tasks |= strstr(" pid tid uid app ", name) != NULL;
    if (option[length])
        return 0;
    if (strstr(parser->syntax->names, name))
        return 1;
    /* perf takes any unambiguous start of a name, but these are names in their own right. */
    if (strstr(" switch-output off-cpu ", name))
        return 0;
    name[length + 1] = '\0';
    return strstr(parser->syntax->names, name) != NULL;
}

/* Gives the first word that is neither an option nor the value of one. */
static char **skip_options(Parser *parser, char **word) {
    for (; *word && (*word)[0] == '-'; word++) {
        if (g_str_equal(*word, "--")) {
            if (!word[1] || word[1][0] != '-')
                return word + 1;
            /* What perf mem and perf c2c leave alone is perf record's own. */
            parser->syntax = &record_syntax;
            continue;
        }
        int taken =
            (*word)[1] == '-' ? parse_name(parser, *word + 2) : parse_letters(parser, *word + 1);
        if (word[1])
            word += taken;
    }
    return word;
}

/* `record` is the subcommand, among `words`. */
static const Syntax *syntax_of(char **words, char **record) {
    for (char **word = words; word < record; word++) {
        if (g_str_equal(*word, "mem"))
            return &mem_syntax;
        if (g_str_equal(*word, "c2c"))
            return &c2c_syntax;
    }
    return strstr(words[0], "simpleperf") ? &simpleperf_syntax : &record_syntax;
}

TdTarget td_parse_command_line(char **words, char ***workload) {
    *workload = NULL;
    char **word = words;
    while (word && *word && !g_str_equal(*word, "record") && !g_str_equal(*word, "stat"))
        word++;
    if (!word || !*word)
        return TD_TARGET_UNKNOWN;

    Parser parser = {.syntax = syntax_of(words, word)};
    if (g_str_equal(*word, "stat")) { /* its options may stand on both sides of "record" */
        parser.syntax = &stat_syntax;
        word = skip_options(&parser, word + 1);
    }
    if (*word)
        word = skip_options(&parser, word + 1);
    if (*word)
        *workload = word;
    if (parser.tasks)
        return TD_TARGET_TASKS;
    if (parser.cpus)
        return parser.some_cpus ? TD_TARGET_SOME_CPUS : TD_TARGET_CPUS;
    return *workload ? TD_TARGET_COMMAND : TD_TARGET_UNKNOWN;
}
