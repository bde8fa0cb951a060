#include "symbols/elf/file.h"

#include "base/file.h"
#include "symbols/elf/decompress.h"
#include "symbols/evidence/source.h"

#include <elfutils/libdwelf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool td_build_id_equal(const TdBuildId *a, const TdBuildId *b) {
    return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

TdBuildId td_build_id_from(const void *bytes, size_t size) {
    TdBuildId id = {.size = (uint8_t)MIN(size, sizeof id.bytes)};
    memcpy(id.bytes, bytes, id.size);
    return id;
}

static void start_libelf(void) {
    static gsize started;
    if (g_once_init_enter(&started)) {
        elf_version(EV_CURRENT);
        g_once_init_leave(&started, 1);
    }
}

static void read_segments(TdElfFile *file) {
    size_t count = 0;
    elf_getphdrnum(file->elf, &count);
    GElf_Phdr segment;
    for (size_t i = 0; i < count && gelf_getphdr(file->elf, (int)i, &segment); i++)
        if (segment.p_type == PT_LOAD)
            g_array_append_val(file->segments, segment);
}

/* `perf inject --jit` used to write no segments. */
static void make_segment_of_text(TdElfFile *file) {
    GElf_Shdr text;
    if (!gelf_getshdr(td_elf_section_named(file, ".text"), &text))
        return;
    GElf_Phdr segment = {PT_LOAD, PF_X,         text.sh_offset, text.sh_addr,
                         0,       text.sh_size, text.sh_size,   0};
    g_array_append_val(file->segments, segment);
}

/* Takes `elf` and `memory`. */
static TdElfFile *adopt(Elf *elf, void *memory) {
    g_autoptr(TdElfFile) file = g_new0(TdElfFile, 1);
    file->elf = elf;
    file->memory = memory;
    file->decompressed = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    file->segments = g_array_new(false, false, sizeof(GElf_Phdr));
    if (elf_kind(elf) != ELF_K_ELF || !gelf_getehdr(elf, &file->header))
        return NULL;
    read_segments(file);
    if (file->segments->len == 0 && file->header.e_type != ET_REL)
        make_segment_of_text(file);
    const void *id = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
    if (size > 0)
        file->id = td_build_id_from(id, (size_t)size);
    return g_steal_pointer(&file);
}

TdElfFile *td_elf_file_take_memory(void *memory, size_t size) {
    start_libelf();
    return adopt(elf_memory(memory, size), memory);
}

TdElfFile *td_elf_file_from_memory(const void *bytes, size_t size) {
    bool plain = size >= SELFMAG && memcmp(bytes, ELFMAG, SELFMAG) == 0;
    void *memory = plain ? g_memdup2(bytes, size) : td_decompress(bytes, size, &size);
    return memory ? td_elf_file_take_memory(memory, size) : NULL;
}

static TdElfFile *read_descriptor(int fd) {
    start_libelf();
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    if (elf_kind(elf) == ELF_K_ELF && elf_cntl(elf, ELF_C_FDREAD) == 0)
        return adopt(elf, NULL);
    elf_end(elf);
    g_autoptr(GMappedFile) packed = g_mapped_file_new_from_fd(fd, false, NULL);
    return packed ? td_elf_file_from_memory(g_mapped_file_get_contents(packed),
                                            g_mapped_file_get_length(packed))
                  : NULL;
}

TdElfFile *td_elf_file_open(const char *path) {
    int fd = td_open_regular(path, NULL);
    if (fd < 0)
        return NULL;
    TdElfFile *file = read_descriptor(fd);
    struct stat status;
    if (file && fstat(fd, &status) == 0)
        file->modified = td_nanoseconds(status.st_mtim);
    close(fd);
    if (file)
        file->path = g_strdup(path);
    return file;
}

void td_elf_file_free(TdElfFile *file) {
    if (!file)
        return;
    elf_end(file->elf);
    g_array_unref(file->segments);
    g_hash_table_unref(file->decompressed);
    g_free(file->memory);
    g_free(file->path);
    g_free(file);
}

const char *td_elf_section_name(const TdElfFile *file, const GElf_Shdr *header) {
    size_t names = 0;
    elf_getshdrstrndx(file->elf, &names);
    const char *name = elf_strptr(file->elf, names, header->sh_name);
    return name ? name : "";
}

Elf_Scn *td_elf_section_named(const TdElfFile *file, const char *name) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
            g_str_equal(td_elf_section_name(file, &header), name))
            return section;
    return NULL;
}

Elf_Scn *td_elf_section_of_type(const TdElfFile *file, uint32_t type) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == type)
            return section;
    return NULL;
}

Elf_Data *td_elf_section_data(Elf_Scn *section) {
    Elf_Data *data = elf_getdata(section, NULL);
    return data && data->d_buf && data->d_size > 0 ? data : NULL;
}

bool td_elf_address_of(const TdElfFile *file, uint64_t offset, uint64_t *address) {
    for (guint i = 0; i < file->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(file->segments, GElf_Phdr, i);
        if (offset - segment->p_offset < segment->p_filesz) {
            *address = offset - segment->p_offset + segment->p_vaddr;
            return true;
        }
    }
    return false;
}

const GElf_Phdr *td_elf_segment_at(const TdElfFile *file, uint64_t address) {
    for (guint i = 0; i < file->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(file->segments, GElf_Phdr, i);
        if (address - segment->p_vaddr < segment->p_filesz)
            return segment;
    }
    return NULL;
}

bool td_elf_has_dwarf(const TdElfFile *file) {
    return td_elf_section_named(file, ".debug_info") || td_elf_section_named(file, ".zdebug_info");
}

char *td_build_id_text(const TdBuildId *id, size_t size) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < size; i++)
        g_string_append_printf(text, "%02x", id->bytes[i]);
    return g_string_free(text, false);
}
