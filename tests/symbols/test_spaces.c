/* Ranges and address spaces, against plain arrays and known histories. */
#include "base/index.h"
#include "symbols/ranges.h"
#include "symbols/symbols.h"
#include "symbols/table.h"

#include <string.h>

enum {
    SPAN = 1000, /* enough for a tree of three levels */
    COPIES = 4,
};

#define MIB (UINT64_C(1) << 20)

static void assert_ranges_equal(const TdRanges *ranges, const unsigned *model) {
    const TdRange *below = NULL, *above = td_ranges_near(ranges, 0, true);
    for (uint64_t address = 0; address < SPAN; address++) {
        const TdRange *range = td_ranges_find(ranges, address);
        if (range && range != below) {
            g_assert_true(range == above && range->start == address);
            below = range;
            above = td_ranges_near(ranges, range->end, true);
        }
        g_assert_true(td_ranges_near(ranges, address, false) == below);
        g_assert_true(td_ranges_near(ranges, address, true) == (range ? range : above));
        g_assert_cmpuint(range ? GPOINTER_TO_UINT(range->value) : 0, ==, model[address]);
        g_assert_cmpuint(range ? range->bias : 0, ==, model[address]);
    }
}

static void test_copies_change_apart(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    TdRanges *copies[COPIES] = {0};
    unsigned models[COPIES][SPAN] = {0};
    for (unsigned step = 1; step <= 20000; step++) {
        int to = g_rand_int_range(random, 0, COPIES), from = g_rand_int_range(random, 0, 40);
        if (from < COPIES && from != to) {
            td_ranges_free(copies[to]);
            copies[to] = td_ranges_copy(copies[from]);
            memcpy(models[to], models[from], sizeof models[to]);
        }
        uint64_t start = g_rand_int_range(random, 0, SPAN);
        uint64_t length = g_rand_int_range(random, 0, step % 400 ? step % 10 ? 4 : 30 : SPAN);
        uint64_t end = MIN(start + length, SPAN);
        unsigned value = step % 5 ? step : 0;
        td_ranges_set(&copies[to], &(TdRange){start, end, value, GUINT_TO_POINTER(value)});
        for (uint64_t address = start; address < end; address++)
            models[to][address] = value;
        for (int i = 0; i < COPIES && step % 100 == 0; i++)
            assert_ranges_equal(copies[i], models[i]);
    }
    for (int i = 0; i < COPIES; i++)
        td_ranges_free(copies[i]);
}

static void test_table_sorts_stably(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    TdAddressTable table = {0};
    for (uint32_t id = 0; id < 5000; id++) {
        uint64_t start = (uint64_t)g_rand_int_range(random, 0, 64)
                         << g_rand_int_range(random, 0, 59);
        td_address_table_add(&table, (TdAddressEntry){start, 0, id});
    }
    td_address_table_sort(&table);
    for (size_t i = 1; i < table.count; i++) {
        const TdAddressEntry *before = &table.entries[i - 1], *entry = &table.entries[i];
        g_assert_true(before->start < entry->start ||
                      (before->start == entry->start && before->id < entry->id));
        if (before->start < entry->start)
            g_assert_cmpuint(td_address_table_rank(&table, before->start), ==, i);
    }
    td_address_table_clear(&table);
}

static void test_table_finds_last_holder(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    TdAddressTable table = {0};
    for (uint32_t id = 0; id < 300; id++)
        td_address_table_add(&table,
                             (TdAddressEntry){g_rand_int_range(random, 0, 2000),
                                              g_rand_int_range(random, 0, id % 20 ? 8 : 200), id});
    td_address_table_nest(&table);
    for (uint64_t address = 0; address < 2300; address++) {
        const TdAddressEntry *expected = NULL;
        for (size_t i = 0; i < table.count; i++)
            if (address - table.entries[i].start < table.entries[i].size)
                expected = &table.entries[i];
        g_assert_true(td_address_table_holder(&table, address) == expected);
    }
    td_address_table_clear(&table);
}

static TdSymbols *new_symbols(void) {
    return td_symbols_new(&(TdSymbolOptions){.arch = "x86_64", .kernel_release = "0"}, NULL);
}

