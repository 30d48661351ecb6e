#include "daemon/run/drift_cause.h"

#include <math.h>

#include "daemon/history/errors.h"
#include "daemon/history/explain.h"
#include "daemon/history/referrers.h"
#include "store/blocks.h"

constexpr int WEEK = 7;

/* The store's writer waits meanwhile. A bound on time would make the text depend on the machine. */
constexpr int MOST_HITS = 4000000;

/* A cause holds over this share of the change, and that is this much more than its share of the
 * sessions before: the commonest browser brings most of any change. */
constexpr double MOST = 0.5;
constexpr double LEAST_EXCESS = 0.25;

/* With fewer sessions before, their shares mean nothing, and only another site can stand out. */
constexpr int FEW_SESSIONS = 20;

/* In standard deviations of a count. */
constexpr int LEAST_CHANGE = 3;

/* The cluster's sessions. */
typedef struct {
    double before, change;
} Whole;

static Whole sum_whole(const GArray *factors)
{
    Whole whole = {};
    for (guint i = 0; i < factors->len; i++) {
        const Factor *factor = &g_array_index(factors, Factor, i);
        if (factor->dimension == DIMENSION_ASSETS) {
            whole.before += factor->before;
            whole.change += factor->after - factor->before;
        }
    }
    return whole;
}

static bool stands_out(const Factor *factor, Whole whole)
{
    double share = (factor->after - factor->before) / whole.change;
    /* An error that comes takes sessions away, and one that goes gives them back. */
    if (factor->dimension == DIMENSION_STATUS)
        return g_ascii_strtoll(factor->value, nullptr, 10) >= FIRST_ERROR_STATUS && -share > MOST;
    if (whole.before < FEW_SESSIONS)
        return factor->dimension == DIMENSION_REFERRER && *factor->value != '(' && share > MOST;
    return share > MOST && share - factor->before / whole.before >= LEAST_EXCESS;
}

/* A link's visitors also share a page, and often a browser, so the deeper cause goes first. */
static const Factor *find_cause(const GArray *factors, int direction)
{
    static const Dimension ORDER[] = {DIMENSION_STATUS, DIMENSION_REFERRER, DIMENSION_ASSETS,
                                      DIMENSION_ENTRY, DIMENSION_AGENT};
    Whole whole = sum_whole(factors);
    if (direction * whole.change <= LEAST_CHANGE * sqrt(2 * whole.before + whole.change))
        return nullptr;
    for (size_t rank = 0; rank < G_N_ELEMENTS(ORDER); rank++) {
        for (guint i = 0; i < factors->len; i++) {
            const Factor *factor = &g_array_index(factors, Factor, i);
            if (factor->dimension == ORDER[rank] && stands_out(factor, whole))
                return factor;
        }
    }
    return nullptr;
}

static char *describe(const Factor *cause)
{
    const char *value = cause->value;
    switch (cause->dimension) {
    case DIMENSION_STATUS:
        return g_strdup_printf("%s answers with status %s",
                               cause->after > cause->before ? "more" : "fewer", value);
    case DIMENSION_ENTRY:
        return g_strdup_printf("sessions that began at %s", value);
    case DIMENSION_AGENT:
        return g_strdup_printf("sessions with the browser %s", value);
    case DIMENSION_ASSETS:
        return g_strdup_printf("sessions that loaded %sassets",
                               g_str_equal(value, ASSETS_LOADED) ? "" : "no ");
    default:
        if (g_str_equal(value, REFERRER_NONE))
            return g_strdup("sessions with no referrer");
        return g_utf8_make_valid(g_str_equal(value, REFERRER_OWN) ? "the site itself" : value, -1);
    }
}

/* Leaves `day`, and the last day that lies a week or more before it, or else the oldest. */
static bool keep_two_days(GArray *days, Day day)
{
    if (days->len < 2)
        return false;
    guint earlier = days->len - 2;
    while (earlier > 0 && g_array_index(days, DayTotals, earlier).day > day - WEEK)
        earlier--;
    g_array_remove_range(days, earlier + 1, days->len - earlier - 2);
    g_array_remove_range(days, 0, earlier);
    return g_array_index(days, DayTotals, 0).hits + g_array_index(days, DayTotals, 1).hits <=
           MOST_HITS;
}

bool drift_cause_append(Event *event, Store *store, const HistoryOptions *options,
                        const ClusterRecord *record, Day day, int direction, GError **error)
{
    HistoryState state;
    g_autoptr(GArray) days = store_load_observed_days(store, day - 2 * WEEK, day, error);
    if (!days || !store_history_state(store, &state, error))
        return false;
    if (!keep_two_days(days, day))
        return true;
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    g_ptr_array_add(members, record->members);
    g_autoptr(ClusterPaths) paths = cluster_paths_new(members);
    SessionScan scan = {store_block_source(store, state.rolled_through), options, days, nullptr};
    g_autoptr(GArray) factors =
        explain(&scan, &(ExplainQuestion){.cluster = paths, .first_day = day}, error);
    const Factor *cause = factors ? find_cause(factors, direction) : nullptr;
    if (cause) {
        g_autofree char *words = describe(cause), *text = event->text;
        event->text = g_strdup_printf("%s The %s came mostly from %s.", text,
                                      direction > 0 ? "rise" : "fall", words);
    }
    return factors != nullptr;
}
