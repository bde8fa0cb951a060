#include "symbols/jit/dump.h"

#include "base/index.h"
#include "symbols/elf/sections.h"
#include "symbols/evidence/clocks.h"
#include "symbols/jit/names.h"
#include "symbols/text.h"

enum {
    MAGIC = 0x4a695444,
    FLAG_ARCH_TIMESTAMP = 1,
    CODE_LOAD = 0,
    CODE_MOVE = 1,
    UNWINDING_INFO = 4,

    /* The offsets of fields, and the sizes of the parts that hold them. */
    HEADER_LENGTH = 8,
    HEADER_MACHINE = 12,
    HEADER_TIME = 24,
    HEADER_FLAGS = 32,
    HEADER_SIZE = 40,
    RECORD_LENGTH = 4,
    RECORD_TIME = 8,
    RECORD_SIZE = 16,
    LOAD_ADDRESS = 32,
    LOAD_LENGTH = 40,
    LOAD_INDEX = 48,
    LOAD_SIZE = 56,
    MOVE_ADDRESS = 40,
    MOVE_INDEX = 56,
    MOVE_SIZE = 64,
    UNWINDING_LENGTH = 16,
    UNWINDING_TABLE_LENGTH = 24,
    UNWINDING_SIZE = 40,
};

typedef struct {
    const char *name;
    uint32_t size;
    uint32_t eh_frame_size;
    const char *eh_frame;
} Function;

/* An offset holds a function's number above a place in its code. */
typedef struct {
    TdResolver resolver;
    char *bytes;
    bool swap;
    uint16_t machine;
    bool rules_damaged;
    GArray *functions;
    TdJitNames *names;
} Code;

typedef struct {
    Code *code;
    GArray *loads;
    GHashTable *numbers; /* from the JIT's index of a function to ours, plus 1 */
    Function next;       /* its rules come before it */
} Parser;

static const Function *function_at(const Code *code, uint64_t offset) {
    return &g_array_index(code->functions, Function, offset >> 32);
}

static size_t resolve(TdResolver *resolver, uint64_t offset, TdDetail detail G_GNUC_UNUSED,
                      TdSourceFrame *frames, size_t limit G_GNUC_UNUSED) {
    Code *code = (Code *)resolver;
    td_jit_names_fill(code->names, function_at(code, offset)->name, frames);
    return 1;
}

/* The rules are written for a place just after the code, at a multiple of 8 from its start. */
static TdFrameRule *frame_rule(TdResolver *resolver, uint64_t offset) {
    Code *code = (Code *)resolver;
    const Function *function = function_at(code, offset);
    if (!function->eh_frame_size || code->swap || code->rules_damaged)
        return NULL;
    const uint64_t start = UINT64_C(1) << 32;
    TdElfSection rules = {".eh_frame",
                          {(const uint8_t *)function->eh_frame, .left = function->eh_frame_size},
                          start + ((uint64_t)function->size + 7) / 8 * 8};
    GElf_Ehdr like = {.e_ident[EI_DATA] = G_BYTE_ORDER == G_BIG_ENDIAN ? ELFDATA2MSB : ELFDATA2LSB,
                      .e_machine = code->machine};
    g_autoptr(TdElfFile) file = td_elf_file_of_sections(&like, &rules, 1);
    Dwarf_CFI *cfi = file ? dwarf_getcfi_elf(file->elf) : NULL;
    TdFrameRule *rule = td_frame_rule_at(cfi, start + (uint32_t)offset, &code->rules_damaged);
    dwarf_cfi_end(cfi);
    return rule;
}

static void clear(TdResolver *resolver) {
    Code *code = (Code *)resolver;
    td_jit_names_free(code->names);
    g_array_unref(code->functions);
    g_free(code->bytes);
}

static uint32_t field32(const Code *code, const char *at) {
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return code->swap ? GUINT32_SWAP_LE_BE(value) : value;
}

static uint64_t field64(const Code *code, const char *at) {
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return code->swap ? GUINT64_SWAP_LE_BE(value) : value;
}

static void place(Parser *parser, const char *record, uint64_t address, uint64_t number) {
    const Function *function = function_at(parser->code, number << 32);
    TdJitLoad load = {
        field64(parser->code, record + RECORD_TIME),
        {address, td_range_end(address, function->size), address - (number << 32), NULL},
        function->name,
    };
    g_array_append_val(parser->loads, load);
}

