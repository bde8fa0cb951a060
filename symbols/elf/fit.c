#include "symbols/elf/fit.h"

#include <fnmatch.h>

enum {
    SMALLEST_PAGE = 4 << 10,
    LARGEST_PAGE = 64 << 10,
};

typedef struct {
    const char *pattern;
    int machine;
    int older_machine; /* which it runs as well */
} Architecture;

static const Architecture ARCHITECTURES[] = {
    {"x86_64", EM_X86_64, EM_386},    {"amd64", EM_X86_64, EM_386},  {"i?86", EM_386, EM_386},
    {"aarch64*", EM_AARCH64, EM_ARM}, {"arm64", EM_AARCH64, EM_ARM}, {"arm*", EM_ARM, EM_ARM},
    {"ppc*", EM_PPC64, EM_PPC},       {"s390*", EM_S390, EM_S390},   {"riscv*", EM_RISCV, EM_RISCV},
};

static const Architecture *architecture_of(const char *arch) {
    for (size_t i = 0; arch && i < G_N_ELEMENTS(ARCHITECTURES); i++)
        if (fnmatch(ARCHITECTURES[i].pattern, arch, 0) == 0)
            return &ARCHITECTURES[i];
    return NULL;
}

int td_elf_machine_of(const char *arch) {
    const Architecture *known = architecture_of(arch);
    return known ? known->machine : EM_NONE;
}

bool td_elf_runs_on(const TdElfFile *file, const char *arch) {
    const Architecture *known = architecture_of(arch);
    int machine = file->header.e_machine;
    return !known || machine == known->machine || machine == known->older_machine;
}

static uint64_t page_start(uint64_t at, uint64_t page) {
    return at & ~(page - 1);
}

static uint64_t page_end(uint64_t at, uint64_t page) {
    return page_start(at + page - 1, page);
}

static bool fits_pages(const GArray *segments, uint64_t from, uint64_t to, uint64_t page) {
    const GElf_Phdr *all = (const GElf_Phdr *)segments->data;
    const GElf_Phdr *last = &all[segments->len - 1];
    /* A loader first reserves the whole extent, with the protection of the first segment. */
    uint64_t extent =
        page_end(last->p_vaddr + last->p_memsz, page) - page_start(all->p_vaddr, page);
    bool starts = false, holds_code = false;
    bool ends = (all->p_flags & PF_X) && to - from == extent;
    for (const GElf_Phdr *segment = all; segment <= last; segment++) {
        uint64_t end = segment->p_offset + segment->p_filesz;
        bool is_code = segment->p_flags & PF_X;
        starts |= from == page_start(segment->p_offset, page);
        /* Data is executable only in a process where everything is. */
        ends |= (is_code || segment == last) && to == page_end(end, page);
        holds_code |= is_code && from <= segment->p_offset && end <= to;
    }
    return starts && ends && holds_code;
}

bool td_elf_fits(const TdElfFile *file, uint64_t from, uint64_t to) {
    /* Modules, and the files that `perf inject --jit` makes, are not mapped by pages. */
    if (file->segments->len == 0 || (from | to) % SMALLEST_PAGE != 0)
        return true;
    uint64_t largest = file->header.e_machine == EM_X86_64 ? SMALLEST_PAGE : LARGEST_PAGE;
    for (uint64_t page = SMALLEST_PAGE; page <= largest; page *= 4)
        if (fits_pages(file->segments, from, to, page))
            return true;
    return false;
}

bool td_elf_restore_offsets(TdElfFile *debug, uint64_t from, uint64_t to) {
    GElf_Phdr code = {0};
    for (guint i = 0; i < debug->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(debug->segments, GElf_Phdr, i);
        if ((segment->p_flags & PF_X) && code.p_memsz)
            return false;
        if (segment->p_flags & PF_X)
            code = *segment;
    }
    uint64_t start = page_start(code.p_vaddr, SMALLEST_PAGE);
    if (!code.p_memsz || page_end(code.p_vaddr + code.p_memsz, SMALLEST_PAGE) - start != to - from)
        return false;
    code.p_offset = from + code.p_vaddr - start;
    code.p_filesz = code.p_memsz;
    g_array_set_size(debug->segments, 0);
    g_array_append_val(debug->segments, code);
    return true;
}
