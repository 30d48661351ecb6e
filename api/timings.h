/* How many requests the server has answered on each route, and how fast. Threads may share it. */
#pragma once

#include "api/api.h"

constexpr int TIMING_BUCKETS = 10;

/* The longest time of each bucket, in seconds, rising. */
extern const double timing_bounds[TIMING_BUCKETS];

/* By the first digit of a status. */
constexpr int TIMING_STATUS_CLASSES = 6;

typedef struct {
    const char *method; /* "" for the dashboard's files, and for requests that fit no route */
    const char *path;   /* the route's; "dashboard" and "other" for those two */
    uint64_t count;
    uint64_t by_status[TIMING_STATUS_CLASSES];
    uint64_t within[TIMING_BUCKETS]; /* the requests that took no longer than each bound */
    double seconds;                  /* of all together */
} RouteTiming;

RequestTimings *timings_new();
void timings_free(RequestTimings *timings);

void timings_add(RequestTimings *timings, const ApiRequest *request, unsigned status,
                 double seconds);

/* A copy: a RouteTiming for each route that has had a request. */
GArray *timings_read(RequestTimings *timings);
