/* What the routes about sections and globs share. */
#pragma once

#include "api/route.h"
#include "store/tally.h"

/* The DayTotals of the days with sessions in the call's range up to today, or in the window when
 * it gives no range. */
GArray *sections_load_days(const Call *call, GError **error);

/* The tally of sections_count over those days. */
Tally *sections_sum(const Call *call, const GArray *days, GError **error);

/* Whether people viewed a page that fits `glob` since the window began, or since the first of
 * `days` (DayTotals) if that is earlier. */
bool sections_is_known(const Call *call, const char *glob, const GArray *days, bool *known,
                       GError **error);
