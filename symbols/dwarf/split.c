#include "symbols/dwarf/split.h"

#include "base/file.h"
#include "symbols/dwarf/package.h"

#include <dwarf.h>

struct TdSplitFiles {
    const TdElfFile *skeletons;
    GPtrArray *homes;
    const char *symfs;
    GPtrArray *packages; /* NULL until a unit is wanted */
    GHashTable *units;   /* by their skeleton's Dwarf_CU; NULL for those not found */
};

struct TdSplitUnit {
    TdPackedUnit packed;
    Dwarf_Half version;
    uint8_t address_size, offset_size;
    Dwarf_Addr base;       /* to which range lists are relative at first */
    TdElfCursor addresses; /* its part of the binary's .debug_addr */
    TdElfCursor ranges;    /* and of its .debug_ranges, in DWARF 4 */
};

static void free_unit(void *data) {
    TdSplitUnit *unit = data;
    if (unit)
        td_packed_unit_deinit(&unit->packed);
    g_free(unit);
}

TdSplitFiles *td_split_files_new(const TdElfFile *skeletons, GPtrArray *homes, const char *symfs) {
    TdSplitFiles *files = g_new(TdSplitFiles, 1);
    *files = (TdSplitFiles){skeletons, homes, symfs, NULL,
                            g_hash_table_new_full(NULL, NULL, NULL, free_unit)};
    return files;
}

void td_split_files_free(TdSplitFiles *files) {
    if (!files)
        return;
    g_hash_table_unref(files->units);
    g_clear_pointer(&files->packages, g_ptr_array_unref);
    g_ptr_array_unref(files->homes);
    g_free(files);
}

static Dwarf_Attribute *either(Dwarf_Die *die, unsigned standard, unsigned gnu,
                               Dwarf_Attribute *value) {
    return dwarf_attr(die, dwarf_hasattr(die, standard) ? standard : gnu, value);
}

const char *td_split_name(Dwarf_Die *unit) {
    Dwarf_Attribute value;
    return dwarf_formstring(either(unit, DW_AT_dwo_name, DW_AT_GNU_dwo_name, &value));
}

/* An index, an offset or a constant as it is stored, or 0. libdw would check an offset against a
 * section, which a split unit's file does not have. */
static uint64_t stored_number(const TdSplitUnit *unit, Dwarf_Attribute *value) {
    Dwarf_Word number = 0;
    if (value && value->form == DW_FORM_sec_offset)
        value->form = unit->offset_size == 8 ? DW_FORM_data8 : DW_FORM_data4;
    dwarf_formudata(value, &number);
    return number;
}

static bool unpack_from_packages(TdSplitFiles *files, uint64_t id, TdPackedUnit *unit) {
    if (!files->packages) {
        files->packages = g_ptr_array_new_with_free_func((GDestroyNotify)td_elf_file_free);
        for (guint i = 0; i < files->homes->len; i++) {
            g_autofree char *path = g_strconcat(files->homes->pdata[i], ".dwp", NULL);
            TdElfFile *package = td_elf_file_open(path);
            if (package)
                g_ptr_array_add(files->packages, package);
        }
    }
    for (guint i = 0; i < files->packages->len; i++)
        if (td_packed_unit_init(unit, files->packages->pdata[i], id))
            return true;
    return false;
}

static bool unpack_from(const char *folder, const char *name, uint64_t id, TdPackedUnit *unit) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(TdElfFile) file = td_elf_file_open(path);
    return file && td_packed_unit_init(unit, file, id);
}

/* The id vouches for a file, wherever it is found. */
static bool unpack_loose(const TdSplitFiles *files, Dwarf_Die *skeleton, uint64_t id,
                         TdPackedUnit *unit) {
    Dwarf_Attribute value;
    const char *name = td_split_name(skeleton);
    const char *built_in = dwarf_formstring(dwarf_attr(skeleton, DW_AT_comp_dir, &value));
    g_autofree char *path =
        g_build_filename(built_in && !g_path_is_absolute(name) ? built_in : "", name, NULL);
    if ((files->symfs && unpack_from(files->symfs, path, id, unit)) ||
        unpack_from("", path, id, unit))
        return true;
    for (guint i = 0; i < files->homes->len; i++) {
        g_autofree char *folder = g_path_get_dirname(files->homes->pdata[i]);
        if (unpack_from(folder, name, id, unit) ||
            unpack_from(folder, td_base_name(name), id, unit))
            return true;
    }
    return false;
}

