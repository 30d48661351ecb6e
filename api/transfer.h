/* What spares a client bytes: entity tags, and gzip. A header that was not sent is nullptr. */
#pragma once

#include "api/api.h"

bool transfer_accepts_gzip(const char *accept_encoding);

/* Gives `response` its tag, and with `gzip` compresses a body that is worth it. */
void transfer_prepare(ApiResponse *response, bool gzip);

/* Whether the client has this very answer already. */
bool transfer_is_unchanged(const ApiResponse *response, const char *if_none_match);
