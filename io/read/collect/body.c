/* The text is cut into chunks of one size, and each thread in turn takes the next. It reads the
 * chunk into a buffer of its own, small enough to stay in cache, and parses it there.
 *
 * Between the two comes a short step that is done in the order of the text: the thread puts the
 * unfinished row of the chunk before in front of its own, leaves its own unfinished row for the
 * next, and learns its first line's number. So quoted line ends and line numbers are exact. A plain
 * file is read before that step, by all threads at once, and its quotes are followed then too, on
 * the guess that the chunk's first line feed ends a row. Anything else may block, so the job's own
 * thread reads and cuts every chunk, and the others only parse. */
#include "io/read/collect/body.h"

#include "io/read/text/row.h"
#include "runtime/counted.h"
#include "runtime/parallel.h"

#include <stdalign.h>
#include <string.h>

enum {
    CHUNK_BYTES = 256 << 10,
    HEADROOM = 4 << 10, /* Before a chunk, for an unfinished row of ordinary length. */
    TAILROOM = 1 + LINES_PADDING,
    /* Parsed before threads are thought worth waking. */
    SERIAL_CHUNKS = 2,
    /* More would only wait for the one that is reading. */
    STREAM_THREADS = 8,
};

struct body {
    struct source *source;
    uint64_t offset; /* Of chunk 0. */
    bool seekable;
    char separator;
    rows_parser *parse;
    const void *context;
    struct collection *collection;
    struct worker *workers; /* One for each buffer of a stream. */

    pthread_mutex_t lock;
    pthread_cond_t turn_passed;
    uint64_t chunks_taken, turn;
    uint64_t chunk_limit; /* No chunk from here on matters: the text ended or failed before it. */
    struct error failure;

    /* These belong to the thread whose turn it is. */
    char *carried;
    size_t carried_length;
    uint64_t line; /* Of the first carried byte. */
};

struct worker {
    alignas(64) struct collector collector;
    char *buffer;
    uint64_t chunk;
    size_t length; /* As read, HEADROOM into the buffer. */
    uint64_t line_ends;
    /* If a row starts `guess_start` bytes into the chunk, the whole rows end at `guess_end`. */
    size_t guess_start, guess_end;
    struct lines rows;
};

static bool take_chunk(struct body *body, struct worker *worker)
{
    pthread_mutex_lock(&body->lock);
    worker->chunk = body->chunks_taken++;
    bool matters = worker->chunk < body->chunk_limit;
    pthread_mutex_unlock(&body->lock);
    return matters;
}

static bool await_turn(struct body *body, uint64_t chunk)
{
    pthread_mutex_lock(&body->lock);
    while (body->turn != chunk && chunk < body->chunk_limit)
        pthread_cond_wait(&body->turn_passed, &body->lock);
    bool matters = chunk < body->chunk_limit;
    pthread_mutex_unlock(&body->lock);
    return matters;
}

static void pass_turn(struct body *body, bool was_last)
{
    pthread_mutex_lock(&body->lock);
    body->turn++;
    if (was_last && body->turn < body->chunk_limit)
        body->chunk_limit = body->turn;
    pthread_mutex_unlock(&body->lock);
    pthread_cond_broadcast(&body->turn_passed);
}

static void fail_at(struct body *body, uint64_t chunk, const struct error *err)
{
    pthread_mutex_lock(&body->lock);
    if (chunk < body->chunk_limit) {
        body->chunk_limit = chunk;
        body->failure = *err;
    }
    pthread_mutex_unlock(&body->lock);
    pthread_cond_broadcast(&body->turn_passed);
}

static bool grow(const struct body *body, char **buffer, size_t bytes, struct error *err)
{
    char *grown = counted_grow(body->collection->budget, *buffer, bytes, err);
    if (grown)
        *buffer = grown;
    return grown != NULL;
}

static bool read_chunk(const struct body *body, struct worker *worker, struct error *err)
{
    if (!grow(body, &worker->buffer, HEADROOM + CHUNK_BYTES + TAILROOM, err) ||
        !source_read(body->source, body->offset + worker->chunk * CHUNK_BYTES,
                     worker->buffer + HEADROOM, CHUNK_BYTES, &worker->length, err))
        return false;
    worker->line_ends = count_line_ends(worker->buffer + HEADROOM, worker->length);
    return true;
}

static void guess_rows(const struct body *body, struct worker *worker)
{
    char *text = worker->buffer + HEADROOM, *line_feed = memchr(text, '\n', worker->length);
    worker->guess_start = worker->guess_end = 0;
    if (!line_feed)
        return;
    struct lines lines = {line_feed + 1, text + whole_lines_length(text, worker->length), 0};
    worker->guess_start = (size_t)(lines.at - text);
    worker->guess_end = worker->guess_start + whole_rows_length(&lines, body->separator);
}

/* `lines` start with the carried text. */
static size_t find_whole_rows(const struct body *body, const struct worker *worker,
                              const struct lines *lines)
{
    size_t before = body->carried_length + worker->guess_start;
    struct lines start = {lines->at, lines->at + before, 0};
    return worker->guess_start && whole_rows_length(&start, body->separator) == before
               ? body->carried_length + worker->guess_end
               : whole_rows_length(lines, body->separator);
}

static bool carry(struct body *body, const char *text, size_t length, struct error *err)
{
    if (!grow(body, &body->carried, length, err))
        return false;
    memcpy(body->carried, text, length);
    body->carried_length = length;
    return true;
}

