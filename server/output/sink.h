/* Takes a table's rows, a chunk at a time, to a job's reply or to its `output`. A file takes
 * constant memory and goes at its reader's pace. Not for the loop thread, but where it says so.
 * It uses none of the job that a step does, so the two may run side by side. */
#pragma once

#include "io/write/output.h"
#include "server/jobs/job.h"
#include "server/output/encoders.h"

/* A zeroed value is closed. It must not move while it is open. */
struct sink {
    struct job *job;
    struct encoders encoders;
    uint64_t rows;
    /* One, unless the table goes to memory files: then one for each part of the parcel. */
    struct outlet outlets[MAX_REQUEST_FDS];
    struct parcel *parcel;

    bool has_file;
    struct output_file file;
    off_t head_position;
};

/* To the reply if that is where `format` belongs, or else to the output. Keeps `table`. `rows` is
 * how many will come, or UNKNOWN_ROWS. sink_close() must follow, even a failure. */
bool sink_open(struct sink *sink, struct job *job, enum table_format format,
               const struct table *table, uint64_t rows, struct error *err);
/* `chunk` and `range` are as in server/output/encoders.h. */
bool sink_add(struct sink *sink, const struct chunk *chunk, struct row_range range,
              struct error *err);
/* Puts the output in place, or sets job->rows, which a later sink to the reply adds to. */
bool sink_finish(struct sink *sink, struct error *err);

/* Discards whatever was not finished. The job may be gone. */
void sink_close(struct sink *sink);

/* Any thread: the refusal of a reply that would hold more than MAX_REPLY_ROWS. */
bool sink_check_reply_rows(uint64_t rows, bool is_listing, struct error *err);
