/* Every intersection, at each level of vector instructions that this processor has. */
#include "cpu/sets/levels.h"
#include "cpu/sets/search.h"
#include "tests/unit/suite.h"

#include <stdalign.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { BLOCKS = 2, UNIVERSE = BLOCKS * BLOCK_BITS, ROOM = UNIVERSE + MATCHES_SLACK };

struct located {
    uint32_t count, in_a[ROOM], in_b[ROOM];
};

struct bits {
    alignas(64) uint32_t words[BLOCKS * BLOCK_WORDS];
    uint32_t members_before[BLOCKS * BLOCK_WORDS];
};

/* The end of a page that is followed by a forbidden one. ASan cannot see masked vector loads. */
static uint32_t *guarded_end(void)
{
    size_t page = sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
    return (uint32_t *)(pages + page);
}

/* `length` of the `range` ids from `first` on, stored so as to stop at `end`. */
static struct span random_set(uint32_t *end, uint32_t length, uint32_t first, uint32_t range,
                              uint64_t *state)
{
    uint32_t *next = end - length;
    for (uint32_t i = 0; i < range; i++)
        if (random_below(state, range - i) < (uint64_t)(end - next))
            *next++ = first + i;
    return (struct span){end - length, length};
}

static struct located try_all_pairs(struct span a, struct span b)
{
    struct located all = {0};
    for (uint32_t i = 0; i < a.length; i++)
        for (uint32_t j = 0; j < b.length; j++)
            if (a.ids[i] == b.ids[j]) {
                all.in_a[all.count] = i;
                all.in_b[all.count++] = j;
            }
    return all;
}

static void check_located(const char *method, const struct located *got, const struct located *want)
{
    size_t bytes = want->count * sizeof(uint32_t);
    ck_assert_msg(got->count == want->count && memcmp(got->in_a, want->in_a, bytes) == 0 &&
                      memcmp(got->in_b, want->in_b, bytes) == 0,
                  "%s located the wrong ids", method);
}

static void check_kept(const struct set_kernels *sets, struct span a, struct span b, bool in_b)
{
    uint32_t want[ROOM], merged[ROOM], searched[ROOM], count = 0;
    for (uint32_t i = 0; i < a.length; i++)
        if (span_contains(b, a.ids[i]) == in_b)
            want[count++] = a.ids[i];
    ck_assert_uint_eq(sets->merge_keep(a, b, in_b, merged), count);
    ck_assert_uint_eq(search_keep(a, b, in_b, searched), count);
    ck_assert(memcmp(merged, want, count * sizeof *want) == 0);
    ck_assert(memcmp(searched, want, count * sizeof *want) == 0);
}

static void check_lists(const struct set_kernels *sets, struct span a, struct span b)
{
    struct located want = try_all_pairs(a, b), merged = {0}, searched = {0};
    ck_assert_uint_eq(sets->merge_count(a, b), want.count);
    ck_assert_uint_eq(search_count(a, b), want.count);
    merged.count = sets->merge_locate(a, b, (struct matches){merged.in_a, merged.in_b});
    check_located("merge", &merged, &want);
    searched.count = search_locate(a, b, searched.in_a, searched.in_b);
    check_located("search", &searched, &want);
    check_kept(sets, a, b, true);
    check_kept(sets, a, b, false);
}

static void check_bits(const struct set_kernels *sets, struct span a, struct span b)
{
    struct located want = try_all_pairs(a, b), probed = {0};
    struct bits of_a = {0}, of_b = {0};
    struct bitset marks = {of_a.words, of_a.members_before};
    bitset_fill(marks, a);
    bitset_fill((struct bitset){.words = of_b.words}, b);
    ck_assert_uint_eq(sets->probe_count(marks, b), want.count);
    ck_assert_uint_eq(sets->and_count(of_a.words, of_b.words, BLOCKS), want.count);
    probed.count = sets->probe_locate(marks, b, (struct matches){probed.in_a, probed.in_b});
    check_located("probe", &probed, &want);
    uint32_t in_a[ROOM];
    ck_assert_uint_eq(sets->and_locate(marks, of_b.words, BLOCKS, in_a), want.count);
    ck_assert(memcmp(in_a, want.in_a, want.count * sizeof *in_a) == 0);
    bitset_empty(marks, a);
    ck_assert_uint_eq(sets->and_count(of_a.words, of_a.words, BLOCKS), 0);
}

