#include "server/store/format/fields.h"

#include "runtime/counted.h"
#include "runtime/steps.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

enum { CHECKSUM_BYTES = sizeof(uint64_t) };

static const char CUT_SHORT[] = "it is cut short";

struct transfer {
    const struct fields *fields;
    unsigned char *data;
    uint64_t bytes;
};

struct piece {
    unsigned char *data;
    size_t bytes;
    uint64_t offset;
};

static struct piece piece_of(const struct transfer *transfer, size_t index)
{
    uint64_t start = (uint64_t)index * PIECE_BYTES;
    return (struct piece){transfer->data + start,
                          step_end(index, PIECE_BYTES, transfer->bytes) - start,
                          transfer->fields->offset + start + index * CHECKSUM_BYTES};
}

/* The seed makes a piece wrong in any other place, and in any other graph. */
static uint64_t checksum_of(const struct fields *fields, struct piece piece)
{
    return XXH3_64bits_withSeed(piece.data, piece.bytes, fields->salt + piece.offset);
}

enum direction { WRITING, READING };

static bool move_bytes(const struct fields *fields, enum direction way, void *data, size_t bytes,
                       uint64_t offset, struct error *err)
{
    if (fields->medium == FIELDS_IN_MEMORY) {
        void *stored = fields->memory + offset;
        memcpy(way == WRITING ? stored : data, way == WRITING ? data : stored, bytes);
        return true;
    }
    for (size_t done = 0; done < bytes;) {
        char *rest = (char *)data + done;
        off_t at = (off_t)(offset + done);
        ssize_t count = way == WRITING ? pwrite(fields->fd, rest, bytes - done, at)
                                       : pread(fields->fd, rest, bytes - done, at);
        if ((count == 0 && way == READING) || (count < 0 && errno != EINTR))
            return error_set(err, ERR_STORAGE, "%s", count ? strerror(errno) : CUT_SHORT);
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static bool put_piece(void *context, size_t index, struct error *err)
{
    const struct fields *fields = ((const struct transfer *)context)->fields;
    struct piece piece = piece_of(context, index);
    uint64_t checksum = checksum_of(fields, piece);
    if (!move_bytes(fields, WRITING, piece.data, piece.bytes, piece.offset, err) ||
        !move_bytes(fields, WRITING, &checksum, sizeof checksum, piece.offset + piece.bytes, err))
        return false;
    /* The disk starts now, so that the last fsync, which cannot be cancelled, has less to do. */
    if (fields->medium == FIELDS_IN_FILE && piece.bytes == PIECE_BYTES)
        sync_file_range(fields->fd, (off_t)piece.offset, PIECE_BYTES, SYNC_FILE_RANGE_WRITE);
    return true;
}

static bool get_piece(void *context, size_t index, struct error *err)
{
    const struct fields *fields = ((const struct transfer *)context)->fields;
    struct piece piece = piece_of(context, index);
    uint64_t checksum;
    return move_bytes(fields, READING, piece.data, piece.bytes, piece.offset, err) &&
           move_bytes(fields, READING, &checksum, sizeof checksum, piece.offset + piece.bytes,
                      err) &&
           (fields->ignores_checksums || checksum == checksum_of(fields, piece) ||
            error_set(err, ERR_STORAGE, "the %zu bytes at offset %" PRIu64 " fail their checksum",
                      piece.bytes, piece.offset));
}

static uint64_t stored_bytes(uint64_t bytes)
{
    return bytes + divide_up(bytes, PIECE_BYTES) * CHECKSUM_BYTES;
}

static bool move_field(struct fields *fields, step_function *move_piece, void *data, uint64_t bytes)
{
    bool ok =
        fields->medium == FIELDS_MEASURED ||
        run_steps(move_piece, &(struct transfer){fields, data, bytes},
                  divide_up(bytes, PIECE_BYTES), bytes, fields->work.control, fields->work.err);
    fields->offset += stored_bytes(bytes);
    return ok;
}

bool fields_put(struct fields *fields, const void *from, uint64_t bytes)
{
    return move_field(fields, put_piece, (void *)from, bytes);
}

bool fields_put_made(struct fields *fields, piece_maker *make, void *context, uint64_t bytes)
{
    if (fields->medium == FIELDS_MEASURED)
        return fields_put(fields, NULL, bytes);
    struct host_work work = fields->work;
    void *piece = counted_alloc(work.budget, step_end(0, PIECE_BYTES, bytes), work.err);
    bool ok = piece != NULL;
    for (uint64_t done = 0; ok && done < bytes; done += PIECE_BYTES) {
        size_t length = step_end(0, PIECE_BYTES, bytes - done);
        make(context, piece, length);
        ok = fields_put(fields, piece, length);
    }
    counted_free(piece);
    return ok;
}

bool fields_get(struct fields *fields, void *into, uint64_t bytes)
{
    return fields_expect(fields, bytes, 1) && move_field(fields, get_piece, into, bytes);
}

bool fields_expect(const struct fields *fields, uint64_t count, size_t item_bytes)
{
    uint64_t left = fields->end - fields->offset;
    return fields_require(
        fields, count <= left / item_bytes && stored_bytes(count * item_bytes) <= left, CUT_SHORT);
}

void *fields_take(struct fields *fields, uint64_t count, size_t item_bytes)
{
    void *items = fields_expect(fields, count, item_bytes)
                      ? counted_alloc(fields->work.budget, count * item_bytes, fields->work.err)
                      : NULL;
    if (items && fields_get(fields, items, count * item_bytes))
        return items;
    counted_free(items);
    return NULL;
}

bool fields_set_aside(struct fields *fields, uint64_t count, size_t item_bytes,
                      struct fields *field)
{
    if (!fields_expect(fields, count, item_bytes))
        return false;
    *field = *fields;
    fields->offset += stored_bytes(count * item_bytes);
    return true;
}

bool fields_expect_end(const struct fields *fields)
{
    return fields_require(fields, fields->offset == fields->end, "it goes on past its end");
}

bool fields_require(const struct fields *fields, bool holds, const char *fault)
{
    return holds || error_set(fields->work.err, ERR_STORAGE, "%s", fault);
}
