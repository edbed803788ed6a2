#include "graph/read/gunzip.h"

#include "graph/counted.h"

#define ZLIB_CONST
#include <zlib.h>

enum {
    /* A control character, so it tells gzip from text even if a pipe gives one byte at a time. */
    FIRST_BYTE = 0x1f,
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
    OUTPUT_BYTES = 64 << 10, /* Still in cache when the reader copies it. */
};

struct gunzip {
    block_reader *read;
    void *context;
    struct budget *budget;

    bool begun, in_member;
    z_stream stream;
    unsigned char *output; /* NULL unless the input is gzip. */
};

struct gunzip *gunzip_open(block_reader *read, void *context, struct budget *budget,
                           struct error *err)
{
    struct gunzip *gunzip = counted_alloc(budget, sizeof *gunzip, err);
    if (gunzip)
        *gunzip = (struct gunzip){.read = read, .context = context, .budget = budget};
    return gunzip;
}

void gunzip_close(struct gunzip *gunzip)
{
    if (gunzip && gunzip->output) {
        inflateEnd(&gunzip->stream);
        counted_free(gunzip->output);
    }
    counted_free(gunzip);
}

bool gunzip_inflates(const struct gunzip *gunzip)
{
    return gunzip->output != NULL;
}

static bool inflate_some(struct gunzip *gunzip, struct error *err)
{
    z_stream *stream = &gunzip->stream;
    /* Some tar programs pad the file with zeros. */
    for (; !gunzip->in_member && stream->avail_in && !*stream->next_in; stream->avail_in--)
        stream->next_in++;
    if (stream->avail_in == 0)
        return true;
    int status = inflate(stream, Z_NO_FLUSH);
    gunzip->in_member = status != Z_STREAM_END;
    if (status == Z_STREAM_END)
        status = inflateReset(stream);
    if (status == Z_MEM_ERROR)
        return error_no_host_memory(err);
    return status == Z_OK || error_damaged(err, LAYER_COMPRESSION, stream->msg);
}

/* A member's trailer follows its data, so zlib holds nothing back once a whole input is used. */
static bool inflate_block(struct gunzip *gunzip, const void **bytes, size_t *length,
                          struct error *err)
{
    z_stream *stream = &gunzip->stream;
    stream->next_out = gunzip->output;
    stream->avail_out = OUTPUT_BYTES;
    while (stream->avail_out == OUTPUT_BYTES) {
        if (stream->avail_in == 0) {
            if (!gunzip->read(gunzip->context, bytes, length, err))
                return false;
            if (*length == 0)
                return !gunzip->in_member || error_damaged(err, LAYER_COMPRESSION, NULL);
            stream->next_in = *bytes;
            stream->avail_in = (uInt)*length;
        }
        if (!inflate_some(gunzip, err))
            return false;
    }
    *bytes = gunzip->output;
    *length = OUTPUT_BYTES - stream->avail_out;
    return true;
}

bool gunzip_read(struct gunzip *gunzip, const void **bytes, size_t *length, struct error *err)
{
    if (gunzip->output)
        return inflate_block(gunzip, bytes, length, err);
    bool first = !gunzip->begun;
    gunzip->begun = true;
    if (!gunzip->read(gunzip->context, bytes, length, err))
        return false;
    if (!first || *length == 0 || *(const unsigned char *)*bytes != FIRST_BYTE)
        return true;

    gunzip->stream = (z_stream){.next_in = *bytes, .avail_in = (uInt)*length};
    if (!(gunzip->output = counted_alloc(gunzip->budget, OUTPUT_BYTES, err)))
        return false;
    if (inflateInit2(&gunzip->stream, GZIP_WINDOW_BITS) != Z_OK)
        return error_no_host_memory(err);
    return inflate_block(gunzip, bytes, length, err);
}
