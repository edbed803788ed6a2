/* Between reading a chunk and parsing it comes a short step that is done in the order of the text:
 * the thread puts the unfinished row of the chunk before in front of its own, leaves its own
 * unfinished row for the next, and learns its first line's number. So quoted line ends and line
 * numbers are exact. A plain file is read before that step, by all threads at once, and its quotes
 * are followed then too, on the guess that the chunk's first line feed ends a row. */
#include "io/read/collect/body.h"

#include "io/read/collect/chunk_reader.h"
#include "io/read/options.h"
#include "runtime/counted.h"

#include <string.h>

enum {
    HEADROOM = 4 << 10, /* Before a chunk, for an unfinished row of ordinary length. */
    TAILROOM = 1 + LINES_PADDING,
    SERIAL_CHUNKS = 2,
};

struct body {
    struct chunk_reader reader;
    struct source *source;
    struct budget *budget;
    uint64_t offset; /* Of chunk 0. */
    char separator;
    rows_parser *parse;
    const void *context;

    /* These belong to the thread whose turn it is. */
    char *carried;
    size_t carried_length;
    uint64_t line; /* Of the first carried byte. */
};

/* A chunk as it was read, HEADROOM into its buffer. */
struct reading {
    size_t length;
    uint64_t line_ends;
    /* If a row starts `guess_start` bytes into the chunk, the whole rows end at `guess_end`. */
    size_t guess_start, guess_end;
};

static bool carry(struct body *body, const char *text, size_t length, struct error *err)
{
    if (!COUNTED_GROW(body->budget, body->carried, length, err))
        return false;
    memcpy(body->carried, text, length);
    body->carried_length = length;
    return true;
}

static void guess_rows(const struct body *body, char *text, struct reading *chunk)
{
    char *line_feed = memchr(text, '\n', chunk->length);
    if (!line_feed)
        return;
    struct lines lines = {line_feed + 1, text + whole_lines_length(text, chunk->length), 0};
    chunk->guess_start = (size_t)(lines.at - text);
    chunk->guess_end = chunk->guess_start + whole_rows_length(&lines, body->separator);
}

/* `lines` start with the carried text. */
static size_t find_whole_rows(const struct body *body, const struct reading *chunk,
                              const struct lines *lines)
{
    size_t before = body->carried_length + chunk->guess_start;
    struct lines start = {lines->at, lines->at + before, 0};
    return chunk->guess_start && whole_rows_length(&start, body->separator) == before
               ? body->carried_length + chunk->guess_end
               : whole_rows_length(lines, body->separator);
}

/* Returns the start of the carried text, which the chunk now follows, or NULL on failure. */
static char *prepend_carried(const struct body *body, struct chunk_worker *worker, size_t length,
                             struct error *err)
{
    size_t carried = body->carried_length;
    if (carried <= HEADROOM)
        return memcpy(worker->buffer + HEADROOM - carried, body->carried, carried);
    if (!COUNTED_GROW(body->budget, worker->buffer, carried + CHUNK_BYTES + TAILROOM, err))
        return NULL;
    memmove(worker->buffer + carried, worker->buffer + HEADROOM, length);
    return memcpy(worker->buffer, body->carried, carried);
}

/* The step that is done in order. */
static bool cut_rows(struct body *body, struct chunk_worker *worker, const struct reading *chunk,
                     struct error *err)
{
    char *text = prepend_carried(body, worker, chunk->length, err);
    if (!text)
        return false;
    size_t carried = body->carried_length, length = carried + chunk->length;
    worker->rows = (struct lines){text, text + whole_lines_length(text, length), body->line};
    size_t whole = find_whole_rows(body, chunk, &worker->rows);

    /* A row that is already too long ends the text, and is left for the parser to refuse. */
    bool last = chunk->length < CHUNK_BYTES || length - whole > READ_MAX_LINE_BYTES + 1;
    if (last) {
        whole = close_last_line(text, length);
    } else {
        bool split_crlf = carried && text[carried - 1] == '\r' && text[carried] == '\n';
        body->line += count_line_ends(text, carried) + chunk->line_ends - split_crlf -
                      count_line_ends(text + whole, length - whole);
        if (!carry(body, text + whole, length - whole, err))
            return false;
    }
    worker->rows.end = text + whole;
    chunk_pass_turn(&body->reader, last);
    return true;
}

static bool read_rows(struct chunk_reader *reader, struct chunk_worker *worker, struct error *err)
{
    struct body *body = (struct body *)reader;
    struct reading chunk = {0};
    if (!COUNTED_GROW(body->budget, worker->buffer, HEADROOM + CHUNK_BYTES + TAILROOM, err) ||
        !source_read(body->source, body->offset + worker->chunk * CHUNK_BYTES,
                     worker->buffer + HEADROOM, CHUNK_BYTES, &chunk.length, err))
        return false;
    chunk.line_ends = count_line_ends(worker->buffer + HEADROOM, chunk.length);
    if (reader->seekable)
        guess_rows(body, worker->buffer + HEADROOM, &chunk);
    return chunk_await_turn(reader, worker->chunk) && cut_rows(body, worker, &chunk, err);
}

static bool parse_rows(struct chunk_reader *reader, struct chunk_worker *worker, struct error *err)
{
    const struct body *body = (const struct body *)reader;
    return body->parse(body->context, &worker->rows, &worker->collector, err);
}

bool parse_body(struct head *head, char separator, rows_parser *parse, const void *context,
                struct collection *collection, struct error *err)
{
    if (head->complete) {
        struct collector collector = {.into = collection};
        bool ok = parse(context, &head->lines, &collector, err) && collector_flush(&collector, err);
        collector_close(&collector);
        return ok;
    }
    uint64_t size = source_seekable_size(head->source);
    struct body body = {
        .reader = {collection, size > 0, read_rows, parse_rows, .limit = UINT64_MAX},
        .source = head->source,
        .budget = collection->budget,
        .offset = head->offset,
        .separator = separator,
        .parse = parse,
        .context = context,
        .line = head->lines.number,
    };
    size_t unused = head->length - (size_t)(head->lines.at - head->buffer);
    body.reader.expected_rows = size / (unused + 1) * count_line_ends(head->lines.at, unused);
    uint64_t threads =
        size ? (size - head->offset + CHUNK_BYTES / 2) / CHUNK_BYTES : STREAM_THREADS;
    bool ok = carry(&body, head->lines.at, unused, err) &&
              read_chunks(&body.reader, SERIAL_CHUNKS, threads, err);
    counted_free(body.carried);
    return ok;
}
