/* Parquet is converted by the Python package's gqd-parquet, which shares a pipe of Arrow with the
 * daemon. Each refuses a stream without its end marker, so the failure of one fails the other. */
#pragma once

#include "client/gqctl/output.h"
#include "client/gqctl/request.h"

#include <sys/types.h>

/* A zeroed value has none. */
struct converters {
    struct converter {
        pid_t pid;
        int messages; /* A memory file with its standard error. */
        bool writes;
    } started[MAX_REQUEST_FDS];
    size_t count;
};

/* Puts a stream of Arrow in the place of each input that is Parquet, or a folder. */
enum status parquet_read_inputs(struct converters *converters, struct request *request);

/* Whether the request's parameters, or else the output's name, ask for Parquet. */
bool parquet_is_asked(const struct request *request, const char *path);

/* Has the request's table written to `path`. Opens `table`, unless that is a folder of parts. */
enum status parquet_write_output(struct converters *converters, struct request *request,
                                 const char *path, struct output *table);

/* Closes the request's descriptors and waits for the converters. Reports one that failed, unless
 * the job's own failure was the cause. */
enum status parquet_finish(struct converters *converters, struct request *request,
                           bool job_succeeded);
/* The same, for a request that was never sent. It reports nothing. */
void parquet_abandon(struct converters *converters, struct request *request);
