/* Where one file's blocks go, in order. One thread at a time, and not the loop's. */
#pragma once

#include "io/write/block.h"
#include "runtime/descriptor.h"
#include "server/net/text.h"

struct outlet {
    struct descriptor to;
    struct text *reply;           /* If set, the bytes go here instead. */
    const char *how_to_get_fewer; /* For the refusal of a reply that is too long. */
    struct budget *budget;        /* If set, `to` is a memory file, and this counts `taken`. */
    uint64_t rows, bytes, escaped;
    uint64_t taken; /* The memory file's length, which may be ahead of `bytes`. */
    bool lacks_huge_pages;
};

bool outlet_write(struct outlet *outlet, const struct block *block, struct error *err);

/* For a memory file that is likely to get so many more bytes. It only makes writing them faster. */
void outlet_expect(struct outlet *outlet, uint64_t bytes);
/* Cuts a memory file back to what was written. */
bool outlet_trim(struct outlet *outlet, struct error *err);
