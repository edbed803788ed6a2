#include "server/output/listing.h"

#include "protocol/params.h"
#include "runtime/arithmetic.h"

/* Large enough that changing threads for each chunk costs little beside formatting it. */
enum { CHUNK_BYTES = 2 << 20 };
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

bool listing_prepare(struct listing *listing, struct job_context *context)
{
    size_t width = context->table.column_count;
    listing->context = context;
    return chunk_open(&context->rows, context->table.columns, width,
                      room_for_rows(context, CHUNK_BYTES / (width * sizeof(uint32_t))),
                      context->budget, context->err);
}

bool listing_has_enough(const struct listing *listing)
{
    const struct job_context *context = listing->context;
    return context->listed_rows + context->rows.count >= context->args.wanted_rows;
}

static bool has_output(const struct listing *listing)
{
    return param_value(listing->context->params, "output");
}

/* An output is opened before the engine starts, so that a bad one does not waste its work. */
bool listing_needs_flush(const struct listing *listing)
{
    const struct chunk *rows = &listing->context->rows;
    if (rows->count == rows->capacity)
        return true;
    return has_output(listing) &&
           (!listing->sink.job ||
            (rows->count && now_ms() - listing->flushed_at > LONGEST_HOLD_MS));
}

static bool open_sink(struct listing *listing, struct job *job)
{
    enum table_format format =
        has_output(listing) ? sink_output_format(job->request->params) : FORMAT_JSON_ROWS;
    return sink_open(&listing->sink, job, format, &listing->context->table, UNKNOWN_ROWS);
}

bool listing_flush(struct listing *listing, struct job *job)
{
    struct job_context *context = listing->context;
    struct sink *sink = &listing->sink;
    context->is_cut_short = listing_has_enough(listing);
    struct row_range shown = {0, context->rows.count - context->is_cut_short};
    bool ok = (sink->job || open_sink(listing, job)) && sink_add(sink, &context->rows, shown) &&
              sink_flush(sink);
    if (!ok)
        sink_close(sink);
    listing->flushed_at = now_ms();
    context->listed_rows += shown.count;
    context->rows.count = 0;
    context->rows.capacity = room_for_rows(context, context->rows.capacity);
    return ok;
}

bool listing_finish(struct listing *listing, struct job *job)
{
    bool ok = listing_flush(listing, job) && sink_finish(&listing->sink);
    sink_close(&listing->sink);
    return ok;
}
