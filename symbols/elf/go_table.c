#include "symbols/elf/go_table.h"

#include "symbols/elf/go_module.h"
#include "symbols/elf/sections.h"

struct TdGoTable {
    TdGoModule module;
};

/* The 32-bit fields of the runtime's _func that follow its entry. */
typedef enum {
    FIELD_NAME = 0,
    FIELD_FILES = 4,
    FIELD_LINES = 5,
    FIELD_N_TABLES = 6,
    FIELD_UNIT = 7,
    FIELD_FLAGS = 8, /* whose last byte counts the function's data; Go 1.20 has one more before */
} Field;

enum {
    TABLE_OF_INLINED_CALLS = 2, /* PCDATA_InlTreeIndex */
    DATA_OF_INLINED_CALLS = 3,  /* FUNCDATA_InlTree */
    NO_VALUE = -1,
};

typedef struct {
    const TdGoModule *module;
    uint64_t entry;
    TdElfCursor fields;
} Function;

TdGoTable *td_go_table_new(const TdElfFile *file) {
    TdGoTable table;
    return td_go_module_init(&table.module, file) ? g_memdup2(&table, sizeof table) : NULL;
}

void td_go_table_free(TdGoTable *table) {
    if (table)
        td_go_module_deinit(&table->module);
    g_free(table);
}

static uint64_t field(const Function *function, uint64_t number) {
    return td_elf_number_at(function->fields, 4 * number, 4);
}

/* A table is pairs of steps: of the value, zigzag-encoded, and of the address up to which it holds.
 */
static int32_t value_at(const Function *function, uint64_t table, uint64_t address) {
    TdElfCursor steps = td_elf_from(function->module->values, table);
    uint32_t value = (uint32_t)NO_VALUE;
    for (uint64_t end = function->entry; table;) {
        uint32_t step = (uint32_t)td_elf_varint(&steps);
        if (step == 0 && end != function->entry)
            break;
        value += step >> 1 ^ -(step & 1);
        end += td_elf_varint(&steps) * function->module->quantum;
        if (steps.failed)
            break;
        if (address < end)
            return (int32_t)value;
    }
    return NO_VALUE;
}

static size_t entry_size(const TdGoModule *module) {
    return module->version >= TD_GO_1_18 ? 4 : module->pointer_size;
}

/* The list holds an address and an offset for each function, and then the end of the last. */
static uint64_t entry_of(const TdGoModule *module, uint64_t number) {
    TdElfCursor place = td_elf_from(module->functions, 2 * number * entry_size(module));
    return module->version >= TD_GO_1_18 ? module->text + td_elf_number(&place, 4)
                                         : td_go_module_pointer(module, place);
}

