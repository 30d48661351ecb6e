#include "daemon/run/drift_link.h"

#include <math.h>

#include "daemon/run/drift_ancestry.h"
#include "daemon/run/drift_cause.h"
#include "daemon/run/drift_words.h"

enum {
    /* A cluster ends when this many runs in a row lack it. Each comeback multiplies that, so one
     * that flickers at the threshold soon makes no more events. */
    FIRST_PATIENCE = 2,
    PATIENCE_FACTOR = 3,
    MOST_PATIENCE = 18,

    /* In days. */
    MEMORY = 28, /* for which an ended cluster may come back under its id */
    TRIAL = 4,   /* that a slight cluster must last to be announced, unless it has just shifted */
    SHIFT_PAUSE = 3,  /* after a birth, or a shift in the same direction */
    RESIZE_PAUSE = 7, /* after growing or shrinking */

    SLIGHT_PATHS = 10, /* a cluster with fewer is slight, and so is a sliver of another */
    LEAST_RESIZE_PATHS = 5,
};

/* Shares of a cluster's sessions. */
constexpr double SLIVER_SHARE = 0.15;
constexpr double LEAST_RESIZE_SHARE = 0.25;

typedef struct {
    Findings *findings;
    Day day;
    const Ancestry *earlier;
    const Ancestry *replaced; /* the same as `earlier`, unless the day has had a run */
    GArray *tracks;           /* first one for each record, in order; then the absent */
    GArray *events;
    GArray *changes; /* Change */
} Link;

/* An event that tells of a rise or fall, which may have a cause. */
typedef struct {
    guint event;
    const ClusterRecord *record;
    Shift shift;
} Change;

static ClusterRecord *record_at(const Link *link, size_t index)
{
    return &g_array_index(link->findings->records, ClusterRecord, index);
}

static Track *track_at(const Link *link, size_t index)
{
    return &g_array_index(link->tracks, Track, index);
}

static const Track *find_track(const GArray *tracks, ClusterId id)
{
    for (guint i = 0; i < tracks->len; i++)
        if (g_array_index(tracks, Track, i).id == id)
            return &g_array_index(tracks, Track, i);
    return nullptr;
}

static void tell(Link *link, Event event)
{
    g_array_append_val(link->events, event);
}

static void tell_change(Link *link, Event event, size_t index, Shift shift)
{
    g_array_append_vals(link->changes, &(Change){link->events->len, record_at(link, index), shift},
                        1);
    tell(link, event);
}

/* The day is part of the hash, so no cluster of another day has had it. No page holds a space, so
 * it is no path's id either. */
static ClusterId choose_id(const Link *link, size_t index)
{
    const Ancestry *replaced = link->replaced;
    const Track *same = ancestry_track(replaced, replaced->lineage->clusters[index].match);
    if (same && same->first_seen == link->day)
        return same->id;
    g_autofree char *salt = g_strdup_printf(" %d", link->day);
    ClusterId id = g_array_index(record_at(link, index)->members, ClusterMember, 0).id;
    do
        id = path_id_extend(id, page_hash(salt));
    while (find_track(replaced->tracks, id));
    return id;
}

/* A part's share in the sessions of its host, which is among `others`. */
static double share_of_host(const Kin *part, const Kin *others)
{
    return MIN(1, (double)part->whole.sessions / (double)others[part->host].whole.sessions);
}

static void await_announcement(const Link *link, const Kin *kin, Track *track)
{
    const Track *source = ancestry_track(link->earlier, kin->host);
    bool sliver = source && share_of_host(kin, link->earlier->lineage->ancestors) < SLIVER_SHARE;
    track->source = source ? source->id : 0;
    track->tell_from = link->day + (sliver || kin->whole.paths < SLIGHT_PATHS ? TRIAL : 0);
}

static void continue_track(Link *link, size_t index)
{
    const Kin *kin = &link->earlier->lineage->clusters[index];
    const Track *ancestor = ancestry_track(link->earlier, kin->match);
    Track track = ancestor ? *ancestor
                           : (Track){.id = choose_id(link, index),
                                     .state = link->earlier->run.id ? TRACK_UNTOLD : TRACK_ALIVE,
                                     .first_seen = link->day,
                                     .patience = FIRST_PATIENCE};
    if (track.state != TRACK_ALIVE && (!ancestor || track.missed > 0))
        await_announcement(link, kin, &track);
    if (track.missed > 0)
        track.patience = MIN(track.patience * PATIENCE_FACTOR, MOST_PATIENCE);

    ClusterRecord *record = record_at(link, index);
    track.label = g_strdup(record->cluster.label);
    track.size = record->members->len;
    track.last_seen = link->day;
    track.missed = 0;
    g_array_append_val(link->tracks, track);
    record->cluster.id = track.id;
    record->cluster.first_seen = track.first_seen;
}

static void announce(Link *link, size_t index, const uint32_t *sessions)
{
    Track *track = track_at(link, index);
    const Track *rest = find_track(link->tracks, track->source);
    const ClusterRecord *record = record_at(link, index);
    if (rest) {
        int64_t sessions = record->cluster.sessions;
        int64_t others = record_at(link, (size_t)(rest - track_at(link, 0)))->cluster.sessions;
        double share = (double)sessions / (double)(sessions + others);
        tell(link, words_for_split(track, rest, link->day, share));
    } else {
        Shift shift = drift_find_shift(link->findings->days, sessions, link->day - TRIAL - 1);
        tell_change(link, words_for_birth(record, link->day, track->state == TRACK_ENDED), index,
                    shift.direction ? shift : (Shift){.direction = 1, .day = link->day});
    }
    track->state = TRACK_ALIVE;
    track->surge_from = track->drop_from = link->day + SHIFT_PAUSE;
}

