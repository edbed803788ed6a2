/* What the jobs that make a graph have in common. */
#pragma once

#include "server/jobs/job.h"

/* Whoever has the job fills in `graph`, `ids` and any `labels` and `weights`. */
struct creation {
    struct engine *engine;
    struct graph *graph;
    struct ids *ids;
    struct labels *labels;
    struct weights *weights;
};

/* Fails early if the name is taken. Another client can still take it meanwhile. */
bool creation_begin(struct job *job, struct creation *creation);
/* Gives the graph its name, and describes it. */
json_t *creation_publish(struct job *job, struct creation *creation);
/* Frees whatever was not published. */
void creation_release(struct creation *creation);
