/* Ids and weights in columns of binary numbers, as .npy files and Arrow tables have them. */
#pragma once

#include "io/read/collect/collection.h"
#include "io/read/formats/npy_header.h"

#include <byteswap.h>

static inline uint64_t load_bits(const char *item, size_t bytes, bool swapped)
{
    if (bytes == sizeof(uint64_t)) {
        uint64_t bits;
        memcpy(&bits, item, sizeof bits);
        return swapped ? bswap_64(bits) : bits;
    }
    if (bytes == sizeof(uint32_t)) {
        uint32_t bits;
        memcpy(&bits, item, sizeof bits);
        return swapped ? bswap_32(bits) : bits;
    }
    if (bytes == sizeof(uint16_t)) {
        uint16_t bits;
        memcpy(&bits, item, sizeof bits);
        return swapped ? bswap_16(bits) : bits;
    }
    return (uint8_t)*item;
}

/* A negative integer comes in two's complement. */
static inline uint64_t load_integer(const struct npy_type *type, const char *item)
{
    uint64_t sign_bit = (uint64_t)(type->kind == 'i') << (8 * type->bytes - 1);
    return (load_bits(item, type->bytes, type->swapped) ^ sign_bit) - sign_bit;
}

static inline double load_real(const struct npy_type *type, const char *item)
{
    if (type->kind != 'f') {
        uint64_t integer = load_integer(type, item);
        return type->kind == 'i' ? (double)(int64_t)integer : (double)integer;
    }
    union {
        uint64_t wide_bits;
        uint32_t narrow_bits;
        double wide;
        float narrow;
    } value = {load_bits(item, type->bytes, type->swapped)};
    if (type->bytes == sizeof value.wide)
        return value.wide;
    value.narrow_bits = (uint32_t)value.wide_bits;
    return value.narrow;
}

static inline bool is_integer(const struct npy_type *type)
{
    return type->kind == 'i' || type->kind == 'u';
}

/* Fails unless the float of so many bytes is surely a whole number. `what` is "id" or "label". */
bool real_to_id(double real, size_t bytes, const char *what, struct id *id, struct error *err);

/* Fails if the options give the vertices, and this is not one of them. */
bool check_declared(const struct read_options *options, struct id id, struct error *err);

/* The fast path takes so many rows at a time, column by column, through the L1 cache. */
enum { PLAIN_ROWS = 512 };

struct number_column {
    struct npy_type type;
    const char *items;
    size_t stride;
};

struct plain_rows {
    size_t count;
    bool weighted;
    int64_t ends[2][PLAIN_ROWS];
    double weights[PLAIN_ROWS];
};

/* The columns are the source, the target and any weight. False if they hold anything but integer
 * ids and sound weights, and then the rows must be read one by one. */
bool load_plain_rows(const struct number_column *columns, size_t count,
                     const struct read_options *options, struct plain_rows *rows);

/* `first` counts from 0 in the input. */
bool collect_plain_rows(const struct plain_rows *rows, uint64_t first, struct collector *collector,
                        struct error *err);
