/* The items of a .npy file. Its header's count is a claim: memory is taken only for items that the
 * file's size vouches for, or in step with those that a stream has delivered. */
#include "io/read/values/npy.h"

#include "io/read/formats/npy_header.h"
#include "io/read/text/declared.h"
#include "runtime/steps.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    STEP_ITEMS = 1 << 20,    /* Whole huge pages, so that threads seldom fault on the same one. */
    BOUNCE_BYTES = 64 << 10, /* Items that need converting pass through the cache in such pieces. */
    /* A stream's header may claim any count, so room grows from this only as items arrive. */
    FIRST_STREAM_ITEMS = 1 << 12,
};

struct npy {
    struct source *source;
    struct number_options options;
    struct npy_header header;
    uint32_t count; /* As declared. */
    struct number_array *array;
    _Atomic bool is_too_wide; /* To be narrowed. */
};

static enum number_type type_of(const struct npy_header *header)
{
    return number_type_for(header->type.kind == 'f', header->type.kind != 'u', header->type.bytes);
}

static uint64_t offset_of(const struct npy_header *header, uint64_t item)
{
    return header->offset + item * header->type.bytes;
}

static bool refuse_short(const struct npy *npy, uint64_t size, struct error *err)
{
    const struct npy_header *header = &npy->header;
    return error_set(err, ERR_BAD_INPUT,
                     "the .npy header declares %u numbers, but the file has %" PRIu64
                     "; check that it is complete",
                     npy->count, (size - header->offset) / header->type.bytes);
}

