#include "daemon/watch/judge.h"

#include <math.h>

#include "daemon/watch/subjects.h"
#include "daemon/watch/words.h"

constexpr int HABIT_SLOTS = 7 * SLOTS_PER_DAY;

/* What the rest of the site must show at least, for trouble to be site-wide. */
constexpr int FEWEST_ELSEWHERE = 5;      /* sessions that are missing or failed */
constexpr double NOISE_ELSEWHERE = 2.5;  /* standard deviations of missing ones */
constexpr double ERRORS_ELSEWHERE = 0.1; /* the share that failed */

/* The judging of one moment. */
typedef struct {
    const Judge *judge;
    Moment moment;
    Subject *site; /* the first of the subjects */
    Subject *end;
    GArray *alerts;
} Sitting;

static void raise_alert(Sitting *sitting, Subject *subject, const Verdict *verdict)
{
    Alert alert = words_alert(verdict, subject->scope, subject->name, &sitting->moment,
                              subject->changed_at, sitting->judge->calendar);
    alert.replay = subject->open && subject->replay;
    g_array_append_val(sitting->alerts, alert);
    subject_note(subject, &alert);
}

/* After a recovery, the trouble is still within `over` for a while. */
static bool has_incident(const Sitting *sitting, const Subject *subject)
{
    return subject->open || sitting->moment.now - subject->changed_at < subject->limits.over;
}

/* A site's only source carries on the logs that were imported before it. */
static const Pulse *habit_of(const Sitting *sitting, const Subject *source)
{
    bool alone = source + 1 == sitting->end && source[-1].scope != WATCH_SOURCE;
    bool young = pulse_last_before(source->pulse, sitting->moment.now - HABIT_SLOTS) == SLOT_NONE;
    return alone && young ? sitting->moment.lines : source->pulse;
}

static bool can_be_missed(const Sitting *sitting, const Subject *source)
{
    const Judge *judge = sitting->judge;
    for (guint i = 0; sitting->moment.now < judge->senders_from && i < judge->streams->len; i++) {
        const LiveStream *stream = &g_array_index(judge->streams, LiveStream, i);
        if (stream->posted && g_str_equal(stream->source, source->name))
            return false;
    }
    return pulse_last_before(source->pulse, sitting->moment.now) >= judge->heard_from;
}

static void judge_source(Sitting *sitting, Subject *source)
{
    const Moment *moment = &sitting->moment;
    Verdict verdict = {.kind = ALERT_RECOVERED};
    if (source->open)
        verdict.found = pulse_last_before(source->pulse, moment->now) >= source->changed_at;
    else if (!has_incident(sitting, source) && can_be_missed(sitting, source))
        verdict = verdict_silent(moment, source->pulse, habit_of(sitting, source));
    if (verdict.found)
        raise_alert(sitting, source, &verdict);
}

static bool lines_are_missing(const Sitting *sitting, Slot over)
{
    for (const Subject *source = sitting->site; source < sitting->end; source++)
        if (source->scope == WATCH_SOURCE &&
            verdict_interrupted(&sitting->moment, source->pulse, habit_of(sitting, source), over))
            return true;
    return !moment_is_covered(&sitting->moment, over);
}

/* Ends the subject's incident, or finds its trouble. */
static void judge_pages(Sitting *sitting, Subject *subject)
{
    const Moment *moment = &sitting->moment;
    if (subject->open) {
        Verdict verdict =
            verdict_recovered(moment, subject->pulse, subject->limits, subject->changed_at);
        if (verdict.found)
            raise_alert(sitting, subject, &verdict);
    }
    if (has_incident(sitting, subject))
        return;
    subject->trouble = verdict_errors(moment, subject->pulse, subject->limits);
    if (subject->trouble.found)
        return;
    subject->trouble = verdict_dropped(moment, subject->pulse, subject->limits);
    if (subject->trouble.found && lines_are_missing(sitting, subject->limits.over))
        subject->trouble.found = false;
}

/* Sessions that are missing or failed, out of how many. */
typedef struct {
    double harmed, whole;
} Harm;

