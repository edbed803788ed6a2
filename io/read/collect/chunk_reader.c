#include "io/read/collect/chunk_reader.h"

#include <sys/param.h>

#include "runtime/arithmetic.h"
#include "runtime/counted.h"
#include "runtime/parallel.h"

bool chunk_await_turn(struct chunk_reader *reader, uint64_t chunk)
{
    pthread_mutex_lock(&reader->lock);
    while (reader->turn != chunk && chunk < reader->limit)
        pthread_cond_wait(&reader->turn_passed, &reader->lock);
    bool matters = chunk < reader->limit;
    pthread_mutex_unlock(&reader->lock);
    return matters;
}

void chunk_pass_turn(struct chunk_reader *reader, bool was_last)
{
    pthread_mutex_lock(&reader->lock);
    reader->turn++;
    if (was_last && reader->turn < reader->limit)
        reader->limit = reader->turn;
    pthread_mutex_unlock(&reader->lock);
    pthread_cond_broadcast(&reader->turn_passed);
}

static void fail_at(struct chunk_reader *reader, uint64_t chunk, const struct error *err)
{
    pthread_mutex_lock(&reader->lock);
    if (chunk < reader->limit) {
        reader->limit = chunk;
        reader->failure = *err;
    }
    pthread_mutex_unlock(&reader->lock);
    pthread_cond_broadcast(&reader->turn_passed);
}

static bool read_next(void *context, uint32_t index)
{
    struct chunk_reader *reader = context;
    struct chunk_worker *worker = &reader->workers[index];
    pthread_mutex_lock(&reader->lock);
    worker->chunk = reader->taken;
    bool matters = worker->chunk < reader->limit && worker->chunk < reader->end;
    reader->taken += matters;
    pthread_mutex_unlock(&reader->lock);
    struct error err = {0};
    if (!matters || reader->read(reader, worker, &err))
        return matters;
    fail_at(reader, worker->chunk, &err);
    return false;
}

static void parse(void *context, uint32_t index)
{
    struct chunk_reader *reader = context;
    struct chunk_worker *worker = &reader->workers[index];
    struct error err;
    if (!reader->parse(reader, worker, &err) || !collector_flush(&worker->collector, &err))
        fail_at(reader, worker->chunk, &err);
}

static void read_and_parse(void *reader, uint32_t index)
{
    while (read_next(reader, index))
        parse(reader, index);
}

/* How many of `wanted` the cores and the free budget allow. At least one. */
static uint32_t count_threads(const struct budget *budget, uint64_t wanted)
{
    enum { THREAD_BYTES = 32 << 20 }; /* Each may leave a block of edges nearly unused. */
    uint64_t affordable = budget_left(budget) / THREAD_BYTES, available = parallel_threads();
    return MAX(1, MIN(wanted, MIN(affordable, available)));
}

/* Mapping a block waits for other threads' page faults, so a large input gets a few large blocks.
 */
static size_t size_of_blocks(const struct chunk_reader *reader, uint32_t threads)
{
    enum { BLOCKS_A_THREAD = 2, BUDGET_DIVISOR = 16, MOST_BYTES = 32 << 20 };
    uint64_t bytes = MIN(reader->expected_rows * sizeof(struct edge) / BLOCKS_A_THREAD,
                         budget_left(reader->collection->budget) / BUDGET_DIVISOR) /
                     threads;
    return (size_t)1 << bit_width(MIN(bytes, MOST_BYTES) / 2);
}

static bool read_up_to(struct chunk_reader *reader, uint64_t end, uint64_t threads,
                       struct error *err)
{
    uint32_t count = count_threads(reader->collection->budget, threads);
    struct chunk_worker workers[count];
    size_t block_bytes = size_of_blocks(reader, count);
    for (uint32_t i = 0; i < count; i++)
        workers[i] = (struct chunk_worker){{reader->collection, block_bytes}};
    reader->workers = workers;
    reader->end = end;
    pthread_mutex_init(&reader->lock, NULL);
    pthread_cond_init(&reader->turn_passed, NULL);
    if (reader->seekable || count == 1)
        parallel_run(count, read_and_parse, reader);
    else
        parallel_stream(count, read_next, parse, reader);
    pthread_cond_destroy(&reader->turn_passed);
    pthread_mutex_destroy(&reader->lock);
    reader->workers = NULL;
    for (uint32_t i = 0; i < count; i++) {
        collector_close(&workers[i].collector);
        counted_free(workers[i].buffer);
    }
    if (reader->failure.kind)
        *err = reader->failure;
    return !reader->failure.kind;
}

bool read_chunks(struct chunk_reader *reader, uint64_t serial_chunks, uint64_t threads,
                 struct error *err)
{
    return (reader->seekable || !serial_chunks || read_up_to(reader, serial_chunks, 1, err)) &&
           (reader->taken >= reader->limit || read_up_to(reader, UINT64_MAX, threads, err));
}
