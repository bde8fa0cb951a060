#include "render/memory/words.h"

#include "render/common/names.h"

#include <math.h>

enum {
    MOST_LISTED = 4 /* offsets or variables, in a sentence */
};

/* In percent: from here, the TLB is worth a sentence. */
static const double least_tlb_misses = 20;

/* Caches are blue, this node's memory is orange and other nodes are purple, each darker as it is
 * farther. Levels that one CPU tells apart have different patterns. */
static const struct {
    const char *title;
    TdSwatch swatch;
} levels[TD_N_LEVELS] = {
    [TD_LEVEL_UNKNOWN] = {"Unknown", {0xC8CCD0, TD_PATTERN_FAINT}},
    [TD_LEVEL_L0] = {"L0", {0xE3F0FA, TD_PATTERN_FAINT}},
    [TD_LEVEL_L1] = {"L1", {0xC6E2F5, TD_PATTERN_PLAIN}},
    [TD_LEVEL_FILL_BUFFER] = {"Fill buffer", {0x7FD1B9, TD_PATTERN_FALLING}},
    [TD_LEVEL_L2] = {"L2", {0x56B4E9, TD_PATTERN_RISING}},
    [TD_LEVEL_L2_FILL_BUFFER] = {"L2 fill buffer", {0x009E73, TD_PATTERN_FALLING}},
    [TD_LEVEL_L3] = {"L3", {0x0072B2, TD_PATTERN_UPRIGHT}},
    [TD_LEVEL_OTHER_CACHE] = {"Other cache", {0x1B3F66, TD_PATTERN_FALLING}},
    [TD_LEVEL_L4] = {"L4", {0x1B5E66, TD_PATTERN_RISING}},
    [TD_LEVEL_MEMORY_CACHE] = {"Memory cache", {0xF0E442, TD_PATTERN_LEVEL}},
    [TD_LEVEL_DRAM] = {"DRAM", {0xD55E00, TD_PATTERN_SOLID}},
    [TD_LEVEL_PMEM] = {"PMEM", {0x8C3B00, TD_PATTERN_RISING}},
    [TD_LEVEL_CXL] = {"CXL", {0xE69F00, TD_PATTERN_UPRIGHT}},
    [TD_LEVEL_REMOTE_CACHE] = {"Remote cache", {0xCC79A7, TD_PATTERN_LEVEL}},
    [TD_LEVEL_REMOTE_DRAM] = {"Remote DRAM", {0x5B1A5E, TD_PATTERN_SOLID}},
    [TD_LEVEL_REMOTE_PMEM] = {"Remote PMEM", {0x38104A, TD_PATTERN_FALLING}},
    [TD_LEVEL_REMOTE_CXL] = {"Remote CXL", {0x8E5BB5, TD_PATTERN_UPRIGHT}},
    [TD_LEVEL_REMOTE] = {"Remote", {0x9C4A8F, TD_PATTERN_LEVEL}},
    [TD_LEVEL_UNCACHED] = {"Uncached", {0x6B5B3E, TD_PATTERN_LEVEL}},
    [TD_LEVEL_IO] = {"I/O", {0x2B2B2B, TD_PATTERN_UPRIGHT}},
    [TD_LEVEL_L1_MISS] = {"Beyond L1", {0xA3AAB3, TD_PATTERN_FAINT}},
    [TD_LEVEL_L2_MISS] = {"Beyond L2", {0x7D8590, TD_PATTERN_FALLING}},
    [TD_LEVEL_L3_MISS] = {"Beyond L3", {0x565D66, TD_PATTERN_SOLID}},
};

const char *td_level_title(TdMemoryLevel level) {
    return levels[level].title;
}

TdSwatch td_level_swatch(TdMemoryLevel level) {
    return levels[level].swatch;
}

char *td_level_summary(const TdMemory *memory, size_t most) {
    GString *text = g_string_new(NULL);
    bool listed[TD_N_LEVELS] = {false};
    for (size_t count = 0; memory && count < most; count++) {
        size_t best = 0;
        double greatest = 0;
        for (size_t i = 0; i < memory->n_levels; i++) {
            double share = td_memory_share(&memory->levels[i], &memory->all);
            if (!listed[i] && share > greatest) {
                best = i;
                greatest = share;
            }
        }
        if (greatest < 0.5)
            break;
        listed[best] = true;
        g_string_append_printf(text, "%s%s %s%%", count ? ", " : "",
                               td_level_title(memory->levels[best].level),
                               td_fixed(greatest, 0).text);
    }
    return g_string_free(text, false);
}

TdNumber td_cycles(double latency) {
    return latency < 0x1p63 ? td_grouped((uint64_t)round(latency)) : (TdNumber){""};
}

char *td_threshold_words(const TdCore *core) {
    TdThresholds range = td_core_thresholds(core);
    if (range.least != range.most)
        return g_strdup_printf("latency thresholds %u to %u cycles", range.least, range.most);
    return range.most ? g_strdup_printf("latency threshold %u cycles", range.most)
                      : g_strdup("no latency threshold stated");
}

TdMarks td_memory_marks(const TdMemory *memory) {
    return (TdMarks)(td_memory_sums(memory)->samples < TD_FEWEST_SAMPLES) << TD_QUALITY_THIN;
}

static const struct {
    const char *id, *title, *advice;
} sharings[] = {
    [TD_SHARING_UNCLEAR] = {"unclear", "Unclear",
                            "Sample for longer, and stores as well as loads, to tell whether the "
                            "threads use the same bytes."},
    [TD_SHARING_FALSE] =
        {"false", "False sharing",
         "Give each thread's data a cache line of its own, by padding or alignment, "
         "or work on a local copy."},
    [TD_SHARING_TRUE] = {"true", "True sharing",
                         "Padding cannot help. Gather each thread's updates, and apply them less "
                         "often."},
    [TD_SHARING_BOTH] = {"both", "False and true sharing",
                         "Move the bytes that all threads write to a cache line of their own, and "
                         "write them less often."},
};

