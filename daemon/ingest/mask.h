/* Makes a rejected line fit to be stored and shown. */
#pragma once

#include "store/span.h"

constexpr int MASK_LIMIT = 200;

/* The shape of any line, in at most MASK_LIMIT printable ASCII bytes: a word becomes x and a
 * number #. Only separators, a time stamp, the method, the protocol and the status are kept.
 * The caller frees it. */
char *mask_line(Span line);
