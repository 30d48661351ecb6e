/* The headers that syslog and container tools put in front of a line. */
#pragma once

#include "store/span.h"

constexpr char WRAPPER_ESCAPE = '\x1b';

/* If the line, which is not empty, begins with such a header: its name, and in `inside` what
 * follows. Else nullptr. The line is followed by SCAN_WIDTH readable bytes. */
const char *wrapper_peel(Span line, Span *inside);

/* The end of the RFC 3339 stamp at `at` and of the space after it; or nullptr. */
const char *wrapper_skip_stamp(const char *at, const char *end);

/* The end of any terminal control sequences at `at`, such as those for colours. */
const char *wrapper_skip_colours(const char *at, const char *end);
