/* Rows that reach the user while the engine is still finding them. The engine fills one chunk while
 * the other is written, so an output takes constant memory. It goes on for one row past `limit`,
 * which is never shown: it tells whether the listing is complete. */
#pragma once

#include "jobs/driver.h"
#include "server/output/sink.h"

struct listing {
    struct job_context *context; /* Has the table and the engine's chunk, and gets the outcome. */
    double flushed_at;           /* 0 before the first flush. */

    /* A flush has these to itself. */
    struct chunk flushed;
    struct sink sink;
    struct error err;
    _Atomic bool has_failed; /* Set once `err` is. */
};

/* The most rows that will be taken from the engine. */
uint64_t listing_wanted_rows(const json_t *params);

/* Once the table has its columns. The listing must not move afterwards. */
bool listing_prepare(struct listing *listing, struct job_context *context);

/* Between slices. With enough rows the job is over; otherwise it may need a flush first. */
bool listing_has_enough(const struct listing *listing);
bool listing_needs_flush(const struct listing *listing);
/* False once a flush has failed. */
bool listing_check(const struct listing *listing, struct error *err);

/* As begin_flush(), flush() and write() of struct job_type. */
void listing_begin_flush(struct listing *listing);
void listing_flush(struct listing *listing, struct job *job);
bool listing_finish(struct listing *listing, struct job *job);

/* Once no flush is under way: discards whatever was not finished. Accepts a zeroed value. */
void listing_close(struct listing *listing);
