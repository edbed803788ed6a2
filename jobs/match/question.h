/* A match request's pattern: from the user's words to the graph's own labels and vertices. Each
 * function that fails says why in context->err. */
#pragma once

#include "jobs/match/pins.h"

/* A zeroed value is ready. */
struct question {
    struct named_pattern pattern;
    struct pins pins;
    const struct labels *labels; /* The graph's; NULL unless both it and the pattern have some. */
    /* One for each label that no vertex has; NULL if there is none. With any, nothing can match
     * and the pattern's labels are not fit to plan with. */
    json_t *warnings;
};

/* On the loop: checks the pattern's parameters. */
bool question_begin(struct job_context *context);
/* On the loop: whether it can be resolved and planned in microseconds. */
bool question_is_small(struct question *question, const struct job_context *context);
/* In the read stage. */
bool question_read(struct question *question, struct job_context *context);
/* Completes the pattern, with its labels, its pins and `induced`. */
bool question_resolve(struct question *question, struct job_context *context,
                      struct stream *stream);
/* Once resolved: whether that is plain without a plan. */
bool question_matches_nothing(const struct question *question);

void question_free(struct question *question);
