/* What stands before the time in a common or combined line: the client, the identd answer and the
 * user, and in some layouts a virtual host or a list of forwarded addresses. */
#pragma once

#include "daemon/ingest/record.h"

/* Sets the record's client, and its host or forwarded field if the line has one. Returns the " ["
 * before the time, or nullptr when the line begins in some other way. */
const char *origin_read(const char *start, const char *end, Record *record);

/* Whether the word is a domain name of two or more labels, with or without a port. */
bool origin_is_site(Span word);
