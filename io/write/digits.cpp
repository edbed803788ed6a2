/* C++, because C's library has no conversion to the shortest digits. */
#include "io/write/digits.h"

#include <charconv>
#include <cmath>

char *put_unsigned(char *at, uint64_t value)
{
    return std::to_chars(at, at + NUMBER_TEXT_BYTES, value).ptr;
}

char *put_signed(char *at, int64_t value)
{
    return std::to_chars(at, at + NUMBER_TEXT_BYTES, value).ptr;
}

/* For whole numbers and short decimals such as prices, on which std::to_chars is slowest. */
static char *put_decimal(char *at, int64_t whole, int64_t thousandths)
{
    at = put_signed(at, whole);
    *at++ = '.';
    do {
        *at++ = (char)('0' + thousandths / 100);
        thousandths = thousandths % 100 * 10;
    } while (thousandths);
    return at;
}

char *put_real(char *at, double value)
{
    char *limit = at + NUMBER_TEXT_BYTES;
    if (std::signbit(value))
        *at++ = '-';
    value = std::fabs(value);
    if (value >= 1e16 || (value < 1e-4 && value != 0)) {
        char *end = std::to_chars(at, limit, value, std::chars_format::scientific).ptr;
        /* As with printf's %g, there is no exponent where every digit is significant. */
        bool has_17_digits = end - at == sizeof "1.2345678901234567e+16" - 1;
        if (!(has_17_digits && value >= 1e16 && value < 1e17))
            return end;
    }
    int64_t whole = (int64_t)value;
    if ((double)whole == value)
        return put_decimal(at, whole, 0);
    /* No two decimals of up to 15 digits read back as the same double. */
    int64_t thousandths = value < 1e12 ? std::llrint(value * 1000) : 0;
    if ((double)thousandths / 1000 == value)
        return put_decimal(at, whole, thousandths % 1000);
    return std::to_chars(at, limit, value, std::chars_format::fixed).ptr;
}
