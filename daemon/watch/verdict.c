#include "daemon/watch/verdict.h"

#include <math.h>

/* In standard deviations of counting noise. A site makes some 100,000 tests a month. */
constexpr double BEYOND_CHANCE = 5.0;
constexpr double BEYOND_A_DIP =
    3.5; /* below half the usual, or the watch's limit if that is higher */
constexpr double BEYOND_THE_LIMIT = 2.0;

constexpr double ERROR_RISE = 0.1; /* of the share of sessions that fail */
constexpr double LEAST_ERROR_RATE =
    0.02; /* is assumed, since a few like days cannot show that it is less */
constexpr int FEWEST_FAILURES = 5;
constexpr int SESSIONS_TO_RECOVER = 25;

constexpr int SHORTEST_SILENCE = 3; /* slots */
constexpr int VISITS_IN_SILENCE = 20;
constexpr int VISITS_IN_PAUSE = 5;
constexpr double LEAST_SOURCE_SHARE = 0.1;

/* How far a Poisson count lies above its mean: the signed root of the deviance. */
static double deviations(double count, double mean)
{
    if (mean <= 0)
        return 0;
    double deviance = 2 * ((count > 0 ? count * log(count / mean) : 0) - count + mean);
    return copysign(sqrt(fmax(deviance, 0)), count - mean);
}

static Verdict figures(const Moment *moment, const Pulse *pulse, AlertKind kind, Slot length)
{
    Reading reading = moment_read(moment, pulse, MEASURE_SESSIONS, length);
    double failures = pulse_sum(pulse, MEASURE_FAILURES, moment->now, length);
    return (Verdict){
        .kind = kind,
        .length = length,
        .sessions = fmax(reading.seen, failures),
        .usual_sessions = reading.usual,
        .failures = failures,
        /* The whole day steadies a quiet hour, and the hour knows of a nightly restart. */
        .usual_failure_share = fmax(moment_usual_failures(moment, pulse, length),
                                    moment_usual_failures(moment, pulse, SLOTS_PER_DAY)),
    };
}

static double failure_limit(double usual_share)
{
    return fmin(fmax(2 * usual_share, usual_share + ERROR_RISE), (1 + usual_share) / 2);
}

Verdict verdict_errors(const Moment *moment, const Pulse *pulse, Limits limits)
{
    if (pulse_sum(pulse, MEASURE_FAILURES, moment->now, limits.over) < FEWEST_FAILURES)
        return (Verdict){};
    Verdict verdict = figures(moment, pulse, ALERT_ERRORS, limits.over);
    double usual = verdict.usual_failure_share;
    verdict.found = verdict.failures >= failure_limit(usual) * verdict.sessions &&
                    deviations(verdict.failures,
                               fmax(usual, LEAST_ERROR_RATE) * verdict.sessions) >= BEYOND_CHANCE;
    return verdict;
}

static bool is_surely_low(Reading reading, double kept)
{
    return deviations(reading.seen, reading.low) <= -BEYOND_CHANCE &&
           deviations(reading.seen, fmax(kept, 0.5) * reading.usual) <= -BEYOND_A_DIP &&
           deviations(reading.seen, kept * reading.usual) <= -BEYOND_THE_LIMIT;
}

/* The whole of `over` must be below the limit. The proof may come from its later part, which the
 * sessions from before an outage do not water down. */
Verdict verdict_dropped(const Moment *moment, const Pulse *pulse, Limits limits)
{
    double kept = fmax(1 - limits.drop, 0.01);
    Reading whole = moment_read(moment, pulse, MEASURE_SESSIONS, limits.over);
    if (whole.seen >= kept * whole.usual)
        return (Verdict){};
    Verdict verdict = figures(moment, pulse, ALERT_DROPPED, limits.over);
    for (Slot sixths = 6; sixths >= 3 && !verdict.found; sixths--) {
        Slot length = (limits.over * sixths + 5) / 6;
        verdict.found = is_surely_low(moment_read(moment, pulse, MEASURE_SESSIONS, length), kept);
    }
    return verdict;
}

/* It takes sessions that went well, so neither the night nor a habit of failing ends an incident.
 * The limits are halfway back from those that raise one. */
Verdict verdict_recovered(const Moment *moment, const Pulse *pulse, Limits limits, Slot since)
{
    Slot length = (limits.over + 1) / 2, longest = MIN(moment->now - since, SLOTS_PER_DAY);
    while (length <= longest &&
           pulse_sum(pulse, MEASURE_SESSIONS, moment->now, length) < SESSIONS_TO_RECOVER)
        length++;
    if (length > longest)
        return (Verdict){};
    Verdict verdict = figures(moment, pulse, ALERT_RECOVERED, length);
    double usual = fmin(verdict.usual_failure_share, 0.25);
    verdict.found = verdict.usual_sessions > 0 &&
                    verdict.sessions >= (1 - limits.drop / 2) * verdict.usual_sessions &&
                    verdict.failures <= (usual + failure_limit(usual)) / 2 * verdict.sessions;
    return verdict;
}

Verdict verdict_silent(const Moment *moment, const Pulse *source, const Pulse *habit)
{
    Slot last = pulse_last_before(source, moment->now + 1);
    if (last == SLOT_NONE || moment->now - last - 1 < SHORTEST_SILENCE)
        return (Verdict){};
    Slot length = moment->now - last - 1;
    Reading reading = moment_read(moment, habit, MEASURE_SESSIONS, MIN(length, SLOTS_PER_DAY));
    return (Verdict){
        .found = reading.low >= VISITS_IN_SILENCE,
        .kind = ALERT_SOURCE_SILENT,
        .length = length,
        .usual_sessions = reading.usual,
    };
}

/* A pause counts while it lasts, and afterwards if it took a quarter of the time. */
bool verdict_interrupted(const Moment *moment, const Pulse *source, const Pulse *habit, Slot over)
{
    Slot start = moment->now - over, longest = 0;
    for (Slot end = moment->now; end > start;) {
        Slot last = MAX(pulse_last_before(source, end), start - 1), pause = end - last - 1;
        if (end == moment->now || 4 * pause >= over)
            longest = MAX(longest, pause);
        end = last;
    }
    if (longest == 0)
        return false;
    double own = moment_read(moment, habit, MEASURE_SESSIONS, over).usual;
    double all = moment_read(moment, moment->lines, MEASURE_SESSIONS, over).usual;
    return own * longest / over >= VISITS_IN_PAUSE && own >= LEAST_SOURCE_SHARE * all;
}
