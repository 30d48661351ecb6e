#include "daemon/run/drift_words.h"

#include <math.h>

/* Lasts to the end of the expression that makes it. */
typedef struct {
    char text[48];
} Phrase;

static Phrase date(Day day)
{
    Phrase phrase;
    day_format(day, phrase.text);
    return phrase;
}

static Phrase counted(int64_t count, const char *noun)
{
    Phrase phrase;
    g_snprintf(phrase.text, sizeof phrase.text, "%" G_GINT64_FORMAT " %s%s", count, noun,
               count == 1 ? "" : "s");
    return phrase;
}

Event words_for_birth(const ClusterRecord *record, Day day, bool back)
{
    const Cluster *cluster = &record->cluster;
    const GArray *curve = record->curve;
    int64_t on_the_day = g_array_index(curve, DaySupport, curve->len - 1).sessions;
    double before = (double)(cluster->sessions - on_the_day) / MAX(curve->len - 1, 1);
    GString *text = g_string_new(nullptr);
    g_string_printf(text, "As of %s, %s of %s rise and fall together%s", date(day).text,
                    counted(record->members->len, "path").text, cluster->label,
                    back ? " again" : "");
    if (cluster->shape)
        g_string_append_printf(text, " (%s)", cluster->shape);
    g_string_append_printf(text, "; they had %s that day, against an earlier average of %.*f.",
                           counted(on_the_day, "session").text, before < 10, before);
    return (Event){
        .kind = EVENT_BORN,
        .cluster = cluster->id,
        .title =
            g_strdup_printf("%s: %s", back ? "Cluster is back" : "New cluster", cluster->label),
        .text = g_string_free(text, false),
        .score = 1,
    };
}

Event words_for_death(const Track *track, Day day)
{
    return (Event){
        .kind = EVENT_DIED,
        .cluster = track->id,
        .title = g_strdup_printf("Cluster ended: %s", track->label),
        .text = g_strdup_printf("As of %s, the %s of %s no longer stand out together; they were a "
                                "cluster from %s to %s.",
                                date(day).text, counted(track->size, "path").text, track->label,
                                date(track->first_seen).text, date(track->last_seen).text),
        .score = 1,
    };
}

Event words_for_split(const Track *part, const Track *rest, Day day, double share)
{
    return (Event){
        .kind = EVENT_SPLIT,
        .cluster = part->id,
        .related = rest->id,
        .title = g_strdup_printf("%s split from %s", part->label, rest->label),
        .text = g_strdup_printf("As of %s, %s of %s follow a curve of their own, apart from the %s "
                                "of %s that they used to move with.",
                                date(day).text, counted(part->size, "path").text, part->label,
                                counted(rest->size, "path").text, rest->label),
        .score = share,
    };
}

Event words_for_merge(const Track *part, const Track *whole, Day day, double share)
{
    return (Event){
        .kind = EVENT_MERGED,
        .cluster = whole->id,
        .related = part->id,
        .title = g_strdup_printf("%s merged into %s", part->label, whole->label),
        .text = g_strdup_printf(
            "As of %s, the %s of %s, a cluster of their own until %s, move with "
            "%s, which now has %s.",
            date(day).text, counted(part->size, "path").text, part->label,
            date(part->last_seen).text, whole->label, counted(whole->size, "path").text),
        .score = share,
    };
}

Event words_for_resize(const Track *track, EventKind kind, const Kin *kin, Day day)
{
    double share =
        (double)kin->changed.sessions / (double)(kin->changed.sessions + kin->kept.sessions);
    return (Event){
        .kind = kind,
        .cluster = track->id,
        .title = g_strdup_printf("%s %s", track->label, event_kind_names[kind]),
        .text = g_strdup_printf("On %s, %s %s the cluster %s, which now has %s; they %s %.0f%% of "
                                "its traffic.",
                                date(day).text, counted(kin->changed.paths, "path").text,
                                kind == EVENT_GREW ? "joined" : "left", track->label,
                                counted(track->size, "path").text,
                                kind == EVENT_GREW ? "bring" : "held", 100 * share),
        .score = share,
    };
}

static Phrase comparison(const Shift *shift)
{
    Phrase phrase;
    double ratio = shift->sessions / MAX(shift->expected, 1);
    if (shift->expected < 1)
        g_strlcpy(phrase.text, "where next to none", sizeof phrase.text);
    else if (ratio > 1)
        g_snprintf(phrase.text, sizeof phrase.text, "%.1f times the %.0f that", ratio,
                   shift->expected);
    else
        g_snprintf(phrase.text, sizeof phrase.text, "%.0f%% below the %.0f that", 100 - 100 * ratio,
                   shift->expected);
    return phrase;
}

Event words_for_shift(const Track *track, const Shift *shift)
{
    EventKind kind = shift->direction > 0 ? EVENT_SURGED : EVENT_DROPPED;
    return (Event){
        .kind = kind,
        .cluster = track->id,
        .title = g_strdup_printf("%s %s", track->label, event_kind_names[kind]),
        .text = g_strdup_printf("On %s, the %s of %s had %s, %s would be usual for that day.",
                                date(shift->day).text, counted(track->size, "path").text,
                                track->label, counted(llround(shift->sessions), "session").text,
                                comparison(shift).text),
        .score = 1 - MIN(shift->sessions, shift->expected) / MAX(shift->sessions, shift->expected),
    };
}
