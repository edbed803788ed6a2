/* The bytes of a table in each format: a head, blocks of rows, and a tail. Any number of threads
 * may make blocks at once. A compressed block is a whole gzip member or zstd frame, and both
 * formats define a row of those to be one file. */
#pragma once

#include "io/write/block.h"
#include "runtime/error.h"

/* In the order of output_compressions in protocol/extensions.h. */
enum compression { COMPRESSION_GZIP, COMPRESSION_ZSTD, COMPRESSION_NONE };

struct encoding {
    const struct table *table;
    enum table_format format;
    enum compression compression;
    bool is_mapped; /* See MAPPED_ALIGNMENT. */
};

/* The size of a block's `memory`, and of any `scratch`. With a room of 0, enough for a head. */
size_t block_bytes(const struct encoding *encoding, size_t room);
bool encoding_needs_scratch(const struct encoding *encoding);
/* What a thread allocates beside those while it makes a block. */
size_t encoding_library_bytes(const struct encoding *encoding);

/* Only .npy states `rows`. Its head's length does not depend on that, so it can be written again.
 */
bool encode_head(const struct encoding *encoding, struct block *block, uint64_t rows,
                 struct error *err);
/* Takes as many of `range`, which is not empty, as there is room for. */
bool encode_rows(const struct encoding *encoding, struct block *block, const struct chunk *chunk,
                 struct row_range range, bool is_first, struct error *err);
bool encode_tail(const struct encoding *encoding, struct block *block, struct error *err);
