/* The triangles that a batch ends and begins, from its changes alone. It takes no memory. */
#pragma once

#include "cpu/update/changes.h"

/* All three ignore direction. Sets `triangles_lost` and `triangles_gained`. */
bool live_triangles_count(struct call *call, const struct adjacency *before,
                          const struct adjacency *after, const struct changes *changes,
                          struct update_job *job);
