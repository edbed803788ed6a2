/* Encodes a table's rows on all cores, in a constant amount of memory, and writes them out. */
#pragma once

#include "io/write/encoding.h"
#include "server/output/outlet.h"

#define UNKNOWN_ROWS UINT64_MAX

/* The first four are given, and the rest starts zeroed. */
struct encoders {
    struct encoding encoding;
    struct budget *budget;
    struct control *control;
    uint64_t total_rows; /* For reports of progress, which are not made for UNKNOWN_ROWS. */

    struct encoder *each; /* [count] Counted memory, with their blocks' behind them. */
    uint32_t count;
    uint64_t sized_for_rows;
    uint64_t block_rows; /* How many a block is given: as many as have lately fitted. */
    uint64_t written_rows;
};

/* In each of these, `chunk` is NULL for a table that fills its own, and a range then counts from
 * the table's first row. They return once all is written. */

/* The calling thread alone writes, so a reader that stalls holds no thread of the pool. */
bool encoders_write_in_order(struct encoders *encoders, const struct chunk *chunk,
                             struct row_range range, struct outlet *outlet, struct error *err);
/* Each range to its own outlet, side by side. None may stall. */
bool encoders_write_apart(struct encoders *encoders, const struct chunk *chunk,
                          const struct row_range *ranges, struct outlet *outlets, size_t count,
                          struct error *err);

/* A block for a head or a tail, valid until the next call of any of these. NULL on failure. */
struct block *encoders_spare_block(struct encoders *encoders, struct error *err);

void encoders_free(struct encoders *encoders);
