/* Where one file's blocks go, in order. One thread at a time, and not the loop's. */
#pragma once

#include "io/write/block.h"
#include "runtime/descriptor.h"
#include "server/net/text.h"

struct outlet {
    struct descriptor to;
    struct text *reply;           /* If set, the bytes go here instead. */
    const char *how_to_get_fewer; /* For the refusal of a reply that is too long. */
    struct budget *budget;        /* If set, `to` is a memory file, and this counts its `bytes`. */
    uint64_t rows, bytes, escaped;
};

bool outlet_write(struct outlet *outlet, const struct block *block, struct error *err);
