/* The rows of a match job, on their way from the engine to the user. The engine fills one batch
 * again and again, so an output takes constant memory. The search goes on for one row past the
 * limit, which is never shown: it tells whether the listing is complete. */
#pragma once

#include "server/output/sink.h"

struct listing {
    bool has_output;
    uint64_t limit;
    struct match_rows batch;
    uint64_t batch_bytes;
    struct budget *budget;

    struct table_column columns[MAX_PATTERN_VERTICES];
    struct table table;
    struct sink sink;
    double flushed_at;
    uint64_t written;
    bool is_cut_short;
};

/* On the loop. Whether the request asks for rows at all. */
bool listing_is_wanted(const struct job *job);
/* The most rows that will be taken from the engine. */
uint64_t listing_wanted_rows(const struct job *job);

/* Keeps pointers into `pattern`. The listing must not move afterwards. */
bool listing_prepare(struct listing *listing, struct job *job, const struct named_pattern *pattern);

/* Between slices. With enough rows the search is over; otherwise it may need a flush first. */
bool listing_has_enough(const struct listing *listing);
bool listing_needs_flush(const struct listing *listing);

/* In the flush and write stages. Both empty the batch. */
bool listing_flush(struct listing *listing, struct job *job);
bool listing_finish(struct listing *listing, struct job *job);

/* Accepts a zeroed value. */
void listing_free(struct listing *listing);
