/* W3C extended logs, as IIS and CloudFront write them: a `#Fields` line names the columns of the
 * lines after it. This is the only state that one line leaves for the next. */
#pragma once

#include "daemon/ingest/line.h"

/* It belongs to one thread. */
typedef struct W3cParser W3cParser;

/* It borrows `lines`. */
W3cParser *w3c_parser_new(LineParser *lines);
void w3c_parser_free(W3cParser *parser);

/* Obeys a line that starts with '#', or is empty. */
void w3c_take_directive(W3cParser *parser, Span line);

/* The directives in force, as text that w3c_set_header takes; "" for none. The caller frees it. */
char *w3c_header(const W3cParser *parser);
void w3c_set_header(W3cParser *parser, const char *header);

/* Whether there is a `#Fields` line, or else `text` starts with a date and a time column. */
bool w3c_may_fit(const W3cParser *parser, Span text);

/* As line_parse. A line that no `#Fields` fits is tried as each server's stock layout. */
const Format *w3c_parse(W3cParser *parser, Span text, bool plain, Hit *hit, RejectReason *reason);
