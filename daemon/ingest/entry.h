/* Finds out what one line of a log is: takes off its wrappers, and reads the text or JSON within.
 */
#pragma once

#include "daemon/ingest/options.h"
#include "daemon/ingest/reject.h"
#include "daemon/ingest/w3c.h"
#include "store/hit.h"

typedef enum {
    ENTRY_BLANK,
    ENTRY_HIT,
    ENTRY_SKIPPED, /* a server's own message, a header line, or a piece of a later line */
    ENTRY_REJECTED,
} EntryKind;

typedef struct {
    EntryKind kind;
    Hit hit;
    const char *format;  /* of a hit: "combined", "caddy_json" */
    const char *wrapper; /* of a hit, the outermost: "syslog", "docker"; or nullptr */
    RejectReason reason; /* of a rejected line */
    Span text;           /* of a rejected line, without its wrappers */
} Entry;

/* It belongs to one thread. Of earlier lines, only a W3C header and a container runtime's pieces
 * change a result. */
typedef struct EntryReader EntryReader;

/* `options` is borrowed. A line that is longer than `line_limit` is rejected. */
EntryReader *entry_reader_new(const ParseOptions *options, size_t line_limit);
void entry_reader_free(EntryReader *reader);

/* `line` is followed by SCAN_WIDTH readable bytes. `plain` promises that it holds no backslash
 * and no NUL. The entry lasts until the next call. */
void entry_read(EntryReader *reader, Span line, bool plain, Entry *entry);

/* Drops the pieces that it holds, and takes up those that the lines of `earlier` leave open. */
void entry_reader_resume(EntryReader *reader, Span earlier);

/* What holds the W3C header in force. */
W3cParser *entry_reader_w3c(const EntryReader *reader);

/* Drops blanks and control bytes, CR and NUL among them, and byte order marks. */
Span entry_trim(Span line);
