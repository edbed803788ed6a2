#include "jobs/fault.h"

#include "jobs/input.h"
#include "jobs/reply_values.h"

struct quoted fault_name_node(struct job_context *context, uint32_t node)
{
    struct id id = context->graph.name ? ids_get(context->graph.annotations->ids, node)
                                       : (struct id){.integer = node};
    *context->faulty_node = reply_id(id);
    return input_show_id(id);
}

void fault_word(struct job_context *context, struct shape_fault fault, const char *problem)
{
    if (context->err->kind == ERR_BAD_INPUT && fault.kind != FAULT_NONE)
        error_set(context->err, ERR_BAD_INPUT, "%s %s %s", context->graph.name ? "vertex" : "node",
                  fault_name_node(context, fault.node).text, problem);
}
