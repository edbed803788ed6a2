/* Every job, by the name of its folders. */
#pragma once

/* After its name come the graphs that the GPU and then the CPU engine can run it on: NOWHERE,
 * RESIDENT, or ANYWHERE for those out of core too. Last is how a cluster runs it: see
 * jobs/distribution.h. */
#define JOBS(JOB)                                                                                  \
    JOB(triangles, ANYWHERE, ANYWHERE, SPLIT)                                                      \
    JOB(match, RESIDENT, RESIDENT, SPLIT)                                                          \
    JOB(census, RESIDENT, RESIDENT, SPLIT)                                                         \
    JOB(cliques, RESIDENT, RESIDENT, SPLIT)                                                        \
    JOB(pagerank, ANYWHERE, ANYWHERE, IN_LOCKSTEP)                                                 \
    JOB(rank_list, RESIDENT, RESIDENT, ON_ONE_RANK)                                                \
    JOB(rank_tree, RESIDENT, RESIDENT, ON_ONE_RANK)                                                \
    JOB(sort, RESIDENT, RESIDENT, ON_ONE_RANK)

#define JOB_ID(name, ...) JOB_##name,
enum job_id { JOBS(JOB_ID) JOB_COUNT };

/* graph.update keeps this job's total current, and runs it when it has none to start from. */
#define JOB_WITH_LIVE_TOTAL JOB_triangles

/* An engine's struct job_impls, from what the table says of it. */
#define JOB_IMPLS_NOWHERE(resident, out_of_core) {NULL, NULL},
#define JOB_IMPLS_RESIDENT(resident, out_of_core) {&(resident), NULL},
#define JOB_IMPLS_ANYWHERE(resident, out_of_core) {&(resident), &(out_of_core)},
