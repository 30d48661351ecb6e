#include "api/timings.h"

#include <pthread.h>

#include "api/assets.h"
#include "api/route.h"

const double timing_bounds[TIMING_BUCKETS] = {0.001, 0.005, 0.01, 0.025, 0.05,
                                              0.1,   0.25,  1,    2.5,   10};

struct RequestTimings {
    pthread_mutex_t lock;
    GArray *routes; /* RouteTiming */
};

RequestTimings *timings_new()
{
    RequestTimings *timings = g_new(RequestTimings, 1);
    pthread_mutex_init(&timings->lock, nullptr);
    timings->routes = g_array_new(false, false, sizeof(RouteTiming));
    return timings;
}

void timings_free(RequestTimings *timings)
{
    pthread_mutex_destroy(&timings->lock);
    g_array_unref(timings->routes);
    g_free(timings);
}

static RouteTiming *timing_of(GArray *routes, const char *method, const char *path)
{
    for (size_t i = 0; i < routes->len; i++) {
        RouteTiming *timing = &g_array_index(routes, RouteTiming, i);
        if (g_str_equal(timing->path, path) && g_str_equal(timing->method, method))
            return timing;
    }
    g_array_append_vals(routes, &(RouteTiming){.method = method, .path = path}, 1);
    return &g_array_index(routes, RouteTiming, routes->len - 1);
}

void timings_add(RequestTimings *timings, const ApiRequest *request, unsigned status,
                 double seconds)
{
    const Route *route = api_route_of(request);
    const char *unrouted = assets_cover(request->path) ? "dashboard" : "other";
    pthread_mutex_lock(&timings->lock);
    RouteTiming *timing =
        timing_of(timings->routes, route ? route->method : "", route ? route->path : unrouted);
    timing->count++;
    timing->by_status[status / 100]++;
    timing->seconds += seconds;
    for (size_t i = 0; i < TIMING_BUCKETS; i++)
        timing->within[i] += seconds <= timing_bounds[i];
    pthread_mutex_unlock(&timings->lock);
}

GArray *timings_read(RequestTimings *timings)
{
    pthread_mutex_lock(&timings->lock);
    GArray *copy = g_array_copy(timings->routes);
    pthread_mutex_unlock(&timings->lock);
    return copy;
}
