/* How the stages that unpack an input pass its bytes on. */
#pragma once

#include "runtime/budget.h"

/* Lends the next bytes until the following call. `*length` is 0 at the end, and from then on. */
typedef bool block_reader(void *context, const void **bytes, size_t *length, struct error *err);

enum wrapping { WRAPPING_COMPRESSION, WRAPPING_ARCHIVE };

/* `detail` is the library's account of it; NULL if the input ended too soon. */
static inline bool error_damaged(struct error *err, enum wrapping kind, const char *detail)
{
    return error_set(err, ERR_BAD_INPUT, "the %s (%s); fetch it again, or unpack it first",
                     kind == WRAPPING_ARCHIVE ? "archive is truncated, corrupt or encrypted"
                                              : "compressed input is truncated or corrupt",
                     quote_string(detail ? detail : "unexpected end").text);
}
