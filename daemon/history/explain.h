/* Splits the change in people's sessions from one period to the next by what they have in common.
 */
#pragma once

#include "daemon/history/cluster_paths.h"
#include "daemon/history/session_scan.h"

/* A session has one value in each. */
typedef enum {
    DIMENSION_REFERRER,
    DIMENSION_ENTRY,
    DIMENSION_AGENT,
    DIMENSION_ASSETS,
    DIMENSION_STATUS, /* also of the sessions that asked in vain, which the others leave out */
    DIMENSION_COUNT,
} Dimension;

extern const char *const dimension_names[DIMENSION_COUNT];

#define REFERRER_OWN "(internal)"
#define ASSETS_LOADED "loaded"

/* With neither pages nor a cluster, it is about the whole site. */
typedef struct {
    const char *const *pages; /* globs that a session must view in this order */
    size_t page_count;
    const ClusterPaths *cluster; /* of one cluster, or nullptr */
    Day first_day;               /* the scan's earlier days are the period before */
    int64_t deadline;            /* by g_get_monotonic_time, or 0 for none */
} ExplainQuestion;

typedef struct {
    Dimension dimension;
    char *value;
    double before, after; /* sessions per day of the scan */
} Factor;

#define EXPLAIN_TOO_SLOW (explain_too_slow_quark())
GQuark explain_too_slow_quark();

/* The Factors, largest change first; the array frees their values. Past the deadline it fails with
 * an error of the domain above. The scan's `stop` is not used. */
GArray *explain(const SessionScan *scan, const ExplainQuestion *question, GError **error);
