#include "server/methods/match/listing.h"

#include <stdlib.h>

_Static_assert((int)MAX_COLUMNS >= (int)MAX_PATTERN_VERTICES, "a row has a column for each vertex");

/* Large enough that changing threads for each batch costs little beside formatting it. */
enum { BATCH_BYTES = 2 << 20 };
/* Rare matches reach an output's reader about this soon after they are found. */
static const double LONGEST_HOLD_MS = 100;

bool listing_is_wanted(const struct job *job)
{
    const json_t *params = job->request->params;
    return param_value(params, "limit") || param_value(params, "output");
}

uint64_t listing_wanted_rows(const struct job *job)
{
    int64_t limit = param_integer(job->request->params, "limit", -1);
    return limit < 0 ? UINT64_MAX : (uint64_t)limit + 1;
}

static void get_row(const void *source, uint64_t row, union cell *cells)
{
    const struct listing *listing = source;
    size_t width = listing->table.column_count;
    for (size_t i = 0; i < width; i++)
        cells[i].vertex = listing->batch.vertices[row * width + i];
}

/* The last batch has no room for more than is wanted, so that the search stops there. */
static void empty_batch(struct listing *listing)
{
    struct match_rows *batch = &listing->batch;
    uint64_t wanted = listing->limit - listing->written + 1;
    batch->count = 0;
    if (batch->capacity > wanted)
        batch->capacity = wanted;
}

bool listing_prepare(struct listing *listing, struct job *job, const struct named_pattern *pattern)
{
    size_t width = (size_t)pattern->shape.vertices, row_bytes = width * sizeof(uint32_t);
    listing->has_output = param_value(job->request->params, "output");
    listing->limit = listing_wanted_rows(job) - 1;
    for (size_t i = 0; i < width; i++)
        listing->columns[i] = (struct table_column){pattern->names[i], COLUMN_VERTEX};
    listing->table = (struct table){.columns = listing->columns,
                                    .column_count = width,
                                    .ids = job->version->annotations.ids,
                                    .get_row = get_row,
                                    .source = listing};

    listing->batch.capacity = BATCH_BYTES / row_bytes;
    empty_batch(listing);
    uint64_t bytes = listing->batch.capacity * row_bytes;
    if (!budget_take(job->host_memory, bytes, "the table", &job->err))
        return false;
    listing->budget = job->host_memory;
    listing->batch_bytes = bytes;
    listing->batch.vertices = malloc(bytes);
    return listing->batch.vertices || error_no_host_memory(&job->err);
}

bool listing_has_enough(const struct listing *listing)
{
    return listing->written + listing->batch.count > listing->limit;
}

/* An output is opened before the search, so that a bad one does not waste it. */
bool listing_needs_flush(const struct listing *listing)
{
    const struct match_rows *batch = &listing->batch;
    if (batch->count == batch->capacity)
        return true;
    return listing->has_output &&
           (!listing->sink.job ||
            (batch->count && now_ms() - listing->flushed_at > LONGEST_HOLD_MS));
}

static bool open_sink(struct listing *listing, struct job *job)
{
    enum table_format format =
        listing->has_output ? sink_output_format(job->request->params) : FORMAT_JSON_ROWS;
    return sink_open(&listing->sink, job, format, &listing->table, UNKNOWN_ROWS);
}

bool listing_flush(struct listing *listing, struct job *job)
{
    struct sink *sink = &listing->sink;
    listing->is_cut_short = listing_has_enough(listing);
    struct row_range shown = {0, listing->batch.count - listing->is_cut_short};
    bool ok = (sink->job || open_sink(listing, job)) && sink_add(sink, shown) && sink_flush(sink);
    if (!ok)
        sink_close(sink);
    listing->written += shown.count;
    listing->flushed_at = now_ms();
    empty_batch(listing);
    return ok;
}

bool listing_finish(struct listing *listing, struct job *job)
{
    bool ok = listing_flush(listing, job) && sink_finish(&listing->sink);
    sink_close(&listing->sink);
    return ok;
}

void listing_free(struct listing *listing)
{
    sink_close(&listing->sink);
    free(listing->batch.vertices);
    if (listing->budget)
        budget_give(listing->budget, listing->batch_bytes);
}
