#include "profile/parallel/rules.h"

#include "base/error.h"
#include "base/text.h"
#include "reader/record.h"
#include "symbols/demangle.h"
#include "symbols/made_names.h"

#include <fnmatch.h>
#include <string.h>

#define CALLS "calls:"

enum {
    MOST_BYTES = 1 << 20
};

/* Made from activities.rules. */
extern const char td_built_in_rules[];

static const char *const role_names[TD_N_ROLES + 1] = {
    [TD_ROLE_USEFUL] = "useful",       [TD_ROLE_OPENMP] = "openmp",   [TD_ROLE_MPI] = "mpi",
    [TD_ROLE_POOL] = "pool",           [TD_ROLE_LOCKS] = "locks",     [TD_ROLE_WAIT] = "wait",
    [TD_ROLE_TRANSPORT] = "transport", [TD_ROLE_LIBRARY] = "library", [TD_ROLE_CALLER] = "caller",
    [TD_ROLE_HELPER] = "helper",
};

typedef struct {
    char *text;    /* for fnmatch() */
    char *literal; /* its first plain characters, which are far quicker to look for */
} Pattern;

/* Lists of Pattern. A rule with no binaries is for all, and one with no names or callees is for all
 * their functions. */
typedef struct {
    TdRole role;
    bool demangles; /* that is slow, and the built-in rules do without */
    GArray *names, *callees, *binaries;
} Rule;

struct TdRules {
    GArray *all;
};

static void pattern_clear(void *data) {
    g_free(((Pattern *)data)->text);
    g_free(((Pattern *)data)->literal);
}

static GArray *patterns_new(void) {
    GArray *patterns = g_array_new(FALSE, FALSE, sizeof(Pattern));
    g_array_set_clear_func(patterns, pattern_clear);
    return patterns;
}

static void add_pattern(GArray *patterns, const char *text) {
    /* Names have brackets of their own. */
    GString *escaped = g_string_new(text);
    g_string_replace(escaped, "[", "\\[", 0);
    const char *plain = text + strspn(text, "*?");
    Pattern pattern = {g_string_free(escaped, FALSE), g_strndup(plain, strcspn(plain, "*?\\"))};
    g_array_append_val(patterns, pattern);
}

static bool any_matches(const GArray *patterns, const char *text) {
    for (size_t i = 0; i < patterns->len; i++) {
        const Pattern *pattern = &g_array_index(patterns, Pattern, i);
        bool begins_otherwise =
            pattern->text[0] == pattern->literal[0] && pattern->literal[0] != text[0];
        if (!begins_otherwise && strstr(text, pattern->literal) &&
            fnmatch(pattern->text, text, 0) == 0)
            return true;
    }
    return false;
}

static void rule_clear(void *data) {
    Rule *rule = data;
    g_array_unref(rule->names);
    g_array_unref(rule->callees);
    g_array_unref(rule->binaries);
}

static bool read_role(char *word, TdRole *role, GError **error) {
    g_strchomp(g_strdelimit(word, ":", ' '));
    for (*role = 0; *role < TD_N_ROLES; (*role)++)
        if (g_ascii_strcasecmp(word, role_names[*role]) == 0)
            return true;
    g_autofree char *shown = td_printable(word), *listed = g_strjoinv(" ", (char **)role_names);
    return td_fail(error, TD_ERROR_MALFORMED,
                   "a rule cannot begin with \"%.40s\"; the roles are %s", shown, listed);
}

static bool read_rule(TdRules *rules, char *line, bool demangles, GError **error) {
    static const char separators[] = " \t,;\"'";
    line[strcspn(line, "#")] = '\0';
    char *rest = NULL, *word = strtok_r(line, separators, &rest);
    TdRole role = TD_ROLE_USEFUL;
    if (!word || !read_role(word, &role, error))
        return !word;
    Rule rule = {role, demangles, patterns_new(), patterns_new(), patterns_new()};
    g_array_append_val(rules->all, rule);
    bool in_binaries = false;
    while ((word = strtok_r(NULL, separators, &rest))) {
        if (!in_binaries && g_ascii_strcasecmp(word, "in") == 0)
            in_binaries = true;
        else if (in_binaries)
            add_pattern(rule.binaries, td_base_name(word));
        else if (g_ascii_strncasecmp(word, CALLS, strlen(CALLS)) == 0)
            add_pattern(rule.callees, word + strlen(CALLS));
        else if (strstr(word, ".so") && !strstr(word, "+0x"))
            return td_fail(error, TD_ERROR_MALFORMED, "the word \"in\" must come before a binary");
        else
            add_pattern(rule.names, word);
    }
    if (in_binaries ? rule.binaries->len == 0 : rule.names->len + rule.callees->len == 0)
        return td_fail(error, TD_ERROR_MALFORMED, "the rule names no %s",
                       in_binaries ? "binary" : "function, thread or binary");
    return role != TD_ROLE_HELPER || !in_binaries ||
           td_fail(error, TD_ERROR_MALFORMED, "helpers go by the names of threads, not binaries");
}

