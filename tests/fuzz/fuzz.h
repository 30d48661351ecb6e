/* What the libFuzzer targets share. A target checks its invariants with g_assert. */
#pragma once

#include "daemon/ingest/batch.h"
#include "daemon/settings/settings.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Cuts the first line off `rest`, and returns it as a string. The caller frees it. */
char *fuzz_take_line(Span *rest);

/* From lines of key=value, which must be valid. */
Settings *fuzz_settings(const char *assignments);

/* Encodes the block again, and checks that it decodes to the same hits. */
void fuzz_check_round_trip(const Block *block);

/* Parses `text` whole and line by line, and checks both results. */
void fuzz_check_lines(BatchParser *parser, Span text);
