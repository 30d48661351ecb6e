#include "daemon/watch/subjects.h"

#include <string.h>

#include "daemon/history/pages.h"

/* Over the days that are looked back on. A quieter section could hardly prove anything. */
constexpr int BUSY_SESSIONS = 500;

static Limits limits_of(const Watch *watch)
{
    return (Limits){
        .drop = watch->drop > 0 ? watch->drop : WATCH_DEFAULT_DROP,
        .over = slot_of((watch->over > 0 ? watch->over : WATCH_DEFAULT_OVER) + SLOT_SECONDS - 1),
    };
}

static Subject *find(const GArray *subjects, WatchScope scope, const char *name)
{
    for (guint i = 0; i < subjects->len; i++) {
        Subject *subject = &g_array_index(subjects, Subject, i);
        if (subject->scope == scope && g_str_equal(subject->name, name))
            return subject;
    }
    return nullptr;
}

static void add(GArray *subjects, Activity *activity, WatchScope scope, const char *name,
                const Watch *watch)
{
    Subject subject = {.scope = scope,
                       .name = name,
                       .pulse = activity_pulse(activity, scope, name),
                       .limits = limits_of(watch)};
    if (!find(subjects, scope, name))
        g_array_append_val(subjects, subject);
}

static bool has_own_watch(const GPtrArray *watches, const char *section)
{
    for (guint i = 0; i < watches->len; i++) {
        const char *const *globs = (const char *const *)((Watch *)watches->pdata[i])->pages;
        if (g_strv_contains(globs, section) || g_strv_contains(globs, page_path(section)))
            return true;
    }
    return false;
}

static void add_busy_sections(GArray *subjects, Activity *activity, Slot day_start,
                              const Watch *defaults)
{
    g_autoptr(GList) names = g_hash_table_get_keys(activity->pulses[WATCH_SECTION]);
    for (const GList *name = names; name; name = name->next) {
        const Pulse *pulse = activity_pulse(activity, WATCH_SECTION, name->data);
        if (pulse_sum(pulse, MEASURE_SESSIONS, day_start, LOOK_BACK_DAYS * SLOTS_PER_DAY) >=
                BUSY_SESSIONS &&
            !has_own_watch(activity->watches, name->data))
            add(subjects, activity, WATCH_SECTION, name->data, defaults);
    }
}

static int compare_subjects(const void *a, const void *b)
{
    const Subject *left = a, *right = b;
    return left->scope != right->scope ? (int)left->scope - (int)right->scope
                                       : strcmp(left->name, right->name);
}

void subject_note(Subject *subject, const Alert *alert)
{
    subject->open = alert->kind != ALERT_RECOVERED;
    subject->replay = alert->replay;
    subject->changed_at = slot_of(alert->time);
}

GArray *subjects_list(Activity *activity, const GArray *streams, const GArray *past, Slot day_start)
{
    GArray *subjects = g_array_new(false, false, sizeof(Subject));
    const Watch *defaults = &(Watch){};
    for (guint i = 0; i < activity->watches->len; i++) {
        const Watch *watch = activity->watches->pdata[i];
        if (*watch->pages)
            add(subjects, activity, WATCH_NAMED, watch->name, watch);
        else
            defaults = watch;
    }
    add(subjects, activity, WATCH_SITE, ACTIVITY_SITE, defaults);
    add_busy_sections(subjects, activity, day_start, defaults);
    for (guint i = 0; i < streams->len; i++)
        add(subjects, activity, WATCH_SOURCE, g_array_index(streams, LiveStream, i).source,
            defaults);
    for (guint i = 0; i < past->len; i++) {
        const Alert *alert = &g_array_index(past, Alert, i);
        if (alert->scope == WATCH_SECTION && !has_own_watch(activity->watches, alert->watch))
            add(subjects, activity, WATCH_SECTION, alert->watch, defaults);
        Subject *subject = find(subjects, alert->scope, alert->watch);
        if (subject)
            subject_note(subject, alert);
    }
    g_array_sort(subjects, compare_subjects);
    return subjects;
}