/* `path` is NULL for the built-in rules. */
static bool read_rules(TdRules *rules, const char *text, const char *path, GError **error) {
    g_auto(GStrv) lines = g_strsplit_set(text + td_byte_order_mark(text), "\r\n", -1);
    const char *separator = text + td_byte_order_mark(text);
    for (size_t i = 0, number = 1; lines[i]; i++, separator++) {
        separator += strlen(lines[i]);
        if (!read_rule(rules, lines[i], path != NULL, error)) {
            g_prefix_error(error, "%s:%zu: ", path, number);
            return false;
        }
        number += !g_str_has_prefix(separator, "\r\n");
    }
    return true;
}

static bool read_file(TdRules *rules, const char *path, GError **error) {
    size_t length = 0;
    g_autofree char *text = td_read_regular(path, MOST_BYTES, &length, error);
    if (text && !g_utf8_validate(text, (gssize)length, NULL))
        return td_fail(error, TD_ERROR_MALFORMED, "%s: rules must be text in UTF-8", path);
    return text && read_rules(rules, text, path, error);
}

TdRules *td_rules_new(char *const *paths, GError **error) {
    g_autoptr(TdRules) rules = g_new(TdRules, 1);
    rules->all = g_array_new(FALSE, FALSE, sizeof(Rule));
    g_array_set_clear_func(rules->all, rule_clear);
    for (; paths && *paths; paths++)
        if (!read_file(rules, *paths, error))
            return NULL;
    return read_rules(rules, td_built_in_rules, NULL, error) ? g_steal_pointer(&rules) : NULL;
}

void td_rules_free(TdRules *rules) {
    if (rules)
        g_array_unref(rules->all);
    g_free(rules);
}

bool td_rules_name_helper(const TdRules *rules, const char *comm) {
    for (size_t i = 0; comm && i < rules->all->len; i++) {
        const Rule *rule = &g_array_index(rules->all, Rule, i);
        if (rule->role == TD_ROLE_HELPER && any_matches(rule->names, comm))
            return true;
    }
    return false;
}

static bool concerns(const Rule *rule, const char *path) {
    return rule->role != TD_ROLE_HELPER &&
           (rule->binaries->len == 0 || any_matches(rule->binaries, td_base_name(path)));
}

static bool is_for_all_functions(const Rule *rule) {
    return rule->names->len + rule->callees->len == 0;
}

TdRole td_binary_role(const TdRules *rules, const char *path) {
    for (size_t i = 0; i < rules->all->len; i++) {
        const Rule *rule = &g_array_index(rules->all, Rule, i);
        if (is_for_all_functions(rule) && concerns(rule, path))
            return rule->role;
    }
    return TD_ROLE_USEFUL;
}

struct TdRoleFinder {
    const TdRules *rules;
    TdBodies *bodies;
    GHashTable *by_binary; /* arrays of the rules that concern each */
};

TdRoleFinder *td_role_finder_new(const TdRules *rules, TdBodies *bodies) {
    TdRoleFinder *finder = g_new(TdRoleFinder, 1);
    *finder = (TdRoleFinder){
        rules, bodies, g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref)};
    return finder;
}

void td_role_finder_free(TdRoleFinder *finder) {
    g_hash_table_unref(finder->by_binary);
    g_free(finder);
}

static const GPtrArray *rules_of(TdRoleFinder *finder, TdBinary *binary) {
    GPtrArray *own = g_hash_table_lookup(finder->by_binary, binary);
    if (own)
        return own;
    own = g_ptr_array_new();
    for (size_t i = 0; i < finder->rules->all->len; i++)
        if (concerns(&g_array_index(finder->rules->all, Rule, i), td_binary_path(binary)))
            g_ptr_array_add(own, &g_array_index(finder->rules->all, Rule, i));
    g_hash_table_insert(finder->by_binary, binary, own);
    return own;
}

static bool calls_any(TdRoleFinder *finder, TdLocation location, const GArray *callees) {
    const TdBody *body = td_body_at(finder->bodies, location, &(uint32_t){0});
    for (uint32_t i = 0; body && i < body->code->n_instructions; i++) {
        const TdInstruction *call = &body->code->instructions[i];
        uint64_t offset = 0;
        TdSourceFrame callee = {0};
        if (call->flow != TD_FLOW_CALL || !call->direct ||
            !td_binary_offset_of(body->binary, call->target, &offset))
            continue;
        td_binary_resolve(body->binary, offset, 0, &callee, 1);
        g_autofree char *name =
            callee.symbol ? g_strndup(callee.symbol, strcspn(callee.symbol, "@")) : NULL;
        if (name && any_matches(callees, name))
            return true;
    }
    return false;
}

TdRole td_find_role(TdRoleFinder *finder, TdLocation location, const char *symbol) {
    /* A JIT's code or, as a caller, what a broken stack made up. */
    if (!location.binary)
        return location.offset == TD_MODE_KERNEL ? TD_ROLE_CALLER : TD_ROLE_LIBRARY;
    const GPtrArray *rules = rules_of(finder, location.binary);
    g_autofree char *demangled = NULL;
    for (size_t i = 0; i < rules->len; i++) {
        const Rule *rule = rules->pdata[i];
        if (rule->demangles && symbol && !demangled)
            demangled = td_demangle(symbol, false);
        if (is_for_all_functions(rule) || (symbol && any_matches(rule->names, symbol)) ||
            (rule->demangles && symbol && any_matches(rule->names, demangled)) ||
            (rule->callees->len && td_symbol_address(symbol, td_binary_path(location.binary)) &&
             calls_any(finder, location, rule->callees)))
            return rule->role;
    }
    return TD_ROLE_USEFUL;
}
