#include "reader/stat/stat_row.h"

#include <string.h>

typedef enum {
    TIME,
    PLACE,
    TAIL,
    PERCENT,
    COUNT,
    DAMAGED,
    OVERLONG,
    NO_COUNT,
    PERF_EVENT,
    N_PATTERNS,
} Pattern;

#define NUMBER "\\d+(?:[.,]\\d+)?"

static const char *const PATTERNS[N_PATTERNS] = {
    [TIME] = "(?<![\\d.,])\\d+[.,]\\d{9}(?: ++|$)(?!seconds|\\+-)",
    /* A thread's name has 15 bytes, and may have spaces. */
    [PLACE] =
        "^(?:(?<place>CPU ?\\d+)|(?<place>[SN]\\d+(?:-[A-Z]+\\d+)*)(?: +\\d+(?= +[\\d<]| *$))?|"
        "(?<place>(?![\\d.,' ]+ [a-z])\\S.{0,15}-\\d+)(?= +[\\d<]| *$))(?: +|$)",
    /* People add remarks and arrows. */
    [TAIL] = "(?:^| )(?:(?<perfs># *-?(?:\\d|nan|inf)|\\( *\\+-|[(\\[] *" NUMBER
             "(?:%[)\\]]|x scaled)|\\(scaled from)|#|//|<[-=<])",
    [PERCENT] = "[(\\[](?:scaled from)? *(?<percent>" NUMBER ")%[)\\]]",
    [COUNT] = "^(?<value><not (?:counted|supported)>|\\d(?:[\\d.,'_]| (?=\\d))*+)(?<gap> +)"
              "(?<first>raw 0x\\S+|[A-Za-z%']\\S*)(?: +(?<second>raw 0x\\S+|[^\\s(\\[]\\S*))?"
              "(?<msec> +\\(msec\\))?(?<pmu> \\[\\w+\\]\\S*)?(?: +(?<cgroup>\\S+))?$",
    [DAMAGED] = "^(?:(?<value>\\S+(?: \\S*\\d\\S*)*|<.*>) +)?"
                "(?:msec +|ns +)?(?<event>[A-Za-z]\\S*)(?: \\(msec\\))?$",
    [OVERLONG] = "^\\d[\\d.,' ]*(?:  | msec )(?<event>\\S+) ",
    /* Times, the lines of --table, and the names of groups of metrics. */
    [NO_COUNT] = "^(?:" NUMBER " +(?:seconds (?:user|sys)|\\([-+]" NUMBER "\\))|"
                 "(?:Topdown|Pipeline|Default)\\w*(?: \\(\\w+\\))?)$",
    [PERF_EVENT] =
        "^(?:(?:(?:cpu-|ref-|bus-)?cycles|instructions|branches|slots|faults|cs|duration_time|"
        "(?:task|cpu)-clock(?:-msecs)?|context-switches|cpu-migrations|r[0-9a-f]{3,16}|"
        "(?:branch|cache|topdown|stalled|L1|LLC|[di]TLB)-[\\w-]+|(?:page|minor|major)-faults|"
        "[a-z]\\w*_\\w+\\.\\w{3}[\\w.]*|topdown\\.\\w+|(?:stall|inst|op|cpu|ex|de|ls)_\\w+)"
        "(?::\\w+)*|[\\w.]+/[^/]+/[a-z]{0,4})$",
};

static GRegex *regex(Pattern pattern) {
    static GRegex *compiled[N_PATTERNS];
    if (g_once_init_enter(&compiled[pattern]))
        g_once_init_leave(&compiled[pattern],
                          g_regex_new(PATTERNS[pattern],
                                      G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_DUPNAMES, 0, NULL));
    return compiled[pattern];
}

/* NULL if it does not match. */
static GMatchInfo *find(Pattern pattern, const char *text) {
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex(pattern), text, 0, &match) ? g_steal_pointer(&match) : NULL;
}

static bool matches(Pattern pattern, const char *text) {
    return g_regex_match(regex(pattern), text, 0, NULL);
}

/* NULL if it is absent. */
static char *part(const GMatchInfo *match, const char *name) {
    g_autofree char *text = match ? g_match_info_fetch_named(match, name) : NULL;
    return text && *text ? g_steal_pointer(&text) : NULL;
}

static size_t part_length(const GMatchInfo *match, const char *name) {
    g_autofree char *text = part(match, name);
    return text ? strlen(text) : 0;
}

static int start_of(const GMatchInfo *match) {
    int start = 0;
    g_match_info_fetch_pos(match, 0, &start, NULL);
    return start;
}

static int end_of(const GMatchInfo *match) {
    int end = 0;
    g_match_info_fetch_pos(match, 0, NULL, &end);
    return end;
}

