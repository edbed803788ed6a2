/* An export's rows as tables: one for the reply, and one as its format wants them. */
#pragma once

#include "server/jobs/job.h"
#include "server/methods/export/state.h"

/* In the write stage, once the places, labels and edges are at hand. */
bool views_write(struct job *job, struct export_state *export);
