/* Removes what could name a visitor from where a field should not have it. The text that these
 * functions are given must be followed by SCAN_WIDTH readable bytes. */
#pragma once

#include "store/span.h"

/* A path or URL up to its session id, as in ";jsessionid=", or its encoded query, as in "%3Fq=". */
Span secret_cut_parameters(Span url);

/* A server's own format may have X-Forwarded-For where the referrer is expected, and the referrer
 * in place of the agent. These are field_referrer, and nothing for a list of addresses; and the
 * agent, which is treated as a referrer if it is a URL. */
Span secret_free_referrer(Span text, char **scratch);
Span secret_free_agent(Span text, char **scratch);
bool secret_is_url(Span text);