static void map(TdSymbols *symbols, int32_t pid, uint64_t start, uint64_t length, uint64_t offset,
                const char *path) {
    td_symbols_map(symbols, pid,
                   &(TdMapping){.start = start, .length = length, .offset = offset, .path = path});
}

static void assert_at(TdSymbols *symbols, int32_t pid, uint64_t address, const char *path,
                      uint64_t offset) {
    TdLocation location = td_address_space_locate(td_symbols_space(symbols, pid), address);
    g_assert_cmpstr(location.binary ? td_binary_path(location.binary) : NULL, ==, path);
    g_assert_cmphex(location.offset, ==, offset);
}

static uint64_t version(TdSymbols *symbols, int32_t pid) {
    return td_address_space_version(td_symbols_space(symbols, pid));
}

static void test_fork_and_exec(void) {
    g_autoptr(TdSymbols) symbols = new_symbols();
    map(symbols, 1, 0x1000, 0x3000, 0x500, "/no/app (deleted)");
    td_symbols_fork(symbols, 1, 2);
    td_symbols_fork(symbols, 1, 1);
    g_assert_cmpuint(version(symbols, 1), ==, version(symbols, 2));

    map(symbols, 2, 0x2000, 0x1000, 0, "/no/lib.so");
    g_assert_cmpuint(version(symbols, 1), !=, version(symbols, 2));
    assert_at(symbols, 1, 0x2010, "/no/app", 0x1510);
    assert_at(symbols, 2, 0x2010, "/no/lib.so", 0x10);
    assert_at(symbols, 2, 0x3010, "/no/app", 0x2510);

    td_symbols_exec(symbols, 1);
    assert_at(symbols, 1, 0x1010, NULL, 0x1010);
    assert_at(symbols, 2, 0x1010, "/no/app", 0x510);
}

/* A cache by version and address, shared by all processes, never gives a stale location. */
static void test_versions_guard_caches(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autoptr(TdSymbols) symbols = new_symbols();
    TdIndex cache = {0};
    unsigned hits = 0;
    for (int step = 0; step < 50000; step++) {
        int32_t pid = g_rand_int_range(random, 1, 4);
        int action = g_rand_int_range(random, 0, 100);
        uint64_t address = (uint64_t)g_rand_int_range(random, 1, 40) * 3000;
        if (action < 8)
            map(symbols, pid, address, 5000, (uint64_t)step, action % 2 ? "/no/a.so" : "//anon");
        else if (action == 8)
            td_symbols_fork(symbols, g_rand_int_range(random, 1, 5), pid);
        uint64_t key = td_pair_key(version(symbols, pid), address);
        uint32_t offset = td_address_space_locate(td_symbols_space(symbols, pid), address).offset;
        uint32_t cached = td_index_get(&cache, key);
        hits += cached != TD_NONE;
        g_assert_true(cached == TD_NONE || cached == offset);
        td_index_set(&cache, key, offset);
    }
    g_assert_cmpuint(hits, >, 10000);
    td_index_clear(&cache);
}

static void test_anonymous_memory(void) {
    g_autoptr(TdSymbols) symbols = new_symbols();
    map(symbols, 1, MIB, MIB, 0, "/no/app");
    map(symbols, 1, 9 * MIB, 8 * MIB, 0, "/no/lib.so");
    map(symbols, 1, 20 * MIB + 64, 32, 64, "/no/jitted-1-7.so");

    map(symbols, 1, MIB + 4096, 4096, 0, "//anon");
    assert_at(symbols, 1, MIB + 4100, "/no/app", 4100);
    map(symbols, 1, 10 * MIB, 2 * MIB, 0, "/anon_hugepage (deleted)");
    assert_at(symbols, 1, 11 * MIB, "/no/lib.so", 2 * MIB);
    map(symbols, 1, 9 * MIB, 4096, 0, "//anon");
    assert_at(symbols, 1, 9 * MIB, "/tmp/perf-1.map", 9 * MIB);
    map(symbols, 1, 20 * MIB, 8192, 0, "//anon");
    assert_at(symbols, 1, 20 * MIB + 70, "/no/jitted-1-7.so", 70);
    assert_at(symbols, 1, 20 * MIB + 99, "/tmp/perf-1.map", 20 * MIB + 99);
    map(symbols, 1, 12 * MIB, 32, 0, "/no/jitted-1-8.so");
    for (uint64_t side = 11; side <= 13; side += 2) {
        assert_at(symbols, 1, side * MIB, "/no/lib.so", (side - 9) * MIB);
        assert_at(symbols, 1, 12 * MIB, "/no/jitted-1-8.so", 0);
    }

    uint64_t before = version(symbols, 1);
    map(symbols, 1, 20 * MIB, 4096, 0, "//anon");
    map(symbols, 1, 25 * MIB, 4096, 0, "/no/new.so");
    g_assert_cmpuint(version(symbols, 1), ==, before);
}

