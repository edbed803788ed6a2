/* Rank 0's side of a call: see cluster/messages.h. */
#pragma once

#include "cluster/collective.h"
#include "cluster/leader/state.h"

struct call {
    struct collective collective;
    struct line *line;
    bool has_sent_stop;
    uint64_t fingerprint; /* Rank 0's, for the caller to set. */

    /* Once it has ended. */
    bool is_unanimous;
    uint64_t indexes_bytes, needed_bytes; /* The most in any outcome. */
};

/* Sends the command. The followers are stopped when the line's job is. `call` must not move. */
void call_begin(struct call *call, struct line *line, const struct command *command);
/* Waits for the outcomes. `is_well` is rank 0's own. False if any rank failed, and then `err` has
 * the cause. */
bool call_end(struct call *call, bool is_well, struct error *err);

/* For a command that cannot fail and asks nothing of rank 0. Returns the call, which has ended. */
struct call call_to_free(struct line *line, const struct command *command);
/* The same from any thread, without a stream. */
void call_on_control_line(struct leader *leader, const struct command *command);

void tell_followers(struct leader *leader, struct message_header header, const void *body,
                    size_t bytes);
