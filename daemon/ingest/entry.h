/* What one line of a log turns out to be. */
#pragma once

#include "daemon/ingest/reject.h"
#include "store/hit.h"

typedef enum {
    ENTRY_BLANK,
    ENTRY_HIT,
    ENTRY_SKIPPED, /* a server's own message, or a header line */
    ENTRY_REJECTED,
} EntryKind;

typedef struct {
    EntryKind kind;
    Hit hit;
    const char *format;  /* of a hit: "combined", "caddy_json" */
    const char *wrapper; /* of a hit, the outermost: "syslog", "docker"; or NULL */
    RejectReason reason; /* of a rejected line */
} Entry;
