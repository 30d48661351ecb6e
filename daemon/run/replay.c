#include "daemon/run/replay.h"

#include "store/runs.h"

/* Each of these last days gets its drift, so the day before them gets a run too. */
constexpr int RECENT_DAYS = 14;

/* The recent days, and all that were missed since the run before them, within the window. */
static GArray *days_to_keep_up(Store *store, const HistoryState *state, const char *digest,
                               GError **error)
{
    Day first = state->last_day - RECENT_DAYS;
    g_auto(Run) before = {};
    if (!store_load_run_as_of(store, digest, first - 1, &before, error))
        return nullptr;
    if (before.id)
        first = MIN(first, MAX(before.day + 1, state->first_day));
    return store_load_observed_days(store, first, state->last_day, error);
}

/* Whether the day has a run that was compared with the run that now precedes it. */
static bool check_linked(Store *store, const char *digest, Day day, bool *linked, GError **error)
{
    g_auto(Run) run = {};
    g_auto(Run) before = {};
    if (!store_load_run_as_of(store, digest, day, &run, error) ||
        !store_load_run_as_of(store, digest, day - 1, &before, error))
        return false;
    *linked = run.id && run.day == day && run.compared_with == before.id;
    return true;
}

GArray *replay_plan(Store *store, const HistoryState *state, const char *digest,
                    const JobRequest *request, GError **error)
{
    if (!state->has_window || !state->window_finished || !(request->since || request->catch_up))
        return g_array_new(false, false, sizeof(DayTotals));
    if (request->since)
        return store_load_observed_days(store, *request->since, state->last_day, error);

    g_autoptr(GArray) days = days_to_keep_up(store, state, digest, error);
    for (bool linked = true; days && days->len > 0 && linked;) {
        if (!check_linked(store, digest, g_array_index(days, DayTotals, 0).day, &linked, error))
            return nullptr;
        if (linked)
            g_array_remove_index(days, 0);
    }
    return g_steal_pointer(&days);
}
