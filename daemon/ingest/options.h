/* The settings that act while lines are parsed. Read-only, so threads may share them. */
#pragma once

#include "store/calendar.h"

typedef struct {
    char *format; /* "auto", the name of a format, or a server's own format text */

    /* For times that are logged with no offset. While `calendar` is nullptr, a format that is
     * defined as UTC is read so, and any other in `server_calendar`. */
    Calendar *calendar;
    const Calendar *server_calendar;

    GArray *trusted_proxies; /* AddressRange */
    char **keep_query;       /* the names of parameters, ended by nullptr */
    const char *host;        /* for lines that name none; or nullptr */

    /* The settings behind all this, as lines of key=value: content that was read under others is
     * refused. */
    char *fingerprint;
} ParseOptions;
