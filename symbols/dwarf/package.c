#include "symbols/dwarf/package.h"

#include <dwarf.h>

typedef enum {
    INFO,
    ABBREVIATIONS,
    STRING_OFFSETS,
    RANGE_LISTS,
    N_INDEXED,
    STRINGS = N_INDEXED,
    N_PARTS,
} Part;

static const struct {
    const char *name;
    uint32_t column; /* its DW_SECT number in an index */
} PARTS[N_PARTS] = {
    [INFO] = {".debug_info.dwo", 1},
    [ABBREVIATIONS] = {".debug_abbrev.dwo", 3},
    [STRING_OFFSETS] = {".debug_str_offsets.dwo", 6},
    [RANGE_LISTS] = {".debug_rnglists.dwo", 8},
    [STRINGS] = {".debug_str.dwo", 0},
};

/* The unit's row in the index's tables, counted from 1, or 0. */
static uint64_t find_row(TdElfCursor ids, TdElfCursor rows, uint64_t n_slots, uint64_t id) {
    uint64_t mask = n_slots - 1, slot = id & mask, step = (id >> 32 & mask) | 1;
    for (uint64_t tries = 0; tries < n_slots; tries++, slot = (slot + step) & mask) {
        uint64_t row = td_elf_number_at(rows, 4 * slot, 4);
        if (row == 0 || td_elf_number_at(ids, 8 * slot, 8) == id)
            return row;
    }
    return 0;
}

/* Narrows a package's sections to what one unit gave them. */
static bool narrow_to_unit(TdElfSection *parts, TdElfCursor index, uint64_t id) {
    td_elf_skip(&index, 4); /* both versions number the columns that we need alike */
    uint64_t n_columns = td_elf_number(&index, 4), n_rows = td_elf_number(&index, 4);
    uint64_t n_slots = td_elf_number(&index, 4);
    TdElfCursor ids = td_elf_take(&index, 8 * n_slots), rows = td_elf_take(&index, 4 * n_slots);
    TdElfCursor columns = td_elf_take(&index, 4 * n_columns);
    TdElfCursor offsets = td_elf_take(&index, 4 * n_columns * n_rows), sizes = index;
    uint64_t row = index.failed ? 0 : find_row(ids, rows, n_slots, id);
    if (row == 0 || row > n_rows)
        return false;
    for (Part part = 0; part < N_INDEXED; part++) {
        TdElfCursor whole = parts[part].contents;
        parts[part].contents.left = 0;
        for (uint64_t column = 0; column < n_columns; column++) {
            if (td_elf_number_at(columns, 4 * column, 4) != PARTS[part].column)
                continue;
            uint64_t cell = 4 * ((row - 1) * n_columns + column);
            TdElfCursor start = td_elf_from(whole, td_elf_number_at(offsets, cell, 4));
            parts[part].contents = td_elf_take(&start, td_elf_number_at(sizes, cell, 4));
        }
    }
    return true;
}

/* A package's units share their strings, which would be too many to copy for each. */
static void keep_own_strings(TdElfSection *parts, GByteArray *offsets, GByteArray *strings) {
    TdElfCursor unit = parts[INFO].contents, old = parts[STRING_OFFSETS].contents;
    size_t width = td_elf_number(&unit, 4) == DWARF3_LENGTH_64_BIT ? 8 : 4;
    td_elf_skip(&unit, width == 8 ? 8 : 0);
    TdElfCursor header = td_elf_take(&old, td_elf_number(&unit, 2) >= 5 ? 2 * width : 0);
    g_byte_array_append(offsets, header.at, (guint)header.left);
    while (old.left >= width) {
        const char *text = td_elf_string_at(parts[STRINGS].contents, td_elf_number(&old, width));
        /* Only a damaged table, which repeats its strings, outgrows the package's. */
        if (!text || strings->len > 2 * MIN(parts[STRINGS].contents.left, G_MAXINT / 2))
            text = "";
        uint64_t offset = strings->len;
        offset = old.big_endian ? GUINT64_TO_BE(offset) : GUINT64_TO_LE(offset);
        g_byte_array_append(offsets, (uint8_t *)&offset + (old.big_endian ? 8 - width : 0),
                            (guint)width);
        g_byte_array_append(strings, (const uint8_t *)text, (guint)strlen(text) + 1);
    }
    parts[STRING_OFFSETS].contents = (TdElfCursor){.at = offsets->data, .left = offsets->len};
    parts[STRINGS].contents = (TdElfCursor){.at = strings->data, .left = strings->len};
}

static bool open_parts(TdPackedUnit *unit, const TdElfFile *like, const TdElfSection *parts,
                       uint64_t id) {
    *unit = (TdPackedUnit){.file = td_elf_file_of_sections(&like->header, parts, N_PARTS)};
    unit->dwarf = unit->file ? dwarf_begin_elf(unit->file->elf, DWARF_C_READ, NULL) : NULL;
    uint8_t type;
    uint64_t own_id;
    for (Dwarf_CU *cu = NULL;
         dwarf_get_units(unit->dwarf, cu, &cu, NULL, &type, &unit->die, NULL) == 0;) {
        if (type == DW_UT_split_compile &&
            dwarf_cu_info(cu, NULL, NULL, NULL, NULL, &own_id, NULL, NULL) == 0 && own_id == id) {
            unit->range_lists = td_elf_contents_named(unit->file, PARTS[RANGE_LISTS].name);
            return true;
        }
    }
    td_packed_unit_deinit(unit);
    return false;
}

bool td_packed_unit_init(TdPackedUnit *unit, const TdElfFile *file, uint64_t id) {
    TdElfSection parts[N_PARTS];
    for (Part part = 0; part < N_PARTS; part++)
        parts[part] = (TdElfSection){PARTS[part].name,
                                     .contents = td_elf_contents_named(file, PARTS[part].name)};
    TdElfCursor index = td_elf_contents_named(file, ".debug_cu_index");
    if (index.left) {
        if (!narrow_to_unit(parts, index, id))
            return false;
        g_autoptr(GByteArray) offsets = g_byte_array_new(), strings = g_byte_array_new();
        keep_own_strings(parts, offsets, strings);
        return open_parts(unit, file, parts, id);
    }
    if (open_parts(unit, file, parts, id))
        return true;
    /* Type units have sections of the same name, which come first. */
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &header) &&
            g_str_equal(td_elf_section_name(file, &header), PARTS[INFO].name))
            parts[INFO].contents = td_elf_contents(file, section);
    return open_parts(unit, file, parts, id);
}

void td_packed_unit_deinit(TdPackedUnit *unit) {
    dwarf_end(unit->dwarf);
    td_elf_file_free(unit->file);
    *unit = (TdPackedUnit){0};
}
