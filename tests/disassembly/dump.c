/* dump-code ARCH FILE: prints what disassembly/ makes of the functions that standard input gives.
 * Numbers are hexadecimal. The lines of the input:
 *
 *     segment ADDRESS OFFSET SIZE      where FILE is loaded
 *     name ADDRESS NAME
 *     part ADDRESS SIZE                of the next function
 *     samples ADDRESS COUNT            likewise
 *     show LETTERS                     ends it: i for instructions, e for edges
 */
#include "disassembly/waiting.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t address, count;
} Samples;

typedef struct {
    GArray *segments; /* TdCodePart */
    GHashTable *names;
} Binary;

static const uint8_t *bytes_at(const Binary *binary, uint64_t address, size_t size) {
    for (unsigned i = 0; i < binary->segments->len; i++) {
        TdCodePart segment = g_array_index(binary->segments, TdCodePart, i);
        if (size <= segment.size && address - segment.address <= segment.size - size)
            return segment.bytes + (address - segment.address);
    }
    return NULL;
}

static bool read_bytes(void *binary, uint64_t address, void *bytes, size_t size) {
    const uint8_t *found = bytes_at(binary, address, size);
    if (found)
        memcpy(bytes, found, size);
    return found;
}

static bool never_returns(void *binary, uint64_t address) {
    return td_name_never_returns(
        g_hash_table_lookup(((Binary *)binary)->names, GSIZE_TO_POINTER(address)));
}

static uint64_t address_of(const TdCode *code, uint32_t instruction) {
    return code->instructions[instruction].address;
}

static void show_instructions(const TdCode *code) {
    for (uint32_t i = 0; i < code->n_instructions; i++) {
        const TdInstruction *it = &code->instructions[i];
        g_autofree char *text = td_code_text(code, i);
        printf("instruction %" PRIx64 " %s -%s%s%s%s %u %d %s\n", it->address,
               td_instruction_kind_name(it->kind), it->reads_memory ? "r" : "",
               it->writes_memory ? "w" : "", it->computes ? "c" : "",
               it->float_arithmetic ? "f" : "", it->vector_bits, (int)td_code_loop_of(code, i),
               text);
    }
}

static void show_edges(const TdCode *code) {
    for (uint32_t b = 0; b < code->n_blocks; b++)
        for (uint32_t e = code->successors.starts[b]; e < code->successors.starts[b + 1]; e++)
            printf("edge %" PRIx64 " %" PRIx64 "\n", address_of(code, code->blocks[b].last),
                   address_of(code, code->blocks[code->successors.blocks[e]].first));
}

static void show_charges(const TdCode *code, const GArray *samples) {
    g_autofree uint64_t *counts = g_new0(uint64_t, code->n_instructions);
    for (unsigned i = 0; i < samples->len; i++) {
        Samples at = g_array_index(samples, Samples, i);
        counts[td_code_find(code, at.address)] += at.count;
    }
    g_autoptr(GArray) charges = td_code_charge(code, counts);
    for (unsigned i = 0; i < charges->len; i++) {
        TdCharge charge = g_array_index(charges, TdCharge, i);
        printf("charge %" PRIx64 " %f\n", address_of(code, charge.charged),
               charge.fraction * (double)counts[charge.sampled]);
    }
}

static void show(const TdCode *code, const char *letters) {
    printf("function %" PRIx64 " %u\n", address_of(code, code->entry), code->n_instructions);
    if (strchr(letters, 'i'))
        show_instructions(code);
    if (strchr(letters, 'e'))
        show_edges(code);
    for (uint32_t i = 0; i < code->n_loops; i++)
        printf("loop %" PRIx64 " %" PRIx64 " %u %d\n", address_of(code, code->loops[i].header),
               address_of(code, code->loops[i].test), code->loops[i].depth,
               code->loops[i].irreducible);
}

int main(int argc, char **argv) {
    g_assert_cmpint(argc, ==, 3);
    g_autoptr(GMappedFile) file = g_mapped_file_new(argv[2], false, NULL);
    g_autoptr(GArray) segments = g_array_new(false, false, sizeof(TdCodePart));
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(TdCodePart));
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(Samples));
    g_autoptr(GHashTable) names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Binary binary = {segments, names};
    const uint8_t *contents = (const uint8_t *)g_mapped_file_get_contents(file);
    for (char line[8192]; fgets(line, sizeof line, stdin);) {
        char *rest = strchr(line, ' '), *word;
        uint64_t address = strtoull(rest, &word, 16), second = strtoull(word, &rest, 16);
        if (g_str_has_prefix(line, "segment")) {
            TdCodePart segment = {address, contents + second, strtoull(rest, NULL, 16)};
            g_array_append_val(segments, segment);
        } else if (g_str_has_prefix(line, "name")) {
            g_hash_table_insert(names, GSIZE_TO_POINTER(address), g_strstrip(g_strdup(word)));
        } else if (g_str_has_prefix(line, "part")) {
            TdCodePart part = {address, bytes_at(&binary, address, second), second};
            g_array_append_val(parts, part);
        } else if (g_str_has_prefix(line, "samples")) {
            g_array_append_vals(samples, &(Samples){address, second}, 1);
        } else {
            g_autoptr(GError) error = NULL;
            g_autoptr(TdCode) code =
                td_code_new(argv[1], (void *)parts->data, parts->len,
                            &(TdCodeBinary){read_bytes, never_returns, &binary}, &error);
            if (!code) {
                fprintf(stderr, "%s\n", error->message);
                return 1;
            }
            show(code, strchr(line, ' '));
            if (samples->len)
                show_charges(code, samples);
            g_array_set_size(parts, 0);
            g_array_set_size(samples, 0);
        }
    }
}
