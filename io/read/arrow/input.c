#include "io/read/arrow/input.h"

#include "runtime/arithmetic.h"
#include "runtime/counted.h"

#include <nanoarrow/nanoarrow_ipc.h>

bool arrow_input_open(struct arrow_input *input, struct source *source, const struct magic *magic,
                      struct budget *budget, struct error *err)
{
    uint64_t size = source_seekable_size(source);
    *input = (struct arrow_input){source, budget, size ? size : magic->length, size > 0};
    if (size)
        return true;
    input->held = counted_alloc(budget, magic->length, err);
    return input->held && memcpy(input->held, magic->bytes, magic->length);
}

void arrow_input_close(struct arrow_input *input)
{
    counted_free(input->held);
}

/* `end` is only a claim, so memory is taken in step with what arrives. */
bool arrow_input_extend(struct arrow_input *input, uint64_t end, struct error *err)
{
    enum { LEAST_STEP_BYTES = 64 << 10 };
    while (!input->is_whole && input->size < end) {
        size_t length = input->size - input->start, got;
        size_t wanted = smaller(end - input->size, larger(length / 4, LEAST_STEP_BYTES));
        char *held = counted_extend(input->budget, input->held, length + wanted, err);
        if (!held)
            return false;
        input->held = held;
        if (!source_read(input->source, input->size, held + length, wanted, &got, err))
            return false;
        input->size += got;
        input->is_whole = got < wanted;
    }
    return true;
}

void arrow_input_forget(struct arrow_input *input)
{
    input->start = input->size;
}

bool arrow_input_read(const struct arrow_input *input, struct arrow_range range, void *into,
                      struct error *err)
{
    size_t got;
    if (!input->held)
        return source_read(input->source, range.start, into, range.bytes, &got, err);
    memcpy(into, input->held + (range.start - input->start), range.bytes);
    return true;
}

/* A compressed buffer starts with its size, or with -1 if it was left as it is. */
bool arrow_buffer_measure(struct arrow_input *input, struct arrow_buffer *buffer, struct error *err)
{
    struct arrow_range *stored = &buffer->stored;
    uint64_t declared = UINT64_MAX;
    if (buffer->codec != ARROW_PLAIN && stored->bytes > 0) {
        if (stored->bytes < sizeof declared)
            return error_malformed_arrow(err, "a compressed buffer lacks its size");
        if (!arrow_input_read(input, (struct arrow_range){stored->start, sizeof declared},
                              &declared, err))
            return false;
        *stored = (struct arrow_range){stored->start + sizeof declared,
                                       declared ? stored->bytes - sizeof declared : 0};
    }
    if (declared == UINT64_MAX || declared == 0) {
        buffer->codec = ARROW_PLAIN;
        buffer->bytes = stored->bytes;
        return true;
    }
    enum { GREATEST_RATIO = 1 << 15 }; /* zstd's, for a block of one byte repeated. */
    if (declared / GREATEST_RATIO > stored->bytes)
        return error_malformed_arrow(err, "a compressed buffer declares more than it can hold");
    buffer->bytes = declared;
    input->unpacked += declared;
    return source_may_unpack(input->source, input->unpacked, err);
}

/* A bound on what the libraries allocate, for which nanoarrow has no hooks. LZ4 takes two blocks of
 * the size that its frame's header gives. */
static uint64_t library_bytes(enum arrow_codec codec, const uint8_t *packed, size_t length)
{
    enum { CONTEXT_BYTES = 256 << 10, BLOCK_SIZE_AT = 5 };
    if (codec == ARROW_ZSTD || length <= BLOCK_SIZE_AT)
        return CONTEXT_BYTES;
    return CONTEXT_BYTES + 2 * (UINT64_C(256) << 2 * (packed[BLOCK_SIZE_AT] >> 4 & 7));
}

static bool unpack(const struct arrow_input *input, const struct arrow_buffer *buffer,
                   uint8_t *packed, uint8_t *into, struct error *err)
{
    if (!arrow_input_read(input, buffer->stored, packed, err))
        return false;
    uint64_t charge = library_bytes(buffer->codec, packed, buffer->stored.bytes);
    if (!budget_take(input->budget, charge, "unpacking this input", err))
        return false;
    ArrowIpcDecompressFunction decompress = buffer->codec == ARROW_LZ4
                                                ? ArrowIpcGetLZ4DecompressionFunction()
                                                : ArrowIpcGetZstdDecompressionFunction();
    struct ArrowBufferView from = {{packed}, (int64_t)buffer->stored.bytes};
    bool ok = decompress(from, into, (int64_t)buffer->bytes, NULL) == NANOARROW_OK;
    budget_give(input->budget, charge);
    return ok || error_malformed_arrow(err, "a compressed buffer is damaged");
}

const char *arrow_buffer_read(const struct arrow_input *input, const struct arrow_buffer *buffer,
                              struct arrow_range range, char **room, struct error *err)
{
    if (buffer->held)
        return buffer->held + range.start;
    bool is_plain = buffer->codec == ARROW_PLAIN;
    size_t needed = is_plain ? range.bytes : buffer->bytes + buffer->stored.bytes;
    char *into = counted_extend(input->budget, *room, needed, err);
    if (!into)
        return NULL;
    *room = into;
    if (!is_plain)
        return unpack(input, buffer, (uint8_t *)into + buffer->bytes, (uint8_t *)into, err)
                   ? into + range.start
                   : NULL;
    range.start += buffer->stored.start;
    return arrow_input_read(input, range, into, err) ? into : NULL;
}
