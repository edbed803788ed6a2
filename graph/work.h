/* What a long operation on the host needs from its job. */
#pragma once

#include "runtime/budget.h"
#include "runtime/control.h"

struct host_work {
    struct budget *budget;   /* Counts its memory. */
    struct control *control; /* Cancels it. */
    struct error *err;       /* Says why it failed. */
};
