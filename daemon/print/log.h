/* Messages on standard error, one line each: for a person, or with a priority for the journal. */
#pragma once

/* Takes over g_message and g_warning. */
void log_open();

/* From now on, warnings past a limit for each minute are left out. */
void log_limit_warnings();

/* Why something that was asked for has failed. It is never left out. */
void log_failure(const char *message);
