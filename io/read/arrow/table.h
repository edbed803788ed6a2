/* An Arrow table in the IPC stream or file format: where its batches keep the columns that were
 * chosen. Nothing is read of the other columns. One thread, but for looking at what is listed. */
#pragma once

#include "io/read/arrow/input.h"

enum { ARROW_MOST_COLUMNS = 3 };

/* A column's buffers, in their order. Strings have one of text, and views any number. */
enum { ARROW_VALIDITY, ARROW_VALUES, ARROW_TEXT };

/* One column of one batch, or one instalment of a dictionary. */
struct arrow_part {
    uint64_t first, rows;
    size_t buffer, text_buffers; /* Its first among the table's. */
    bool has_nulls;
    size_t dictionary, dictionary_end; /* The column's `entries` that its indexes refer to. */
};

struct arrow_batch {
    struct arrow_part parts[ARROW_MOST_COLUMNS];
    uint64_t first_slice, slice_rows; /* It is read in slices, which count on through the table. */
};

struct arrow_column {
    const struct arrow_field *field;
    struct quoted name;
    struct arrow_part *entries; /* Of all its dictionaries. The latest starts at `dictionary`. */
    size_t dictionary, entry_count;
};

struct arrow_table {
    struct arrow_input input;
    const struct control *control;
    struct arrow_schema schema;
    struct arrow_column columns[ARROW_MOST_COLUMNS];
    size_t column_count;

    struct arrow_batch *batches; /* Those that are listed. None is empty. */
    struct arrow_buffer *buffers;
    size_t batch_count, buffer_count;
    uint64_t rows, slices; /* So far. */
    bool has_ended;

    char *metadata;             /* Of the latest message. */
    uint64_t next;              /* The offset after that message. */
    char *footer_bytes;         /* NULL for the stream format. */
    struct arrow_footer footer; /* What is left of its lists. */
    uint64_t spanned;           /* By the messages so far. */
};

/* After read_magic(): reads the schema. Close the table even after a failure; it may be zeroed. */
bool arrow_table_open(struct arrow_table *table, struct source *source, const struct magic *magic,
                      struct budget *budget, const struct control *control, struct error *err);
void arrow_table_close(struct arrow_table *table);

enum arrow_use { ARROW_AS_ID, ARROW_AS_LABEL, ARROW_AS_WEIGHT, ARROW_AS_NUMBER };

/* Adds a column of the header to those that are read. Fails if its type cannot serve. */
bool arrow_table_choose(struct arrow_table *table, uint32_t position, enum arrow_use use,
                        struct error *err);

/* Once the columns are chosen: lists all batches if the input is
 * whole, and otherwise the next one in place of the last. */
bool arrow_table_list(struct arrow_table *table, struct error *err);
