#include "render/document/code_table.h"

#include "render/common/rows.h"
#include "render/common/sentences.h"
#include "render/memory/words.h"

#include <math.h>
#include <string.h>

enum {
    MOST_HOT_LINES = 10,
    MOST_BARS = 4, /* for the loops around an instruction */
    GAP = 2,
    SHARE_WIDTH = 7,
    COUNT_WIDTH = 7,
    LONGEST_HEADING = 16, /* an event with a longer name gets a number */
    WIDEST_INSTRUCTION = 44,
    WIDEST_PLACE = 28,
    LEAST_CODE_WIDTH = 56,   /* that columns of counts must leave */
    LEAST_SOURCE_WIDTH = 28, /* beside instructions; with less, it stands above them */
    WIDTH_FOR_SAMPLES = 100,
    MEAN_WIDTH = 5,
};

/* In percent of the function's time. */
static const double least_stressed = 5, least_line = 0.5;

typedef enum {
    FIGURES,
    MARGIN, /* the address, and the bars of loops */
    TEXT,
    PLACE,
    SOURCE,
    N_FIELDS,
} Field;

typedef struct {
    char *fields[N_FIELDS]; /* padded; NULL for none */
    TdTone tone;
    bool rule_above;
} Row;

typedef struct {
    const TdReport *report;
    const TdListing *listing;
    const TdRoom *room;
    bool shows_samples;
    int level_width; /* 0 unless the function has memory samples */
    GArray *events;  /* of size_t: those that have a column */
    GPtrArray *event_headings;
    GString *note;
    int widths[N_FIELDS];
    int address_width, n_bars;
    bool beside; /* source stands beside its instructions, and not above them */
    GArray *rows;
} Sheet;

static void row_deinit(void *data) {
    for (Field field = 0; field < N_FIELDS; field++)
        g_free(((Row *)data)->fields[field]);
}

static int cells(const Sheet *sheet, const char *text) {
    return (int)ceil(sheet->room->measure(text, sheet->room->data));
}

/* Cut at its end, or filled up with spaces. */
static char *fit(const Sheet *sheet, const char *text, int width, int gap) {
    GString *fitted = g_string_new(text);
    if (cells(sheet, text) > width) {
        g_string_truncate(fitted, 0);
        int left = width - cells(sheet, "…");
        for (const char *at = text; *at; at = g_utf8_next_char(at)) {
            char character[8] = "";
            if ((left -= cells(sheet, g_utf8_strncpy(character, at, 1))) < 0)
                break;
            g_string_append(fitted, character);
        }
        g_string_append(fitted, width >= cells(sheet, "…") ? "…" : "");
    }
    if (gap > 0)
        g_string_append_printf(fitted, "%*s", MAX(width - cells(sheet, fitted->str), 0) + gap, "");
    return g_string_free(fitted, false);
}

static void put_right(const Sheet *sheet, GString *out, const char *text, int width) {
    g_string_append_printf(out, "%*s%s%*s", MAX(width - cells(sheet, text), 0), "", text, GAP, "");
}

static int count_width(const Sheet *sheet, const char *heading) {
    return MAX(cells(sheet, heading), COUNT_WIDTH);
}

/* Gives a column to each event that fits, but for those that the share repeats. An output that
 * scrolls has room for all. */
static void choose_events(Sheet *sheet, bool scrolls) {
    const TdListing *listing = sheet->listing;
    size_t n_left_out = 0, n_numbered = 0;
    for (size_t event = 0; event < sheet->report->n_events; event++) {
        if (!td_core_lists_event(sheet->report, listing->core, event) ||
            listing->core->info->weighs[event] || !listing->function->counts[event] ||
            (sheet->level_width && sheet->report->events[event].samples_memory))
            continue;
        const char *name = sheet->report->events[event].name;
        bool numbered = cells(sheet, name) > LONGEST_HEADING;
        g_autofree char *heading =
            numbered ? g_strdup_printf("[%zu]", n_numbered + 1) : g_strdup(name);
        int width = count_width(sheet, heading) + GAP;
        if (!scrolls && sheet->widths[FIGURES] + width + LEAST_CODE_WIDTH > sheet->room->width) {
            n_left_out++;
            continue;
        }
        if (numbered)
            g_string_append_printf(sheet->note, "%s is %s. ", heading, name);
        n_numbered += numbered;
        sheet->widths[FIGURES] += scrolls ? 0 : width;
        g_array_append_val(sheet->events, event);
        g_ptr_array_add(sheet->event_headings, g_steal_pointer(&heading));
    }
    if (n_left_out)
        g_string_append_printf(sheet->note, "No room for %s; see --format json.",
                               td_count_of(n_left_out, "more event").text);
}

