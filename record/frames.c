#include "record/frames.h"

#include "base/index.h"
#include "symbols/elf/file.h"
#include "symbols/unwind/frame_pointer.h"

#include <stdlib.h>
#include <string.h>

enum {
    PROBES = 500,
    /* Assembly, start-up code and a few rare functions decide nothing. One part in so many. */
    TOLERATED_WITHOUT_POINTER = 10,
    TOLERATED_LARGER = 50,
};

typedef struct {
    size_t with_pointer, without_pointer;
    size_t n_sizes;
    int32_t sizes[PROBES];
} Probes;

/* Leaves and the ends of functions have no frame however they were built. */
static bool has_frame(const TdFrameRule *rule) {
    if (rule->return_register == TD_ARM64_LINK)
        return td_rule_saves(rule, TD_ARM64_LINK);
    int32_t size = rule->frame_address.offset;
    return size > 16 || (size == 16 && !td_rule_saves(rule, TD_X86_64_FP));
}

static void note_rule(Probes *probes, const TdFrameRule *rule) {
    if (rule->is_outermost || rule->is_signal_frame)
        return;
    if (td_rule_keeps_frame_pointer(rule))
        probes->with_pointer++;
    else
        probes->without_pointer += has_frame(rule);
    probes->sizes[probes->n_sizes++] = MAX(rule->frame_address.offset, 0);
}

static void probe_text(const TdElfFile *file, Probes *probes) {
    GElf_Shdr text;
    if (!gelf_getshdr(td_elf_section_named(file, ".text"), &text))
        return;
    Dwarf_CFI *cfi = dwarf_getcfi_elf(file->elf);
    uint64_t step = text.sh_size / PROBES + 1;
    bool damaged = false;
    for (uint64_t i = 0; i < PROBES && i * step < text.sh_size && !damaged; i++) {
        g_autofree TdFrameRule *rule = td_frame_rule_at(cfi, text.sh_addr + i * step, &damaged);
        if (rule)
            note_rule(probes, rule);
    }
    dwarf_cfi_end(cfi);
}

static int by_falling_size(const void *a, const void *b) {
    return TD_COMPARE(*(const int32_t *)b, *(const int32_t *)a);
}

bool td_survey_frames(const char *path, TdFrameSurvey *survey) {
    g_autoptr(TdElfFile) file = td_elf_file_open(path);
    if (!file || gelf_getclass(file->elf) != ELFCLASS64)
        return false;
    Probes probes = {0};
    probe_text(file, &probes);
    qsort(probes.sizes, probes.n_sizes, sizeof *probes.sizes, by_falling_size);
    const Elf_Data *names = td_elf_section_data(td_elf_section_named(file, ".dynstr"));
    static const char libm[] = "\0libm.so";
    /* Go always keeps frame pointers, and has no .eh_frame for its own code. */
    bool is_go = td_elf_section_named(file, ".go.buildinfo") != NULL;
    *survey = (TdFrameSurvey){
        .omits_pointers =
            !is_go && probes.without_pointer * TOLERATED_WITHOUT_POINTER > probes.with_pointer,
        .is_dynamic = td_elf_section_named(file, ".interp") != NULL,
        .calls_libm = names && memmem(names->d_buf, names->d_size, libm, sizeof libm - 1),
        .large_frame = (uint64_t)probes.sizes[probes.n_sizes / TOLERATED_LARGER],
    };
    return true;
}
