/* The inputs of graph.update. They are read before the update has its turn, so they are read for
 * the kind of graph that the name has at first. Each function that fails says why in job->err. */
#pragma once

#include "io/read/batch.h"
#include "server/jobs/job.h"

/* A zeroed value is ready. */
struct changes {
    bool directed, weighted;
    struct ids *known; /* Only until the files have been read. */
    struct batch_inputs inputs;
};

/* On the loop: checks the parameters. It keeps no hold on `version`, which a slow pipe would
 * otherwise keep in memory. */
bool changes_begin(struct changes *changes, struct job *job, const struct version *version);
/* On the loop: whether the request's words on weights are true of `version`. */
bool changes_check_weights(struct job *job, const struct version *version);

/* In the read stage. */
bool changes_read(struct changes *changes, struct job *job);

/* What was decided for each input; NULL if nothing was. */
json_t *changes_describe(const struct changes *changes, const struct job *job);

void changes_free(struct changes *changes);
