/* Rows that reach the user while the engine is still finding them. The engine fills one chunk again
 * and again, so an output takes constant memory. It goes on for one row past `limit`, which is
 * never shown: it tells whether the listing is complete. */
#pragma once

#include "jobs/driver.h"
#include "server/output/sink.h"

struct listing {
    struct job_context *context; /* Has the table and the chunk, and gets the outcome. */
    struct sink sink;
    double flushed_at;
};

/* The most rows that will be taken from the engine. */
uint64_t listing_wanted_rows(const json_t *params);

/* Once the table has its columns. The listing must not move afterwards. */
bool listing_prepare(struct listing *listing, struct job_context *context);

/* Between slices. With enough rows the job is over; otherwise it may need a flush first. */
bool listing_has_enough(const struct listing *listing);
bool listing_needs_flush(const struct listing *listing);

/* In the flush and write stages. Both empty the chunk. */
bool listing_flush(struct listing *listing, struct job *job);
bool listing_finish(struct listing *listing, struct job *job);
