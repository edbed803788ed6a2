/* Parsed JSON in memory of its own, which is counted as it is allocated and freed all at once.
 * Its values must not be changed, and no reference to one may outlive it. Any thread. */
#pragma once

#include "runtime/budget.h"

#include <jansson.h>

/* A zeroed value is empty. */
struct document {
    json_t *root;
    struct document_block *blocks;
    size_t bytes; /* Of the blocks. */
};

/* Before the process makes any JSON value, and has other threads that might. */
void document_hook_allocator(void);

/* Counts in `budget` unless that is NULL. A failure leaves the document empty; it is
 * ERR_OUT_OF_MEMORY, or ERR_INVALID_REQUEST for text that is not JSON. */
bool document_parse(struct document *document, const char *text, size_t length,
                    struct budget *budget, struct error *err);

void document_free_blocks(void *blocks);
