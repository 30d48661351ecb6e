/* What servers call the parts of a request. */
#pragma once

#include "store/span.h"

typedef enum {
    FIELD_NONE,      /* of no use here */
    FIELD_CLIENT,    /* the peer, or a list that ends with it */
    FIELD_FORWARDED, /* the addresses before the peer, as a header tells them */
    FIELD_HOST,
    FIELD_TIME, /* the time of day alone, where there is a FIELD_DATE */
    FIELD_DATE,
    FIELD_REQUEST, /* the request line, which stands for the next three */
    FIELD_METHOD,
    FIELD_TARGET, /* with or without its query */
    FIELD_QUERY,
    FIELD_STATUS,
    FIELD_BYTES,
    FIELD_REFERRER,
    FIELD_AGENT,
    FIELD_COUNT,
} Field;

typedef struct {
    Field field;
    unsigned rank; /* of two variables for one field, the lower is the better */
} Variable;

/* Looks up an nginx variable without its $, a W3C column or a JSON key. Letter case does not
 * matter, and - is the same as _. This is a linear search, so keep the result. */
Variable variable_find(Span name);
