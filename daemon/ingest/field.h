/* Reduces the text of a field to what a Hit may hold. The text that these functions are given
 * must be followed by SCAN_WIDTH readable bytes, and their results borrow from it. */
#pragma once

#include <glib.h>

#include "store/span.h"

/* Undoes Apache's and nginx's escapes, and writes a NUL as %00. The result lies at *scratch,
 * which moves past it: at most FIELD_GROWTH bytes for each one of `text`. */
constexpr int FIELD_GROWTH = 3;
Span field_unescape(Span text, char **scratch);

/* The same for a format in which a backslash is only itself. */
Span field_without_nuls(Span text, char **scratch);

/* The address or name without port, brackets or zone. */
Span field_client(Span text);

/* The name in lower case and without port, written to `out`; empty when it is no host's. */
constexpr int FIELD_HOST_LIMIT = 255;
Span field_host(Span text, char out[FIELD_HOST_LIMIT]);

/* The host and port of a URL, which may follow a method; empty when there is no scheme. */
Span field_authority(Span url);

bool field_is_method(Span text);

/* The path of a request's target, which may be a full URL. */
Span field_path(Span method, Span target);

/* What follows the question mark in a target or a request line. */
Span field_query(Span text);

/* `path` and those parameters of `query` that have one of the `names` (Spans), in the order of
 * the names. It is written to *scratch, as by field_unescape. */
Span field_keep_query(Span path, Span query, const GArray *names, char **scratch);

/* Undoes the encoding of an agent in a W3C log: IIS's plus for a blank, or else CloudFront's
 * percent escapes. It is written to *scratch. */
Span field_decode_agent(Span text, bool has_pluses, char **scratch);

/* Takes apart a request line. Both parts are empty when it is not HTTP. */
void field_request(Span text, Span *method, Span *path);

/* The URL without query, fragment and user name; empty for "-". To drop a user name it copies
 * the rest to *scratch, as field_unescape does. */
Span field_referrer(Span text, char **scratch);
