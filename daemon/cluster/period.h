/* Weeks and months, over days that count from 1970-01-01. */
#pragma once

#include "daemon/cluster/clustering.h"

constexpr int DAYS_PER_WEEK = 7;
constexpr int SATURDAY = 5;

/* From 0 for Monday. */
int period_weekday(int32_t day);
GDate period_date(int32_t day);

/* Clusters a daily input by `options->period`. A week or month that the input covers only in part,
 * at either end, is left out. The result's baseline is per day whatever the period. */
Clustering *period_cluster(const ClusterInput *daily, const ClusterOptions *options);