static bool find_function(const TdGoModule *module, uint64_t address, Function *function) {
    uint64_t low = 0;
    for (uint64_t high = module->n_functions + 1; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        if (entry_of(module, middle) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0 || low > module->n_functions)
        return false;
    size_t size = entry_size(module);
    uint64_t offset = td_elf_number_at(module->functions, (2 * low - 1) * size, size);
    TdElfCursor base = module->version == TD_GO_1_2 ? module->table : module->functions;
    *function = (Function){module, entry_of(module, low - 1), td_elf_from(base, offset + size)};
    /* Functions have no size, and C code may lie between them. Their lines show where they end. */
    return value_at(function, field(function, FIELD_LINES), address) != NO_VALUE;
}

static const char *name_at(const TdGoModule *module, uint64_t offset) {
    const char *name = td_elf_string_at(module->names, offset);
    return name && *name ? name : NULL;
}

const char *td_go_table_name(const TdGoTable *table, uint64_t address) {
    Function function;
    return find_function(&table->module, address, &function)
               ? name_at(&table->module, field(&function, FIELD_NAME))
               : NULL;
}

bool td_go_table_extent(const TdGoTable *table, uint64_t address, TdExtent *extent) {
    Function function;
    if (!find_function(&table->module, address, &function))
        return false;
    *extent = (TdExtent){function.entry, 0};
    TdElfCursor steps = td_elf_from(table->module.values, field(&function, FIELD_LINES));
    while ((td_elf_varint(&steps) || !extent->size) && !steps.failed)
        extent->size += td_elf_varint(&steps) * table->module.quantum;
    return true;
}

static const char *file_at(const Function *function, uint64_t address) {
    const TdGoModule *module = function->module;
    int32_t number = value_at(function, field(function, FIELD_FILES), address);
    if (number < 0)
        return NULL;
    bool has_units = module->version >= TD_GO_1_16;
    uint64_t index = (has_units ? field(function, FIELD_UNIT) : 0) + (uint64_t)number;
    TdElfCursor place = td_elf_from(has_units ? module->units : module->files, 4 * index);
    uint64_t offset = td_elf_number(&place, 4);
    return place.failed ? NULL
                        : td_elf_string_at(has_units ? module->files : module->table, offset);
}

static void place(const Function *function, uint64_t address, TdSourceFrame *frame) {
    int32_t line = value_at(function, field(function, FIELD_LINES), address);
    frame->file = line < 0 ? NULL : file_at(function, address);
    frame->line = frame->file ? (uint32_t)line : 0;
}

/* After a function's fields come the offsets of its further tables, and then those of its data. */
static uint64_t first_table(const Function *function) {
    return FIELD_FLAGS + (function->module->version >= TD_GO_1_20 ? 2 : 1);
}

/* The function's array of inlinedCall. */
static TdElfCursor inlined_calls(const Function *function) {
    const TdGoModule *module = function->module;
    uint64_t n_tables = field(function, FIELD_N_TABLES), first = first_table(function);
    if (module->version < TD_GO_1_16 || n_tables <= TABLE_OF_INLINED_CALLS ||
        td_elf_number_at(function->fields, 4 * first - 1, 1) <= DATA_OF_INLINED_CALLS)
        return (TdElfCursor){0};
    if (module->version >= TD_GO_1_18) {
        uint64_t offset = field(function, first + n_tables + DATA_OF_INLINED_CALLS);
        return offset == UINT32_MAX || !module->function_data
                   ? (TdElfCursor){0}
                   : td_elf_bytes_at(module->file, module->function_data + offset);
    }
    size_t size = module->pointer_size;
    TdElfCursor data = td_elf_from(function->fields, 4 * (first + n_tables));
    size_t padding = (size_t)(data.at - module->table.at) % size;
    uint64_t address =
        td_go_module_pointer(module, td_elf_from(data, padding + DATA_OF_INLINED_CALLS * size));
    return address ? td_elf_bytes_at(module->file, address) : (TdElfCursor){0};
}

/* The name of the function that is inlined at `address`, which moves to the call; or NULL. */
static const char *leave_inlined(const Function *function, TdElfCursor calls, uint64_t *address) {
    uint64_t table = field(function, first_table(function) + TABLE_OF_INLINED_CALLS);
    int32_t number = calls.left ? value_at(function, table, *address) : NO_VALUE;
    if (number < 0)
        return NULL;
    /* The offsets of the name and of the call stand together. */
    td_elf_skip(&calls, function->module->version >= TD_GO_1_20 ? 16 * (uint64_t)number + 4
                                                                : 20 * (uint64_t)number + 12);
    uint64_t name = td_elf_number(&calls, 4);
    *address = function->entry + td_elf_number(&calls, 4);
    /* A later release may move these without a new magic number, and must not give false names. */
    bool sound = !calls.failed && td_elf_number_at(function->module->names, name - 1, 1) == 0 &&
                 value_at(function, field(function, FIELD_LINES), *address) != NO_VALUE &&
                 value_at(function, table, *address) < number;
    return sound ? name_at(function->module, name) : NULL;
}

size_t td_go_table_describe(const TdGoTable *table, uint64_t address, TdDetail detail,
                            TdSourceFrame *frames, size_t limit) {
    Function function;
    if (!find_function(&table->module, address, &function))
        return 0;
    TdElfCursor calls = detail & TD_DETAIL_INLINES ? inlined_calls(&function) : (TdElfCursor){0};
    TdSourceFrame outermost = frames[0];
    for (size_t count = 1;; count++) {
        TdSourceFrame *frame = &frames[count - 1];
        *frame = outermost;
        if (detail & TD_DETAIL_LINES)
            place(&function, address, frame);
        const char *callee = count < limit ? leave_inlined(&function, calls, &address) : NULL;
        if (!callee)
            return count;
        frame->symbol = callee;
        frame->unit = NULL;
    }
}
