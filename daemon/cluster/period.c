#include "daemon/cluster/period.h"

#include "daemon/cluster/baseline.h"

/* GLib's number for 1970-01-01. Its day 1 is a Monday. */
constexpr int JULIAN_EPOCH = 719163;

int period_weekday(int32_t day)
{
    return (day + JULIAN_EPOCH - 1) % DAYS_PER_WEEK;
}

GDate period_date(int32_t day)
{
    GDate date;
    g_date_clear(&date, 1);
    g_date_set_julian(&date, (guint32)(day + JULIAN_EPOCH));
    return date;
}

static int32_t start_of(Period period, int32_t day)
{
    GDate date = period_date(day);
    return day - (period == PERIOD_WEEK ? period_weekday(day) : g_date_get_day(&date) - 1);
}

/* The index of the first day of each whole period, and then the index after the last. A part of a
 * week has another mix of weekdays than a whole one, which would look like change. */
static GArray *find_bounds(const ClusterInput *daily, Period period)
{
    GArray *bounds = g_array_new(false, false, sizeof(size_t));
    const int32_t *days = daily->days;
    for (size_t i = 0; i <= daily->day_count && daily->day_count > 0; i++) {
        int32_t before = i > 0 ? days[i - 1] : days[0] - 1;
        int32_t day = i < daily->day_count ? days[i] : before + 1;
        if (start_of(period, day) != start_of(period, before))
            g_array_append_val(bounds, i);
    }
    return bounds;
}

static uint32_t *fold(const uint32_t *rows, size_t row_count, size_t day_count,
                      const size_t *bounds, size_t period_count)
{
    uint32_t *folded = g_malloc_n(row_count, period_count * sizeof *folded);
    for (size_t row = 0; row < row_count; row++)
        for (size_t period = 0; period < period_count; period++) {
            uint64_t sum = 0;
            for (size_t day = bounds[period]; day < bounds[period + 1]; day++)
                sum += rows[row * day_count + day];
            folded[row * period_count + period] = (uint32_t)MIN(sum, UINT32_MAX);
        }
    return folded;
}

Clustering *period_cluster(const ClusterInput *daily, const ClusterOptions *options)
{
    if (options->period == PERIOD_DAY)
        return clustering_find(daily, options);

    g_autoptr(GArray) found = find_bounds(daily, (Period)options->period);
    const size_t *bounds = (const size_t *)found->data;
    size_t days = daily->day_count, periods = MAX(found->len, 1) - 1;
    g_autofree uint32_t *counts = fold(daily->counts, daily->path_count, days, bounds, periods);
    g_autofree uint32_t *group_sizes = fold(daily->group_sizes, 1, days, bounds, periods);
    ClusterInput folded = *daily;
    folded.day_count = periods;
    folded.counts = counts;
    folded.group_sizes = group_sizes;
    folded.days = nullptr;

    Clustering *clustering = clustering_find(&folded, options);
    g_free(clustering->baseline);
    clustering->baseline = baseline_find(daily);
    return clustering;
}
