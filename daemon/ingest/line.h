/* Turns one log line into a Hit, by running the field programs of the formats over it. */
#pragma once

#include "daemon/ingest/format.h"
#include "daemon/ingest/options.h"
#include "store/hit.h"

/* It belongs to one thread. What it remembers of earlier lines changes only its speed. */
typedef struct LineParser LineParser;

/* `options` is borrowed, and its format has been checked. No line may be longer than
 * `line_limit`. */
LineParser *line_parser_new(const ParseOptions *options, size_t line_limit);
void line_parser_free(LineParser *parser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LineParser, line_parser_free)

/* The format that `text` fits; or nullptr, and the reason of the format that came furthest.
 * `text` has no blanks around it and is followed by SCAN_WIDTH readable bytes. `plain` promises
 * that it holds no backslash and no NUL. The hit lasts until the next call. */
const Format *line_parse(LineParser *parser, Span text, bool plain, Hit *hit, RejectReason *reason);

/* The same with one format, from format_from_columns. */
bool line_parse_as(LineParser *parser, const Format *format, Span text, bool plain, Hit *hit,
                   RejectReason *reason);
