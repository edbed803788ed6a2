/* A gzip file is a series of members, each closed by the CRC-32 and the length of its output
 * (RFC 1952). libarchive does not say where members end. So the eight bytes before anything that
 * looks like the start of a member are taken as a possible trailer, and a member has ended where
 * the output matches one in both CRC and length. */
#include "graph/read/gzip_check.h"

#include "graph/read/counted.h"

#include <endian.h>
#include <pthread.h>
#include <string.h>

enum { MAGIC_BYTES = 3, TRAILER_BYTES = 8 };
/* Chance makes one false trailer in 16 MB, and a true one is soon used; older ones are dropped. */
enum { KEPT_TRAILERS = 1 << 14 };

struct gzip_check {
    struct budget *budget;

    __uint128_t recent;     /* The last bytes of input, the newest lowest. */
    uint64_t before_zeros;  /* The same, up to the last byte that is not zero. */
    uint64_t closing_zeros; /* Since then. */
    uint64_t *trailers;     /* In the order of the input, the first byte lowest. */
    size_t trailer_count;

    /* Output is checked one block late, when the trailers of all that ends in it have gone in. */
    unsigned char *held;
    size_t held_length;
    uint32_t crc, length; /* Of the present member so far. */
};

/* crc_tables[k][b] is the remainder of byte b followed by k zero bytes. */
static uint32_t crc_tables[8][256];

static void fill_crc_tables(void)
{
    const uint32_t polynomial = 0xedb88320;
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t remainder = byte;
        for (size_t k = 0; k < 8; k++) {
            for (int bit = 0; bit < 8; bit++)
                remainder = remainder >> 1 ^ (remainder & 1 ? polynomial : 0);
            crc_tables[k][byte] = remainder;
        }
    }
}

static uint32_t extend_crc(uint32_t crc, const unsigned char *bytes, size_t length)
{
    crc = ~crc;
    for (uint64_t word; length >= sizeof word; bytes += sizeof word, length -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        word = le64toh(word) ^ crc;
        crc = 0;
        for (size_t k = 0; k < sizeof word; k++)
            crc ^= crc_tables[sizeof word - 1 - k][word >> 8 * k & 0xff];
    }
    for (size_t i = 0; i < length; i++)
        crc = crc >> 8 ^ crc_tables[0][(crc ^ bytes[i]) & 0xff];
    return ~crc;
}

struct gzip_check *gzip_check_new(struct budget *budget, struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_crc_tables);
    struct gzip_check *check = counted_alloc(budget, sizeof *check, err);
    if (check)
        check->budget = budget;
    return check;
}

void gzip_check_free(struct gzip_check *check)
{
    if (!check)
        return;
    counted_free(check->trailers);
    counted_free(check->held);
    counted_free(check);
}

static void drop_trailers(struct gzip_check *check, size_t count)
{
    check->trailer_count -= count;
    if (count)
        memmove(check->trailers, check->trailers + count, check->trailer_count * TRAILER_BYTES);
}

static bool add_trailer(struct gzip_check *check, uint64_t newest_lowest, struct error *err)
{
    if (check->trailer_count == KEPT_TRAILERS)
        drop_trailers(check, KEPT_TRAILERS / 2);
    uint64_t *trailers = counted_grow(check->budget, check->trailers,
                                      (check->trailer_count + 1) * TRAILER_BYTES, err);
    if (!trailers)
        return false;
    check->trailers = trailers;
    trailers[check->trailer_count++] = __builtin_bswap64(newest_lowest);
    return true;
}

static __uint128_t shift_in(__uint128_t recent, const unsigned char *bytes, size_t length)
{
    for (size_t i = length > sizeof recent ? length - sizeof recent : 0; i < length; i++)
        recent = recent << 8 | bytes[i];
    return recent;
}

static bool find_trailers(struct gzip_check *check, const unsigned char *bytes, size_t length,
                          struct error *err)
{
    /* First those that begin in an earlier block. */
    for (size_t seen = 1; seen <= length && seen < TRAILER_BYTES + MAGIC_BYTES; seen++) {
        __uint128_t recent = shift_in(check->recent, bytes, seen);
        if ((recent & 0xffffff) == 0x1f8b08 &&
            !add_trailer(check, (uint64_t)(recent >> 8 * MAGIC_BYTES), err))
            return false;
    }
    for (size_t at = TRAILER_BYTES; at < length; at++) {
        const unsigned char *magic = memmem(bytes + at, length - at, "\x1f\x8b\x08", MAGIC_BYTES);
        if (!magic)
            break;
        at = (size_t)(magic - bytes);
        if (!add_trailer(check, (uint64_t)shift_in(0, bytes, at), err))
            return false;
    }
    return true;
}

bool gzip_check_input(struct gzip_check *check, const void *block, size_t length, struct error *err)
{
    const unsigned char *bytes = block;
    if (!find_trailers(check, bytes, length, err))
        return false;
    size_t before_zeros = length;
    while (before_zeros > 0 && bytes[before_zeros - 1] == 0)
        before_zeros--;
    if (before_zeros > 0) {
        check->before_zeros = (uint64_t)shift_in(check->recent, bytes, before_zeros);
        check->closing_zeros = 0;
    }
    check->closing_zeros += length - before_zeros;
    check->recent = shift_in(check->recent, bytes, length);
    return true;
}

static void check_held_output(struct gzip_check *check)
{
    if (!check->held)
        return;
    const unsigned char *bytes = check->held;
    size_t left = check->held_length, passed = 0;
    for (size_t i = 0; i < check->trailer_count; i++) {
        uint32_t missing = (uint32_t)(check->trailers[i] >> 32) - check->length;
        if (missing > left ||
            extend_crc(check->crc, bytes, missing) != (uint32_t)check->trailers[i])
            continue;
        bytes += missing;
        left -= missing;
        check->crc = check->length = 0;
        passed = i + 1;
    }
    drop_trailers(check, passed);
    check->crc = extend_crc(check->crc, bytes, left);
    check->length += (uint32_t)left;
}

bool gzip_check_output(struct gzip_check *check, const void *bytes, size_t length,
                       struct error *err)
{
    check_held_output(check);
    unsigned char *held = counted_grow(check->budget, check->held, length, err);
    if (!held)
        return false;
    check->held = memcpy(held, bytes, length);
    check->held_length = length;
    return true;
}

bool gzip_check_passes(struct gzip_check *check)
{
    check_held_output(check);
    uint64_t wanted = __builtin_bswap64((uint64_t)check->length << 32 | check->crc);
    if (wanted == (uint64_t)check->recent)
        return true;
    /* Some tar programs pad the file with zeros, of which the trailer may own the first few. */
    for (uint64_t owned = 0; owned < check->closing_zeros && owned < TRAILER_BYTES; owned++)
        if (wanted == check->before_zeros << 8 * owned)
            return true;
    return false;
}
