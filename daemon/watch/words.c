#include "daemon/watch/words.h"

#include <math.h>

static char *subject_of(WatchScope scope, const char *name)
{
    static const char *const nouns[] = {
        [WATCH_SECTION] = "section", [WATCH_NAMED] = "watch", [WATCH_SOURCE] = "source"};
    return scope == WATCH_SITE ? g_strdup("The whole site")
                               : g_strdup_printf("The %s %s", nouns[scope], name);
}

static char *duration_of(Slot length)
{
    if (length < 2 * SLOTS_PER_HOUR)
        return g_strdup_printf("%d minutes", length * SLOT_SECONDS / 60);
    if (length < 2 * SLOTS_PER_DAY)
        return g_strdup_printf("%.2g hours", (double)length / SLOTS_PER_HOUR);
    return g_strdup_printf("%.0f days", (double)length / SLOTS_PER_DAY);
}

static char *clock_of(const Calendar *calendar, Slot slot)
{
    char day[DAY_TEXT_SIZE];
    int32_t minutes = calendar_clock_time(calendar, slot_time(slot)) / 60;
    return g_strdup_printf("%02d:%02d on %s", minutes / 60, minutes % 60,
                           day_format(calendar_day_of(calendar, slot_time(slot)), day));
}

static double score_of(const Verdict *verdict)
{
    if (verdict->kind == ALERT_RECOVERED)
        return 0;
    return verdict->kind == ALERT_ERRORS ? verdict->failures / verdict->sessions
                                         : 1 - verdict->sessions / verdict->usual_sessions;
}

/* What follows the subject. */
static char *predicate_of(const Verdict *verdict, WatchScope scope, const Moment *moment,
                          Slot since, const Calendar *calendar)
{
    g_autofree char *length = duration_of(verdict->length);
    g_autofree char *now = clock_of(calendar, moment->now);
    const char *days = moment->weekend ? "at weekends" : "on weekdays";
    if (verdict->kind == ALERT_DROPPED)
        return g_strdup_printf("is down %.0f%%: it had %.0f %s in the %s to %s, against a usual "
                               "%.0f at that time %s",
                               100 * score_of(verdict), verdict->sessions,
                               verdict->sessions == 1 ? "session" : "sessions", length, now,
                               verdict->usual_sessions, days);
    if (verdict->kind == ALERT_ERRORS)
        return g_strdup_printf("is failing: %.0f of %.0f sessions (%.0f%%) met a server error or a "
                               "page that has gone in the %s to %s, against a usual %.0f%%",
                               verdict->failures, verdict->sessions, 100 * score_of(verdict),
                               length, now, 100 * verdict->usual_failure_share);
    if (verdict->kind == ALERT_SOURCE_SILENT)
        return g_strdup_printf("has gone silent: no line came in the %s to %s, when it usually "
                               "logs at least %.0f visits %s",
                               length, now, floor(verdict->usual_sessions), days);
    g_autofree char *lasted = duration_of(moment->now - since);
    if (scope == WATCH_SOURCE)
        return g_strdup_printf("has lines again as of %s, %s after its alert", now, lasted);
    return g_strdup_printf("has recovered, %s after its alert: it had %.0f sessions, %.0f with an "
                           "error, in the %s to %s, against a usual %.0f",
                           lasted, verdict->sessions, verdict->failures, length, now,
                           verdict->usual_sessions);
}

Alert words_alert(const Verdict *verdict, WatchScope scope, const char *name, const Moment *moment,
                  Slot since, const Calendar *calendar)
{
    static const char *const headlines[] = {
        [ALERT_DROPPED] = "has lost sessions",
        [ALERT_ERRORS] = "is failing",
        [ALERT_RECOVERED] = "has recovered",
        [ALERT_SOURCE_SILENT] = "has gone silent",
    };
    g_autofree char *subject = subject_of(scope, name);
    g_autofree char *predicate = predicate_of(verdict, scope, moment, since, calendar);
    return (Alert){
        .time = slot_time(moment->now),
        .kind = verdict->kind,
        .scope = scope,
        .watch = g_strdup(name),
        .title = g_strdup_printf("%s %s", subject, headlines[verdict->kind]),
        .text = g_strdup_printf("%s %s.", subject, predicate),
        .score = score_of(verdict),
    };
}
