/* What the jobs that make a graph have in common. Their state starts with a struct creation. */
#pragma once

#include "server/jobs/job.h"

/* Whoever has the job fills in `graph` and `annotations`. */
struct creation {
    struct engine *engine;
    struct graph *graph;
    struct annotations annotations;

    struct graph_image *image; /* Until it has been written. */
    struct store *store;       /* Set while `file` is there, and the catalog lacks it. */
    struct snapshot_file file;
};

/* Fails early if the name is taken. Another client can still take it meanwhile. */
bool creation_begin(struct job *job);
/* The end of the last step: if the graph is to be stored, copies its CSR to the host. */
enum step creation_end_step(struct job *job, struct stream *stream);
/* As store() and propose() of struct job_type. */
bool creation_store(struct job *job);
bool creation_propose(struct job *job, struct plan *plan);
/* For finish(): describes the graph, which is now the catalog's. */
json_t *creation_finish(struct job *job);

/* Lets go of what a commit has given to the catalog. */
void creation_hand_over(struct creation *creation);
/* Frees whatever was not published. */
void creation_release(void *state);
