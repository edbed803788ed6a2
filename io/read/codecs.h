/* zlib, liblzma and libzstd behind one interface, for decompressor.c. */
#pragma once

#include "runtime/budget.h"

struct codec_stream {
    const unsigned char *in;
    unsigned char *out;
    size_t in_length, out_length; /* What is left of each. */
    bool is_open;                 /* A compressed stream has begun, and not yet ended. */
    void *state;                  /* Starts as `state_bytes` of zeros. */
    struct budget *budget;        /* Counts what the library allocates. */
    struct error *err;            /* Says why a function failed. */
};

struct codec {
    size_t state_bytes;
    bool may_be_padded; /* With zeros after a stream. */
    /* Before each of several joined streams, with some of its input at hand. */
    bool (*begin)(struct codec_stream *stream);
    /* Goes as far as the input and the room allow, or to the stream's end. Sets `is_open`. */
    bool (*decode)(struct codec_stream *stream);
    void (*release)(struct codec_stream *stream); /* Also if nothing has begun. */
};

/* By the magic number at the start of an input; NULL if it has none of theirs. */
const struct codec *codec_for(const unsigned char *start, size_t length);
