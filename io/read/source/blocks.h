/* How the stages that unpack an input pass its bytes on. */
#pragma once

#include <string.h>

#include "runtime/arithmetic.h"
#include "runtime/budget.h"

/* Lends the next bytes until the following call. `*length` is 0 at the end, and from then on. */
typedef bool block_reader(void *context, const void **bytes, size_t *length, struct error *err);

/* A block_reader, with what is left of the last block that it lent. */
struct blocks {
    block_reader *read;
    void *context;
    const void *rest;
    size_t length;
};

/* Copies the next bytes, from one block. Given room, `*taken` is 0 only at the end. */
static inline bool blocks_take(struct blocks *blocks, void *into, size_t room, size_t *taken,
                               struct error *err)
{
    if (blocks->length == 0 && !blocks->read(blocks->context, &blocks->rest, &blocks->length, err))
        return false;
    if ((*taken = smaller(blocks->length, room))) {
        memcpy(into, blocks->rest, *taken);
        blocks->rest = (const char *)blocks->rest + *taken;
        blocks->length -= *taken;
    }
    return true;
}

/* Goes on until `*length`, which counts what `buffer` has, is `capacity` or the input ends. */
static inline bool blocks_fill(struct blocks *blocks, void *buffer, size_t capacity, size_t *length,
                               struct error *err)
{
    for (size_t taken = 1; taken && *length < capacity; *length += taken)
        if (!blocks_take(blocks, (char *)buffer + *length, capacity - *length, &taken, err))
            return false;
    return true;
}

enum wrapping { WRAPPING_COMPRESSION, WRAPPING_ARCHIVE };

/* `detail` is the library's account of it; NULL if the input ended too soon. */
static inline bool error_damaged(struct error *err, enum wrapping kind, const char *detail)
{
    return error_set(err, ERR_BAD_INPUT, "the %s (%s); fetch it again, or unpack it first",
                     kind == WRAPPING_ARCHIVE ? "archive is truncated, corrupt or encrypted"
                                              : "compressed input is truncated or corrupt",
                     quote_string(detail ? detail : "unexpected end").text);
}