static bool read_bytes(const struct npy *npy, uint64_t first, size_t count, char *into,
                       struct error *err)
{
    uint64_t offset = offset_of(&npy->header, first);
    size_t wanted = count * npy->header.type.bytes, got;
    return source_read(npy->source, offset, into, wanted, &got, err) &&
           (got == wanted || refuse_short(npy, offset + got, err));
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
    int32_t sign_bit = header->type.kind == 'i' ? 1 << (8 * header->type.bytes - 1) : 0;
    for (size_t i = 0; i < count; i++) {
        uint16_t bits = (uint8_t)from[i];
        if (header->type.bytes == sizeof bits)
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
    size_t stored_bytes = number_bytes(npy->array->type);
    bool is_direct = header->type.bytes == stored_bytes;
    char bounce[BOUNCE_BYTES];
    size_t piece =
        is_direct && !header->type.swapped ? STEP_ITEMS : sizeof bounce / header->type.bytes;
    for (; first < end; first += piece) {
        size_t count = end - first < piece ? end - first : piece;
        void *place = (char *)npy->array->items + first * stored_bytes;
        char *bytes = is_direct ? place : bounce;
        if (!read_bytes(npy, first, count, bytes, err))
            return false;
        if (header->type.swapped)
            reverse_each(bytes, count, header->type.bytes);
        if (header->type.bytes < stored_bytes)
            widen(header, bytes, count, place);
        else if (!is_direct && !round_to_doubles(bytes, count, place, err))
            return false;
    }
    return true;
}

static bool read_step(void *context, size_t index, struct error *err)
{
    const struct npy *npy = context;
    return read_items(npy, index * STEP_ITEMS, step_end(index, STEP_ITEMS, npy->count), err);
}

static bool narrow_step(void *context, size_t index, struct error *err)
{
    struct npy *npy = context;
    int64_t wide[BOUNCE_BYTES / sizeof(int64_t)];
    uint64_t first = index * STEP_ITEMS, end = step_end(index, STEP_ITEMS, npy->count);
    for (size_t count; first < end && !npy->is_too_wide; first += count) {
        count = smaller(end - first, sizeof wide / sizeof *wide);
        if (!read_bytes(npy, first, count, (char *)wide, err))
            return false;
        int32_t *narrow = (int32_t *)npy->array->items + first;
        uint64_t bits = 0;
        for (size_t i = 0; i < count; i++) {
            narrow[i] = (int32_t)wide[i];
            bits |= (uint64_t)wide[i] - (uint64_t)INT32_MIN;
        }
        if (bits > UINT32_MAX)
            npy->is_too_wide = true;
    }
    return true;
}

static bool read_file(struct npy *npy, struct budget *budget, const struct control *control,
                      struct error *err)
{
    const struct npy_header *header = &npy->header;
    uint64_t size = source_seekable_size(npy->source), count = npy->count;
    if (size < offset_of(header, count))
        return refuse_short(npy, size, err);
    enum number_type type = type_of(header);
    bool is_native = header->type.bytes == number_bytes(type) && !header->type.swapped;
    size_t steps = divide_up(count, STEP_ITEMS);
    if (npy->options.may_narrow && is_native && type == NUMBER_INT64) {
        if (!numbers_new(npy->array, NUMBER_INT32, count, budget, err) ||
            !run_steps(narrow_step, npy, steps, count, control, err))
            return false;
        if (!npy->is_too_wide)
            return true;
        numbers_free(npy->array);
    }
    return numbers_new(npy->array, type, count, budget, err) &&
           ((npy->options.mapped && is_native && size == offset_of(header, count) &&
             source_map(npy->source, header->offset, npy->options.mapped)) ||
            run_steps(read_step, npy, steps, count, control, err));
}

/* The array doubles on its way to the declared size, so that its last move holds half of it. */
static bool read_stream(const struct npy *npy, struct budget *budget, struct error *err)
{
    int halvings = 0;
    while (npy->count >> halvings > FIRST_STREAM_ITEMS)
        halvings++;
    for (; halvings >= 0; halvings--) {
        struct number_array held = *npy->array;
        bool ok =
            numbers_new(npy->array, type_of(&npy->header), npy->count >> halvings, budget, err);
        uint32_t done = held.count;
        if (ok && done > 0)
            memcpy(npy->array->items, held.items, done * number_bytes(held.type));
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
    if (!source_read(npy->source, offset_of(&npy->header, npy->count), &byte, 1, &got, err))
        return false;
    return got == 0 ||
           error_set(err, ERR_BAD_INPUT,
                     "the .npy file goes on after the %u numbers that it declares; save "
                     "each array in a file of its own",
                     npy->count);
}

static bool check_type(const struct npy_header *header, struct error *err)
{
    const struct npy_type *type = &header->type;
    if (header->fields)
        return error_set(err, ERR_BAD_INPUT,
                         "the .npy array holds records; save one of their fields on its own");
    return npy_is_plain_number(type) || (type->kind == 'f' && type->bytes == sizeof(long double)) ||
           error_set(err, ERR_BAD_INPUT,
                     "the .npy array has the type %s, which cannot be read; convert it with "
                     "astype() to an integer type, float32 or float64",
                     quote_field(type->text).text);
}

/* With at most one axis longer than 1, C and Fortran order are the same. */
static bool count_items(struct npy *npy, struct error *err)
{
    const struct npy_header *header = &npy->header;
    size_t axis = header->axes == 2 && header->extents[0] == 1;
    if (header->axes != 1 && (header->axes != 2 || header->extents[!axis] != 1))
        return error_set(err, ERR_BAD_INPUT,
                         "the .npy array has the shape %s, but must have one dimension; save one "
                         "column of it, or flatten it with ravel()",
                         quote_field(header->shape).text);
    npy->count = (uint32_t)header->extents[axis];
    return header->extents[axis] <= MAX_ITEMS ||
           error_set(err, ERR_TOO_LARGE,
                     "the .npy header declares %s numbers, but an array can have at most %u; check "
                     "the file, or split it",
                     digits_of(header->extent_texts[axis]).text, MAX_ITEMS);
}

bool read_npy(struct source *source, struct number_options options, struct budget *budget,
              const struct control *control, struct number_array *array, struct error *err)
{
    struct npy npy = {.source = source, .options = options, .array = array};
    return read_npy_header(source, &npy.header, err) && check_type(&npy.header, err) &&
           count_items(&npy, err) &&
           (source_seekable_size(source) ? read_file(&npy, budget, control, err)
                                         : read_stream(&npy, budget, err)) &&
           check_ended(&npy, err);
}
