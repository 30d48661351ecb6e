/* User segmentation: visitors, grouped by the cluster that they follow in a period and by the one
 * that they followed in the period before. docs/segments.md states the rule. */
#pragma once

#include "daemon/history/cluster_paths.h"
#include "daemon/history/session_scan.h"

constexpr int NOT_SEEN = -2;

typedef enum {
    SEGMENT_NOW,
    SEGMENT_BEFORE,
    SEGMENT_PERIODS
} SegmentPeriod;

typedef struct {
    int32_t clusters[SEGMENT_PERIODS]; /* an index, IN_NO_CLUSTER or NOT_SEEN */
    int64_t sessions[SEGMENT_PERIODS];
    int64_t visitors;
} Segment;

/* The Segments that have a visitor, largest first. The scan's days before `first_day` are the
 * period before. They are read `passes` times, each time for a share of the visitors, which
 * divides the memory needed and does not change the result. */
GArray *segments_count(const SessionScan *scan, Day first_day, const ClusterPaths *paths,
                       uint32_t passes, GError **error);
