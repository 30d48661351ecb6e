/* A period of days and the one before it, which has the same length. */
#pragma once

#include "api/route.h"

typedef struct {
    Day previous_first_day; /* the period before ends at first_day - 1 */
    Day first_day;
    Day last_day;
} Comparison;

/* The days that `from` and `to` name. With no `to` the period ends at `newest`, and with no `from`
 * it is a week long. */
Comparison comparison_choose(const Arguments *arguments, Day newest);

/* The same, where the newest day is the last of the window. */
bool comparison_of_call(const Call *call, Comparison *comparison, GError **error);
