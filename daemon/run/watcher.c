#include "daemon/run/watcher.h"

#include "daemon/history/sessions.h"
#include "daemon/watch/judge.h"
#include "daemon/watch/moment.h"
#include "store/blocks.h"
#include "store/history.h"

constexpr int LONGEST_CATCH_UP = LOOK_BACK_DAYS * SLOTS_PER_DAY;
constexpr int SENDERS_GRACE = 2; /* slots after a start, in which senders deliver their backlog */

struct Watcher {
    Store *writer;
    const Settings *settings;
    const atomic_bool *stop; /* may be nullptr */
    Slot started;            /* the moment of its first check; 0 before that */

    Activity *activity; /* holds these days, as of this block */
    Day first_day, last_day;
    int64_t through;
};

/* What one check or replay has to store. */
typedef struct {
    GArray *alerts;
    guint first_new;
    TimeRange watched;
    int64_t replayed_from;
} Findings;

Watcher *watcher_new(Store *writer, const Settings *settings, const atomic_bool *stop)
{
    Watcher *watcher = g_new(Watcher, 1);
    *watcher = (Watcher){.writer = writer, .settings = settings, .stop = stop};
    return watcher;
}

void watcher_free(Watcher *watcher)
{
    g_clear_pointer(&watcher->activity, activity_free);
    g_free(watcher);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Watcher, watcher_free)

static bool is_stopping(const Watcher *watcher)
{
    return watcher->stop && *watcher->stop;
}

static const char *source_of(const GArray *streams, int64_t id)
{
    for (guint i = 0; i < streams->len; i++)
        if (g_array_index(streams, LiveStream, i).id == id)
            return g_array_index(streams, LiveStream, i).source;
    return nullptr;
}

static bool add_day(Watcher *watcher, SessionReader *reader, Day day, const GArray *streams,
                    GError **error)
{
    TimeRange range = session_reader_day_range(reader, day);
    g_autoptr(GArray) blocks = store_load_blocks(watcher->writer, range, INT64_MAX, error);
    if (!blocks ||
        !session_reader_read(reader, day, blocks, activity_add_session, watcher->activity, error))
        return false;
    for (guint i = 0; i < blocks->len; i++) {
        const StoredBlock *stored = &g_array_index(blocks, StoredBlock, i);
        g_autoptr(Block) block = block_decode(stored->data, error);
        if (!block)
            return false;
        activity_add_block(watcher->activity, block, range, source_of(streams, stored->stream));
    }
    activity_settle(watcher->activity);
    return true;
}

/* Takes the days that new blocks touch out of the activity. */
static bool drop_stale_days(Watcher *watcher, GError **error)
{
    const Calendar *calendar = watcher->settings->history.calendar;
    int64_t newest;
    if (!store_newest_block(watcher->writer, &newest, error))
        return false;
    g_autoptr(GArray) ranges = store_block_ranges(watcher->writer, watcher->through, newest, error);
    if (!ranges)
        return false;
    for (guint i = 0; i < ranges->len; i++) {
        TimeRange range = g_array_index(ranges, TimeRange, i);
        Day stale = MAX(calendar_day_of(calendar, range.first), watcher->first_day);
        if (calendar_day_of(calendar, range.last) >= watcher->first_day)
            watcher->last_day = MIN(watcher->last_day, stale - 1);
    }
    watcher->through = newest;
    activity_cut(watcher->activity, slot_of(calendar_day_start(calendar, watcher->last_day + 1)));
    return true;
}

/* Brings in what is needed to judge from `first` to `last`. Starting afresh each day is what lets
 * old days and pages go. */
static bool load(Watcher *watcher, Slot first, Slot last, const GArray *streams, GError **error)
{
    const HistoryOptions *history = &watcher->settings->history;
    Day first_day = calendar_day_of(history->calendar, slot_time(first)) - LOOK_BACK_DAYS - 1;
    if (!watcher->activity || first_day != watcher->first_day) {
        g_clear_pointer(&watcher->activity, activity_free);
        watcher->activity = activity_new(watcher->settings->watches);
        watcher->first_day = first_day;
        watcher->last_day = first_day - 1;
    }
    if (!drop_stale_days(watcher, error))
        return false;
    g_autoptr(SessionReader) reader = session_reader_new(history);
    Day last_day = calendar_day_of(history->calendar, slot_time(last));
    for (; watcher->last_day < last_day && !is_stopping(watcher); watcher->last_day++)
        if (!add_day(watcher, reader, watcher->last_day + 1, streams, error))
            return false;
    return true;
}

static Judge judge_of(const Watcher *watcher, const GArray *streams)
{
    return (Judge){.activity = watcher->activity,
                   .calendar = watcher->settings->history.calendar,
                   .streams = streams};
}

