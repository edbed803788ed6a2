/* The items of a .npy file. Its header's count is a claim: memory is taken only for items that the
 * file's size vouches for, or in step with those that a stream has delivered. */
#include "graph/read/npy.h"

#include "graph/read/npy_header.h"
#include "graph/read/steps.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    STEP_ITEMS = 1 << 20,    /* Whole huge pages, so that threads seldom fault on the same one. */
    BOUNCE_BYTES = 64 << 10, /* Items that need converting pass through the cache in such pieces. */
    FIRST_STREAM_ITEMS = 1 << 12,
};

struct npy {
    struct source *source;
    struct npy_header header;
    struct number_array *array;
};

static enum key_type type_of(const struct npy_header *header)
{
    bool is_wide = header->item_bytes > sizeof(uint32_t);
    if (header->kind == 'f')
        return is_wide ? KEY_FLOAT64 : KEY_FLOAT32;
    if (header->kind == 'u')
        return is_wide ? KEY_UINT64 : KEY_UINT32;
    return is_wide ? KEY_INT64 : KEY_INT32;
}

static uint64_t offset_of(const struct npy_header *header, uint64_t item)
{
    return header->offset + item * header->item_bytes;
}

static bool refuse_short(const struct npy_header *header, uint64_t size, struct error *err)
{
    return error_set(err, ERR_BAD_INPUT,
                     "the .npy header declares %u numbers, but the file has %" PRIu64
                     "; check that it is complete",
                     header->count, (size - header->offset) / header->item_bytes);
}

static bool read_bytes(const struct npy *npy, uint64_t first, size_t count, char *into,
                       struct error *err)
{
    uint64_t offset = offset_of(&npy->header, first);
    size_t wanted = count * npy->header.item_bytes, got;
    return source_read(npy->source, offset, into, wanted, &got, err) &&
           (got == wanted || refuse_short(&npy->header, offset + got, err));
}

static void reverse_each(char *items, size_t count, size_t item_bytes)
{
    for (char *item = items; item < items + count * item_bytes; item += item_bytes) {
        for (char *low = item, *high = item + item_bytes - 1; low < high; low++, high--) {
            char byte = *low;
            *low = *high;
            *high = byte;
        }
    }
}

static void widen(const struct npy_header *header, const char *from, size_t count, int32_t *to)
{
    int32_t sign_bit = header->kind == 'i' ? 1 << (8 * header->item_bytes - 1) : 0;
    for (size_t i = 0; i < count; i++) {
        uint16_t bits = (uint8_t)from[i];
        if (header->item_bytes == sizeof bits)
            memcpy(&bits, from + i * sizeof bits, sizeof bits);
        to[i] = (bits ^ sign_bit) - sign_bit;
    }
}

/* NumPy writes the long double of the machine that it runs on, which is taken to be this one. */
static bool round_to_doubles(const char *from, size_t count, double *to, struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        long double value;
        memcpy(&value, from + i * sizeof value, sizeof value);
        to[i] = (double)value;
        if (isinf(to[i]) && !isinf(value))
            return error_set(err, ERR_BAD_INPUT,
                             "the .npy array holds a number that is too large for a 64-bit float; "
                             "scale the numbers down");
    }
    return true;
}

static bool read_items(const struct npy *npy, uint64_t first, uint64_t end, struct error *err)
{
    const struct npy_header *header = &npy->header;
    size_t stored_bytes = key_bytes(npy->array->type);
    bool is_direct = header->item_bytes == stored_bytes;
    char bounce[BOUNCE_BYTES];
    size_t piece = is_direct && !header->swapped ? STEP_ITEMS : sizeof bounce / header->item_bytes;
    for (; first < end; first += piece) {
        size_t count = end - first < piece ? end - first : piece;
        void *place = (char *)npy->array->items + first * stored_bytes;
        char *bytes = is_direct ? place : bounce;
        if (!read_bytes(npy, first, count, bytes, err))
            return false;
        if (header->swapped)
            reverse_each(bytes, count, header->item_bytes);
        if (header->item_bytes < stored_bytes)
            widen(header, bytes, count, place);
        else if (!is_direct && !round_to_doubles(bytes, count, place, err))
            return false;
    }
    return true;
}

static bool read_step(void *context, size_t index, struct error *err)
{
    const struct npy *npy = context;
    return read_items(npy, index * STEP_ITEMS, step_end(index, STEP_ITEMS, npy->header.count), err);
}

static bool read_file(struct npy *npy, struct budget *budget, const struct control *control,
                      struct error *err)
{
    uint64_t size = source_seekable_size(npy->source), count = npy->header.count;
    if (size < offset_of(&npy->header, count))
        return refuse_short(&npy->header, size, err);
    return numbers_new(npy->array, type_of(&npy->header), count, budget, err) &&
           run_steps(read_step, npy, step_count(STEP_ITEMS, count), count, control, err);
}

/* The array doubles on its way to the declared size, so that its last move holds half of it. */
static bool read_stream(const struct npy *npy, struct budget *budget, struct error *err)
{
    int halvings = 0;
    while (npy->header.count >> halvings > FIRST_STREAM_ITEMS)
        halvings++;
    for (; halvings >= 0; halvings--) {
        struct number_array held = *npy->array;
        bool ok = numbers_new(npy->array, type_of(&npy->header), npy->header.count >> halvings,
                              budget, err);
        uint32_t done = held.count;
        if (ok && done > 0)
            memcpy(npy->array->items, held.items, done * key_bytes(held.type));
        numbers_free(&held);
        if (!ok || !read_items(npy, done, npy->array->count, err))
            return false;
    }
    return true;
}

static bool check_ended(const struct npy *npy, struct error *err)
{
    char byte;
    size_t got;
    if (!source_read(npy->source, offset_of(&npy->header, npy->header.count), &byte, 1, &got, err))
        return false;
    return got == 0 ||
           error_set(err, ERR_BAD_INPUT,
                     "the .npy file goes on after the %u numbers that it declares; save "
                     "each array in a file of its own",
                     npy->header.count);
}

bool read_npy(struct source *source, struct budget *budget, const struct control *control,
              struct number_array *array, struct error *err)
{
    struct npy npy = {.source = source, .array = array};
    return read_npy_header(source, &npy.header, err) &&
           (source_seekable_size(source) ? read_file(&npy, budget, control, err)
                                         : read_stream(&npy, budget, err)) &&
           check_ended(&npy, err);
}
