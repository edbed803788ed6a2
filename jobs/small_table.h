/* A table that a driver makes on the host from the results of a run, a cell at a time. Its columns
 * are NUMBER_UINT64, or have CODING_TEXTS or CODING_COUNTS. */
#pragma once

#include "jobs/driver.h"
#include "query/count.h"

/* In conclude(), once `context->table` has its columns. Makes room for so many rows, and for texts
 * and counts beyond 2^63 - 1 that have `text_bytes` in all. The server frees it. */
bool small_table_open(struct job_context *context, uint64_t rows, size_t text_bytes);

/* Each of these fills the next cell, row by row, and copies what it is given. */
void small_table_add_number(struct job_context *context, uint64_t number);
void small_table_add_text(struct job_context *context, const char *text);
/* A count, as its decimal digits or, taking up to COUNT_DIGITS of the room, as it is. */
void small_table_add_digits(struct job_context *context, const char *digits);
void small_table_add_count(struct job_context *context, const struct count *count);
