/* Which database and config file a command means when it does not name both. */
#pragma once

#include <glib.h>

#define DEFAULT_DATABASE "cleopatra.db"

typedef enum {
    PLACE_OWN,
    PLACE_SERVICE,        /* the database was not named, and is an installed service's */
    PLACE_SERVICE_DENIED, /* it would be, but this user may not read it */
} Place;

/* Fills in what is nullptr: always `*database`, and `*config` when the database is a service's. */
Place places_complete(char **database, char **config);
