/* Every job, by the name of its folders, with the graphs that the GPU and the CPU engine can run it
 * on: NOWHERE, RESIDENT, or ANYWHERE for those out of core too. */
#pragma once

#define JOBS(JOB)                                                                                  \
    JOB(triangles, ANYWHERE, ANYWHERE)                                                             \
    JOB(match, RESIDENT, RESIDENT)                                                                 \
    JOB(pagerank, ANYWHERE, ANYWHERE)                                                              \
    JOB(rank_list, RESIDENT, RESIDENT)                                                             \
    JOB(rank_tree, RESIDENT, RESIDENT)                                                             \
    JOB(sort, RESIDENT, RESIDENT)

#define JOB_ID(name, gpu, cpu) JOB_##name,
enum job_id { JOBS(JOB_ID) JOB_COUNT };
