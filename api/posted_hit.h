/* One hit of a posted session: its fields, in the spellings that logs and clients give them. */
#pragma once

#include <jansson.h>

#include "store/calendar.h"

constexpr int POSTED_UNKNOWN = -1;

/* Texts are borrowed from the JSON. */
typedef struct {
    const char *path, *method, *host, *referrer, *agent;
    int64_t time, status, bytes;
} PostedHit;

/* Overwrites the fields of `hit` that `object` gives. Fails with a 400 that names the field, after
 * `place`, such as "hits[2].". */
bool posted_hit_read(PostedHit *hit, json_t *object, const char *place, const Calendar *calendar,
                     GError **error);
