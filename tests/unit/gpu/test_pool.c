/* The pool on the emulator's memory, against a plain list of the blocks handed out. */
#include "gpu/memory/pool.h"
#include "tests/unit/suite.h"

#include <stdlib.h>

enum { MIB = 1 << 20, BUDGET = 64 * MIB, SLOTS = 64, STREAMS = 3 };

static struct pool *open_pool(void)
{
    struct error err;
    struct pool *pool = pool_open(BUDGET, &err);
    ck_assert_msg(pool, "%s", err.message);
    return pool;
}

static struct pool_block *allocate(struct pool *pool, uint64_t bytes)
{
    struct error err;
    struct pool_block *block = pool_alloc(pool, bytes, &err);
    ck_assert_msg(block, "%s", err.message);
    return block;
}

static bool overlap(const struct pool_block *a, const struct pool_block *b)
{
    return a->address < b->address + b->bytes && b->address < a->address + a->bytes;
}

static void check_against(struct pool *pool, struct pool_block *const *live)
{
    uint64_t used = 0, blocks = 0;
    bool disjoint = true;
    for (int i = 0; i < SLOTS; i++) {
        used += live[i] ? live[i]->bytes : 0;
        blocks += live[i] != NULL;
        for (int j = 0; live[i] && j < i; j++)
            disjoint &= !live[j] || !overlap(live[i], live[j]);
    }
    struct engine_memory memory = pool_statistics(pool);
    ck_assert(disjoint && memory.used == used && memory.blocks == blocks);
    ck_assert(used <= memory.peak && used <= memory.reserved && memory.reserved <= BUDGET);
}

START_TEST(random_use_keeps_blocks_apart_and_coalesces_them_again)
{
    uint64_t seed = 1 + (uint64_t)_i;
    struct pool *pool = open_pool();
    struct pool_stream *streams = calloc(STREAMS, sizeof *streams);
    struct pool_block *live[SLOTS] = {0};
    for (int step = 0; step < 3000; step++) {
        struct pool_block **block = &live[random_below(&seed, SLOTS)];
        struct pool_stream *stream = &streams[random_below(&seed, STREAMS)];
        uint64_t bytes = random_below(&seed, UINT64_C(2) << random_below(&seed, 19));
        if (!*block) {
            *block = pool_reuse(pool, stream, bytes);
            *block = *block ? *block : allocate(pool, bytes);
            ck_assert((*block)->bytes >= bytes && (*block)->address % BLOCK_ALIGNMENT == 0);
        } else if (step % 4 == 0) {
            pool_shrink(pool, stream, *block, (*block)->bytes / 3);
        } else {
            pool_free(pool, step % 4 == 1 ? NULL : stream, *block);
            *block = NULL;
        }
        if (step % 50 == 0)
            pool_settle(pool, stream);
        check_against(pool, live);
    }
    for (int i = 0; i < SLOTS; i++)
        if (live[i])
            pool_free(pool, NULL, live[i]);
    for (int i = 0; i < STREAMS; i++)
        pool_settle(pool, &streams[i]);
    pool_free(pool, NULL, allocate(pool, BUDGET));
    free(streams);
    pool_close(pool);
}
END_TEST

START_TEST(a_block_freed_on_a_stream_is_that_streams_alone_until_settled)
{
    struct pool *pool = open_pool();
    struct pool_stream *streams = calloc(2, sizeof *streams);
    struct pool_block *block = allocate(pool, BUDGET);
    uint64_t address = block->address;
    pool_free(pool, &streams[0], block);

    struct error err;
    ck_assert_ptr_null(pool_reuse(pool, &streams[1], MIB));
    ck_assert_ptr_null(pool_alloc(pool, MIB, &err));
    block = pool_reuse(pool, &streams[0], MIB);
    ck_assert_uint_eq(block->address, address);

    pool_free(pool, &streams[0], block);
    pool_settle(pool, &streams[0]);
    pool_free(pool, NULL, allocate(pool, BUDGET));
    free(streams);
    pool_close(pool);
}
END_TEST

START_TEST(a_refusal_gives_both_figures)
{
    struct pool *pool = open_pool();
    struct pool_block *block = allocate(pool, 40 * MIB);
    struct error err;
    ck_assert_ptr_null(pool_alloc(pool, 30 * MIB, &err));
    ck_assert_int_eq(err.kind, ERR_OUT_OF_MEMORY);
    ck_assert_uint_eq(err.needed, 30 * MIB);
    ck_assert_uint_eq(err.available, 24 * MIB);
    pool_free(pool, NULL, block);
    pool_close(pool);
}
END_TEST

START_TEST(holes_do_not_stop_a_large_block)
{
    enum { BLOCKS = 16, BYTES = BUDGET / BLOCKS };
    struct pool *pool = open_pool();
    struct pool_block *blocks[BLOCKS];
    for (int i = 0; i < BLOCKS; i++)
        blocks[i] = allocate(pool, BYTES);
    for (int i = 0; i < BLOCKS; i += 2)
        pool_free(pool, NULL, blocks[i]);
    pool_free(pool, NULL, allocate(pool, BUDGET / 2));
    ck_assert_uint_le(pool_statistics(pool).reserved, BUDGET);
    for (int i = 1; i < BLOCKS; i += 2)
        pool_free(pool, NULL, blocks[i]);
    pool_close(pool);
}
END_TEST

START_TEST(memory_goes_back_after_a_whole_idle_period)
{
    struct pool *pool = open_pool();
    ck_assert_uint_eq(pool_statistics(pool).reserved, 0);
    pool_free(pool, NULL, allocate(pool, 16 * MIB));
    pool_trim(pool);
    ck_assert_uint_eq(pool_statistics(pool).reserved, 16 * MIB);
    pool_trim(pool);
    ck_assert_uint_eq(pool_statistics(pool).reserved, 0);
    pool_close(pool);
}
END_TEST

START_TEST(memory_that_another_process_took_is_an_error_to_recover_from)
{
    setenv("SIMT_CARD_BYTES", "8388608", 1);
    struct pool *pool = open_pool();
    struct error err;
    ck_assert_ptr_null(pool_alloc(pool, 16 * MIB, &err));
    ck_assert_int_eq(err.kind, ERR_OUT_OF_MEMORY);
    ck_assert_uint_eq(pool_statistics(pool).used, 0);
    pool_free(pool, NULL, allocate(pool, 8 * MIB));
    pool_close(pool);
    unsetenv("SIMT_CARD_BYTES");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, random_use_keeps_blocks_apart_and_coalesces_them_again, 0, 4);
    tcase_add_test(tests, a_block_freed_on_a_stream_is_that_streams_alone_until_settled);
    tcase_add_test(tests, a_refusal_gives_both_figures);
    tcase_add_test(tests, holes_do_not_stop_a_large_block);
    tcase_add_test(tests, memory_goes_back_after_a_whole_idle_period);
    tcase_add_test(tests, memory_that_another_process_took_is_an_error_to_recover_from);
}
