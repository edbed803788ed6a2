/* Runs the reader on bytes in memory, and checks what must hold after every run. */
#pragma once

#include "io/read/read.h"
#include "tests/unit/suite.h"

/* A growing string. Starts zeroed; free `bytes`. */
struct text {
    char *bytes;
    size_t length, capacity;
};

void text_add(struct text *text, const void *bytes, size_t length);
void text_print(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* "0 1\n1 2\n...", in `edges` lines. */
struct text path_text(size_t edges);

enum delivery { BY_FILE, BY_PIPE };

/* Set what is wanted of the first group, and leave the rest zeroed. */
struct load {
    struct read_options options;
    enum delivery delivery;
    struct budget budget; /* A limit of 0 stands for plenty. */
    struct control control;

    struct read_result result;
    struct error err;
};

/* A file in memory, positioned at its start. */
int file_holding(const void *bytes, size_t length);

/* Calls `read` on a descriptor that gives these bytes as the load's `delivery` says. */
typedef bool input_reader(struct load *load, const struct descriptor *input, void *result);
bool deliver(struct load *load, const void *bytes, size_t length, input_reader *read, void *result);

bool load_descriptor(struct load *load, int fd);
bool load_bytes(struct load *load, const void *bytes, size_t length);
bool load_string(struct load *load, const char *text);
/* Reads a file of labels into the graph that is loaded. */
bool load_labels(struct load *load, const void *bytes, size_t length);
void load_free(struct load *load);

/* The edges of all blocks, in order of source and then target. The caller frees them. */
struct edge *sorted_edges(const struct edge_list *edges);
void sort_edges(struct edge *edges, size_t count);

/* Expects "source>target|..." in that order, and frees the load. */
void expect_edges(struct load *load, bool ok, const char *expected);
/* Expects "id=label|id=|..." for the vertices in order, and that every lookup agrees. */
void expect_labels(const struct load *load, bool ok, const char *expected);
/* Expects ERR_BAD_INPUT on `line`, with `words` in the message. */
void expect_refusal(const struct load *load, bool ok, uint64_t line, const char *words);

/* An input, and what expect_refusal() is to find. */
struct bad_text {
    const char *text;
    uint64_t line;
    const char *words;
};

#define COUNT(array) (int)(sizeof(array) / sizeof *(array))