/* The column of levels holds the chief one of each line, with its share. */
static void make_room_for_memory(Sheet *sheet) {
    const TdMemory *memory = sheet->listing->function->memory;
    for (size_t i = 0; memory && i < memory->n_levels; i++)
        sheet->level_width =
            MAX(sheet->level_width,
                cells(sheet, td_level_title(memory->levels[i].level)) + cells(sheet, " 100%"));
    if (memory)
        sheet->widths[FIGURES] += COUNT_WIDTH + MEAN_WIDTH + sheet->level_width + 3 * GAP;
}

/* Empty for none. */
static TdNumber sample_count(uint64_t samples) {
    return !samples            ? (TdNumber){""}
           : samples < 1000000 ? td_grouped(samples)
                               : td_magnitude((double)samples, false);
}

static void put_memory(const Sheet *sheet, GString *out, const TdCost *cost) {
    const TdAccessSums *sums = td_memory_sums(cost ? cost->memory : NULL);
    g_autofree char *level = td_level_summary(cost ? cost->memory : NULL, 1);
    put_right(sheet, out, cost ? sample_count(sums->samples).text : "Memory", COUNT_WIDTH);
    put_right(sheet, out, cost ? td_cycles(td_mean_latency(sums)).text : "Mean", MEAN_WIDTH);
    put_right(sheet, out, cost ? level : "Level", sheet->level_width);
}

static Sheet begin_sheet(const TdDocument *document, const TdReport *report,
                         const TdListing *listing, const TdRoom *room) {
    Sheet sheet = {report,
                   listing,
                   room,
                   room->width >= WIDTH_FOR_SAMPLES,
                   0,
                   g_array_new(FALSE, FALSE, sizeof(size_t)),
                   g_ptr_array_new_with_free_func(g_free),
                   g_string_new(NULL),
                   .rows = g_array_new(FALSE, FALSE, sizeof(Row))};
    g_array_set_clear_func(sheet.rows, row_deinit);
    sheet.widths[FIGURES] = SHARE_WIDTH + GAP + (sheet.shows_samples ? COUNT_WIDTH + GAP : 0);
    make_room_for_memory(&sheet);
    if (sheet.level_width)
        g_string_append(sheet.note, "Memory is memory samples, Mean their latency in cycles, and "
                                    "Level where most of that was spent. ");
    choose_events(&sheet, document->purpose == TD_FOR_MARKDOWN ||
                              (document->purpose == TD_FOR_HTML && !document->options->listings));
    return sheet;
}

/* Without `cost`, their headings. */
static char *figures(const Sheet *sheet, const TdCost *cost) {
    static const TdNumber none = {""};
    GString *out = g_string_new(NULL);
    bool any = cost && cost->samples;
    TdNumber share = any ? td_fixed(td_listing_share(sheet->listing, cost->weight), 1) : none;
    put_right(sheet, out, cost ? share.text : td_share_heading(sheet->listing->core), SHARE_WIDTH);
    if (sheet->shows_samples)
        put_right(sheet, out, cost ? sample_count(cost->samples).text : "Samples", COUNT_WIDTH);
    if (sheet->level_width)
        put_memory(sheet, out, cost);
    for (guint i = 0; i < sheet->events->len; i++) {
        size_t event = g_array_index(sheet->events, size_t, i);
        const char *heading = sheet->event_headings->pdata[i];
        TdNumber count = none;
        if (any && cost->counts[event])
            count =
                td_amount((double)cost->counts[event], sheet->report->events[event].name, false);
        put_right(sheet, out, cost ? count.text : heading, count_width(sheet, heading));
    }
    return g_string_free(out, false);
}

