/* Gets a job's table to its user, as `top`, `offset` and `output` ask. The reply
 * holds the rows that `top` and `offset` select. With `output` the whole table goes there, and
 * the reply has rows only if `top` asks for some. */
#pragma once

#include "io/write/block.h"
#include "server/jobs/job.h"

/* On the loop: checks those parameters, and sets job->writes. Without a table it refuses them,
 * advising `how_to_get_one`. */
bool delivery_begin(struct job *job, bool has_table, const char *how_to_get_one);

/* The rows that the job must produce. Fails if the reply would hold too many. */
bool delivery_range(struct job *job, uint64_t total_rows, struct row_range *range);

/* In the write stage. */
bool delivery_write(struct job *job, const struct table *table);
/* The same, but an output gets `written`, another view of those rows, in this format. */
bool delivery_write_as(struct job *job, const struct table *table, enum table_format format,
                       const struct table *written);

/* Adds `total_rows`, and `rows_written` if there was an output. For arrays it adds any `offset`,
 * without which an item would not say whose it is. */
void delivery_describe(const struct job *job, const struct table *table, json_t *result);
