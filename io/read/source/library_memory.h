/* Charges a budget for memory that a library allocates with no hooks. For libarchive, which does
 * not tell how much that is, it charges bounds. */
#pragma once

#include "runtime/budget.h"

/* Raises `*charged` to `bytes`, if it is less. The caller gives it back. */
bool charge_up_to(struct budget *budget, uint64_t *charged, uint64_t bytes, const char *what,
                  struct error *err);

enum { COSTLY_METHODS = 5 };

/* For one reader of libarchive's, which keeps its buffers, and a decoder for each method that it
 * has met, until it is freed. Set `budget`, and zero the rest. */
struct archive_memory {
    struct budget *budget;
    uint64_t for_headers, for_method[COSTLY_METHODS];
};

/* For reading a member's headers, which have so far taken `bytes` beyond the block in hand. They
 * hold its names, links, attributes and sparse map. */
bool archive_memory_for_headers(struct archive_memory *memory, uint64_t bytes, struct error *err);

/* For unpacking `bytes` of a member. `method` is as archive_format_name() gives it, with the
 * compression in parentheses. */
bool archive_memory_for_data(struct archive_memory *memory, const char *method, uint64_t bytes,
                             struct error *err);

void archive_memory_release(struct archive_memory *memory);
