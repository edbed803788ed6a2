#pragma once

#include "cpu/runtime/call.h"
#include "graph/shape_fault.h"

/* Fails the call. The message is a stand-in, as only the engine's caller knows the user's ids. */
static inline bool call_finds_fault(struct call *call, struct shape_fault *fault,
                                    enum fault_kind kind, uint32_t node)
{
    *fault = (struct shape_fault){kind, node};
    call->failed = true;
    return error_set(call->err, ERR_BAD_INPUT, "the input has the wrong shape at node %u", node);
}
