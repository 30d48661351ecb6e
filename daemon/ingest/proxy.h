/* Finds the visitor behind reverse proxies. */
#pragma once

#include <glib.h>

#include "store/span.h"

/* `forwarded` and `peers` are comma-separated lists that together end with the server's own peer.
 * Walks from the right for as long as an address is among the `trusted` AddressRanges (or nullptr),
 * since anything further left is the visitor's claim. The result has no port, brackets or zone. */
Span proxy_find_client(const GArray *trusted, Span forwarded, Span peers);
