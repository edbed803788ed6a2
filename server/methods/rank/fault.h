/* Tells the user which node is at fault, in the message and as `data.node`. */
#pragma once

#include "server/jobs/job.h"

/* Sets job->faulty_node, and returns the node as a message shows it: by its id if the job has a
 * graph, and otherwise by its number. */
struct quoted fault_name_node(struct job *job, uint32_t node);

/* After the engine has failed. These leave job->err as it is unless a fault was the reason. */
void fault_word_for_lists(struct job *job, struct shape_fault fault);
void fault_word_for_forest(struct job *job, struct shape_fault fault);
