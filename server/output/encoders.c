#include "server/output/encoders.h"

#include "runtime/arithmetic.h"
#include "runtime/counted.h"
#include "runtime/parallel.h"

enum {
    /* A block stays in its core's cache, and beside writing it, system calls cost little. */
    MOST_ROOM = 1 << 20,
    LEAST_ROOM = 64 << 10,
    /* Of a block's memory, where its size leaves no mark on the output. Fresh pages take longer
     * to clear than to fill. */
    LEAST_USES = 64,
    MOST_ENCODERS = 32,
    LEAST_BLOCK_ROWS = 1 << 13, /* Fewer are not worth a thread. */
    MOST_FILLED_ROWS = 1 << 15,
    GUESSED_CELL_BYTES = 24,
    BUDGET_DIVISOR = 16, /* Of what its user has left, they take so much only to go faster. */
    SETS = 2,            /* One block of each encoder is written while the other is made. */
};

struct encoder {
    struct block blocks[SETS];
    struct chunk filled;
    bool failed;
    struct error err;
};

void encoders_free(struct encoders *encoders)
{
    for (uint32_t i = 0; i < encoders->count; i++)
        chunk_close(&encoders->each[i].filled);
    counted_free(encoders->each);
    encoders->each = NULL;
    encoders->count = 0;
}

static size_t guessed_row_bytes(const struct table *table)
{
    return table->column_count * GUESSED_CELL_BYTES;
}

/* A lone encoder has written each block before it makes the next. */
static size_t arrays_of_each(const struct encoders *encoders, uint32_t count)
{
    return (count > 1 ? SETS : 1) + encoding_needs_scratch(&encoders->encoding);
}

static bool allocate(struct encoders *encoders, uint32_t count, size_t room, struct error *err)
{
    const struct encoding *encoding = &encoders->encoding;
    size_t bytes = block_bytes(encoding, room), arrays = arrays_of_each(encoders, count);
    size_t each = sizeof(struct encoder) + arrays * bytes + encoding_library_bytes(encoding);
    if (!budget_check(encoders->budget, count * each + COUNTED_OVERHEAD, "writing the table",
                      err) ||
        !(encoders->each = counted_alloc(encoders->budget, count * each, err)))
        return false;
    encoders->count = count;
    char *memory = (char *)(encoders->each + count);
    for (uint32_t i = 0; i < count; i++, memory += arrays * bytes)
        for (size_t set = 0; set < SETS; set++)
            encoders->each[i].blocks[set] = (struct block){memory + (count > 1 ? set * bytes : 0),
                                                           memory + (arrays - 1) * bytes, room};
    return true;
}

/* Makes them ready to be given so many rows at a time. */
static bool size_for(struct encoders *encoders, uint64_t rows, struct error *err)
{
    if (encoders->each && rows <= encoders->sized_for_rows)
        return true;
    const struct encoding *encoding = &encoders->encoding;
    const struct table *table = encoding->table;
    encoders_free(encoders);
    uint64_t spare = budget_left(encoders->budget) / BUDGET_DIVISOR;
    uint64_t count = smaller(smaller(parallel_threads(), MOST_ENCODERS), rows / LEAST_BLOCK_ROWS);
    uint64_t share = divide_up(rows, larger(count, 1)) * guessed_row_bytes(table);
    uint64_t most = smaller(spare, MOST_ROOM);
    if (encoders->total_rows != UNKNOWN_ROWS && !encoding_needs_scratch(encoding))
        most = smaller(most, share / LEAST_USES);
    size_t room = smaller(share, larger(most, LEAST_ROOM));
    count = larger(smaller(count, spare / ((SETS + 1) * block_bytes(encoding, room))), 1);
    encoders->sized_for_rows = rows;
    encoders->block_rows = room / guessed_row_bytes(table);
    bool ok = allocate(encoders, count, room, err);
    for (uint32_t i = 0; ok && table->fill && i < count; i++)
        ok = chunk_open(&encoders->each[i].filled, table->columns, table->column_count,
                        smaller(encoders->block_rows, MOST_FILLED_ROWS), encoders->budget, err);
    return ok;
}

struct block *encoders_spare_block(struct encoders *encoders, struct error *err)
{
    return size_for(encoders, 0, err) ? encoders->each->blocks : NULL;
}

static uint64_t at_most_filled(const struct encoders *encoders, uint64_t rows)
{
    return encoders->encoding.table->fill ? smaller(rows, encoders->each->filled.capacity) : rows;
}

static void encode(struct encoders *encoders, struct encoder *encoder, struct block *block,
                   const struct chunk *chunk, struct row_range range, bool is_first)
{
    const struct table *table = encoders->encoding.table;
    if (!chunk) {
        encoder->filled.first = range.first;
        encoder->filled.count = range.count;
        table->fill(table->source, &encoder->filled);
        chunk = &encoder->filled;
        range.first = 0;
    }
    encoder->failed =
        encoder->failed || !control_check(encoders->control, &encoder->err) ||
        !encode_rows(&encoders->encoding, block, chunk, range, is_first, &encoder->err);
}

static void write_block(struct encoders *encoders, struct encoder *encoder,
                        const struct block *block, struct outlet *outlet)
{
    encoder->failed = encoder->failed || !outlet_write(outlet, block, &encoder->err);
    uint64_t written = __atomic_add_fetch(&encoders->written_rows, block->rows, __ATOMIC_RELAXED);
    if (encoders->total_rows != UNKNOWN_ROWS)
        control_report(encoders->control, "writing", written, encoders->total_rows);
}

