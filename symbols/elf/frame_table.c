/* The formats are those of the Linux Standard Base, "Exception Frames". libdw gives the range of a
 * single rule, and not of its function. */
#include "symbols/elf/frame_table.h"

#include "symbols/elf/sections.h"
#include "symbols/hash.h"
#include "symbols/table.h"

#include <dwarf.h>

enum {
    FORMAT_BITS = 0x0f,
    INDEX_ENCODING = DW_EH_PE_datarel | DW_EH_PE_sdata4, /* the one that linkers write */
    INDEX_ENTRY_SIZE = 8,
};

/* Bytes of the file, and the address at which they are loaded. */
typedef struct {
    TdElfCursor bytes;
    uint64_t address;
} Area;

struct TdFrameTable {
    size_t pointer_size;
    Area frames;         /* .eh_frame */
    Area header;         /* .eh_frame_hdr */
    TdElfCursor index;   /* the header's sorted entries; empty if it has none */
    TdAddressTable list; /* stands in for them */
    bool is_listed;
};

/* Up to `size` bytes, or to the end of their segment. */
static Area area_at(const TdElfFile *file, uint64_t address, uint64_t size) {
    TdElfCursor bytes = td_elf_bytes_at(file, address);
    bytes.left = MIN(bytes.left, size);
    return (Area){bytes, address};
}

static uint64_t signed_number(TdElfCursor *cursor, size_t size) {
    uint64_t sign = UINT64_C(1) << (8 * size - 1);
    return (td_elf_number(cursor, size) ^ sign) - sign;
}

static uint64_t read_number(const TdFrameTable *table, TdElfCursor *cursor, uint64_t encoding) {
    switch (encoding & FORMAT_BITS) {
    case DW_EH_PE_absptr:
        return td_elf_number(cursor, table->pointer_size);
    case DW_EH_PE_uleb128:
        return td_elf_varint(cursor);
    case DW_EH_PE_udata2:
    case DW_EH_PE_udata4:
    case DW_EH_PE_udata8:
        return td_elf_number(cursor, 1U << ((encoding & FORMAT_BITS) - 1));
    case DW_EH_PE_sdata2:
    case DW_EH_PE_sdata4:
    case DW_EH_PE_sdata8:
        return signed_number(cursor, 1U << ((encoding & FORMAT_BITS) - DW_EH_PE_signed - 1));
    default:
        td_elf_skip(cursor, UINT64_MAX);
        return 0;
    }
}

/* `cursor` lies in `area`. */
static uint64_t read_address(const TdFrameTable *table, const Area *area, TdElfCursor *cursor,
                             uint64_t encoding) {
    uint64_t base = encoding & ~(uint64_t)FORMAT_BITS;
    uint64_t here = area->address + ((uintptr_t)cursor->at - (uintptr_t)area->bytes.at);
    if (base != DW_EH_PE_absptr && base != DW_EH_PE_pcrel)
        td_elf_skip(cursor, UINT64_MAX);
    return read_number(table, cursor, encoding) + (base == DW_EH_PE_pcrel ? here : 0);
}

/* Gives the address of .eh_frame, or 0. */
static uint64_t read_header(TdFrameTable *table) {
    TdElfCursor cursor = table->header.bytes;
    uint64_t version = td_elf_number(&cursor, 1), of_frames = td_elf_number(&cursor, 1);
    uint64_t of_count = td_elf_number(&cursor, 1), of_index = td_elf_number(&cursor, 1);
    uint64_t frames = read_address(table, &table->header, &cursor, of_frames);
    if (version != 1 || cursor.failed)
        return 0;
    uint64_t count = read_number(table, &cursor, of_count);
    if (of_index == INDEX_ENCODING && count <= cursor.left / INDEX_ENTRY_SIZE)
        table->index = td_elf_take(&cursor, count * INDEX_ENTRY_SIZE);
    return frames;
}

TdFrameTable *td_frame_table_new(const TdElfFile *file) {
    TdFrameTable *table = g_new0(TdFrameTable, 1);
    table->pointer_size = gelf_getclass(file->elf) == ELFCLASS64 ? 8 : 4;
    GElf_Phdr segment;
    for (int i = 0; i < file->header.e_phnum && gelf_getphdr(file->elf, i, &segment); i++)
        if (segment.p_type == PT_GNU_EH_FRAME)
            table->header = area_at(file, segment.p_vaddr, segment.p_filesz);
    uint64_t frames = read_header(table);
    /* A debug file keeps the segments, but lists the section as empty. */
    GElf_Shdr section;
    if (gelf_getshdr(td_elf_section_named(file, ".eh_frame"), &section))
        table->frames = area_at(file, section.sh_addr, section.sh_size);
    else if (frames && !file->header.e_shoff)
        table->frames = area_at(file, frames, UINT64_MAX);
    return table;
}

