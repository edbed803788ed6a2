/* Takes a table's rows, a chunk at a time, to a job's reply or to its `output`. An output takes
 * constant memory and goes at its reader's pace. Not for the loop thread, but where it says so.
 * Each function that fails says why in job->err. */
#pragma once

#include "io/write/format.h"
#include "io/write/output.h"
#include "protocol/extensions.h"
#include "server/jobs/job.h"

#define UNKNOWN_ROWS UINT64_MAX

/* A zeroed value is closed. */
struct sink {
    struct job *job;
    const struct table *table;
    enum table_format format;
    struct text *text; /* All of a reply, or what is yet to be written. */
    uint64_t rows;

    bool has_output;
    struct descriptor to;
    struct output_file file;
    bool rewrites_head;
    off_t head_position;
};

/* On the loop: checks `output` and `output_format`. */
bool sink_check(struct job *job);

/* On the loop: the format that is `given`, or else that of the output's name. NULL if the name
 * promises what cannot be written. */
const char *sink_choose_format(struct job *job, enum output_kind kind, const char *given);

/* As `output_format` or the output's name asks. */
enum table_format sink_output_format(const json_t *params);

/* To the reply if that is where `format` belongs, or else to the output. Keeps `table`. `rows` is
 * how many will come, or UNKNOWN_ROWS. sink_close() must follow, even a failure. */
bool sink_open(struct sink *sink, struct job *job, enum table_format format,
               const struct table *table, uint64_t rows);
/* `range` counts from the chunk's first row. */
bool sink_add(struct sink *sink, const struct chunk *chunk, struct row_range range);
/* Lets an output's reader have all the rows so far. */
bool sink_flush(struct sink *sink);
/* Puts the output in place, or sets job->rows, which a later sink to the reply adds to. */
bool sink_finish(struct sink *sink);

/* Discards whatever was not finished. The job may be gone. */
void sink_close(struct sink *sink);

/* The refusal of a reply that would hold more than MAX_REPLY_ROWS. */
bool sink_check_reply_rows(struct job *job, uint64_t rows);
