/* A curve as one line of block characters. */
#pragma once

#include "store/history.h"

/* Draws the supports of `curve`, which holds DaySupports, in at most `width` columns. A column is
 * as many calendar days as that takes, and blank if none of them is in the curve. The caller frees
 * the UTF-8 text. */
char *sparkline_draw(const GArray *curve, int width);