/* The result is valid until the next call. The first row holds the headings. */
static Row *add_row(Sheet *sheet, const TdCost *cost) {
    bool stressed = cost && td_listing_share(sheet->listing, cost->weight) >= least_stressed;
    Row row = {
        {[FIGURES] = figures(sheet, cost)}, stressed ? TD_TONE_STRONG : TD_TONE_PLAIN, false};
    g_array_append_val(sheet->rows, row);
    return &g_array_index(sheet->rows, Row, sheet->rows->len - 1);
}

static TdTable *end_sheet(Sheet *sheet, TdDocument *document, const char *subject) {
    g_autofree char *name = td_shorten_name(sheet->listing->function->name, &td_room_in_sentence);
    g_autofree char *title = g_strdup_printf("%s of %s", subject, name);
    g_autofree char *units = g_strdup_printf("%% of its %s", td_weight_title(sheet->listing->core));
    TdTable *table = td_document_add_table(document, title, units, sheet->rows->len - 1);
    table->preformatted = true;
    for (Field field = 0; field < N_FIELDS; field++) {
        const Row *rows = (const Row *)sheet->rows->data;
        TdColumn *column =
            td_table_add(table, TD_COLUMN_WORDS, TD_NEED_ALWAYS, rows++->fields[field]);
        for (size_t i = 0; i < table->n_rows; i++) {
            td_cell_set(&column->cells[i], rows[i].fields[field])->tone =
                field == MARGIN || field == PLACE ? TD_TONE_FAINT : rows[i].tone;
            table->rule_above[i] = rows[i].rule_above;
        }
    }
    table->note = sheet->note->len ? g_strdup(g_strchomp(sheet->note->str)) : NULL;
    g_array_unref(sheet->events);
    g_ptr_array_unref(sheet->event_headings);
    g_string_free(sheet->note, true);
    g_array_unref(sheet->rows);
    return table;
}

/* What the fields before `field` leave. */
static int room_from(const Sheet *sheet, Field field) {
    int left = (int)sheet->room->width;
    while (field-- > 0)
        left -= sheet->widths[field];
    return MAX(left, 0);
}

/* The number stays when the name is cut. */
static char *place_of(const Sheet *sheet, const TdListedLine *line, int width) {
    g_autofree char *number = g_strdup_printf(":%u", line->number);
    g_autofree char *name = fit(sheet, line->file->name, width - (int)strlen(number), 0);
    return g_strconcat(name, number, NULL);
}

static void widen(const Sheet *sheet, int *width, const char *text, int limit) {
    *width = MAX(*width, MIN(cells(sheet, text), limit) + GAP);
}

static void widen_place(Sheet *sheet, const TdListedLine *line, int limit) {
    g_autofree char *place = place_of(sheet, line, WIDEST_PLACE);
    widen(sheet, &sheet->widths[PLACE], place, limit);
}

static void set_line(const Sheet *sheet, Row *row, const TdListedLine *line, int width, int left) {
    g_autofree char *place = place_of(sheet, line, width - GAP);
    row->fields[PLACE] = fit(sheet, place, width - GAP, GAP);
    row->fields[SOURCE] = line->text ? fit(sheet, line->text, left - width, 0) : NULL;
}

