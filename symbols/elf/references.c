#include "symbols/elf/references.h"

#include "symbols/elf/instructions.h"

enum {
    NEIGHBOURHOOD = 1 << 20,
    /* How far after an arm64 page address its other half may come. */
    PAIR_DISTANCE = 128,
};

/* `size` bytes are left at `code`, which lies at `address`. */
typedef bool (*RefersTo)(const uint8_t *code, size_t size, uint64_t address, uint64_t target);

static bool x86_64_refers_to(const uint8_t *code, size_t size, uint64_t address, uint64_t target) {
    const uint8_t call = 0xe8, jump = 0xe9, lea = 0x8d, move = 0xb8, from_rip = 0x05;
    if (size < 6)
        return false;
    if (code[0] == call || code[0] == jump)
        return td_x86_64_relative(code + 1, address + 1) == target;
    if (code[0] == lea && (code[1] & 0xc7) == from_rip)
        return td_x86_64_relative(code + 2, address + 2) == target;
    return (code[0] & 0xf8) == move && td_code_word(code + 1) == target;
}

static bool arm64_refers_to(const uint8_t *code, size_t size, uint64_t address, uint64_t target) {
    const uint32_t branch = 0x14000000, adr = 0x10000000, add = 0x91000000;
    if (size < 4 || address % 4 != 0)
        return false;
    uint32_t first = td_code_word(code);
    if ((first & 0x7c000000) == branch)
        return ((address + (uint64_t)first * 4 - target) & 0xfffffff) == 0;
    if ((first & 0x9f000000) == adr)
        return address + td_arm64_displacement(first) == target;
    if (!td_arm64_is_adrp(first) || td_arm64_page(first, address) != (target & ~UINT64_C(0xfff)))
        return false;
    for (size_t at = 4; at + 4 <= MIN(size, PAIR_DISTANCE); at += 4) {
        uint32_t second = td_code_word(code + at);
        if ((second & 0xffc00000) == add && (second >> 5 & 31) == (first & 31))
            return td_arm64_immediate(second) == (target & 0xfff);
    }
    return false;
}

bool td_elf_find_reference(const TdElfFile *file, uint64_t function, uint64_t *instruction) {
    RefersTo refers_to = file->header.e_machine == EM_X86_64    ? x86_64_refers_to
                         : file->header.e_machine == EM_AARCH64 ? arm64_refers_to
                                                                : NULL;
    Elf_Scn *section = td_elf_section_named(file, ".text");
    Elf_Data *text = td_elf_section_data(section);
    GElf_Shdr header;
    if (!refers_to || !text || !gelf_getshdr(section, &header))
        return false;
    for (int direction = -1; direction <= 1; direction += 2) {
        for (int64_t distance = 1; distance < NEIGHBOURHOOD; distance++) {
            *instruction = function + (uint64_t)(direction * distance);
            uint64_t at = *instruction - header.sh_addr;
            if (at >= text->d_size)
                break;
            if (refers_to((const uint8_t *)text->d_buf + at, text->d_size - at, *instruction,
                          function))
                return true;
        }
    }
    return false;
}
