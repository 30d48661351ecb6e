/* An answer as libmicrohttpd sends it, with the headers that every answer gets. */
#pragma once

#include <microhttpd.h>

#include "api/api.h"

/* It holds a reference to `response`, and is nullptr when memory is short. `origin` is one that may
 * read it, or nullptr. */
struct MHD_Response *reply_new(ApiResponse *response, const char *origin);
