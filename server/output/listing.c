#include "server/output/listing.h"

#include "protocol/params.h"
#include "runtime/arithmetic.h"
#include "runtime/parallel.h"
#include "server/output/options.h"

/* Chunks start small, since most listings are short, and grow until each thread has enough to do
 * between flushes. */
enum {
    FIRST_CHUNK_BYTES = 256 << 10,
    GROWTH = 4,
    CHUNK_BYTES_A_THREAD = 1 << 20,
    MOST_CHUNK_BYTES = 32 << 20,
    BUDGET_DIVISOR = 32, /* Of what its user has left, a chunk takes so much only to go faster. */
};
/* Rare rows reach an output's reader about this soon after they are found. */
static const double LONGEST_HOLD_MS = 100;

uint64_t listing_wanted_rows(const json_t *params)
{
    int64_t limit = param_integer(params, "limit", -1);
    return limit < 0 ? UINT64_MAX : (uint64_t)limit + 1;
}

/* The last chunk has no room for more than is wanted, so that the engine stops there. */
static uint64_t room_for_rows(const struct job_context *context, uint64_t most)
{
    return smaller(context->args.wanted_rows - context->listed_rows, most);
}

static uint64_t rows_in(const struct job_context *context, uint64_t bytes)
{
    return room_for_rows(context, bytes / (context->table.column_count * sizeof(uint32_t)));
}

static bool open_chunk(struct chunk *chunk, const struct job_context *context, uint64_t rows,
                       struct error *err)
{
    return chunk_open(chunk, context->table.columns, context->table.column_count, rows,
                      context->budget, err);
}

bool listing_prepare(struct listing *listing, struct job_context *context)
{
    uint64_t rows = rows_in(context, FIRST_CHUNK_BYTES);
    listing->context = context;
    return open_chunk(&context->rows, context, rows, context->err) &&
           open_chunk(&listing->flushed, context, rows, context->err);
}

bool listing_has_enough(const struct listing *listing)
{
    const struct job_context *context = listing->context;
    return context->listed_rows + context->rows.count >= context->args.wanted_rows;
}

/* A file is opened as the engine starts, so that a bad one does not waste its work. */
bool listing_needs_flush(const struct listing *listing)
{
    const struct job_context *context = listing->context;
    if (context->rows.count == context->rows.capacity)
        return true;
    return param_value(context->params, "output") && !param_is_memory(context->params, "output") &&
           (!listing->flushed_at ||
            (context->rows.count && now_ms() - listing->flushed_at > LONGEST_HOLD_MS));
}

bool listing_check(const struct listing *listing, struct error *err)
{
    if (!listing->has_failed)
        return true;
    *err = listing->err;
    return false;
}

void listing_begin_flush(struct listing *listing)
{
    struct job_context *context = listing->context;
    struct chunk empty = listing->flushed;
    context->is_cut_short = listing_has_enough(listing);
    listing->flushed = context->rows;
    listing->flushed.count -= context->is_cut_short;
    listing->flushed_at = now_ms();
    context->listed_rows += listing->flushed.count;
    context->rows = empty;
    context->rows.count = 0;
    context->rows.capacity = room_for_rows(context, empty.capacity);
}

static bool open_sink(struct listing *listing, struct job *job)
{
    const struct table *table = &listing->context->table;
    const json_t *params = listing->context->params;
    enum table_format format =
        param_value(params, "output") ? output_format(params, table) : FORMAT_JSON_ROWS;
    return sink_open(&listing->sink, job, format, table, UNKNOWN_ROWS, &listing->err);
}

static bool write_flushed(struct listing *listing, struct job *job)
{
    struct sink *sink = &listing->sink;
    listing->has_failed = listing->has_failed || (!sink->job && !open_sink(listing, job)) ||
                          !sink_add(sink, &listing->flushed,
                                    (struct row_range){0, listing->flushed.count}, &listing->err);
    if (listing->has_failed)
        sink_close(sink);
    return !listing->has_failed;
}

static void grow(struct chunk *chunk, const struct job_context *context)
{
    uint64_t most = smaller((uint64_t)parallel_threads() * CHUNK_BYTES_A_THREAD, MOST_CHUNK_BYTES);
    most = smaller(most, budget_left(context->budget) / BUDGET_DIVISOR);
    uint64_t rows = smaller(rows_in(context, most), chunk->capacity * GROWTH);
    struct chunk grown = {0};
    if (rows > chunk->capacity && open_chunk(&grown, context, rows, &(struct error){0})) {
        chunk_close(chunk);
        *chunk = grown;
    }
}

void listing_flush(struct listing *listing, struct job *job)
{
    if (write_flushed(listing, job) && listing->flushed.count == listing->flushed.capacity)
        grow(&listing->flushed, listing->context);
}

bool listing_finish(struct listing *listing, struct job *job)
{
    listing_begin_flush(listing);
    write_flushed(listing, job);
    bool ok = listing_check(listing, &job->err) && sink_finish(&listing->sink, &job->err);
    sink_close(&listing->sink);
    return ok;
}

void listing_close(struct listing *listing)
{
    sink_close(&listing->sink);
    chunk_close(&listing->flushed);
}