static TdSplitUnit *open_unit(TdSplitFiles *files, Dwarf_Die *skeleton) {
    TdSplitUnit unit = {0};
    uint64_t id;
    if (dwarf_cu_info(skeleton->cu, &unit.version, NULL, NULL, NULL, &id, &unit.address_size,
                      &unit.offset_size) != 0 ||
        !(unpack_from_packages(files, id, &unit.packed) ||
          unpack_loose(files, skeleton, id, &unit.packed)))
        return NULL;
    Dwarf_Attribute value;
    dwarf_lowpc(skeleton, &unit.base);
    unit.addresses = td_elf_from(
        td_elf_contents_named(files->skeletons, ".debug_addr"),
        stored_number(&unit, either(skeleton, DW_AT_addr_base, DW_AT_GNU_addr_base, &value)));
    unit.ranges =
        td_elf_from(td_elf_contents_named(files->skeletons, ".debug_ranges"),
                    stored_number(&unit, dwarf_attr(skeleton, DW_AT_GNU_ranges_base, &value)));
    return g_memdup2(&unit, sizeof unit);
}

TdSplitUnit *td_split_unit(TdSplitFiles *files, Dwarf_Die *skeleton) {
    void *unit = NULL;
    if (!g_hash_table_lookup_extended(files->units, skeleton->cu, NULL, &unit)) {
        unit = td_split_name(skeleton) ? open_unit(files, skeleton) : NULL;
        g_hash_table_insert(files->units, skeleton->cu, unit);
    }
    return unit;
}

Dwarf_Die td_split_unit_die(const TdSplitUnit *unit) {
    return unit->packed.die;
}

static uint64_t indexed_address(const TdSplitUnit *unit, uint64_t index) {
    return td_elf_number_at(unit->addresses, index * unit->address_size, unit->address_size);
}

/* DWARF 4: pairs of offsets, in which a first of all ones announces a new base. */
static void visit_pairs(const TdSplitUnit *unit, TdElfCursor list, TdRangeVisitor *visit,
                        void *data) {
    uint64_t base = unit->base, all_ones = unit->address_size == 8 ? UINT64_MAX : UINT32_MAX;
    for (;;) {
        uint64_t start = td_elf_number(&list, unit->address_size);
        uint64_t end = td_elf_number(&list, unit->address_size);
        if (list.failed || (start == 0 && end == 0))
            return;
        if (start == all_ones)
            base = end;
        else
            visit(base + start, base + end, data);
    }
}

/* DWARF 5. A split unit has no relocations, and so none of the kinds that hold an address. */
static void visit_entries(const TdSplitUnit *unit, TdElfCursor list, TdRangeVisitor *visit,
                          void *data) {
    for (uint64_t base = unit->base;;) {
        uint64_t kind = td_elf_number(&list, 1), first = td_elf_varint(&list);
        uint64_t second = kind == DW_RLE_base_addressx ? 0 : td_elf_varint(&list);
        switch (list.failed ? DW_RLE_end_of_list : kind) {
        case DW_RLE_base_addressx:
            base = indexed_address(unit, first);
            break;
        case DW_RLE_startx_endx:
            visit(indexed_address(unit, first), indexed_address(unit, second), data);
            break;
        case DW_RLE_startx_length:
            visit(indexed_address(unit, first), indexed_address(unit, first) + second, data);
            break;
        case DW_RLE_offset_pair:
            /* The base of code that the linker discarded is 0. */
            if (base)
                visit(base + first, base + second, data);
            break;
        default:
            return;
        }
    }
}

static TdElfCursor find_list(const TdSplitUnit *unit, Dwarf_Attribute *ranges) {
    uint64_t number = stored_number(unit, ranges);
    if (ranges->form != DW_FORM_rnglistx)
        return td_elf_from(unit->packed.range_lists, number);
    /* After the header comes a table of offsets, which count from its own start. */
    TdElfCursor table = td_elf_from(unit->packed.range_lists, unit->offset_size == 8 ? 20 : 12);
    return td_elf_from(table,
                       td_elf_number_at(table, number * unit->offset_size, unit->offset_size));
}

static bool is_address_index(unsigned form) {
    return form == DW_FORM_GNU_addr_index || form == DW_FORM_addrx ||
           (form >= DW_FORM_addrx1 && form <= DW_FORM_addrx4);
}

void td_visit_ranges(const TdSplitUnit *unit, Dwarf_Die *die, TdRangeVisitor *visit, void *data) {
    Dwarf_Addr base, start, end;
    Dwarf_Attribute value, high;
    if (!unit) {
        for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
            visit(start, end, data);
    } else if (dwarf_attr(die, DW_AT_ranges, &value)) {
        if (unit->version < 5)
            visit_pairs(unit, td_elf_from(unit->ranges, stored_number(unit, &value)), visit, data);
        else
            visit_entries(unit, find_list(unit, &value), visit, data);
    } else if (dwarf_attr(die, DW_AT_low_pc, &value) && is_address_index(value.form) &&
               dwarf_attr(die, DW_AT_high_pc, &high)) {
        start = indexed_address(unit, stored_number(unit, &value));
        end = stored_number(unit, &high);
        visit(start, is_address_index(high.form) ? indexed_address(unit, end) : start + end, data);
    }
}
