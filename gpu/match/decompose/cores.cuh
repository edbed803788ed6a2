/* Runs a core's tasks, on teams of one size after another. */
#pragma once

#include "gpu/match/decompose/team.cuh"

/* A zeroed value has no teams under way. */
struct core_teams {
    struct core_launch launch;
    uint32_t teams, threads;
    uint64_t end_task; /* Of those of their size. */
    struct arrays arrays;
};

/* The plan's programs and segments, on the card. */
struct core_programs {
    const struct core_program *programs;
    const struct segment *segments;
};

/* One slice. Advances `tasks` past those that it has begun, and is true once all are done. Beyond
 * what the plan allows for, the teams take up to `spare_bytes`. */
bool core_slice(struct gpu_stream *stream, const struct workbench *bench,
                struct core_programs programs, uint16_t number, uint64_t spare_bytes,
                struct core_teams *teams, struct portion *tasks);