void td_frame_table_free(TdFrameTable *table) {
    if (table)
        td_address_table_clear(&table->list);
    g_free(table);
}

static TdElfCursor take_entry(TdElfCursor *entries) {
    uint64_t length = td_elf_number(entries, 4);
    return td_elf_take(entries, length == UINT32_MAX ? td_elf_number(entries, 8) : length);
}

/* How the functions that share a common entry (CIE) write their addresses. */
static uint64_t encoding_in(const TdFrameTable *table, TdElfCursor entries) {
    const size_t most_read = 64; /* many functions share it, so a damaged one must stay cheap */
    TdElfCursor common = take_entry(&entries);
    common.left = MIN(common.left, most_read);
    uint64_t id = td_elf_number(&common, 4), version = td_elf_number(&common, 1);
    const char *letters = td_elf_string(&common);
    if (id != 0 || !letters || (version != 1 && version != 3))
        return DW_EH_PE_omit;
    if (*letters != 'z')
        return DW_EH_PE_absptr;
    /* Two alignments, the return address's register, and the length of the letters' data. */
    td_elf_varint(&common);
    td_elf_varint(&common);
    if (version == 1)
        td_elf_skip(&common, 1);
    else
        td_elf_varint(&common);
    td_elf_varint(&common);
    for (letters++; *letters && *letters != 'R'; letters++) {
        if (*letters == 'P')
            read_number(table, &common, td_elf_number(&common, 1));
        else if (*letters == 'L')
            td_elf_skip(&common, 1);
        else if (!strchr("SBG", *letters))
            return DW_EH_PE_omit;
    }
    uint64_t encoding = *letters ? td_elf_number(&common, 1) : DW_EH_PE_absptr;
    return common.failed ? DW_EH_PE_omit : encoding;
}

/* False unless `entry` is a function's (FDE). */
static bool read_extent(const TdFrameTable *table, TdElfCursor entry, TdExtent *extent) {
    uint64_t offset = (uintptr_t)entry.at - (uintptr_t)table->frames.bytes.at;
    uint64_t to_common = td_elf_number(&entry, 4);
    if (to_common == 0 || to_common > offset)
        return false;
    uint64_t encoding = encoding_in(table, td_elf_from(table->frames.bytes, offset - to_common));
    extent->address = read_address(table, &table->frames, &entry, encoding);
    extent->size = read_number(table, &entry, encoding);
    /* Linkers leave 0 for a function that they discarded. */
    return !entry.failed && extent->address && extent->size && extent->size <= UINT32_MAX;
}

/* An entry of the index is a function's address, then that of its FDE. */
static uint64_t index_field(const TdFrameTable *table, size_t entry, size_t field) {
    uint32_t word = 0;
    memcpy(&word, table->index.at + entry * INDEX_ENTRY_SIZE + field * sizeof word, sizeof word);
    word = table->index.big_endian ? GUINT32_FROM_BE(word) : GUINT32_FROM_LE(word);
    return table->header.address + (uint64_t)(int32_t)word;
}

static bool read_indexed(const TdFrameTable *table, size_t entry, TdExtent *extent) {
    TdElfCursor entries =
        td_elf_from(table->frames.bytes, index_field(table, entry, 1) - table->frames.address);
    return read_extent(table, take_entry(&entries), extent);
}

static bool search_index(const TdFrameTable *table, uint64_t address, TdExtent *extent) {
    size_t low = 0;
    for (size_t count = table->index.left / INDEX_ENTRY_SIZE; count > 0; count /= 2)
        low += (index_field(table, low + count / 2, 0) <= address) * (count - count / 2);
    /* An empty function shares its address with the next one. */
    return low > 0 && (read_indexed(table, low - 1, extent) ||
                       (low > 1 && read_indexed(table, low - 2, extent)));
}

static bool search_list(TdFrameTable *table, uint64_t address, TdExtent *extent) {
    if (!table->is_listed) {
        for (TdElfCursor entries = table->frames.bytes; entries.left;)
            if (read_extent(table, take_entry(&entries), extent))
                td_address_table_add(&table->list,
                                     (TdAddressEntry){extent->address, (uint32_t)extent->size, 0});
        td_address_table_nest(&table->list);
        table->is_listed = true;
    }
    const TdAddressEntry *holder = td_address_table_holder(&table->list, address);
    if (holder)
        *extent = (TdExtent){holder->start, holder->size};
    return holder != NULL;
}

bool td_frame_table_find(TdFrameTable *table, uint64_t address, TdExtent *extent) {
    return (table->index.left ? search_index(table, address, extent)
                              : search_list(table, address, extent)) &&
           address - extent->address < extent->size;
}

uint64_t td_frame_table_hash(const TdFrameTable *table) {
    const TdElfCursor *bytes = &table->frames.bytes;
    return bytes->left ? td_hash_bytes(bytes->at, bytes->left) : 0;
}
