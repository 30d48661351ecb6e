/* Reads a line that is one JSON object. */
#pragma once

#include "daemon/ingest/entry.h"

/* It belongs to one thread. What it remembers of earlier lines changes only its speed. */
typedef struct JsonLineReader JsonLineReader;

JsonLineReader *json_line_reader_new(const ParseOptions *options, size_t line_limit);
void json_line_reader_free(JsonLineReader *reader);

/* Sets the entry's kind, and its hit and format or its reason. `text` begins with a brace, and
 * `plain` is as for line_parse. An object that is no request and no message is of unknown format.
 */
void json_line_read(JsonLineReader *reader, Span text, bool plain, Entry *entry);
