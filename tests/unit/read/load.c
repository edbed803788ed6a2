#include "tests/unit/read/load.h"

#include "runtime/utf8.h"

#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { IDLE_MS = 200000 };
#define PLENTY_BYTES (UINT64_C(1) << 32)

/* Check records every assertion that passes, which is slow; hot paths use ck_abort_msg. */
void text_add(struct text *text, const void *bytes, size_t length)
{
    if (!text->bytes || text->length + length >= text->capacity) {
        text->capacity = 2 * (text->length + length) + 1;
        char *grown = realloc(text->bytes, text->capacity);
        if (!grown)
            abort();
        text->bytes = grown;
    }
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void text_print(struct text *text, const char *format, ...)
{
    char piece[256];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);
    if (length >= (int)sizeof piece)
        abort();
    text_add(text, piece, (size_t)length);
}

struct text path_text(size_t edges)
{
    struct text text = {0};
    for (size_t i = 0; i < edges; i++)
        text_print(&text, "%zu %zu\n", i, i + 1);
    return text;
}

int file_holding(const void *bytes, size_t length)
{
    int fd = memfd_create("input", 0);
    ck_assert_int_eq(pwrite(fd, bytes, length, 0), length);
    return fd;
}

bool load_descriptor(struct load *load, int fd)
{
    if (load->budget.limit == 0)
        load->budget.limit = PLENTY_BYTES;
    struct descriptor input = {.fd = fd, .idle_ms = IDLE_MS, .control = &load->control};
    if (read_graph(&input, &load->options, &load->budget, &load->control, &load->result,
                   &load->err))
        return true;
    ck_assert_uint_eq(budget_used(&load->budget), 0);
    ck_assert(!load->result.ids && !load->result.edges.blocks && !load->result.format);
    ck_assert(load->err.kind != ERR_NONE);
    ck_assert(utf8_valid(load->err.message, strlen(load->err.message)));
    return false;
}

struct writer {
    int fd;
    const char *bytes;
    size_t length;
};

/* In small pieces at first, so that reads come up short. */
static void *write_pieces(void *context)
{
    struct writer *writer = context;
    for (size_t at = 0, piece = 1; at < writer->length; at += piece, piece = piece * 3 % 70001) {
        piece = piece < writer->length - at ? piece : writer->length - at;
        if (write(writer->fd, writer->bytes + at, piece) != (ssize_t)piece)
            break;
    }
    close(writer->fd);
    return NULL;
}

bool deliver(struct load *load, const void *bytes, size_t length, input_reader *read, void *result)
{
    if (load->budget.limit == 0)
        load->budget.limit = PLENTY_BYTES;
    struct descriptor input = {.fd = -1, .idle_ms = IDLE_MS, .control = &load->control};
    if (load->delivery == BY_FILE) {
        input.fd = file_holding(bytes, length);
        bool ok = read(load, &input, result);
        close(input.fd);
        return ok;
    }
    signal(SIGPIPE, SIG_IGN);
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    struct writer writer = {ends[1], bytes, length};
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, write_pieces, &writer), 0);
    input.fd = ends[0];
    bool ok = read(load, &input, result);
    close(ends[0]);
    pthread_join(thread, NULL);
    return ok;
}

static bool load_input(struct load *load, const struct descriptor *input, void *unused)
{
    (void)unused;
    return load_descriptor(load, input->fd);
}

bool load_bytes(struct load *load, const void *bytes, size_t length)
{
    return deliver(load, bytes, length, load_input, NULL);
}

bool load_string(struct load *load, const char *text)
{
    return load_bytes(load, text, strlen(text));
}

bool load_labels(struct load *load, const void *bytes, size_t length)
{
    struct descriptor input = {
        .fd = file_holding(bytes, length), .idle_ms = IDLE_MS, .control = &load->control};
    bool ok = read_labels(&input, NULL, &load->control, &load->result, &load->err);
    close(input.fd);
    return ok;
}

