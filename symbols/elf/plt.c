/* A stub is named by the slot that its instructions jump through, because linkers agree neither on
 * the size of the table's header nor on the order of its entries. */
#include "symbols/elf/plt.h"

#include "base/index.h"
#include "symbols/elf/instructions.h"
#include "symbols/elf/symtab.h"

#include <string.h>

typedef struct {
    uint64_t start, size;
    uint64_t stub_size;
    const uint8_t *code;
} Stubs;

struct TdPlt {
    const TdElfFile *file;
    GArray *sections; /* Stubs */
    GArray *targets;  /* TdPltTarget; NULL until a stub is looked up */
    TdIndex by_slot;
    GArray *lazy_slots; /* uint64_t, in the order of .rela.plt */
};

static const uint8_t ENDBR64[] = {0xf3, 0x0f, 0x1e, 0xfa};

static bool begins_with_endbr64(const uint8_t *code, size_t size) {
    return size >= sizeof ENDBR64 && memcmp(code, ENDBR64, sizeof ENDBR64) == 0;
}

static void add_section(TdPlt *plt, const char *name) {
    Elf_Scn *section = td_elf_section_named(plt->file, name);
    Elf_Data *data = td_elf_section_data(section);
    GElf_Shdr header;
    if (!data || !gelf_getshdr(section, &header))
        return;
    /* Stubs that are only a jump, without lazy binding or a landing pad, take eight bytes. */
    const uint8_t *code = data->d_buf;
    bool bare = data->d_size >= 8 && code[0] == 0xff && code[1] == 0x25 && code[6] != 0x68;
    Stubs stubs = {header.sh_addr, data->d_size, bare ? 8 : 16, code};
    g_array_append_val(plt->sections, stubs);
}

TdPlt *td_plt_new(const TdElfFile *file) {
    TdPlt *plt = g_new0(TdPlt, 1);
    plt->file = file;
    plt->sections = g_array_new(false, false, sizeof(Stubs));
    plt->lazy_slots = g_array_new(false, false, sizeof(uint64_t));
    static const char *const NAMES[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES) && file->header.e_type != ET_REL; i++)
        add_section(plt, NAMES[i]);
    return plt;
}

void td_plt_free(TdPlt *plt) {
    if (!plt)
        return;
    g_array_unref(plt->sections);
    g_array_unref(plt->lazy_slots);
    g_clear_pointer(&plt->targets, g_array_unref);
    td_index_clear(&plt->by_slot);
    g_free(plt);
}

static void read_relocations(TdPlt *plt, const TdSymtab *dynsym, Elf_Data *data, bool lazy) {
    uint32_t indirect =
        plt->file->header.e_machine == EM_X86_64 ? R_X86_64_IRELATIVE : R_AARCH64_IRELATIVE;
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
        if (lazy)
            g_array_append_val(plt->lazy_slots, relocation.r_offset);
        TdPltTarget target = {0};
        GElf_Sym symbol;
        td_symtab_get(dynsym, GELF_R_SYM(relocation.r_info), &symbol);
        if (GELF_R_TYPE(relocation.r_info) == indirect)
            target.resolver = (uint64_t)relocation.r_addend;
        else if (*td_symtab_name(dynsym, &symbol))
            target.symbol = td_symtab_name(dynsym, &symbol);
        else
            continue;
        td_index_set(&plt->by_slot, relocation.r_offset, plt->targets->len);
        g_array_append_val(plt->targets, target);
    }
}

static void read_targets(TdPlt *plt) {
    plt->targets = g_array_new(false, false, sizeof(TdPltTarget));
    TdSymtab dynsym = td_symtab_open(plt->file, SHT_DYNSYM);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(plt->file->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
            (header.sh_flags & SHF_ALLOC))
            read_relocations(plt, &dynsym, td_elf_section_data(section),
                             g_str_equal(td_elf_section_name(plt->file, &header), ".rela.plt"));
}

/* [endbr64] [mov $index, %r11d] [bnd] jmp *slot(%rip), or, to bind lazily, endbr64; push $index */
static uint64_t x86_64_slot(const TdPlt *plt, const Stubs *stubs, uint64_t offset) {
    uint64_t at = offset - offset % stubs->stub_size;
    uint64_t end = MIN(at + stubs->stub_size, stubs->size);
    const uint8_t *code = stubs->code;
    if (begins_with_endbr64(code + at, end - at))
        at += sizeof ENDBR64;
    if (at + 5 <= end && code[at] == 0x68) {
        uint32_t index = td_code_word(code + at + 1);
        return index < plt->lazy_slots->len ? g_array_index(plt->lazy_slots, uint64_t, index) : 0;
    }
    if (at + 6 <= end && code[at] == 0x41 && code[at + 1] == 0xbb)
        at += 6;
    if (at < end && code[at] == 0xf2)
        at++;
    if (at + 6 > end || code[at] != 0xff || code[at + 1] != 0x25)
        return 0;
    return td_x86_64_relative(code + at + 2, stubs->start + at + 2);
}

/* [bti c] adrp x16, page; ldr x17, [x16, offset]; add; [autia1716]; br x17; [nop] */
static uint64_t arm64_slot(const Stubs *stubs, uint64_t offset) {
    const uint32_t bti_c = 0xd503245f, ldr_x17 = 0xf9400211, longest_stub = 24;
    uint64_t at = offset & ~UINT64_C(3);
    if (at + 4 <= stubs->size && td_code_word(stubs->code + at) == bti_c)
        at += 4;
    for (uint64_t back = 0; back <= at && back < longest_stub; back += 4) {
        if (at - back + 8 > stubs->size)
            continue;
        const uint8_t *code = stubs->code + at - back;
        uint32_t load = td_code_word(code + 4);
        if (td_arm64_is_adrp(td_code_word(code)) && (load & 0xffc003ff) == ldr_x17)
            return td_arm64_page(td_code_word(code), stubs->start + at - back) +
                   td_arm64_immediate(load) * 8;
    }
    return 0;
}

static TdPltTarget target_of(TdPlt *plt, const Stubs *stubs, uint64_t offset) {
    int machine = plt->file->header.e_machine;
    if (machine != EM_X86_64 && machine != EM_AARCH64)
        return (TdPltTarget){0};
    if (!plt->targets)
        read_targets(plt);
    uint64_t slot =
        machine == EM_X86_64 ? x86_64_slot(plt, stubs, offset) : arm64_slot(stubs, offset);
    uint32_t found = slot ? td_index_get(&plt->by_slot, slot) : TD_NONE;
    return found == TD_NONE ? (TdPltTarget){0} : g_array_index(plt->targets, TdPltTarget, found);
}

bool td_plt_find(TdPlt *plt, uint64_t address, TdPltTarget *target) {
    for (guint i = 0; i < plt->sections->len; i++) {
        const Stubs *stubs = &g_array_index(plt->sections, Stubs, i);
        if (address - stubs->start < stubs->size) {
            *target = target_of(plt, stubs, address - stubs->start);
            return true;
        }
    }
    return false;
}
