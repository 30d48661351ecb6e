/* A shortcut through the usual line: combined or common, perhaps after a host, from an IPv4
 * address, with nothing in it to undo or hide. Any other it leaves to entry_read, which gives the
 * same hit for those it takes.
 */
#pragma once

#include "daemon/ingest/options.h"
#include "daemon/ingest/timestamp.h"
#include "store/hit.h"

/* It belongs to one thread. */
typedef struct {
    bool takes_combined, takes_common;
    const Calendar *zone;
    Span host;
    TimestampCache times;
} UsualReader;

/* `options` is borrowed. */
UsualReader usual_reader(const ParseOptions *options);

/* Reads the line at `start` and returns its newline, or nullptr if it is not usual. The text up to
 * `end` holds no backslash and no NUL, and is followed by SCAN_WIDTH readable bytes. */
const char *usual_read(UsualReader *reader, const char *start, const char *end, Hit *hit,
                       const char **format);