void load_free(struct load *load)
{
    read_result_free(&load->result);
    ck_assert_uint_eq(budget_used(&load->budget), 0);
}

static int compare_edges(const void *first, const void *second)
{
    const struct edge *a = first, *b = second;
    uint64_t x = (uint64_t)a->source << 32 | a->target, y = (uint64_t)b->source << 32 | b->target;
    return (x > y) - (x < y);
}

void sort_edges(struct edge *edges, size_t count)
{
    qsort(edges, count, sizeof *edges, compare_edges);
}

struct edge *sorted_edges(const struct edge_list *edges)
{
    struct edge *all = calloc(edges->count + 1, sizeof *all);
    size_t count = 0;
    for (size_t i = 0; i < edges->block_count; i++) {
        memcpy(all + count, edges->blocks[i].edges, edges->blocks[i].count * sizeof *all);
        count += edges->blocks[i].count;
    }
    ck_assert_uint_eq(count, edges->count);
    sort_edges(all, count);
    return all;
}

static void add_id(struct text *text, const struct read_result *result, uint32_t vertex)
{
    ck_assert_uint_lt(vertex, result->edges.vertices);
    struct id id = ids_get(result->ids, vertex);
    if (id.name)
        text_add(text, id.name, id.length);
    else
        text_print(text, "%" PRId64, id.integer);
}

void expect_edges(struct load *load, bool ok, const char *expected)
{
    ck_assert_msg(ok, "%s", load->err.message);
    struct edge *edges = sorted_edges(&load->result.edges);
    struct text text = {0};
    text_add(&text, "", 0);
    for (size_t i = 0; i < load->result.edges.count; i++) {
        text_add(&text, "|", i > 0);
        add_id(&text, &load->result, edges[i].source);
        text_add(&text, ">", 1);
        add_id(&text, &load->result, edges[i].target);
    }
    ck_assert_str_eq(text.bytes, expected);
    free(text.bytes);
    free(edges);
    load_free(load);
}

void expect_labels(const struct load *load, bool ok, const char *expected)
{
    ck_assert_msg(ok, "%s", load->err.message);
    const struct read_result *result = &load->result;
    const struct labels *labels = labels_of(result->labels);
    uint32_t count = labels ? labels->count : 0, *sizes = calloc(count + 1, sizeof *sizes);
    struct text text = {0};
    text_add(&text, "", 0);
    for (uint32_t vertex = 0, found; vertex < result->edges.vertices; vertex++) {
        if (!ids_find(result->ids, ids_get(result->ids, vertex), &found) || found != vertex)
            ck_abort_msg("vertex %u is not found by its id", vertex);
        text_add(&text, "|", vertex > 0);
        add_id(&text, result, vertex);
        uint32_t label = labels ? labels->of_vertex[vertex] : NO_LABEL;
        text_print(&text, "=%s", label == NO_LABEL ? "" : labels_text(labels, label));
        sizes[label == NO_LABEL ? count : label]++;
    }
    ck_assert_msg(strcmp(text.bytes, expected) == 0, "got %.200s", text.bytes);
    for (uint32_t label = 0; label < count; label++) {
        ck_assert(sizes[label] > 0 && sizes[label] == labels->sizes[label]);
        ck_assert_uint_eq(labels_find(labels, labels_text(labels, label)), label);
    }
    ck_assert_uint_eq(labels_find(labels, "no such label"), NO_LABEL);
    free(text.bytes);
    free(sizes);
}

void expect_refusal(const struct load *load, bool ok, uint64_t line, const char *words)
{
    ck_assert_msg(!ok, "loaded, but should have failed with: %s", words);
    ck_assert_msg(load->err.kind == ERR_BAD_INPUT && load->err.line == line &&
                      strstr(load->err.message, words),
                  "expected line %" PRIu64 " and <%s>, got <%s>", line, words, load->err.message);
}
