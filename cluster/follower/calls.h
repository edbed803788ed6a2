/* What a follower does for each call: the counterpart of the files in cluster/leader/. */
#pragma once

#include "cluster/follower/state.h"

/* Any command but CALL_OPEN_LINE. Fills in all of `outcome` but its status. */
void calls_run(struct line_thread *line_thread, struct command *command, struct outcome *outcome);
