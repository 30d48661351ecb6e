/* From a posted body to its text. */
#pragma once

#include "api/api.h"

constexpr int INBOX_MAX_TEXT = 64 << 20;

/* The body itself unless it is gzipped. API_BODY_PADDING bytes follow the text. Fails with an
 * API_ERROR. */
GBytes *inbox_inflate(const ApiDelivery *delivery, GError **error);
