/* One POST of JSON to the webhook; all of libcurl's transfers. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

typedef struct {
    bool accepted;
    bool final;          /* another try would end the same way */
    int64_t retry_after; /* the seconds that the receiver asks to be left alone, or 0 */
    char account[160];   /* a clause such as "it answered 404"; never a part of the URL */
} PostOutcome;

/* Blocks for 30 s at most, and for a moment once `*stop` is set. `stop` may be nullptr. */
PostOutcome post_json(const char *url, const char *body, const atomic_bool *stop);