static void test_text_moved_before_attaching(void) {
    g_autoptr(TdSymbols) symbols = new_symbols();
    map(symbols, 1, MIB, MIB, 0, "/no/app");
    map(symbols, 1, 2 * MIB, 4 * MIB, 0, "//anon");
    map(symbols, 1, 6 * MIB, MIB, 5 * MIB, "/no/app");
    assert_at(symbols, 1, 3 * MIB, "/no/app", 2 * MIB);
}

static void test_kernel_mappings(void) {
    g_autoptr(TdSymbols) symbols = new_symbols();
    assert_at(symbols, TD_KERNEL_PID, 0x80009000, "[kernel.kallsyms]", 0x80009000);
    map(symbols, TD_KERNEL_PID, 0x7f000000, 0x5fff, 0, "/lib/modules/0/nf-nat.ko.xz");
    map(symbols, TD_KERNEL_PID, 0x7f006000, 0x1000, 0, "[sb_edac]");
    map(symbols, TD_KERNEL_PID, 0, 0, 0, "[hidden]");
    map(symbols, TD_KERNEL_PID, 0, UINT64_MAX, 0x80008200, "[kernel.kallsyms]_stext");
    map(symbols, TD_KERNEL_PID, 0x1000, 0x1000, 0x80a00000, "__entry_SYSCALL_64_trampoline");
    td_symbols_add_kernel_symbol(symbols, 0x7e000000, 0x40, "bpf_prog_1_filter");

    assert_at(symbols, TD_KERNEL_PID, 0x7f000010, "[nf_nat]", 0x10);
    assert_at(symbols, TD_KERNEL_PID, 0x7f006010, "[sb_edac]", 0x10);
    assert_at(symbols, TD_KERNEL_PID, 0x1010, "[kernel.kallsyms]", 0x80a00010);
    TdLocation at = td_address_space_locate(td_symbols_space(symbols, TD_KERNEL_PID), 0x7e000010);
    TdSourceFrame frame;
    td_binary_resolve(at.binary, at.offset, 0, &frame, 1);
    g_assert_cmpstr(frame.symbol, ==, "bpf_prog_1_filter");
}

/* Copying the mappings for each child would take 100 GB. */
static void test_many_mappings_and_children(void) {
    g_autoptr(TdSymbols) symbols = new_symbols();
    for (uint64_t page = 100000; page > 0; page--)
        map(symbols, 1, page << 12, 4096, 0, page % 2 ? "/no/odd.so" : "/no/even.so");
    for (int32_t pid = 2; pid < 20000; pid++) {
        td_symbols_fork(symbols, 1, pid);
        map(symbols, pid, (uint64_t)pid << 12, 4096, 0, "/no/child.so");
    }
    assert_at(symbols, 777, (777 << 12) + 5, "/no/child.so", 5);
    assert_at(symbols, 778, (777 << 12) + 5, "/no/odd.so", 5);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/ranges/copies-change-apart", test_copies_change_apart);
    g_test_add_func("/table/sorts-stably", test_table_sorts_stably);
    g_test_add_func("/table/finds-last-holder", test_table_finds_last_holder);
    g_test_add_func("/spaces/fork-and-exec", test_fork_and_exec);
    g_test_add_func("/spaces/versions-guard-caches", test_versions_guard_caches);
    g_test_add_func("/spaces/anonymous-memory", test_anonymous_memory);
    g_test_add_func("/spaces/text-moved-before-attaching", test_text_moved_before_attaching);
    g_test_add_func("/spaces/kernel-mappings", test_kernel_mappings);
    g_test_add_func("/spaces/many-mappings-and-children", test_many_mappings_and_children);
    return g_test_run();
}
