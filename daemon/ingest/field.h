/* Reduces the text of a field to what a Hit may hold. The text that these functions are given
 * must be followed by SCAN_WIDTH readable bytes, and their results borrow from it. */
#pragma once

#include "store/span.h"

/* Undoes Apache's and nginx's escapes, and writes a NUL as %00. The result lies at *scratch,
 * which moves past it: at most FIELD_GROWTH bytes for each one of `text`. */
#define FIELD_GROWTH 3
Span field_unescape(Span text, char **scratch);

/* The address or name without port, brackets or zone. Of a list, the last: only that one was
 * seen by the server itself. */
Span field_client(Span text);

/* Takes apart a request line. Both parts are empty when it is not HTTP. */
void field_request(Span text, Span *method, Span *path);

/* The URL without query, fragment and user name; empty for "-". To drop a user name it copies
 * the rest to *scratch, as field_unescape does. */
Span field_referrer(Span text, char **scratch);