static bool check_all(const struct encoders *encoders, struct error *err)
{
    for (uint32_t i = 0; i < encoders->count; i++)
        if (encoders->each[i].failed) {
            *err = encoders->each[i].err;
            return false;
        }
    return true;
}

/* ---- In order. In each round the caller writes the last round's blocks, while the other threads
 * make the next ones. */

struct round {
    struct encoders *encoders;
    const struct chunk *chunk;
    struct outlet *outlet;
    struct row_range left;
    bool starts_file;
    uint64_t block_rows;
    size_t set;
    uint32_t unwritten, wanted;
    uint32_t taken; /* Shared between threads. */
};

static struct row_range range_of_block(const struct round *round, uint32_t i)
{
    uint64_t before = i * round->block_rows;
    return (struct row_range){round->left.first + before,
                              smaller(round->left.count - before, round->block_rows)};
}

static void work_on_round(void *context, uint32_t thread)
{
    struct round *round = context;
    struct encoders *encoders = round->encoders;
    struct encoder *own = &encoders->each[thread];
    for (uint32_t i = 0; thread == 0 && i < round->unwritten; i++)
        write_block(encoders, own, &encoders->each[i].blocks[!round->set], round->outlet);
    for (uint32_t i; (i = __atomic_fetch_add(&round->taken, 1, __ATOMIC_RELAXED)) < round->wanted;)
        encode(encoders, own, &encoders->each[i].blocks[round->set], round->chunk,
               range_of_block(round, i), round->starts_file && i == 0);
}

/* A block whose rows did not all fit leaves a gap, so those after it are made again. The next
 * blocks are given fewer rows than would fit, which makes that rare. */
static void accept_blocks(struct round *round)
{
    uint64_t rows = 0, fitting = UINT64_MAX;
    bool is_whole = true;
    for (round->unwritten = 0; is_whole && round->unwritten < round->wanted; round->unwritten++) {
        const struct block *block = &round->encoders->each[round->unwritten].blocks[round->set];
        is_whole = block->rows == range_of_block(round, round->unwritten).count;
        rows += block->rows;
        fitting = smaller(fitting, block->fitting_rows);
    }
    if (rows)
        round->encoders->block_rows = larger(fitting - fitting / 4, 1);
    round->left = (struct row_range){round->left.first + rows, round->left.count - rows};
    round->starts_file = false;
    round->set = !round->set;
}

bool encoders_write_in_order(struct encoders *encoders, const struct chunk *chunk,
                             struct row_range range, struct outlet *outlet, struct error *err)
{
    if (!size_for(encoders, range.count, err))
        return false;
    struct round round = {encoders, chunk, outlet, range, .starts_file = outlet->rows == 0};
    while (round.left.count || round.unwritten) {
        /* The caller's own block would come on top of its writing, and hold the round up. */
        uint64_t makers = encoders->count > 2 ? encoders->count - 1 : encoders->count;
        uint64_t even = larger(divide_up(round.left.count, makers), LEAST_BLOCK_ROWS);
        round.block_rows = at_most_filled(encoders, smaller(encoders->block_rows, even));
        round.wanted = smaller(divide_up(round.left.count, round.block_rows), makers);
        round.taken = 0;
        parallel_run(smaller(round.wanted + (round.unwritten > 0), encoders->count), work_on_round,
                     &round);
        if (!check_all(encoders, err))
            return false;
        accept_blocks(&round);
    }
    return true;
}

/* ---- Apart. One file takes 2 to 3 GB/s however many threads write it, so each has its own. */

struct spread {
    struct encoders *encoders;
    const struct chunk *chunk;
    const struct row_range *ranges;
    struct outlet *outlets;
    size_t count;
    size_t taken; /* Shared between threads. */
};

static void work_apart(void *context, uint32_t thread)
{
    struct spread *spread = context;
    struct encoders *encoders = spread->encoders;
    struct encoder *own = &encoders->each[thread];
    for (size_t i; (i = __atomic_fetch_add(&spread->taken, 1, __ATOMIC_RELAXED)) < spread->count;) {
        struct outlet *outlet = &spread->outlets[i];
        for (struct row_range left = spread->ranges[i]; left.count && !own->failed;) {
            encode(encoders, own, own->blocks, spread->chunk,
                   (struct row_range){left.first, at_most_filled(encoders, left.count)},
                   outlet->rows == 0);
            write_block(encoders, own, own->blocks, outlet);
            left =
                (struct row_range){left.first + own->blocks->rows, left.count - own->blocks->rows};
        }
    }
}

bool encoders_write_apart(struct encoders *encoders, const struct chunk *chunk,
                          const struct row_range *ranges, struct outlet *outlets, size_t count,
                          struct error *err)
{
    uint64_t rows = 0, busy = 0;
    for (size_t i = 0; i < count; i++) {
        rows += ranges[i].count;
        busy += ranges[i].count > 0;
    }
    if (!size_for(encoders, rows, err))
        return false;
    struct spread spread = {encoders, chunk, ranges, outlets, count, .taken = 0};
    parallel_run(smaller(busy, encoders->count), work_apart, &spread);
    return check_all(encoders, err);
}
