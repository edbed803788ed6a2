/* Runs a reader on a script, and checks what holds for every reader: a failure explains itself, and
 * the budget comes back to zero. Two switches each add another run, which must agree with the
 * first:
 *
 *     pN  The inputs are streams that come N + 1 bytes at a time, and not files.
 *     xN  After N requests for memory or checks for a stop, the next is refused. This run may also
 *         fail for that reason. */
#pragma once

#include "runtime/budget.h"
#include "runtime/descriptor.h"
#include "tests/fuzz/script.h"

struct trial {
    const struct script *script;
    struct budget budget;
    struct control control;
    struct error err;
    uint64_t digest; /* Of what was read. */
};

/* Frees all that it made. False, with `trial->err`, if the product refused. */
typedef bool trial_function(struct trial *trial);

void run_trials(const uint8_t *data, size_t size, trial_function *function);

/* These give `bytes` until the next call of either. The first is always a file. For the second,
 * the switch oN is the most that the input may unpack to. */
int trial_file(struct bytes bytes);
struct descriptor trial_input(struct trial *trial, struct bytes bytes);

/* Adds to the digest. */
void trial_note(struct trial *trial, const void *bytes, size_t length);

/* Whether its error is for want of memory or a stop, and so says nothing of the input. */
bool trial_was_cut_off(const struct trial *trial);
