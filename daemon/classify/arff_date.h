/* The values of an ARFF date attribute, whose patterns are those of Java's SimpleDateFormat. */
#pragma once

#define ARFF_DEFAULT_DATE "yyyy-MM-dd'T'HH:mm:ss"

/* Gives milliseconds since 1970; a time without an offset is in UTC. False when the text does not
 * fit, or the pattern has a letter other than y M d E H h m s S a z Z X. */
bool arff_date_parse(const char *pattern, const char *text, double *milliseconds);
