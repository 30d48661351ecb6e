/* Tells a program's own message from a damaged access line, among the lines that are no hits. */
#pragma once

#include "store/span.h"

/* Whether the line begins as programs begin their errors and notices: with a severity, with
 * their name and a colon, or with the # of a comment. */
bool message_is_marked(Span line);

/* Whether the line begins with an address, or holds a request or the time stamp of one. */
bool message_tells_of_request(Span line);