const char *td_sharing_id(TdSharing sharing) {
    return sharings[sharing].id;
}

const char *td_sharing_title(TdSharing sharing) {
    return sharings[sharing].title;
}

char *td_byte_name(const TdDataUse *use) {
    return !use->data || use->offset_in_variable < 0
               ? g_strdup(use->data)
               : g_strdup_printf("%s+0x%x", use->data, (unsigned)use->offset_in_variable);
}

/* Takes `item`. */
static void list_once(GPtrArray *items, char *item) {
    if (g_ptr_array_find_with_equal_func(items, item, g_str_equal, NULL))
        g_free(item);
    else
        g_ptr_array_add(items, item);
}

/* "a, b, c, d and 3 more" */
static char *join_some(const GPtrArray *items) {
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(items->len, MOST_LISTED); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", (const char *)items->pdata[i]);
    if (items->len > MOST_LISTED)
        g_string_append_printf(text, " and %u more", items->len - MOST_LISTED);
    return g_string_free(text, false);
}

char *td_line_contents(const TdContendedLine *line) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < line->n_uses; i++)
        if (line->uses[i].data)
            list_once(names, td_shorten_name(line->uses[i].data, &td_room_in_sentence));
    return join_some(names);
}

const TdDataUse *td_chief_use(const TdContendedLine *line) {
    const TdDataUse *chief = line->uses;
    for (const TdDataUse *use = line->uses; use < line->uses + line->n_uses; use++)
        chief = use->share > chief->share ? use : chief;
    return chief;
}

/* What td_memory_share() gives shares of. */
static const char *measure_of(const TdMemory *memory) {
    return memory->all.latency ? "latency" : "accesses";
}

static char *contention_text(const TdCore *core, const TdContendedLine *line,
                             const char *function) {
    g_autoptr(GPtrArray) offsets = g_ptr_array_new_with_free_func(g_free);
    const TdDataUse *chief = td_chief_use(line);
    for (const TdDataUse *use = line->uses; use < line->uses + line->n_uses; use++)
        list_once(offsets, g_strdup_printf("%u", use->offset));
    g_autofree char *contents = td_line_contents(line), *listed = join_some(offsets);
    return g_strdup_printf(
        "%s in %s (%.0f%% of the sampled %s): %s samples found its cache line at "
        "0x%" G_GINT64_MODIFIER "x in another core's cache. It is used at offset%s %s by %s, "
        "above all in %s%s%s.",
        line->sharing == TD_SHARING_UNCLEAR ? "Contention" : td_sharing_title(line->sharing),
        contents, line->share, measure_of(core->total.memory),
        td_grouped(line->memory->all.contended).text, line->address, offsets->len > 1 ? "s" : "",
        listed, td_count_of(line->n_threads, "thread").text, function, chief->place ? " at " : "",
        chief->place ? chief->place : "");
}

static char *data_text(const TdCore *core, const TdFinding *finding, const char *name) {
    const TdDataUse *use = finding->use;
    const TdAccessSums *sums = td_memory_sums(use->memory), *own = &finding->row->memory->all;
    const char *measure = measure_of(finding->row->memory);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s (%s%.0f%% of the sampled %s): ", name,
                    finding->is_memory_bound ? "memory bound; " : "",
                    td_memory_share(own, &core->total.memory->all), measure_of(core->total.memory));
    if (use->data) {
        g_autofree char *data = td_shorten_name(use->data, &td_room_in_sentence);
        g_string_append_printf(text, "%s takes %.0f%% of its %s", data, finding->part, measure);
        if (use->place)
            g_string_append_printf(text, ", %s %s",
                                   use->share < finding->part ? "above all at" : "at", use->place);
    } else {
        g_string_append_printf(text, "%.0f%% of its %s has no data address%s%s", use->share,
                               measure, use->place ? " and is at " : "",
                               use->place ? use->place : "");
    }
    g_autofree char *where = td_level_summary(use->memory, 2);
    g_string_append_printf(text, ". By level, that is %s", where);
    if (sums->timed)
        g_string_append_printf(text, ", at %s cycles on average",
                               td_cycles(td_mean_latency(sums)).text);
    if (td_tlb_miss_share(sums) >= least_tlb_misses)
        g_string_append_printf(text, "; %.0f%% miss the TLB", td_tlb_miss_share(sums));
    return g_string_free(g_string_append_c(text, '.'), false);
}

char *td_memory_finding_text(const TdCore *core, const TdFinding *finding, const char *name) {
    return finding->line ? contention_text(core, finding->line, name)
                         : data_text(core, finding, name);
}

const char *td_memory_finding_advice(const TdFinding *finding) {
    if (finding->line)
        return sharings[finding->line->sharing].advice;
    const TdAccessSums *sums = td_memory_sums(finding->use->memory);
    if (2 * sums->contended > sums->samples)
        return "Most of it was in another core's cache: see the contended cache lines.";
    if (2 * sums->remote > sums->samples)
        return "Most of it is on another node. Let each thread touch its own part first, and pin "
               "the threads; perf record -e page-faults -d and --by data show who does now.";
    if (td_tlb_miss_share(sums) >= least_tlb_misses)
        return "Visit it in order, or put it in huge pages.";
    return "Make that data smaller, visit it in order, or use each part again while it is cached.";
}
