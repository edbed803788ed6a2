#include "io/write/encoding.h"

#include "io/write/arrow.h"
#include "io/write/npy.h"
#include "io/write/text.h"
#include "runtime/arithmetic.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum {
    COLUMN_OVERHEAD_BYTES = 256, /* Its punctuation or metadata, and a number in any format. */
    WORST_ESCAPE_BYTES = 6,
    CACHE_LINE_BYTES = 64,
    /* On columns of numbers, higher levels take several times as long to save about a tenth. */
    COMPRESSION_LEVEL = 1,
    GZIP_WINDOW_BITS = 15 + 16,
    GZIP_MEMORY_LEVEL = 8,
    COMPRESSOR_BYTES = 1 << 20, /* Bounds the state of either at that level. */
};

/* The most that a head, a tail or one row takes. */
static size_t piece_bound(const struct table *table)
{
    size_t bound =
        2 * (size_t)COLUMN_OVERHEAD_BYTES + (table->heading ? strlen(table->heading) : 0);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        size_t text = column_is_text(table, column) ? column_longest_text(table, column) : 0;
        bound += COLUMN_OVERHEAD_BYTES + WORST_ESCAPE_BYTES * (strlen(column->name) + text);
    }
    return bound;
}

size_t block_bytes(const struct encoding *encoding, size_t room)
{
    size_t bytes =
        room + piece_bound(encoding->table) + (encoding->is_mapped ? MAPPED_ALIGNMENT : 0);
    if (encoding->compression != COMPRESSION_NONE)
        bytes = larger(ZSTD_compressBound(bytes), compressBound(bytes)) + COLUMN_OVERHEAD_BYTES;
    return round_up(bytes, CACHE_LINE_BYTES);
}

bool encoding_needs_scratch(const struct encoding *encoding)
{
    return encoding->format == FORMAT_ARROW || encoding->compression != COMPRESSION_NONE;
}

size_t encoding_library_bytes(const struct encoding *encoding)
{
    return encoding->compression == COMPRESSION_NONE ? 0 : COMPRESSOR_BYTES;
}

/* These two write to the scratch, and return the length or 0. */
static size_t put_gzip(const struct block *block, size_t capacity)
{
    z_stream stream = {.next_in = (const Bytef *)block->bytes,
                       .avail_in = (uInt)block->length,
                       .next_out = (Bytef *)block->scratch,
                       .avail_out = (uInt)capacity};
    bool ok = deflateInit2(&stream, COMPRESSION_LEVEL, Z_DEFLATED, GZIP_WINDOW_BITS,
                           GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK &&
              deflate(&stream, Z_FINISH) == Z_STREAM_END;
    deflateEnd(&stream);
    return ok ? stream.total_out : 0;
}

static size_t put_zstd(const struct block *block, size_t capacity)
{
    ZSTD_CCtx *context = ZSTD_createCCtx();
    if (!context)
        return 0;
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    size_t length = ZSTD_compress2(context, block->scratch, capacity, block->bytes, block->length);
    ZSTD_freeCCtx(context);
    return ZSTD_isError(length) ? 0 : length;
}

static bool compress_block(const struct encoding *encoding, struct block *block, struct error *err)
{
    if (encoding->compression == COMPRESSION_NONE)
        return true;
    size_t capacity = block_bytes(encoding, block->room);
    block->length = encoding->compression == COMPRESSION_GZIP ? put_gzip(block, capacity)
                                                              : put_zstd(block, capacity);
    block->bytes = memcpy(block->memory, block->scratch, block->length);
    return block->length || error_no_host_memory(err);
}

static void empty(struct block *block)
{
    *block = (struct block){block->memory, block->scratch, block->room, .bytes = block->memory};
}

static void end_at(struct block *block, const char *end)
{
    block->length = (size_t)(end - block->memory);
}

/* Even an empty head is compressed, since an empty file is neither gzip nor zstd. */
bool encode_head(const struct encoding *encoding, struct block *block, uint64_t rows,
                 struct error *err)
{
    enum table_format format = encoding->format;
    empty(block);
    if (format_is_npy(format))
        end_at(block, npy_put_head(block->memory, encoding->table, rows,
                                   format == FORMAT_NPY_MATRIX, encoding->is_mapped));
    else if (format != FORMAT_ARROW)
        end_at(block, text_put_head(block->memory, format, encoding->table, &block->escaped));
    else if (!arrow_put_head(block, encoding->table))
        return error_no_host_memory(err);
    return compress_block(encoding, block, err);
}

bool encode_rows(const struct encoding *encoding, struct block *block, const struct chunk *chunk,
                 struct row_range range, bool is_first, struct error *err)
{
    empty(block);
    if (format_is_npy(encoding->format))
        npy_put_rows(block, encoding->table, chunk, range);
    else if (encoding->format != FORMAT_ARROW)
        text_put_rows(block, encoding->format, encoding->table, chunk, range, is_first);
    else if (!arrow_put_rows(block, encoding->table, chunk, range))
        return error_no_host_memory(err);
    return compress_block(encoding, block, err);
}

bool encode_tail(const struct encoding *encoding, struct block *block, struct error *err)
{
    empty(block);
    end_at(block, encoding->format == FORMAT_ARROW
                      ? arrow_put_tail(block->memory)
                      : text_put_tail(block->memory, encoding->format));
    return !block->length || compress_block(encoding, block, err);
}
