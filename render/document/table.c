#include "render/document/table.h"

#include "base/text.h"

#include <string.h>

TdCell *td_cell_set(TdCell *cell, const char *text) {
    g_free(cell->text);
    cell->text = td_printable(text ? text : "");
    return cell;
}

const char *td_cell_text(const TdCell *cell, bool brief) {
    return brief && cell->brief ? cell->brief : cell->text;
}

void td_cell_add_segment(TdCell *cell, TdSwatch swatch, double percent) {
    if (!(percent > 0))
        return;
    if (!cell->segments)
        cell->segments = g_array_new(false, false, sizeof(TdBarPart));
    TdBarPart segment = {swatch, percent};
    g_array_append_val(cell->segments, segment);
}

static void cell_deinit(TdCell *cell) {
    g_free(cell->text);
    g_free(cell->brief);
    g_clear_pointer(&cell->segments, g_array_unref);
}

TdTable *td_table_new(const char *title, const char *units, size_t n_rows) {
    TdTable *table = g_new0(TdTable, 1);
    table->title = td_printable(title);
    table->units = units ? td_printable(units) : NULL;
    table->n_rows = n_rows;
    table->rule_above = g_new0(bool, n_rows + 1);
    table->columns = g_ptr_array_new();
    return table;
}

static void drop_column(TdTable *table, guint index) {
    TdColumn *column = g_ptr_array_steal_index(table->columns, index);
    for (size_t row = 0; row < table->n_rows; row++)
        cell_deinit(&column->cells[row]);
    cell_deinit(&column->heading);
    g_free(column->cells);
    g_free(column);
}

void td_table_free(TdTable *table) {
    while (table->columns->len > 0)
        drop_column(table, table->columns->len - 1);
    g_ptr_array_unref(table->columns);
    g_free(table->rule_above);
    g_free(table->title);
    g_free(table->units);
    g_free(table->note);
    g_free(table->caption);
    g_free(table);
}

TdColumn *td_table_add(TdTable *table, TdColumnKind kind, TdNeed need, const char *heading) {
    TdColumn *column = g_new(TdColumn, 1);
    *column = (TdColumn){.kind = kind, .need = need, .cells = g_new0(TdCell, table->n_rows + 1)};
    td_cell_set(&column->heading, heading);
    for (size_t row = 0; row < table->n_rows; row++)
        column->cells[row].text = g_strdup("");
    g_ptr_array_add(table->columns, column);
    return column;
}

static bool is_empty(const TdColumn *column, size_t n_rows) {
    for (size_t row = 0; row < n_rows; row++)
        if (*column->cells[row].text || column->cells[row].segments)
            return false;
    return true;
}

void td_table_drop_empty(TdTable *table) {
    for (guint i = table->columns->len; i-- > 1;)
        if (is_empty(table->columns->pdata[i], table->n_rows))
            drop_column(table, i);
}

static void cell_copy(TdCell *to, const TdCell *from) {
    cell_deinit(to);
    *to = *from;
    to->text = g_strdup(from->text);
    to->brief = g_strdup(from->brief);
    to->segments = from->segments ? g_array_ref(from->segments) : NULL;
}

/* The heading of a joined column that has something in this row, or NULL. */
static const char *joined_heading(const TdTable *table, size_t row) {
    for (guint i = 0; i < table->columns->len; i++) {
        const TdColumn *column = table->columns->pdata[i];
        if (column->joined && *column->cells[row].text)
            return column->heading.text;
    }
    return NULL;
}

TdTable *td_table_fold(const TdTable *table) {
    g_autofree size_t *lines = g_new0(size_t, table->n_rows + 1); /* where each row goes */
    for (size_t row = 0; row < table->n_rows; row++)
        lines[row + 1] = lines[row] + 1 + (joined_heading(table, row) != NULL);
    if (lines[table->n_rows] == table->n_rows)
        return NULL;

    TdTable *folded = td_table_new(table->title, table->units, lines[table->n_rows]);
    TdColumn *to = NULL;
    for (guint i = 0; i < table->columns->len; i++) {
        const TdColumn *from = table->columns->pdata[i];
        bool under = to && from->joined;
        if (!under) {
            to = td_table_add(folded, from->kind, from->need, NULL);
            cell_copy(&to->heading, &from->heading);
        }
        for (size_t row = 0; row < table->n_rows; row++) {
            const char *heading = joined_heading(table, row);
            if (!under || heading)
                cell_copy(&to->cells[lines[row] + under], &from->cells[row]);
            if (i == 0 && heading)
                td_cell_set(&to->cells[lines[row] + 1], heading)->indent =
                    from->cells[row].indent + 1;
            folded->rule_above[lines[row]] = table->rule_above[row];
        }
    }
    return folded;
}

char *td_table_full_title(const TdTable *table) {
    return table->units ? g_strdup_printf("%s (%s)", table->title, table->units)
                        : g_strdup(table->title);
}

char *td_table_line(const TdTable *table, size_t row) {
    GString *line = g_string_new(NULL);
    for (guint i = 0; i < table->columns->len; i++) {
        const TdColumn *column = table->columns->pdata[i];
        g_string_append(line, row == TD_HEADINGS ? column->heading.text : column->cells[row].text);
    }
    return g_strchomp(g_string_free(line, false));
}

TdMarks td_table_marks(const TdTable *table) {
    TdMarks marks = table->extra_marks;
    for (guint i = 0; i < table->columns->len; i++) {
        const TdColumn *column = table->columns->pdata[i];
        marks |= column->heading.marks;
        for (size_t row = 0; row < table->n_rows; row++)
            marks |= column->cells[row].marks;
    }
    return marks;
}

void td_table_add_note(TdTable *table, const char *sentence) {
    if (!sentence || (table->note && strstr(table->note, sentence)))
        return;
    g_autofree char *earlier = table->note;
    table->note = earlier ? g_strjoin(" ", earlier, sentence, NULL) : g_strdup(sentence);
}
