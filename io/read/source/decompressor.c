#include "io/read/source/decompressor.h"

#include "io/read/source/library_memory.h"
#include "runtime/counted.h"

#include <lzma.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>
#define ZLIB_CONST
#include <zlib.h>

/* zlib, liblzma and libzstd behind one interface. */
enum { OUTPUT_BYTES = 64 << 10 }; /* Still in cache when the reader copies it. */

struct decompressor {
    const struct codec *codec;
    block_reader *read;
    void *context;
    const unsigned char *in;
    unsigned char *out;
    size_t in_length, out_length; /* What is left of each. */
    bool is_open;                 /* A compressed stream has begun, and not yet ended. */
    struct budget *budget;        /* Counts what the library allocates. */
    struct error *err;            /* Says why a function failed. */

    /* Each library's own. They start zeroed. */
    z_stream zlib;
    lzma_stream lzma;
    lzma_allocator lzma_allocator;
    ZSTD_DCtx *zstd;
    uint64_t zstd_charged;

    unsigned char output[OUTPUT_BYTES];
};

struct codec {
    bool may_be_padded; /* With zeros after a stream. */
    /* Before each of several joined streams, with some of its input at hand. */
    bool (*begin)(struct decompressor *stream);
    /* Goes as far as the input and the room allow, or to the stream's end. Sets `is_open`. */
    bool (*decode)(struct decompressor *stream);
};

static const char unpacking[] = "the window that this input was compressed with";

static bool damaged(struct decompressor *stream, const char *detail)
{
    return error_damaged(stream->err, WRAPPING_COMPRESSION, detail);
}

/* A library that gets NULL reports a lack of memory, and `err` has the reason already. */
static void *allocate(void *context, size_t count, size_t size)
{
    struct decompressor *stream = context;
    return budget_check(stream->budget, count * size + COUNTED_OVERHEAD, unpacking, stream->err)
               ? counted_alloc(stream->budget, count * size, stream->err)
               : NULL;
}

static void deallocate(void *context, void *memory)
{
    (void)context;
    counted_free(memory);
}

static void advance(struct decompressor *stream, size_t in_left, size_t out_left)
{
    stream->in += stream->in_length - in_left;
    stream->out += stream->out_length - out_left;
    stream->in_length = in_left;
    stream->out_length = out_left;
}

static void *gzip_allocate(void *context, uInt count, uInt size)
{
    return allocate(context, count, size);
}

static bool gzip_begin(struct decompressor *stream)
{
    enum { GZIP_WINDOW_BITS = 16 + MAX_WBITS };
    z_stream *zlib = &stream->zlib;
    if (zlib->state)
        return inflateReset(zlib) == Z_OK || damaged(stream, zlib->msg);
    *zlib = (z_stream){.zalloc = gzip_allocate, .zfree = deallocate, .opaque = stream};
    int status = inflateInit2(zlib, GZIP_WINDOW_BITS);
    return status == Z_OK || (status != Z_MEM_ERROR && damaged(stream, zError(status)));
}

static bool gzip_decode(struct decompressor *stream)
{
    z_stream *zlib = &stream->zlib;
    zlib->next_in = stream->in;
    zlib->avail_in = (uInt)stream->in_length;
    zlib->next_out = stream->out;
    zlib->avail_out = (uInt)stream->out_length;
    int status = inflate(zlib, Z_NO_FLUSH);
    advance(stream, zlib->avail_in, zlib->avail_out);
    stream->is_open = status != Z_STREAM_END;
    return status == Z_OK || status == Z_STREAM_END || status == Z_BUF_ERROR ||
           (status != Z_MEM_ERROR && damaged(stream, zlib->msg));
}

static bool xz_check(struct decompressor *stream, lzma_ret status)
{
    return status == LZMA_OK || status == LZMA_STREAM_END || status == LZMA_BUF_ERROR ||
           (status != LZMA_MEM_ERROR &&
            damaged(stream, status == LZMA_OPTIONS_ERROR ? "unknown xz options" : "bad xz data"));
}

static bool xz_begin(struct decompressor *stream)
{
    stream->lzma_allocator = (lzma_allocator){allocate, deallocate, stream};
    stream->lzma.allocator = &stream->lzma_allocator;
    return xz_check(stream, lzma_stream_decoder(&stream->lzma, UINT64_MAX, 0));
}

static bool xz_decode(struct decompressor *stream)
{
    lzma_stream *lzma = &stream->lzma;
    lzma->next_in = stream->in;
    lzma->avail_in = stream->in_length;
    lzma->next_out = stream->out;
    lzma->avail_out = stream->out_length;
    lzma_ret status = lzma_code(lzma, LZMA_RUN);
    advance(stream, lzma->avail_in, lzma->avail_out);
    stream->is_open = status != LZMA_STREAM_END;
    return xz_check(stream, status);
}