START_TEST(lengths_around_every_vector_width)
{
    static const uint32_t lengths[] = {0, 1, 2, 7, 8, 9, 15, 16, 17, 33, 63, 64, 65, 200};
    enum { LENGTHS = sizeof lengths / sizeof *lengths };
    const struct set_kernels *sets = set_kernels_up_to(_i);
    uint32_t *a_end = guarded_end(), *b_end = guarded_end();
    uint64_t state = 1;
    for (int pair = 0; pair < LENGTHS * LENGTHS; pair++) {
        uint32_t a_length = lengths[pair / LENGTHS], b_length = lengths[pair % LENGTHS];
        uint32_t longer = a_length > b_length ? a_length : b_length;
        /* From one set inside the other to few ids in common. */
        const uint32_t ranges[] = {longer, 2 * longer, UNIVERSE};
        for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
            struct span a = random_set(a_end, a_length, 0, ranges[i], &state);
            struct span b = random_set(b_end, b_length, 0, ranges[i], &state);
            check_lists(sets, a, b);
            check_bits(sets, a, b);
        }
    }
}
END_TEST

START_TEST(full_sets)
{
    uint64_t state = 2;
    struct span all = random_set(guarded_end(), UNIVERSE, 0, UNIVERSE, &state);
    check_lists(set_kernels_up_to(_i), all, all);
    check_bits(set_kernels_up_to(_i), all, all);
}
END_TEST

START_TEST(the_highest_vertex_numbers)
{
    enum { RANGE = 30 };
    uint64_t state = 3;
    struct span a = random_set(guarded_end(), 21, MAX_VERTICES - RANGE, RANGE, &state);
    struct span b = random_set(guarded_end(), RANGE, MAX_VERTICES - RANGE, RANGE, &state);
    check_lists(set_kernels_up_to(_i), a, b);
    check_lists(set_kernels_up_to(_i), b, a);
}
END_TEST

static bool has_bit(const uint64_t *words, uint32_t bit)
{
    return words[bit / ROW_WORD_BITS] >> bit % ROW_WORD_BITS & 1;
}

START_TEST(edges_within_a_matrix_of_any_width)
{
    enum { MOST_WORDS = 10 };
    static uint64_t rows[MOST_WORDS * ROW_WORD_BITS * MOST_WORDS];
    const struct set_kernels *sets = set_kernels_up_to(_i);
    uint64_t state = 4;
    for (uint32_t words = 1; words <= MOST_WORDS; words++) {
        struct bit_matrix matrix = {rows, words};
        uint64_t a[MOST_WORDS], b[MOST_WORDS], members[MOST_WORDS], edges = 0;
        for (uint32_t word = 0; word < words; word++) {
            a[word] = random_next(&state);
            b[word] = random_next(&state);
        }
        uint32_t uncounted = sets->and_store(a, b, words, members);
        for (uint32_t i = 0; i < words * ROW_WORD_BITS; i++) {
            uint64_t *row = matrix_row(matrix, i);
            for (uint32_t word = 0; word < words; word++)
                row[word] = random_next(&state);
            row[i / ROW_WORD_BITS] &= (UINT64_C(1) << i % ROW_WORD_BITS) - 1;
            uncounted -= has_bit(a, i) && has_bit(b, i);
            for (uint32_t j = 0; j < i && has_bit(a, i) && has_bit(b, i); j++)
                edges += has_bit(a, j) && has_bit(b, j) && has_bit(row, j);
        }
        ck_assert_uint_eq(uncounted, 0);
        ck_assert_uint_eq(sets->edges_within(matrix, members, words), edges);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, lengths_around_every_vector_width, 0, VECTORS_AVX512 + 1);
    tcase_add_loop_test(tests, full_sets, 0, VECTORS_AVX512 + 1);
    tcase_add_loop_test(tests, the_highest_vertex_numbers, 0, VECTORS_AVX512 + 1);
    tcase_add_loop_test(tests, edges_within_a_matrix_of_any_width, 0, VECTORS_AVX512 + 1);
}
