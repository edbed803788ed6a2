/* Runs a program without tables, on a few lanes for each root: see runs_in_groups(). Where lists
 * are short, a team's bookkeeping would take longer than its work. */
#pragma once

#include "gpu/match/decompose/team.cuh"

/* One slice, which advances `tasks` past those that it has done. */
void groups_slice(struct gpu_stream *stream, const struct core_launch &launch,
                  struct portion *tasks);
