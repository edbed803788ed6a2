#include "io/read/decompressor.h"

#include "runtime/counted.h"

enum { OUTPUT_BYTES = 64 << 10 }; /* Still in cache when the reader copies it. */

struct decompressor {
    const struct codec *codec;
    block_reader *read;
    void *context;
    struct codec_stream stream;
    unsigned char output[OUTPUT_BYTES];
};

struct decompressor *decompressor_open(const struct codec *codec, block_reader *read, void *context,
                                       struct budget *budget, struct error *err)
{
    struct decompressor *decompressor = counted_alloc(budget, sizeof *decompressor, err);
    if (!decompressor)
        return NULL;
    decompressor->codec = codec;
    decompressor->read = read;
    decompressor->context = context;
    decompressor->stream.budget = budget;
    if ((decompressor->stream.state = counted_alloc(budget, codec->state_bytes, err)))
        return decompressor;
    counted_free(decompressor);
    return NULL;
}

void decompressor_close(struct decompressor *decompressor)
{
    if (!decompressor)
        return;
    decompressor->codec->release(&decompressor->stream);
    counted_free(decompressor->stream.state);
    counted_free(decompressor);
}

static bool decode_some(const struct codec *codec, struct codec_stream *stream)
{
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

bool decompressor_read(struct decompressor *decompressor, const void **bytes, size_t *length,
                       struct error *err)
{
    struct codec_stream *stream = &decompressor->stream;
    stream->err = err;
    stream->out = decompressor->output;
    stream->out_length = OUTPUT_BYTES;
    /* Decoding comes before reading, since a library may hold output back from the last call. */
    while (decode_some(decompressor->codec, stream)) {
        if (stream->out_length < OUTPUT_BYTES) {
            *bytes = decompressor->output;
            *length = OUTPUT_BYTES - stream->out_length;
            return true;
        }
        if (stream->in_length > 0)
            continue;
        if (!decompressor->read(decompressor->context, bytes, length, err))
            return false;
        if (*length == 0)
            return !stream->is_open || error_damaged(err, LAYER_COMPRESSION, NULL);
        stream->in = *bytes;
        stream->in_length = *length;
    }
    return false;
}