void td_add_line_table(TdDocument *document, const TdReport *report, const TdListing *listing,
                       const TdRoom *room) {
    TdListedLine **lines = (TdListedLine **)listing->lines->pdata;
    guint count = MIN(listing->lines->len, MOST_HOT_LINES);
    while (count > 1 && td_listing_share(listing, lines[count - 1]->cost.weight) < least_line)
        count--;
    if (count == 0)
        return;
    Sheet sheet = begin_sheet(document, report, listing, room);
    g_string_truncate(sheet.note, 0); /* the code's table follows, with the same */
    int left = room_from(&sheet, PLACE);
    for (guint i = 0; i < count; i++)
        widen_place(&sheet, lines[i], left - GAP);
    add_row(&sheet, NULL)->fields[PLACE] = g_strdup("Line");
    for (guint i = 0; i < count; i++)
        set_line(&sheet, add_row(&sheet, &lines[i]->cost), lines[i], sheet.widths[PLACE], left);
    end_sheet(&sheet, document, "Hottest lines");
}

static char *instruction_text(const TdListedStep *step) {
    return step->callee ? g_strdup_printf("%s <%s>", step->text, step->callee)
                        : g_strdup(step->text);
}

static void measure_part(Sheet *sheet, const TdListedPart *part, bool *has_text) {
    if (part->loop)
        sheet->n_bars = MAX(sheet->n_bars, (int)MIN(part->loop->depth, MOST_BARS));
    for (guint i = 0; i < part->steps->len; i++) {
        const TdListedStep *step = &g_array_index(part->steps, TdListedStep, i);
        if (!step->text)
            continue;
        g_autofree char *text = instruction_text(step);
        widen(sheet, &sheet->widths[TEXT], text, WIDEST_INSTRUCTION);
        sheet->address_width =
            MAX(sheet->address_width, (int)(g_bit_storage(step->address) + 3) / 4);
        if (step->line)
            widen_place(sheet, step->line, WIDEST_PLACE);
        *has_text |= step->line && step->line->text;
    }
}

static void lay_out_code(Sheet *sheet) {
    bool has_text = false;
    sheet->widths[TEXT] = (int)strlen("Instruction") + GAP;
    for (guint i = 0; i < sheet->listing->parts->len; i++)
        measure_part(sheet, sheet->listing->parts->pdata[i], &has_text);
    sheet->widths[MARGIN] = sheet->address_width + 1 + sheet->n_bars + 1;
    sheet->beside =
        sheet->widths[PLACE] > 0 && room_from(sheet, SOURCE) >= (has_text ? LEAST_SOURCE_WIDTH : 1);
}

/* `step` is NULL for a row that is no instruction. */
static char *margin(const Sheet *sheet, const TdListedLoop *loop, const TdListedStep *step) {
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%*s ", sheet->address_width, step ? td_hex(step->address).text : "");
    int depth = loop ? (int)MIN(loop->depth, MOST_BARS) : 0;
    const char *last = step && step->is_header ? "┌" : step && step->is_latch ? "└" : "│";
    for (int bar = 1; bar <= sheet->n_bars + 1; bar++)
        g_string_append(out, bar < depth ? "│" : bar == depth ? last : " ");
    return g_string_free(out, false);
}

static void add_fold(Sheet *sheet, const TdListedLoop *loop, const TdListedStep *fold) {
    g_autoptr(GString) text = g_string_new("…");
    if (fold->n_folded)
        g_string_append_printf(text, " %s%s", td_count_of(fold->n_folded, "instruction").text,
                               fold->n_inner ? ", and" : "");
    if (fold->inner)
        g_string_append_printf(text, " the loop at %s", fold->inner->place);
    else if (fold->n_inner)
        g_string_append_printf(text, " %s", td_count_of(fold->n_inner, "loop").text);
    Row *row = add_row(sheet, &fold->cost);
    row->tone = TD_TONE_FAINT;
    row->fields[MARGIN] = margin(sheet, loop, NULL);
    row->fields[TEXT] = fit(sheet, text->str, room_from(sheet, TEXT), 0);
}