/* Returns the start of the carried text, which the chunk now follows, or NULL on failure. */
static char *prepend_carried(const struct body *body, struct worker *worker, struct error *err)
{
    size_t carried = body->carried_length;
    if (carried <= HEADROOM)
        return memcpy(worker->buffer + HEADROOM - carried, body->carried, carried);
    if (!grow(body, &worker->buffer, carried + CHUNK_BYTES + TAILROOM, err))
        return NULL;
    memmove(worker->buffer + carried, worker->buffer + HEADROOM, worker->length);
    return memcpy(worker->buffer, body->carried, carried);
}

/* The step that is done in order. */
static bool cut_rows(struct body *body, struct worker *worker, struct lines *rows,
                     struct error *err)
{
    char *text = prepend_carried(body, worker, err);
    if (!text)
        return false;
    size_t carried = body->carried_length, length = carried + worker->length;
    *rows = (struct lines){text, text + whole_lines_length(text, length), body->line};
    size_t whole = find_whole_rows(body, worker, rows);

    /* A row that is already too long ends the text, and is left for the parser to refuse. */
    bool last = worker->length < CHUNK_BYTES || length - whole > READ_MAX_LINE_BYTES + 1;
    if (last) {
        whole = close_last_line(text, length);
    } else {
        bool split_crlf = carried && text[carried - 1] == '\r' && text[carried] == '\n';
        body->line += count_line_ends(text, carried) + worker->line_ends - split_crlf -
                      count_line_ends(text + whole, length - whole);
        if (!carry(body, text + whole, length - whole, err))
            return false;
    }
    rows->end = text + whole;
    pass_turn(body, last);
    return true;
}

static bool parse_rows(const struct body *body, struct lines *rows, struct collector *collector,
                       struct error *err)
{
    return body->parse(body->context, rows, collector, err) && collector_flush(collector, err);
}

/* Takes the next chunk as far as its whole rows. False if no more of them matter. */
static bool take_rows(struct body *body, struct worker *worker)
{
    struct error err;
    if (!take_chunk(body, worker))
        return false;
    if (!body->seekable || read_chunk(body, worker, &err)) {
        if (body->seekable)
            guess_rows(body, worker);
        if (!await_turn(body, worker->chunk))
            return false;
        if ((body->seekable || read_chunk(body, worker, &err)) &&
            cut_rows(body, worker, &worker->rows, &err))
            return true;
    }
    fail_at(body, worker->chunk, &err);
    return false;
}

static void parse_taken_rows(struct body *body, struct worker *worker)
{
    struct error err;
    if (!parse_rows(body, &worker->rows, &worker->collector, &err))
        fail_at(body, worker->chunk, &err);
}

static void close_worker(struct worker *worker)
{
    collector_close(&worker->collector);
    counted_free(worker->buffer);
}

static void work(struct body *body, uint64_t most_chunks)
{
    struct worker worker = {.collector.into = body->collection};
    for (uint64_t done = 0; done < most_chunks && take_rows(body, &worker); done++)
        parse_taken_rows(body, &worker);
    close_worker(&worker);
}

static void work_on_file(void *body, uint32_t thread)
{
    (void)thread;
    work(body, UINT64_MAX);
}

static bool read_stream(void *context, uint32_t index)
{
    struct body *body = context;
    return take_rows(body, &body->workers[index]);
}

static void parse_stream(void *context, uint32_t index)
{
    struct body *body = context;
    parse_taken_rows(body, &body->workers[index]);
}

static void work_on_stream(struct body *body, int threads)
{
    struct worker workers[STREAM_THREADS];
    for (int i = 0; i < threads; i++)
        workers[i] = (struct worker){.collector.into = body->collection};
    body->workers = workers;
    parallel_stream(threads, read_stream, parse_stream, body);
    body->workers = NULL;
    for (int i = 0; i < threads; i++)
        close_worker(&workers[i]);
}

static int useful_threads(const struct body *body)
{
    uint64_t wanted = body->seekable
                          ? (source_seekable_size(body->source) - body->offset) / CHUNK_BYTES
                          : STREAM_THREADS;
    return collection_threads(body->collection, wanted);
}

static bool parse_chunks(struct body *body, struct error *err)
{
    pthread_mutex_init(&body->lock, NULL);
    pthread_cond_init(&body->turn_passed, NULL);
    work(body, SERIAL_CHUNKS);
    if (body->chunks_taken < body->chunk_limit) {
        if (body->seekable)
            parallel_run(useful_threads(body), work_on_file, body);
        else
            work_on_stream(body, useful_threads(body));
    }
    pthread_cond_destroy(&body->turn_passed);
    pthread_mutex_destroy(&body->lock);
    if (body->failure.kind)
        *err = body->failure;
    return !body->failure.kind;
}

bool parse_body(struct head *head, char separator, rows_parser *parse, const void *context,
                struct collection *collection, struct error *err)
{
    struct body body = {
        .source = head->source,
        .offset = head->offset,
        .seekable = source_seekable_size(head->source) > 0,
        .separator = separator,
        .parse = parse,
        .context = context,
        .collection = collection,
        .chunk_limit = UINT64_MAX,
        .line = head->lines.number,
    };
    bool ok;
    if (head->complete) {
        struct collector collector = {.into = collection};
        ok = parse_rows(&body, &head->lines, &collector, err);
        collector_close(&collector);
    } else {
        size_t unused = head->length - (size_t)(head->lines.at - head->buffer);
        ok = carry(&body, head->lines.at, unused, err) && parse_chunks(&body, err);
        counted_free(body.carried);
    }
    return ok;
}
