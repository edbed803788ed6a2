/* The flatbuffers of Arrow IPC, verified and turned into plain structs.
 *
 * These come from nanoarrow's generated readers and not from its decoder. That refuses a whole
 * table for one column of a type that it lacks, such as the int128 of Polars, and it allocates
 * what a header claims with no way to count it first. */
#pragma once

#include "io/read/text/row.h"
#include "runtime/budget.h"

/* `detail` is a clause, such as "a buffer lies outside its batch". */
bool error_malformed_arrow(struct error *err, const char *detail);

enum arrow_kind {
    ARROW_UNREADABLE,
    ARROW_NULLS,
    ARROW_INTEGERS, /* Decimals too. */
    ARROW_REALS,
    ARROW_STRINGS, /* These two may be binary. */
    ARROW_STRING_VIEWS,
};

struct arrow_type {
    enum arrow_kind kind;
    const char *name;
    uint32_t bytes; /* Of a number, of a string's offset, or of a view. */
    bool is_signed;
    int32_t scale; /* A decimal's digits after the point. */
};

/* Counts of what a batch lists. Each column of views has any number of further buffers. */
struct arrow_extent {
    size_t nodes, buffers, view_columns;
};

struct arrow_field {
    struct arrow_type type;
    struct arrow_type index; /* Zeroed unless the values are in a dictionary. */
    int64_t dictionary;
    struct arrow_extent before;
};

/* The arrays are counted memory. */
struct arrow_schema {
    struct arrow_field *fields;
    uint32_t field_count;
    struct arrow_extent extent;
    /* The names make a row on line 0, so that they are understood as a header's are. It leaves out
     * the columns at the end in which pandas keeps an index that has no name. */
    struct row header;
    char *names;
};

/* Accepts a zeroed value. */
void arrow_schema_free(struct arrow_schema *schema);

enum arrow_message_kind { ARROW_DICTIONARY, ARROW_BATCH };
enum arrow_codec { ARROW_PLAIN, ARROW_LZ4, ARROW_ZSTD };

/* These three lie in the flatbuffers as they are. Their numbers are signed there, so a negative one
 * is out of range here. */
struct arrow_node {
    uint64_t rows, nulls;
};
struct arrow_range {
    uint64_t start, bytes;
};
struct arrow_block {
    uint64_t start, unused[2];
};

/* Points into the flatbuffer. */
struct arrow_message {
    enum arrow_message_kind kind;
    uint64_t body_bytes, rows;
    enum arrow_codec codec;
    int64_t dictionary;
    bool is_delta;

    struct arrow_extent extent; /* Of these three arrays. */
    const struct arrow_node *nodes;
    const struct arrow_range *buffers;
    const uint64_t *view_buffers;
};

/* Likewise. The lists are by `enum arrow_message_kind`. */
struct arrow_footer {
    const struct arrow_block *blocks[ARROW_BATCH + 1];
    size_t counts[ARROW_BATCH + 1];
};

/* `bytes` are aligned as counted memory is. Free the schema even after a failure. */
bool arrow_decode_schema(const void *bytes, size_t length, struct arrow_schema *schema,
                         struct budget *budget, struct error *err);
bool arrow_decode_footer(const void *bytes, size_t length, struct arrow_footer *footer,
                         struct arrow_schema *schema, struct budget *budget, struct error *err);
bool arrow_decode_message(const void *bytes, size_t length, struct arrow_message *message,
                          struct error *err);
