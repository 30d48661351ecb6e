/* Everything is worked out in memory and published at once, so readers never see days that
 * disagree with the paths or the settings, and a crash leaves the roll-up before. */
#include "daemon/rollup.h"

#include "daemon/history/tracked.h"
#include "daemon/math/parallel.h"
#include "daemon/rollup_days.h"
#include "store/blocks.h"
#include "store/counts.h"
#include "store/forget.h"
#include "store/history.h"
#include "store/remembered.h"
#include "store/tallies.h"

typedef struct {
    Store *store;
    const Settings *settings;
    bool from_scratch; /* a setting has changed: only frozen days are kept */
    Frozen frozen;
    HistoryState state;
    PathSet *counted; /* the paths as they are stored; nullptr from scratch */
    GArray *rebuilt;  /* RebuiltDay */
    GArray *observed; /* the DayTotals of all days with sessions, as they will be */
    History *window;  /* nullptr when the tracked paths stay as they are */
    GBytes **counts;  /* per observed day; nullptr where the stored counts stay */
} Rollup;

static void rollup_clear(Rollup *rollup)
{
    for (guint i = 0; rollup->counts && i < rollup->observed->len; i++)
        g_bytes_unref(rollup->counts[i]);
    g_free(rollup->counts);
    history_free(rollup->window);
    path_set_free(rollup->counted);
    g_clear_pointer(&rollup->observed, g_array_unref);
    g_clear_pointer(&rollup->rebuilt, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rollup, rollup_clear)

static const RebuiltDay *find_rebuilt(const Rollup *rollup, Day day)
{
    return rollup->rebuilt ? rollup_find_day(rollup->rebuilt, day) : nullptr;
}

static Sequences *load_sequences(void *context, Day day, GError **error)
{
    const Rollup *rollup = context;
    const RebuiltDay *rebuilt = find_rebuilt(rollup, day);
    return rebuilt ? sequences_decode(rebuilt->sequences, error)
                   : store_load_sequences(rollup->store, day, error);
}

static bool has_changed(void *rollup, Day day)
{
    return find_rebuilt(rollup, day) != nullptr;
}

static bool load_counts(void *context, Day day, uint32_t *counts, GError **error)
{
    const Rollup *rollup = context;
    return store_load_day_counts(rollup->store, day, rollup->counted->count, counts, error);
}

/* The days as they will be: those that were rebuilt, and the others as they are stored. */
static SequenceSource source_of(Rollup *rollup)
{
    return (SequenceSource){load_sequences, rollup, rollup->counted, has_changed, load_counts};
}

static int compare_days(const void *a, const void *b)
{
    return ((const DayTotals *)a)->day - ((const DayTotals *)b)->day;
}

static bool list_observed_days(Rollup *rollup, GError **error)
{
    g_autoptr(GArray) stored = store_load_observed_days(rollup->store, DAY_MIN, DAY_MAX, error);
    if (!stored)
        return false;
    rollup->observed = g_array_new(false, false, sizeof(DayTotals));
    for (guint i = 0; i < stored->len; i++) {
        DayTotals totals = g_array_index(stored, DayTotals, i);
        if (rollup->from_scratch ? totals.day <= rollup->frozen.last_day
                                 : !rollup_find_day(rollup->rebuilt, totals.day))
            g_array_append_val(rollup->observed, totals);
    }
    for (guint i = 0; i < rollup->rebuilt->len; i++)
        if (g_array_index(rollup->rebuilt, RebuiltDay, i).sequences)
            g_array_append_val(rollup->observed,
                               g_array_index(rollup->rebuilt, RebuiltDay, i).totals);
    g_array_sort(rollup->observed, compare_days);
    rollup->counts = g_new0(GBytes *, rollup->observed->len + 1);
    return true;
}

/* How many of the observed days lie before `day`. */
static size_t days_before(const Rollup *rollup, Day day)
{
    size_t count = rollup->observed->len;
    while (count > 0 && g_array_index(rollup->observed, DayTotals, count - 1).day >= day)
        count--;
    return count;
}

/* Moves the window to the newest finished day, or to today while there is none. Tells whether
 * the tracked paths must be chosen again. */
static bool move_window(Rollup *rollup, Day today)
{
    HistoryState *state = &rollup->state, before = *state;
    size_t finished = days_before(rollup, today);
    size_t usable = finished > 0 ? finished : days_before(rollup, today + 1);
    state->has_window = usable > 0;
    state->window_finished = finished > 0;
    state->last_day = usable > 0 ? g_array_index(rollup->observed, DayTotals, usable - 1).day : 0;
    state->first_day = history_window_start(&rollup->settings->history, state->last_day);
    bool past_changed = rollup->rebuilt->len > 0 &&
                        g_array_index(rollup->rebuilt, RebuiltDay, 0).totals.day <= state->last_day;
    return rollup->from_scratch || past_changed || state->has_window != before.has_window ||
           state->window_finished != before.window_finished || state->last_day != before.last_day;
}

typedef struct {
    Rollup *rollup;
    size_t path_count;
    const size_t *places; /* of each day that is counted, among the observed days */
} Counting;

static void keep_counts(size_t day_index, [[maybe_unused]] unsigned worker, const uint32_t *counts,
                        void *context)
{
    const Counting *counting = context;
    counting->rollup->counts[counting->places[day_index]] =
        counts_encode(counts, counting->path_count);
}

/* Counts `paths` on the days that lack their counts. */
static bool count_remaining_days(Rollup *rollup, const PathSet *paths, GError **error)
{
    g_autofree size_t *places = g_new(size_t, rollup->observed->len);
    g_autofree DayTotals *days = g_new(DayTotals, rollup->observed->len);
    size_t count = 0;
    for (size_t i = 0; i < rollup->observed->len; i++) {
        DayTotals totals = g_array_index(rollup->observed, DayTotals, i);
        if (!rollup->counts[i] &&
            (rollup->window || rollup_find_day(rollup->rebuilt, totals.day))) {
            places[count] = i;
            days[count++] = totals;
        }
    }
    SequenceSource source = source_of(rollup);
    return tracked_count(paths, &source, days, count, keep_counts,
                         &(Counting){rollup, paths->count, places}, error);
}

static void encode_window_day(size_t day, [[maybe_unused]] unsigned worker, void *context)
{
    Rollup *rollup = context;
    const History *window = rollup->window;
    g_autofree uint32_t *counts = g_new(uint32_t, window->paths->count);
    for (size_t path = 0; path < window->paths->count; path++)
        counts[path] = window->counts[path * window->day_count + day];
    rollup->counts[days_before(rollup, window->days[day])] =
        counts_encode(counts, window->paths->count);
}

static bool choose_paths(Rollup *rollup, GError **error)
{
    HistoryState *state = &rollup->state;
    size_t first = days_before(rollup, state->first_day);
    size_t count = state->has_window ? days_before(rollup, state->last_day + 1) - first : 0;
    const DayTotals *days = count ? &g_array_index(rollup->observed, DayTotals, first) : nullptr;
    SequenceSource source = source_of(rollup);
    rollup->window =
        tracked_history(&rollup->settings->history, &source, days, count, state->last_day, error);
    if (!rollup->window)
        return false;
    state->version++;
    state->path_count = (int64_t)rollup->window->paths->count;
    state->paths_left_out = rollup->window->paths->left_out;
    parallel_for(count, encode_window_day, rollup);
    return count_remaining_days(rollup, rollup->window->paths, error);
}

static bool replace_day(Store *store, const RebuiltDay *rebuilt, GError **error)
{
    Day day = rebuilt->totals.day;
    bool ok = store_delete_days(store, day, day, error) &&
              (rebuilt->totals.hits == 0 ||
               store_add_day(store, &rebuilt->totals, rebuilt->sequences, error));
    for (Summary i = 0; ok && i < SUMMARY_COUNT; i++)
        ok = !rebuilt->summaries[i] ||
             store_add_tally(store, summary_name(i), day, rebuilt->summaries[i], error);
    return ok;
}

static bool save_days(const Rollup *rollup, GError **error)
{
    if (rollup->from_scratch &&
        !store_delete_days(rollup->store, rollup->frozen.last_day + 1, DAY_MAX, error))
        return false;
    for (guint i = 0; i < rollup->rebuilt->len; i++)
        if (!replace_day(rollup->store, &g_array_index(rollup->rebuilt, RebuiltDay, i), error))
            return false;
    for (guint i = 0; i < rollup->observed->len; i++)
        if (rollup->counts[i] &&
            !store_save_counts(rollup->store, g_array_index(rollup->observed, DayTotals, i).day,
                               rollup->counts[i], error))
            return false;
    return true;
}

static bool publish(Store *store, void *context, GError **error)
{
    const Rollup *rollup = context;
    g_autoptr(GHashTable) settings = settings_to_remember(rollup->settings);
    return save_days(rollup, error) &&
           (!rollup->window || store_save_paths(store, rollup->window->paths, error)) &&
           (!rollup->from_scratch || store_save_settings(store, settings, error)) &&
           store_save_history_state(store, &rollup->state, error);
}

static bool derive(Store *writer, const Settings *settings, int64_t now, const atomic_bool *stop,
                   GError **error)
{
    g_auto(Rollup) rollup = {.store = writer, .settings = settings};
    g_autoptr(GHashTable) stored = store_load_settings(writer, error);
    int64_t newest;
    if (!stored || !store_history_state(writer, &rollup.state, error) ||
        !store_load_frozen(writer, &rollup.frozen, error) ||
        !store_newest_block(writer, &newest, error))
        return false;
    rollup.from_scratch = settings_first_change(settings, stored) != nullptr;
    int64_t after = rollup.from_scratch ? 0 : rollup.state.rolled_through;
    rollup.rebuilt = rollup_rebuild_days(writer, &settings->history, after, newest, stop, error);
    if (!rollup.rebuilt || !list_observed_days(&rollup, error))
        return false;

    bool choose = move_window(&rollup, calendar_day_of(settings->history.calendar, now));
    if ((stop && *stop) || (!choose && rollup.rebuilt->len == 0))
        return true;
    if (!rollup.from_scratch && !(rollup.counted = store_load_paths(writer, error)))
        return false;
    rollup.state.rolled_through = newest;
    rollup.state.rolled_at = now;
    return (choose ? choose_paths(&rollup, error)
                   : count_remaining_days(&rollup, rollup.counted, error)) &&
           store_write(writer, STORE_LAZY, publish, &rollup, error);
}

static bool freeze(Store *store, void *frozen, GError **error)
{
    HistoryState state;
    return store_history_state(store, &state, error) &&
           store_freeze(store, frozen, state.rolled_through, error);
}

/* Only days with hits count, and none in the future, so neither an old log nor a wrong clock
 * empties the database. */
static bool prune(Store *writer, const HistoryOptions *options, int64_t now, GError **error)
{
    Frozen frozen;
    if (!store_load_frozen(writer, &frozen, error))
        return false;
    g_autoptr(GArray) days = store_load_days(writer, frozen.last_day + 1,
                                             calendar_day_of(options->calendar, now) - 1, error);
    if (!days || days->len <= options->keep_hits)
        return days != nullptr;
    frozen.last_day = g_array_index(days, DayTotals, days->len - options->keep_hits - 1).day;
    frozen.kept_from = calendar_day_start(options->calendar, frozen.last_day + 1);
    return store_write(writer, STORE_LAZY, freeze, &frozen, error);
}

bool rollup_run(Store *writer, const Settings *settings, int64_t now, const atomic_bool *stop,
                GError **error)
{
    /* A roll-up that was stopped may have left days that other settings derived. */
    return derive(writer, settings, now, stop, error) &&
           (settings->history.keep_hits == 0 || (stop && *stop) ||
            prune(writer, &settings->history, now, error));
}

History *rollup_history_as_of(Store *store, const HistoryOptions *options, Day day, GError **error)
{
    HistoryState state;
    if (!store_history_state(store, &state, error))
        return nullptr;
    Day first = history_window_start(options, day);
    if (state.has_window && state.first_day == first && state.last_day == day)
        return store_load_history(store, first, day, error);
    g_autoptr(GArray) days = store_load_observed_days(store, first, day, error);
    g_auto(Rollup) stored = {.store = store,
                             .counted = days ? store_load_paths(store, error) : nullptr};
    SequenceSource source = source_of(&stored);
    return stored.counted ? tracked_history(options, &source, (const DayTotals *)days->data,
                                            days->len, day, error)
                          : nullptr;
}
