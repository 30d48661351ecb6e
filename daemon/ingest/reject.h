/* Why a line did not become a hit. */
#pragma once

typedef enum {
    REJECT_UNKNOWN_FORMAT,
    REJECT_BAD_TIME,
    REJECT_BAD_REQUEST,
    REJECT_BAD_STATUS,
    REJECT_BAD_BYTES,
    REJECT_BAD_REFERRER,
    REJECT_BAD_AGENT,
    REJECT_EXTRA_FIELDS,
    REJECT_TOO_LONG,
    REJECT_BAD_JSON,
    REJECT_PARTIAL,
    REJECT_NO_FIELDS,
    REJECT_REASON_COUNT,
} RejectReason;

/* As stored in the database and shown by the API: "bad_time". A name never changes. */
const char *reject_name(RejectReason reason);

/* A clause for a message: "the time stamp is not a valid date and time". */
const char *reject_description(RejectReason reason);
