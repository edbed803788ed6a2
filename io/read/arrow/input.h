/* The bytes of Arrow data by their offsets, and the buffers of its batches unpacked. What comes
 * from a stream is held in memory, so it too can be read in any order. */
#pragma once

#include "io/read/arrow/metadata.h"
#include "io/read/source/magic.h"

struct arrow_input {
    struct source *source;
    struct budget *budget;
    uint64_t size;     /* So far. */
    bool is_whole;     /* Nothing follows `size`. */
    char *held;        /* NULL for a plain file. */
    uint64_t start;    /* Of `held`. */
    uint64_t unpacked; /* What the compressed buffers found so far declare. */
};

/* After read_magic(). Close it even after a failure. */
bool arrow_input_open(struct arrow_input *input, struct source *source, const struct magic *magic,
                      struct budget *budget, struct error *err);
void arrow_input_close(struct arrow_input *input);

/* Reads on until `size` is at least `end`, or the input is whole. */
bool arrow_input_extend(struct arrow_input *input, uint64_t end, struct error *err);

/* Of a stream: nothing before `size` will be read again. */
void arrow_input_forget(struct arrow_input *input);

/* For bytes before `size`. Any thread, unless the input is being extended. */
bool arrow_input_read(const struct arrow_input *input, struct arrow_range range, void *into,
                      struct error *err);

struct arrow_buffer {
    struct arrow_range stored; /* In the input. */
    enum arrow_codec codec;
    uint64_t bytes; /* Once unpacked. */
    bool is_shared; /* Many slices need it whole, so it is unpacked once, into `held`. */
    char *held;
};

/* Sets the size of a buffer that has its first two fields. */
bool arrow_buffer_measure(struct arrow_input *input, struct arrow_buffer *buffer,
                          struct error *err);

/* Gives a range within the buffer's `bytes`. `*room` is counted memory or NULL, and is grown and
 * filled unless the buffer is held. Any thread. NULL on failure. */
const char *arrow_buffer_read(const struct arrow_input *input, const struct arrow_buffer *buffer,
                              struct arrow_range range, char **room, struct error *err);
