#include "io/write/digits.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__extension__ typedef unsigned __int128 wide;

enum { REAL_BYTES = 32, POWERS = 20 };

/* Outside these a real is left to printf(), which may give it an exponent. */
static const double lowest_fixed = 1e-4, highest_fixed = 1e15;

static const uint64_t powers_of_ten[POWERS] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,
                                               1e7,  1e8,  1e9,  1e10, 1e11, 1e12, 1e13,
                                               1e14, 1e15, 1e16, 1e17, 1e18, 1e19};

/* The greatest power of ten that is not above 2^bits, for bits from -100 to 100. */
static int decimal_exponent(int bits)
{
    return bits * 1233 >> 12; /* log10(2) in 4096ths. */
}

static int count_digits(uint64_t value)
{
    int fewest = decimal_exponent(64 - __builtin_clzll(value | 1));
    return fewest + ((value | 1) >= powers_of_ten[fewest]);
}

/* With zeros in front, to make up `width`. */
static char *put_digits(char *at, uint64_t value, int width)
{
#define PAIRS(d) d "0" d "1" d "2" d "3" d "4" d "5" d "6" d "7" d "8" d "9"
    static const char pairs[] = PAIRS("0") PAIRS("1") PAIRS("2") PAIRS("3") PAIRS("4") PAIRS("5")
        PAIRS("6") PAIRS("7") PAIRS("8") PAIRS("9");
    int left = width;
    for (; left >= 2; left -= 2, value /= 100)
        memcpy(at + left - 2, pairs + value % 100 * 2, 2);
    if (left)
        *at = (char)('0' + value);
    return at + width;
}

char *put_unsigned(char *at, uint64_t value)
{
    return put_digits(at, value, count_digits(value));
}

char *put_signed(char *at, int64_t value)
{
    if (value < 0)
        *at++ = '-';
    return put_unsigned(at, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

/* The part after the point, without the cost of printf. The value is fraction / 2^shift above
 * a whole number, and the next double is 1 / 2^shift away, so a decimal that is off by less than
 * half of that reads back as it. One of 17 digits always is. The double below a power of two is
 * nearer, but in this range those are exact at the first try. */
static char *put_fraction(char *at, double value)
{
    int exponent;
    uint64_t mantissa = (uint64_t)(frexp(value, &exponent) * (UINT64_C(1) << DBL_MANT_DIG));
    int shift = DBL_MANT_DIG - exponent, places = DBL_DIG - 1 - decimal_exponent(exponent);
    places = places > 0 ? places : 1;
    wide one = (wide)1 << shift, fraction = mantissa & (one - 1);
    for (wide scale = powers_of_ten[places];; scale *= 10, places++) {
        wide exact = fraction * scale, digits = (exact + one / 2) >> shift;
        wide rounded = digits << shift;
        if (2 * (rounded > exact ? rounded - exact : exact - rounded) >= scale)
            continue;
        for (at = put_digits(at, (uint64_t)digits, places); at[-1] == '0';)
            at--;
        return at;
    }
}

char *put_real(char *at, double value)
{
    if (signbit(value))
        *at++ = '-';
    value = fabs(value);
    if (value == 0 || (value >= lowest_fixed && value < highest_fixed)) {
        uint64_t whole = (uint64_t)value;
        at = stpcpy(put_unsigned(at, whole), ".");
        return (double)whole == value ? stpcpy(at, "0") : put_fraction(at, value);
    }
    int length = snprintf(at, REAL_BYTES, "%.16g", value);
    if (strtod(at, NULL) != value)
        length = snprintf(at, REAL_BYTES, "%.17g", value);
    return strpbrk(at, ".e") ? at + length : stpcpy(at + length, ".0");
}
