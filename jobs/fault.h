/* Errors about one node of a job's input. */
#pragma once

#include "graph/shape_fault.h"
#include "jobs/driver.h"

/* The node as the user knows it, which also becomes the error's data. */
struct quoted fault_name_node(struct job_context *context, uint32_t node);
/* If the engine failed for that fault: says that its node has this `problem`. */
void fault_word(struct job_context *context, struct shape_fault fault, const char *problem);