static void add_instruction(Sheet *sheet, const TdListedLoop *loop, const TdListedStep *step,
                            bool begins_line) {
    int left = room_from(sheet, TEXT);
    if (begins_line && !sheet->beside) {
        g_autofree char *place = place_of(sheet, step->line, WIDEST_PLACE);
        Row *above = add_row(sheet, &(TdCost){0});
        above->tone = TD_TONE_FAINT;
        above->fields[MARGIN] = margin(sheet, step->is_header ? loop->parent : loop, NULL);
        set_line(sheet, above, step->line, MIN(cells(sheet, place) + GAP, left), left);
    }
    g_autofree char *text = instruction_text(step);
    Row *row = add_row(sheet, &step->cost);
    row->fields[MARGIN] = margin(sheet, loop, step);
    if (begins_line && sheet->beside) {
        row->fields[TEXT] = fit(sheet, text, sheet->widths[TEXT] - GAP, GAP);
        set_line(sheet, row, step->line, sheet->widths[PLACE], room_from(sheet, PLACE));
    } else {
        row->fields[TEXT] = fit(sheet, text, left, 0);
    }
}

static void add_heading(Sheet *sheet, const TdCost *cost, const char *text, TdTone tone) {
    Row *row = add_row(sheet, cost);
    row->tone = tone;
    row->rule_above = true;
    row->fields[TEXT] = fit(sheet, text, room_from(sheet, MARGIN), 0);
}

static char *part_title(const TdListing *listing, const TdListedPart *part) {
    const TdListedLoop *loop = part->loop;
    GString *title = g_string_new(loop ? "Loop at " : "Outside loops");
    if (loop)
        g_string_append(title, loop->place);
    if (loop && loop->depth > 1)
        g_string_append_printf(title, ", depth %u", loop->depth);
    if (listing->n_copies > 1)
        g_string_append_printf(title, ", in the copy at %" G_GINT64_MODIFIER "x", part->entry);
    g_autofree char *verdict = loop && loop->row ? td_verdict_text(listing->core, loop->row) : NULL;
    if (verdict)
        g_string_append_printf(title, "; bottleneck: %s", verdict);
    return g_string_free(title, false);
}

/* A line is named again at a hot instruction, so that the two can be read together. */
static void add_part(Sheet *sheet, const TdListedPart *part) {
    g_autofree char *title = part_title(sheet->listing, part);
    add_heading(sheet, &part->cost, title, TD_TONE_STRONG);
    const TdListedLine *last = NULL;
    for (guint i = 0; i < part->steps->len; i++) {
        const TdListedStep *step = &g_array_index(part->steps, TdListedStep, i);
        bool again =
            sheet->beside && td_listing_share(sheet->listing, step->cost.weight) >= least_stressed;
        if (step->text)
            add_instruction(sheet, part->loop, step, step->line && (step->line != last || again));
        else
            add_fold(sheet, part->loop, step);
        last = step->line;
    }
}

TdTable *td_add_code_table(TdDocument *document, const TdReport *report, const TdListing *listing,
                           const TdRoom *room) {
    Sheet sheet = begin_sheet(document, report, listing, room);
    lay_out_code(&sheet);
    /* LaTeX draws both corners alike. */
    if (sheet.n_bars > 0 && document->purpose != TD_FOR_PAPER)
        g_string_prepend(sheet.note, "│ is a loop, ┌ begins an iteration, and └ branches back. ");
    Row *headings = add_row(&sheet, NULL);
    headings->fields[MARGIN] = margin(&sheet, NULL, NULL);
    headings->fields[TEXT] = sheet.beside
                                 ? fit(&sheet, "Instruction", sheet.widths[TEXT] - GAP, GAP)
                                 : fit(&sheet, "Instruction", room_from(&sheet, TEXT), 0);
    headings->fields[PLACE] = sheet.beside ? g_strdup("Line") : NULL;
    for (guint i = 0; i < listing->parts->len; i++)
        add_part(&sheet, listing->parts->pdata[i]);
    g_autofree char *cold =
        g_strdup_printf("… %s in colder parts", td_count_of(listing->n_cold, "instruction").text);
    if (listing->n_cold)
        add_heading(&sheet, &listing->cold, cold, TD_TONE_FAINT);
    if (listing->unread.samples)
        add_heading(&sheet, &listing->unread, "In code that cannot be read", TD_TONE_FAINT);
    return end_sheet(&sheet, document, "Instructions");
}
