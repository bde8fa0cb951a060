#include "symbols/dwarf/lines.h"

#include <dwarf.h>
#include <glib.h>

TdLineTable td_line_table_of(Dwarf_Die *unit) {
    TdLineTable table = {0};
    Dwarf_Attribute value;
    if (dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &value), &table.offset) != 0)
        return table;
    if (dwarf_getsrclines(unit, &table.rows, &table.n_rows) == 0 &&
        dwarf_getsrcfiles(unit, &table.files, NULL) == 0)
        return table;
    /* libdw takes a DWARF 4 skeleton with children, such as rustc's, for a split unit, and then
     * gives its lines only by their offset. */
    Dwarf_Off next;
    Dwarf_CU *hint = NULL;
    if (dwarf_next_lines(dwarf_cu_getdwarf(unit->cu), table.offset, &next, &hint, &table.files,
                         NULL, &table.rows, &table.n_rows) != 0)
        return (TdLineTable){0};
    return table;
}

bool td_line_table_find(const TdLineTable *table, uint64_t address, size_t *row) {
    size_t low = 0;
    for (size_t high = table->n_rows; low < high;) {
        size_t middle = low + (high - low) / 2;
        Dwarf_Addr start = 0;
        dwarf_lineaddr(dwarf_onesrcline(table->rows, middle), &start);
        if (start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    bool ends = true;
    *row = low - 1;
    if (low > 0)
        dwarf_lineendsequence(dwarf_onesrcline(table->rows, *row), &ends);
    return !ends;
}

bool td_line_table_find_entry(const TdLineTable *table, uint64_t address, size_t *row) {
    if (!td_line_table_find(table, address, row))
        return false;
    for (size_t at = *row; at-- > 0;) {
        Dwarf_Line *earlier = dwarf_onesrcline(table->rows, at);
        Dwarf_Addr start = 0;
        bool ends = true, is_statement = false;
        dwarf_lineaddr(earlier, &start);
        dwarf_lineendsequence(earlier, &ends);
        dwarf_linebeginstatement(earlier, &is_statement);
        if (start != address || ends)
            break;
        if (is_statement)
            *row = at;
    }
    return true;
}

void td_line_table_positions(const TdLineTable *table, size_t number, TdSourceEvidence *evidence) {
    const char *file = dwarf_linesrc(dwarf_onesrcline(table->rows, number), NULL, NULL);
    evidence->n_positions = 0;
    size_t reach = TD_MOST_SOURCE_POSITIONS / 2;
    for (size_t at = number - MIN(number, reach); at < MIN(number + reach + 1, table->n_rows);
         at++) {
        Dwarf_Line *row = dwarf_onesrcline(table->rows, at);
        int line = 0, column = 0;
        if (dwarf_linesrc(row, NULL, NULL) == file && dwarf_lineno(row, &line) == 0 && line > 0 &&
            dwarf_linecol(row, &column) == 0)
            evidence->positions[evidence->n_positions++] =
                (TdLineColumn){(uint32_t)line, (uint32_t)column};
    }
}

/* The forms that DWARF 5 allows in a table's header, section 6.2.4.1. */
static void skip_form(TdElfCursor *header, uint64_t form, size_t offset_size) {
    static const uint8_t SIZES[] = {
        [DW_FORM_data1] = 1,   [DW_FORM_data2] = 2, [DW_FORM_data4] = 4,
        [DW_FORM_data8] = 8,   [DW_FORM_strx1] = 1, [DW_FORM_strx2] = 2,
        [DW_FORM_data16] = 16, [DW_FORM_strx3] = 3, [DW_FORM_strx4] = 4,
    };
    if (form == DW_FORM_string)
        td_elf_string(header);
    else if (form == DW_FORM_udata || form == DW_FORM_strx)
        td_elf_varint(header);
    else if (form == DW_FORM_block)
        td_elf_skip(header, td_elf_varint(header));
    else if (form == DW_FORM_strp || form == DW_FORM_line_strp || form == DW_FORM_strp_sup)
        td_elf_skip(header, offset_size);
    else
        td_elf_skip(header, form < sizeof SIZES && SIZES[form] ? SIZES[form] : UINT64_MAX);
}

/* Passes a list of folders or of files, up to the checksum of the entry `wanted` if it has one. */
static const uint8_t *pass_entries(TdElfCursor *header, size_t offset_size, uint64_t wanted) {
    uint64_t n_fields = td_elf_number(header, 1);
    TdElfCursor format = *header;
    for (uint64_t i = 0; i < 2 * n_fields; i++)
        td_elf_varint(header);
    uint64_t n_entries = td_elf_varint(header);
    for (uint64_t entry = 0; entry < n_entries && n_fields && !header->failed; entry++) {
        TdElfCursor fields = format;
        for (uint64_t i = 0; i < n_fields; i++) {
            uint64_t content = td_elf_varint(&fields), form = td_elf_varint(&fields);
            const uint8_t *start = header->at;
            skip_form(header, form, offset_size);
            if (entry == wanted && content == DW_LNCT_MD5 && form == DW_FORM_data16)
                return header->failed ? NULL : start;
        }
    }
    return NULL;
}

const uint8_t *td_line_table_md5(const TdLineTable *table, TdElfCursor section, const char *file) {
    TdElfCursor header = td_elf_from(section, table->offset);
    size_t offset_size = td_elf_number(&header, 4) == DWARF3_LENGTH_64_BIT ? 8 : 4;
    td_elf_skip(&header, offset_size == 8 ? 8 : 0);
    if (td_elf_number(&header, 2) != 5)
        return NULL;
    /* Two sizes, the header's length and five parameters, then the lengths of the opcodes. */
    td_elf_skip(&header, 2 + offset_size + 5);
    td_elf_skip(&header, td_elf_number(&header, 1) - 1);
    pass_entries(&header, offset_size, UINT64_MAX);
    size_t index = 0;
    for (const char *name; (name = dwarf_filesrc(table->files, index, NULL, NULL)) && name != file;)
        index++;
    const uint8_t *md5 = pass_entries(&header, offset_size, index);
    /* Assemblers fill in zeroes where only some files have one. */
    return md5 && memcmp(md5, (uint8_t[TD_MD5_SIZE]){0}, TD_MD5_SIZE) != 0 ? md5 : NULL;
}