static void parse_load(Parser *parser, const char *record, size_t length) {
    Code *code = parser->code;
    Function function = parser->next;
    parser->next = (Function){0};
    function.name = record + LOAD_SIZE;
    uint64_t size = field64(code, record + LOAD_LENGTH);
    if (!memchr(function.name, '\0', length - LOAD_SIZE) || size == 0 || size > UINT32_MAX)
        return;
    function.size = (uint32_t)size;
    if (*function.name)
        td_jit_names_add(code->names, function.name);
    else
        function.name = NULL;
    g_array_append_val(code->functions, function);
    g_hash_table_insert(parser->numbers, GSIZE_TO_POINTER(field64(code, record + LOAD_INDEX)),
                        GUINT_TO_POINTER(code->functions->len));
    place(parser, record, field64(code, record + LOAD_ADDRESS), code->functions->len - 1);
}

static void parse_move(Parser *parser, const char *record) {
    void *index = GSIZE_TO_POINTER(field64(parser->code, record + MOVE_INDEX));
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(parser->numbers, index));
    if (number)
        place(parser, record, field64(parser->code, record + MOVE_ADDRESS), number - 1);
}

/* The specification puts the search table first. perf and the runtimes put it last. */
static void parse_unwinding(Parser *parser, const char *record, size_t length) {
    uint64_t size = field64(parser->code, record + UNWINDING_LENGTH);
    uint64_t table_size = field64(parser->code, record + UNWINDING_TABLE_LENGTH);
    if (size <= length - UNWINDING_SIZE && table_size <= size)
        parser->next = (Function){.eh_frame = record + UNWINDING_SIZE,
                                  .eh_frame_size = (uint32_t)(size - table_size)};
}

static void parse_records(Code *code, size_t end, GArray *loads) {
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    Parser parser = {.code = code, .loads = loads, .numbers = numbers};
    for (size_t at = field32(code, code->bytes + HEADER_LENGTH); at <= end - RECORD_SIZE;) {
        const char *record = code->bytes + at;
        uint32_t type = field32(code, record);
        size_t length = MIN(field32(code, record + RECORD_LENGTH), end - at);
        if (length < RECORD_SIZE)
            break;
        if (type == CODE_LOAD && length >= LOAD_SIZE)
            parse_load(&parser, record, length);
        else if (type == CODE_MOVE && length >= MOVE_SIZE)
            parse_move(&parser, record);
        else if (type == UNWINDING_INFO && length >= UNWINDING_SIZE)
            parse_unwinding(&parser, record, length);
        at += length;
    }
}

static int by_time(const void *left, const void *right) {
    const TdJitLoad *a = left, *b = right;
    return TD_COMPARE(a->time, b->time);
}

/* V8 and Python date the header by the wall clock, but load their first function at once. */
static uint64_t creation_time(uint64_t header_time, const GArray *loads) {
    if (!header_time || loads->len == 0)
        return 0;
    uint64_t first = g_array_index(loads, TdJitLoad, 0).time;
    return first - header_time < 60 * TD_SECOND ? header_time : first;
}

bool td_jit_dump_read(const char *path, int machine, TdJitDump *dump) {
    size_t length = 0;
    g_autofree char *bytes = td_read_regular(path, TD_LARGEST_SYMBOL_TEXT, &length, NULL);
    if (!bytes || length < HEADER_SIZE)
        return false;
    uint32_t magic = field32(&(Code){0}, bytes);
    if (magic != MAGIC && magic != GUINT32_SWAP_LE_BE(MAGIC))
        return false;
    Code *code = g_new(Code, 1);
    *code = (Code){
        .resolver = {.resolve = resolve, .frame_rule = frame_rule, .clear = clear},
        .bytes = g_steal_pointer(&bytes),
        .swap = magic != MAGIC,
        .functions = g_array_new(false, false, sizeof(Function)),
        .names = td_jit_names_new(),
    };
    code->machine = (uint16_t)(machine != EM_NONE ? (uint32_t)machine
                                                  : field32(code, code->bytes + HEADER_MACHINE));
    GArray *loads = g_array_new(false, false, sizeof(TdJitLoad));
    parse_records(code, length, loads);
    g_array_sort(loads, by_time);
    *dump = (TdJitDump){
        .loads = loads,
        .counts_cycles = field64(code, code->bytes + HEADER_FLAGS) & FLAG_ARCH_TIMESTAMP,
        .created = creation_time(field64(code, code->bytes + HEADER_TIME), loads),
        .resolver = &code->resolver,
    };
    return true;
}