static bool save_check(Store *writer, void *context, GError **error)
{
    const Findings *findings = context;
    for (guint i = findings->first_new; i < findings->alerts->len; i++)
        if (!store_add_alert(writer, &g_array_index(findings->alerts, Alert, i), error))
            return false;
    return store_save_watched(writer, findings->watched, error);
}

/* An incident that came and went while no daemon ran is no news. */
static void mark_bygones(const Findings *findings)
{
    Alert *alerts = (Alert *)findings->alerts->data;
    for (guint end = findings->first_new; end < findings->alerts->len; end++)
        for (guint i = findings->first_new; alerts[end].kind == ALERT_RECOVERED && i < end; i++)
            if (alerts[i].kind != ALERT_RECOVERED && alerts[i].scope == alerts[end].scope &&
                g_str_equal(alerts[i].watch, alerts[end].watch))
                alerts[i].replay = alerts[end].replay = true;
}

bool watcher_check(Watcher *watcher, int64_t now, GError **error)
{
    Store *writer = watcher->writer;
    Slot last = slot_of(now);
    TimeRange watched;
    if (!store_load_watched(writer, &watched, error))
        return false;
    /* The second case is a clock that had been far ahead. */
    if (!watched.last || watched.last > now + SECONDS_PER_DAY)
        watched = (TimeRange){slot_time(last), slot_time(last - 1)};
    Slot first = MAX(slot_of(watched.last) + 1, last - LONGEST_CATCH_UP);
    if (!watcher->started)
        watcher->started = last;
    if (first > last)
        return true;

    g_autoptr(GArray) streams = store_load_live_streams(writer, error);
    g_autoptr(GArray) alerts = streams ? store_load_last_alerts(writer, now, error) : nullptr;
    if (!alerts || !load(watcher, first, last, streams, error))
        return false;
    if (is_stopping(watcher))
        return true;
    Findings findings = {alerts, alerts->len, {watched.first, slot_time(last)}, 0};
    Judge judge = judge_of(watcher, streams);
    judge.heard_from = slot_of(watched.first) - SLOTS_PER_HOUR;
    judge.senders_from = watcher->started + SENDERS_GRACE;
    judge_moments(&judge, first, last, alerts);
    if (watcher->started == last)
        mark_bygones(&findings);
    return store_write(writer, STORE_LAZY, save_check, &findings, error);
}

static bool save_replay(Store *writer, void *context, GError **error)
{
    const Findings *findings = context;
    if (!store_delete_replayed_alerts(writer, findings->replayed_from, error))
        return false;
    for (guint i = findings->first_new; i < findings->alerts->len; i++) {
        Alert *alert = &g_array_index(findings->alerts, Alert, i);
        alert->replay = true;
        bool watched =
            alert->time >= findings->watched.first && alert->time <= findings->watched.last;
        if (!watched && !store_add_alert(writer, alert, error))
            return false;
    }
    return true;
}

static bool replay_moments(Watcher *watcher, Slot first, Slot last, GArray *alerts, GError **error)
{
    g_autoptr(GArray) streams = store_load_live_streams(watcher->writer, error);
    Findings findings = {alerts, alerts->len, .replayed_from = slot_time(first)};
    if (!streams || !store_load_watched(watcher->writer, &findings.watched, error) ||
        !load(watcher, first, last, streams, error))
        return false;
    Slot last_line = pulse_last_before(watcher->activity->lines, last);
    Judge judge = judge_of(watcher, streams);
    judge_moments(&judge, first, last_line + 1, alerts);
    if (!store_write(watcher->writer, STORE_LAZY, save_replay, &findings, error))
        return false;
    if (findings.first_new > 0)
        g_array_remove_range(alerts, 0, findings.first_new);
    return true;
}

GArray *watcher_replay(Store *writer, const Settings *settings, Day since, int64_t now,
                       GError **error)
{
    const Calendar *calendar = settings->history.calendar;
    g_autoptr(GArray) days = store_load_days(writer, since, calendar_day_of(calendar, now), error);
    if (!days || days->len == 0)
        return days ? alerts_new() : nullptr;
    int64_t start = calendar_day_start(calendar, g_array_index(days, DayTotals, 0).day);
    int64_t end =
        calendar_day_start(calendar, g_array_index(days, DayTotals, days->len - 1).day + 1);
    g_autoptr(Watcher) watcher = watcher_new(writer, settings, nullptr);
    g_autoptr(GArray) alerts = store_load_last_alerts(writer, start - 1, error);
    if (!alerts || !replay_moments(watcher, slot_of(start), slot_of(MIN(end, now)), alerts, error))
        return nullptr;
    return g_steal_pointer(&alerts);
}
