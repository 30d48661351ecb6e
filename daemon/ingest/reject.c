#include "daemon/ingest/reject.h"

static const struct {
    const char *name;
    const char *description;
} REASONS[REJECT_REASON_COUNT] = {
    [REJECT_UNKNOWN_FORMAT] = {"unknown_format", "the line does not begin like an access log line"},
    [REJECT_BAD_TIME] = {"bad_time", "the time stamp is not a valid date and time"},
    [REJECT_BAD_REQUEST] = {"bad_request", "the request is missing or cut short"},
    [REJECT_BAD_STATUS] = {"bad_status", "the status is not a three-digit number"},
    [REJECT_BAD_BYTES] = {"bad_bytes", "the response size is neither a number nor a dash"},
    [REJECT_BAD_REFERRER] = {"bad_referrer", "the quoted referrer is missing or cut short"},
    [REJECT_BAD_AGENT] = {"bad_agent", "the quoted user agent is missing or cut short"},
    [REJECT_EXTRA_FIELDS] = {"extra_fields", "the line has more fields than log.format allows"},
    [REJECT_TOO_LONG] = {"too_long", "the line is longer than 256 KiB"},
    [REJECT_BAD_JSON] = {"bad_json", "the JSON is cut short, malformed or nested deeper than 32"},
    [REJECT_PARTIAL] = {"partial_line",
                        "the container runtime split the line into pieces of over 128 KiB in all"},
    [REJECT_NO_FIELDS] = {"no_fields", "no #Fields line before it names the columns of a request"},
};

const char *reject_name(RejectReason reason)
{
    return REASONS[reason].name;
}

const char *reject_description(RejectReason reason)
{
    return REASONS[reason].description;
}
