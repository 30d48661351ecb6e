/* What the routes that read the tallies of referrers and errors share. */
#pragma once

#include "api/route.h"
#include "daemon/history/summaries.h"
#include "store/tallies.h"

/* Visits the tallies of the call's days, which begin with the window unless it gives `from`. */
bool referrers_read_days(const Call *call, Summary summary, size_t width, DayTallyVisitor *visit,
                         void *context, GError **error);

/* The site's own hosts on those days, for own_hosts_include. */
Tally *referrers_load_own_hosts(const Call *call, GError **error);

/* Whether `page` fits the call's page=, if it has one. */
bool referrers_admit_page(const Call *call, const char *page);
