/* Describes, for a person, what is understood of a log. */
#pragma once

#include "daemon/check/excerpt.h"
#include "daemon/history/options.h"

/* Prints to standard output, and tells whether any line parsed. */
bool survey_print(const Excerpt *excerpt, const ParseOptions *parse, const HistoryOptions *history);

/* Prints a line of the survey, with no control character. */
void survey_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
