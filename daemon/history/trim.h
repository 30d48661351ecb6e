/* Keeps a day's tally small, however many distinct keys the day had. */
#pragma once

#include "store/tally.h"

/* Rewrites a key as that of the row which takes its counts. False drops them. */
typedef bool TrimFold(GString *key);

/* Leaves the `kept` rows that are largest in `column` alone, and folds the others. */
void trim_tally(Tally *tally, size_t column, size_t kept, TrimFold *fold);
