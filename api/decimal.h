/* Writes numbers as printf does in the C locale, in a fraction of its time. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Enough to recover a count from a share, and few enough to hide the rounding of doubles. */
#define DECIMAL_DIGITS 12

constexpr int DECIMAL_TEXT_SIZE = 24;

/* Each returns the length of the text, which need not be terminated. */
size_t decimal_of_integer(int64_t value, char text[DECIMAL_TEXT_SIZE]);

/* As "%g" with DECIMAL_DIGITS. */
size_t decimal_of_real(double value, char text[DECIMAL_TEXT_SIZE]);