static void check_size(Link *link, size_t index)
{
    Track *track = track_at(link, index);
    const Kin *now = &link->earlier->lineage->clusters[index];
    if (link->day < track->resize_from || ancestry_track(link->earlier, now->match)->missed > 0)
        return;
    const Kin *before = &link->earlier->lineage->ancestors[now->match];
    int64_t gain = now->changed.sessions - before->changed.sessions;
    const Kin *side = gain > 0 ? now : before;
    double share = (double)ABS(gain) / (double)(side->kept.sessions + side->changed.sessions);
    if (side->changed.paths < LEAST_RESIZE_PATHS || share < LEAST_RESIZE_SHARE)
        return;
    tell(link, words_for_resize(track, gain > 0 ? EVENT_GREW : EVENT_SHRANK, side, link->day));
    track->resize_from = link->day + RESIZE_PAUSE;
}

static void check_level(Link *link, size_t index, const uint32_t *sessions)
{
    Track *track = track_at(link, index);
    Shift shift = drift_find_shift(link->findings->days, sessions, link->earlier->run.day);
    Day *from = shift.direction > 0 ? &track->surge_from : &track->drop_from;
    if (!shift.direction || shift.day < *from)
        return;
    tell_change(link, words_for_shift(track, &shift), index, shift);
    *from = shift.day + SHIFT_PAUSE;
}

static bool is_news(const Link *link, const Track *track, const uint32_t *sessions)
{
    const DriftDays *days = link->findings->days;
    if (drift_rests_on_partial_days(days, sessions))
        return false;
    return link->day >= track->tell_from ||
           (!track->source && drift_find_shift(days, sessions, link->day - TRIAL).direction);
}

static void check_present(Link *link, size_t index)
{
    const GArray *curve = record_at(link, index)->curve;
    g_autofree uint32_t *sessions = g_new(uint32_t, curve->len);
    for (guint i = 0; i < curve->len; i++)
        sessions[i] = g_array_index(curve, DaySupport, i).sessions;

    Track *track = track_at(link, index);
    if (track->state == TRACK_ALIVE) {
        check_size(link, index);
        check_level(link, index, sessions);
    } else if (is_news(link, track, sessions)) {
        announce(link, index, sessions);
    }
}

static void end_track(Link *link, Track *track, const Kin *kin)
{
    track->state = TRACK_ENDED;
    if (kin->host == NO_KIN)
        tell(link, words_for_death(track, link->day));
    else
        tell(link, words_for_merge(track, track_at(link, (size_t)kin->host), link->day,
                                   share_of_host(kin, link->earlier->lineage->clusters)));
}

static void carry_absent(Link *link, bool judge)
{
    for (guint i = 0; i < link->earlier->tracks->len; i++) {
        const Kin *kin = &link->earlier->lineage->ancestors[i];
        Track track = g_array_index(link->earlier->tracks, Track, i);
        if (kin->match != NO_KIN ||
            (track.state != TRACK_ALIVE && link->day - track.last_seen > MEMORY))
            continue;
        track.label = g_strdup(track.label);
        track.missed += judge;
        if (track.state == TRACK_ALIVE && track.missed >= track.patience)
            end_track(link, &track, kin);
        g_array_append_val(link->tracks, track);
    }
}

/* What a partial day shows waits for a whole one. */
static void follow_clusters(Link *link, bool compared)
{
    const DriftDays *days = link->findings->days;
    bool judge = compared && days->count > 0 && !days->partial[days->count - 1];
    for (guint i = 0; i < link->findings->records->len; i++)
        continue_track(link, i);
    for (guint i = 0; judge && i < link->findings->records->len; i++)
        check_present(link, i);
    carry_absent(link, judge);
}

/* The scan's threads cannot use the writer, which this thread holds until the commit. */
static bool add_causes(const Link *link, const Store *writer, GError **error)
{
    if (link->changes->len == 0)
        return true;
    g_autoptr(Store) store = store_open_reader(store_path(writer), error);
    if (!store)
        return false;
    for (guint i = 0; i < link->changes->len; i++) {
        const Change *change = &g_array_index(link->changes, Change, i);
        if (!drift_cause_append(&g_array_index(link->events, Event, change->event), store,
                                link->findings->options, change->record, change->shift.day,
                                change->shift.direction, error))
            return false;
    }
    return true;
}

bool drift_link_and_save(Store *writer, Findings *findings, bool provisional, GError **error)
{
    Run *run = &findings->summary;
    g_autoptr(Ancestry) earlier = ancestry_load(writer, run->settings, run->day - 1,
                                                findings->paths, findings->records, error);
    if (!earlier)
        return false;
    g_autoptr(Ancestry) replaced =
        ancestry_load(writer, run->settings, run->day, findings->paths, findings->records, error);
    if (!replaced)
        return false;

    run->compared_with = provisional ? 0 : earlier->run.id;
    run->drift = run->compared_with ? earlier->lineage->drift : NAN;
    g_autoptr(GArray) tracks = tracks_new();
    g_autoptr(GArray) events = events_new();
    g_autoptr(GArray) changes = g_array_new(false, false, sizeof(Change));
    Link link = {findings, run->day, earlier, replaced, tracks, events, changes};
    follow_clusters(&link, run->compared_with);
    return add_causes(&link, writer, error) &&
           store_save_run(writer, run, findings->records, error) &&
           store_save_tracks(writer, run->id, tracks, findings->paths, error) &&
           store_save_events(writer, run->id, events, error);
}
