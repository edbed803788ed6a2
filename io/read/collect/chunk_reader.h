/* Reads an input on every core. It is cut into chunks, and each thread in turn takes the next. It
 * reads the chunk into a buffer of its own, small enough to stay in cache, and parses it there.
 * Anything but a plain file may block, so then the job's own thread reads every chunk, and the
 * others only parse. */
#pragma once

#include <stdalign.h>

#include "io/read/collect/collection.h"

enum {
    CHUNK_BYTES = 256 << 10,
    STREAM_THREADS = 8, /* More would only wait for the one that is reading. */
};

struct chunk_worker {
    alignas(64) struct collector collector;
    char *buffer; /* Counted memory, which read() allocates. */
    uint64_t chunk;
    struct lines rows; /* Of a text: what read() leaves for parse(). */
};

struct chunk_reader;
typedef bool chunk_step(struct chunk_reader *reader, struct chunk_worker *worker,
                        struct error *err);

/* The first member of a format's own struct. Set the first group, and leave the rest zeroed. */
struct chunk_reader {
    struct collection *collection;
    bool seekable;
    chunk_step *read, *parse;
    uint64_t limit; /* No chunk from here on matters: the input ends or has failed before it. */
    uint64_t expected_rows; /* 0 if nothing tells. */

    pthread_mutex_t lock;
    pthread_cond_t turn_passed;
    uint64_t taken, turn, end;
    struct chunk_worker *workers;
    struct error failure;
};

/* Reads all chunks, on at most `threads`. Of a stream, whose length is not known, the first
 * `serial_chunks` are read before threads are thought worth waking. Of several errors, the first in
 * the input is given. */
bool read_chunks(struct chunk_reader *reader, uint64_t serial_chunks, uint64_t threads,
                 struct error *err);

/* For a part of read() that must be done in order. If the wait gives false, the chunk no longer
 * matters, and read() fails without a reason. */
bool chunk_await_turn(struct chunk_reader *reader, uint64_t chunk);
void chunk_pass_turn(struct chunk_reader *reader, bool was_last);