const char *td_stat_row_find_time(const char *line) {
    g_autoptr(GMatchInfo) time = find(TIME, line);
    return time ? line + start_of(time) : NULL;
}

static const char *take_time(const char *text, TdStatFields *fields) {
    g_autoptr(GMatchInfo) time = find(TIME, text);
    if (!time || start_of(time) > 0)
        return text;
    fields->time = g_strndup(text, strcspn(text, " "));
    return text + end_of(time);
}

static const char *take_place(const char *text, TdStatFields *fields) {
    g_autoptr(GMatchInfo) place = find(PLACE, text);
    if (!place)
        return text;
    fields->place = part(place, "place");
    /* An event that sums a core's threads names the core, and gives no number of CPUs. */
    text += strstr(text, "percore") && *text == 'S' ? (int)strlen(fields->place) : end_of(place);
    return text + strspn(text, " ");
}

static bool is_word(const char *text) {
    return !strpbrk(text, TD_DIGITS "-_.:/");
}

/* Two words are a unit and an event, or an event and a cgroup. False if they are neither. */
static bool take_words(const GMatchInfo *count, const char *text, TdStatFields *fields) {
    g_autofree char *first = part(count, "first");
    g_autofree char *second = part(count, "second");
    g_autofree char *pmu = part(count, "pmu");
    fields->cgroup = part(count, "cgroup");
    bool has_unit = second && (td_is_stat_unit(first) ||
                               (part_length(count, "gap") == 1 && strstr(text, "  ") &&
                                is_word(first) && !matches(PERF_EVENT, first) && *second != '/'));
    if (second && !has_unit) {
        if (fields->cgroup)
            return false;
        fields->cgroup = g_strdup(second);
    }
    const char *event = has_unit ? second : first;
    fields->event = g_strconcat(event, pmu, NULL);
    fields->unit = g_strdup(has_unit ? first : part_length(count, "msec") ? "msec" : "");
    if (g_str_has_suffix(fields->event, "-clock-msecs")) { /* until Linux 2.6.39 */
        *strrchr(fields->event, '-') = '\0';
        g_free(fields->unit);
        fields->unit = g_strdup("msec");
    }
    return !td_is_stat_unit(event) && !g_str_has_suffix(event, ":") &&
           (!fields->cgroup || *fields->cgroup == '/' || strstr(text, "  "));
}

static bool names_perf_event(const GMatchInfo *match) {
    g_autofree char *event = part(match, "event");
    return event && matches(PERF_EVENT, event);
}

/* Whether text that is no count was one, and so must not be skipped. */
static bool is_damaged(const char *text, bool commented, bool timed) {
    g_autoptr(GMatchInfo) damaged = find(DAMAGED, text);
    g_autoptr(GMatchInfo) overlong = find(OVERLONG, text);
    if (g_ascii_isdigit(*text))
        return commented || names_perf_event(damaged) || names_perf_event(overlong);
    return names_perf_event(damaged) &&
           (commented || timed || strstr(text, "  ") || !strchr(text, ' '));
}

static TdStatRowKind take_count(const char *text, bool commented, TdStatFields *fields) {
    g_autoptr(GMatchInfo) count = find(COUNT, text);
    if (!count || !take_words(count, text, fields)) {
        fields->value = g_strdup(text);
        return is_damaged(text, commented, fields->time) ? TD_ROW_DAMAGED
               : commented                               ? TD_ROW_NOTHING
                                                         : TD_ROW_TEXT;
    }
    fields->value = part(count, "value");
    if (commented || *fields->value == '<' || matches(PERF_EVENT, fields->event))
        return TD_ROW_CERTAIN;
    if (part_length(count, "gap") > 1 || *fields->unit)
        return TD_ROW_ALIGNED;
    return is_word(fields->event) && !fields->time ? TD_ROW_TEXT : TD_ROW_PLAIN;
}

TdStatRowKind td_stat_row_split(const char *line, TdStatFields *fields) {
    g_autoptr(GMatchInfo) tail = find(TAIL, line);
    g_autofree char *head = g_strndup(line, tail ? (size_t)start_of(tail) : strlen(line));
    g_autoptr(GMatchInfo) percent = tail ? find(PERCENT, line + start_of(tail)) : NULL;
    fields->percent = part(percent, "percent");
    const char *text = take_place(take_time(g_strchomp(head), fields), fields);
    if (!*text)
        return tail ? TD_ROW_METRIC : TD_ROW_NOTHING;
    if (matches(NO_COUNT, text))
        return TD_ROW_NOTHING;
    return take_count(text, part_length(tail, "perfs") > 0, fields);
}
