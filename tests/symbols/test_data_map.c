/* What data's addresses are called, after known histories of mappings. */
#include "symbols/data/map.h"

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define HEAP UINT64_C(0x7f0000000000) /* aligned as a thread's heap is */
#define FIRST_PAGES (132 * KIB)

static void add(TdDataMap *map, int32_t pid, const char *path, uint64_t start, uint64_t end) {
    td_data_map_add(map, pid, &(TdMapping){.start = start, .length = end - start, .path = path},
                    false);
}

static const TdDataRegion *region_at(TdDataMap *map, int32_t pid, uint64_t address) {
    return td_data_map_locate(map, pid, NULL, address).region;
}

/* The first thread has given back the 20 MiB below its heap, which no record tells. */
static void test_reserve_over_what_was_given_back(void) {
    TdDataMap *map = td_data_map_new("x86_64");
    add(map, 1, "//anon", HEAP - 20 * MIB, HEAP + 108 * MIB);
    add(map, 1, "//anon", HEAP - 128 * MIB, HEAP + 64 * MIB);
    add(map, 1, "//anon", HEAP - 128 * MIB, HEAP - 128 * MIB + FIRST_PAGES);
    add(map, 1, "//anon", HEAP, HEAP + FIRST_PAGES);
    g_assert_cmpstr(region_at(map, 1, HEAP - 128 * MIB)->name, ==, "[thread heaps]");
    g_assert_cmpstr(region_at(map, 1, HEAP)->name, ==, "[thread heaps]");
    td_data_map_free(map);
}

/* The kernel reports the second reserve together with the unopened rest of the first heap. */
static void test_reserve_joined_to_a_heap(void) {
    TdDataMap *map = td_data_map_new("x86_64");
    add(map, 1, "//anon", HEAP, HEAP + 128 * MIB);
    add(map, 1, "//anon", HEAP, HEAP + FIRST_PAGES);
    add(map, 1, "//anon", HEAP + FIRST_PAGES, HEAP + 192 * MIB);
    add(map, 1, "//anon", HEAP + 64 * MIB, HEAP + 64 * MIB + FIRST_PAGES);
    g_assert_cmpstr(region_at(map, 1, HEAP + MIB)->name, ==, "[thread heaps]");
    g_assert_cmpstr(region_at(map, 1, HEAP + 64 * MIB)->name, ==, "[thread heaps]");
    td_data_map_free(map);
}

static void test_forked_workers_count_their_own_blocks(void) {
    TdDataMap *map = td_data_map_new("x86_64");
    add(map, 1, "//anon", HEAP, HEAP + 4 * MIB);
    for (int32_t pid = 2; pid <= 3; pid++) {
        td_data_map_fork(map, 1, pid);
        add(map, pid, "//anon", HEAP - 4 * MIB, HEAP + 4 * MIB);
        g_assert_cmpstr(region_at(map, pid, HEAP)->name, ==, "[anon 4 MiB #1]");
        g_assert_cmpstr(region_at(map, pid, HEAP - 1)->name, ==, "[anon 4 MiB #2]");
    }
    td_data_map_free(map);
}

static void test_program_is_told_from_libraries(void) {
    TdDataMap *map = td_data_map_new("x86_64");
    add(map, 1, "/no/ld-2.31.so", MIB, 2 * MIB);
    add(map, 1, "/no/libm.so.6", 2 * MIB, 3 * MIB);
    add(map, 1, "/no/heat.solver", 3 * MIB, 4 * MIB);
    add(map, 1, "[heap]", HEAP, HEAP + MIB);
    g_assert_cmpstr(region_at(map, 1, HEAP)->path, ==, "/no/heat.solver");
    td_data_map_free(map);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/data/reserve-over-what-was-given-back",
                    test_reserve_over_what_was_given_back);
    g_test_add_func("/data/reserve-joined-to-a-heap", test_reserve_joined_to_a_heap);
    g_test_add_func("/data/forked-workers", test_forked_workers_count_their_own_blocks);
    g_test_add_func("/data/program-and-libraries", test_program_is_told_from_libraries);
    return g_test_run();
}
