/* Gets a job's table to its user, as `top`, `offset`, `output` and `output_format` ask. The reply
 * holds the rows that `top` and `offset` select. With `output` the whole table goes there, and
 * the reply has rows only if `top` asks for some. */
#pragma once

#include "io/write/arrays.h"
#include "io/write/format.h"
#include "server/jobs/job.h"

/* On the loop: checks those parameters, and sets job->writes. Without a table it refuses them,
 * advising `how_to_get_one`. */
bool delivery_begin(struct job *job, bool has_table, const char *how_to_get_one);

/* The rows that the job must produce. Fails if the reply would hold too many. */
bool delivery_range(struct job *job, uint64_t total_rows, struct row_range *range);

/* Acquires the graph for a job that gives a row for each vertex, and finds that range. On the loop.
 */
bool delivery_begin_by_vertex(struct job *job, struct row_range *range);

/* In the write stage. Row 0 of `table` is the first of that range. */
bool delivery_write(struct job *job, const struct table *table, uint64_t total_rows);
/* The same, but an output gets `written`, another view of those rows, in this format. */
bool delivery_write_as(struct job *job, const struct table *table, uint64_t total_rows,
                       enum table_format format, const struct table *written);

/* The same for whole arrays, which the reply holds by name and an output as columns. */
bool delivery_write_arrays(struct job *job, const struct array_set *set);

/* Adds `total_rows`, and `rows_written` if there was an output. */
void delivery_describe(const struct job *job, uint64_t total_rows, json_t *result);
/* Adds those, and any `offset`, without which an item of an array would not say whose it is. */
void delivery_describe_arrays(const struct job *job, uint64_t length, json_t *result);
