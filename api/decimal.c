#include "api/decimal.h"

#include <math.h>
#include <string.h>

static const double POWERS[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

/* Below this, "%g" shows an exponent. */
constexpr double LEAST_PLAIN = 1e-4;

/* More than scaling by a power of ten can move a number of DECIMAL_DIGITS. */
constexpr double SCALING_ERROR = 1e-3;

/* Writes `digits` with a point before the last `decimals` of them. */
static size_t write_fixed(bool negative, uint64_t digits, int decimals, char *text)
{
    for (; decimals >= 4 && digits % 10'000 == 0; decimals -= 4)
        digits /= 10'000;
    for (; decimals > 0 && digits % 10 == 0; decimals--)
        digits /= 10;
    char backwards[DECIMAL_TEXT_SIZE], *next = backwards;
    for (int place = -decimals; place <= 0 || digits > 0; place++, digits /= 10) {
        if (place == 0 && decimals > 0)
            *next++ = '.';
        *next++ = (char)('0' + digits % 10);
    }
    if (negative)
        *next++ = '-';
    size_t length = 0;
    while (next > backwards)
        text[length++] = *--next;
    return length;
}

size_t decimal_of_integer(int64_t value, char text[DECIMAL_TEXT_SIZE])
{
    return write_fixed(value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value, 0, text);
}

size_t decimal_of_real(double value, char text[DECIMAL_TEXT_SIZE])
{
    double size = fabs(value), all_digits = POWERS[DECIMAL_DIGITS - 1];
    if (size < all_digits && size == (double)(int64_t)size)
        return write_fixed(signbit(value), (int64_t)size, 0, text);
    if (size < all_digits && size >= LEAST_PLAIN) {
        int decimals = 1;
        while (size * POWERS[decimals] < all_digits)
            decimals++;
        double scaled = size * POWERS[decimals];
        int64_t whole = (int64_t)scaled;
        double excess = scaled - (double)whole - 0.5;
        if (fabs(excess) > SCALING_ERROR)
            return write_fixed(value < 0, whole + (excess > 0), decimals, text);
    }
    /* It has an exponent, or is too near a tie to tell which way it rounds. */
    return strlen(
        g_ascii_formatd(text, DECIMAL_TEXT_SIZE, "%." G_STRINGIFY(DECIMAL_DIGITS) "g", value));
}