static Harm harm_to(const Sitting *sitting, const Pulse *pulse, AlertKind kind, Slot length)
{
    const Moment *moment = &sitting->moment;
    Reading sessions = moment_read(moment, pulse, MEASURE_SESSIONS, length);
    if (kind == ALERT_DROPPED)
        return (Harm){sessions.usual - sessions.seen, sessions.usual};
    Reading failures = moment_read(moment, pulse, MEASURE_FAILURES, length);
    return (Harm){failures.seen - failures.usual, sessions.seen};
}

/* Whether the rest of the site shares the trouble of the part that has most of it. Parts
 * whose trouble has been told are no part of the rest. */
static bool is_site_wide(const Sitting *sitting, AlertKind kind)
{
    Activity *activity = sitting->judge->activity;
    Slot lately = (sitting->site->limits.over + 1) / 2;
    Harm rest = harm_to(sitting, activity->sections, kind, lately), worst = {0, 0};
    for (const Subject *subject = sitting->site + 1; subject < sitting->end; subject++) {
        if (subject->scope == WATCH_SOURCE)
            continue;
        Harm harm = harm_to(sitting, subject->pulse, kind, lately);
        if (has_incident(sitting, subject))
            rest = (Harm){rest.harmed - harm.harmed, rest.whole - harm.whole};
        else if (harm.harmed > worst.harmed)
            worst = harm;
    }
    rest = (Harm){rest.harmed - worst.harmed, rest.whole - worst.whole};
    double least =
        kind == ALERT_DROPPED
            ? fmax(sitting->site->limits.drop * rest.whole,
                   NOISE_ELSEWHERE * sqrt(fmax(rest.whole, 0)))
            : fmax(worst.harmed / fmax(worst.whole, 1) / 2, ERRORS_ELSEWHERE) * rest.whole;
    return rest.harmed >= fmax(least, FEWEST_ELSEWHERE);
}

/* Whether what the site shows may be this part's incident, which has been told. */
static bool accounts_for(const Sitting *sitting, const Subject *part, AlertKind kind)
{
    return part->scope != WATCH_SOURCE && has_incident(sitting, part) &&
           (!part->open || harm_to(sitting, part->pulse, kind, sitting->site->limits.over).harmed >=
                               FEWEST_ELSEWHERE);
}

/* Site-wide trouble is the site's to tell, which it will within moments. Any other is told by the
 * parts that have it, and by the site only if none does. */
static void tell_trouble(Sitting *sitting, AlertKind kind)
{
    Subject *site = sitting->site;
    bool found = false, in_part = false;
    for (const Subject *subject = site; subject < sitting->end; subject++) {
        bool troubled = subject->trouble.found && subject->trouble.kind == kind;
        found |= troubled;
        in_part |= subject != site && (troubled || accounts_for(sitting, subject, kind));
    }
    if (!found || has_incident(sitting, site))
        return;
    bool site_wide = is_site_wide(sitting, kind);
    for (Subject *subject = site; subject < sitting->end; subject++) {
        bool its_turn = subject == site ? site_wide || !in_part : !site_wide;
        if (its_turn && subject->trouble.found && subject->trouble.kind == kind)
            raise_alert(sitting, subject, &subject->trouble);
    }
}

static void judge_moment(Sitting *sitting)
{
    for (Subject *subject = sitting->site; subject < sitting->end; subject++) {
        subject->trouble = (Verdict){};
        if (subject->scope == WATCH_SOURCE)
            judge_source(sitting, subject);
        else
            judge_pages(sitting, subject);
    }
    tell_trouble(sitting, ALERT_ERRORS);
    tell_trouble(sitting, ALERT_DROPPED);
}

void judge_moments(const Judge *judge, Slot first, Slot last, GArray *alerts)
{
    for (Slot now = first; now <= last;) {
        Day day = calendar_day_of(judge->calendar, slot_time(now));
        Slot start = slot_of(calendar_day_start(judge->calendar, day));
        Slot end = MAX(now + 1, slot_of(calendar_day_start(judge->calendar, day + 1)));
        g_autoptr(GArray) subjects = subjects_list(judge->activity, judge->streams, alerts, start);
        Subject *site = &g_array_index(subjects, Subject, 0);
        for (; now < end && now <= last; now++)
            judge_moment(&(Sitting){judge, moment_at(now, judge->calendar, judge->activity->lines),
                                    site, site + subjects->len, alerts});
    }
}
