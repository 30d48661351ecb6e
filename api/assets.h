/* The dashboard's files, which are part of the binary: "/" is its page, and "/web/..." the rest. */
#pragma once

#include "api/api.h"

/* Whether `path` is theirs to answer, be it with a 404. */
bool assets_cover(const char *path);

ApiResponse *assets_answer(const char *path);
