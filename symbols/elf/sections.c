#include "symbols/elf/sections.h"

#include <zstd.h>

enum {
    COMPRESSED_WITH_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which older headers lack */
    GREATEST_RATIO = 1 << 15, /* a block of 128 KiB takes at least 4 bytes */
    ALIGNMENT = 8,
};

static bool is_zstd(Elf_Scn *section, GElf_Chdr *header) {
    return gelf_getchdr(section, header) && header->ch_type == COMPRESSED_WITH_ZSTD;
}

bool td_elf_has_zstd_sections(const TdElfFile *file) {
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (is_zstd(section, &(GElf_Chdr){0}))
            return true;
    return false;
}

static TdElfCursor cursor_over(const TdElfFile *file, const void *bytes, size_t size) {
    return (TdElfCursor){bytes, size, file->header.e_ident[EI_DATA] == ELFDATA2MSB, false};
}

static TdElfCursor stored_contents(const TdElfFile *file, Elf_Scn *section) {
    const Elf_Data *data = elf_rawdata(section, NULL);
    return data && data->d_buf ? cursor_over(file, data->d_buf, data->d_size)
                               : cursor_over(file, NULL, 0);
}

static TdElfCursor zstd_contents(const TdElfFile *file, Elf_Scn *section, uint64_t size) {
    void *plain = g_hash_table_lookup(file->decompressed, section);
    if (plain)
        return cursor_over(file, plain, size);
    TdElfCursor packed = td_elf_from(stored_contents(file, section),
                                     gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT));
    plain = size / GREATEST_RATIO <= packed.left ? g_try_malloc(size) : NULL;
    if (!plain || ZSTD_decompress(plain, size, packed.at, packed.left) != size) {
        g_free(plain);
        return cursor_over(file, NULL, 0);
    }
    g_hash_table_insert(file->decompressed, section, plain);
    return cursor_over(file, plain, size);
}

TdElfCursor td_elf_contents(const TdElfFile *file, Elf_Scn *section) {
    GElf_Shdr header;
    GElf_Chdr compression;
    if (!gelf_getshdr(section, &header))
        return cursor_over(file, NULL, 0);
    if (is_zstd(section, &compression))
        return zstd_contents(file, section, compression.ch_size);
    if (header.sh_flags & SHF_COMPRESSED && elf_compress(section, 0, 0) < 0)
        return cursor_over(file, NULL, 0);
    /* This fails, and does no harm, if the section has been decompressed before. */
    if (g_str_has_prefix(td_elf_section_name(file, &header), ".zdebug_"))
        elf_compress_gnu(section, 0, 0);
    return stored_contents(file, section);
}

TdElfCursor td_elf_contents_named(const TdElfFile *file, const char *name) {
    g_autofree char *old_name = g_strconcat(".z", name + 1, NULL);
    Elf_Scn *section = td_elf_section_named(file, name);
    return td_elf_contents(file, section ? section : td_elf_section_named(file, old_name));
}

TdElfCursor td_elf_bytes_at(const TdElfFile *file, uint64_t address) {
    const GElf_Phdr *segment = td_elf_segment_at(file, address);
    size_t size = 0;
    const char *bytes = elf_rawfile(file->elf, &size);
    if (!segment || !bytes)
        return (TdElfCursor){.failed = true};
    TdElfCursor rest = td_elf_from(cursor_over(file, bytes, size), segment->p_offset);
    rest.left = MIN(rest.left, segment->p_filesz);
    return td_elf_from(rest, address - segment->p_vaddr);
}

static size_t aligned(size_t size) {
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static void to_byte_order(void *headers, size_t size, Elf_Type type, unsigned order) {
    Elf_Data data = {.d_buf = headers, .d_type = type, .d_size = size, .d_version = EV_CURRENT};
    elf64_xlatetof(&data, &data, order);
}

/* The image holds its header, the sections' headers, their names and their contents. */
TdElfFile *td_elf_file_of_sections(const GElf_Ehdr *like, const TdElfSection *sections,
                                   size_t n_sections) {
    size_t n_headers = n_sections + 2;
    size_t names_at = sizeof(Elf64_Ehdr) + n_headers * sizeof(Elf64_Shdr), names_size = 1;
    size_t contents_size = 0;
    for (size_t i = 0; i < n_sections; i++) {
        names_size += strlen(sections[i].name) + 1;
        contents_size += aligned(sections[i].contents.left);
    }
    size_t at = aligned(names_at + names_size);
    char *image = g_try_malloc0(at + contents_size);
    if (!image)
        return NULL;

    Elf64_Ehdr *header = (Elf64_Ehdr *)image;
    unsigned char order = like->e_ident[EI_DATA];
    *header = (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, order, EV_CURRENT},
        .e_type = ET_REL,
        .e_machine = like->e_machine,
        .e_version = EV_CURRENT,
        .e_shoff = sizeof(Elf64_Ehdr),
        .e_ehsize = sizeof(Elf64_Ehdr),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = (Elf64_Half)n_headers,
        .e_shstrndx = 1,
    };
    Elf64_Shdr *headers = (Elf64_Shdr *)(header + 1);
    headers[1] = (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_offset = names_at, .sh_size = names_size};
    char *name = image + names_at + 1;
    for (size_t i = 0; i < n_sections; i++) {
        const TdElfCursor *contents = &sections[i].contents;
        headers[i + 2] = (Elf64_Shdr){.sh_name = (Elf64_Word)(name - image - names_at),
                                      .sh_type = SHT_PROGBITS,
                                      .sh_addr = sections[i].address,
                                      .sh_offset = at,
                                      .sh_size = contents->left,
                                      .sh_addralign = 1};
        name = g_stpcpy(name, sections[i].name) + 1;
        if (contents->left)
            memcpy(image + at, contents->at, contents->left);
        at += aligned(contents->left);
    }
    to_byte_order(headers, n_headers * sizeof *headers, ELF_T_SHDR, order);
    to_byte_order(header, sizeof *header, ELF_T_EHDR, order);
    return td_elf_file_take_memory(image, at);
}

TdElfFile *td_elf_copy_dwarf(const TdElfFile *file) {
    static const char *const NAMES[] = {
        ".debug_abbrev", ".debug_addr",        ".debug_frame",  ".debug_info",
        ".debug_line",   ".debug_line_str",    ".debug_ranges", ".debug_rnglists",
        ".debug_str",    ".debug_str_offsets", ".debug_types",  ".gnu_debugaltlink",
    };
    TdElfSection sections[G_N_ELEMENTS(NAMES)];
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        sections[count] =
            (TdElfSection){NAMES[i], .contents = td_elf_contents_named(file, NAMES[i])};
        count += sections[count].contents.left > 0;
    }
    TdElfFile *copy = td_elf_file_of_sections(&file->header, sections, count);
    g_hash_table_remove_all(file->decompressed);
    return copy;
}