/* Its low four bits are free. pzstd starts its files with such a frame. */
static bool starts_skippable_frame(unsigned char byte)
{
    return (byte & 0xf0) == (ZSTD_MAGIC_SKIPPABLE_START & 0xff);
}

static bool zstd_begin(struct decompressor *stream)
{
    /* The formats from before zstd 0.8 differ in this byte, and their memory is not reported. */
    if (*stream->in != (ZSTD_MAGICNUMBER & 0xff) && !starts_skippable_frame(*stream->in))
        return damaged(stream, "stray bytes after the compressed data");
    if (stream->zstd)
        return true;
    if (!(stream->zstd = ZSTD_createDCtx()))
        return error_no_host_memory(stream->err);
    /* The budget is the only limit. */
    ZSTD_DCtx_setParameter(stream->zstd, ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    return true;
}

/* libzstd's allocator hooks are not for a shared library, so it is asked for its size after each
 * call. By then it has touched no more of a new window than that call's output. */
static bool zstd_decode(struct decompressor *stream)
{
    ZSTD_inBuffer in = {stream->in, stream->in_length, 0};
    ZSTD_outBuffer out = {stream->out, stream->out_length, 0};
    size_t status = ZSTD_decompressStream(stream->zstd, &out, &in);
    if (ZSTD_isError(status))
        return ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation
                   ? error_no_host_memory(stream->err)
                   : damaged(stream, ZSTD_getErrorName(status));
    advance(stream, in.size - in.pos, out.size - out.pos);
    stream->is_open = status != 0;
    return charge_up_to(stream->budget, &stream->zstd_charged, ZSTD_sizeof_DCtx(stream->zstd),
                        unpacking, stream->err);
}

const struct codec *codec_for(const unsigned char *start, size_t length)
{
    /* Some tar programs pad a gzip file with zeros, and the xz format allows it. */
    static const struct codec gzip = {true, gzip_begin, gzip_decode};
    static const struct codec xz = {true, xz_begin, xz_decode};
    static const struct codec zstd = {false, zstd_begin, zstd_decode};
    if (length >= 2 && memcmp(start, "\x1f\x8b", 2) == 0)
        return &gzip;
    if (length >= 6 && memcmp(start, "\3757zXZ\0", 6) == 0)
        return &xz;
    if (length >= 4 && (memcmp(start, "\x28\xb5\x2f\xfd", 4) == 0 ||
                        (starts_skippable_frame(*start) && memcmp(start + 1, "*M\x18", 3) == 0)))
        return &zstd;
    return NULL;
}

struct decompressor *decompressor_open(const struct codec *codec, block_reader *read, void *context,
                                       struct budget *budget, struct error *err)
{
    struct decompressor *decompressor = counted_alloc(budget, sizeof *decompressor, err);
    if (decompressor)
        *decompressor = (struct decompressor){codec, read, context, .budget = budget};
    return decompressor;
}

void decompressor_close(struct decompressor *decompressor)
{
    if (!decompressor)
        return;
    /* Each library accepts a state that was never begun. */
    inflateEnd(&decompressor->zlib);
    lzma_end(&decompressor->lzma);
    ZSTD_freeDCtx(decompressor->zstd);
    budget_give(decompressor->budget, decompressor->zstd_charged);
    counted_free(decompressor);
}

static bool decode_some(struct decompressor *stream)
{
    const struct codec *codec = stream->codec;
    if (!stream->is_open) {
        for (; codec->may_be_padded && stream->in_length && !*stream->in; stream->in_length--)
            stream->in++;
        if (stream->in_length == 0)
            return true;
        if (!codec->begin(stream))
            return false;
    }
    return codec->decode(stream);
}

bool decompressor_read(struct decompressor *stream, const void **bytes, size_t *length,
                       struct error *err)
{
    stream->err = err;
    stream->out = stream->output;
    stream->out_length = OUTPUT_BYTES;
    /* Decoding comes before reading, since a library may hold output back from the last call. */
    while (decode_some(stream)) {
        if (stream->out_length < OUTPUT_BYTES) {
            *bytes = stream->output;
            *length = OUTPUT_BYTES - stream->out_length;
            return true;
        }
        if (stream->in_length > 0)
            continue;
        if (!stream->read(stream->context, bytes, length, err))
            return false;
        if (*length == 0)
            return !stream->is_open || error_damaged(err, WRAPPING_COMPRESSION, NULL);
        stream->in = *bytes;
        stream->in_length = *length;
    }
    return false;
}
