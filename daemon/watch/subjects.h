/* What is watched on a day, and the state that its last alert left it in. */
#pragma once

#include "daemon/watch/activity.h"
#include "daemon/watch/verdict.h"

typedef struct {
    WatchScope scope;
    const char *name;
    const Pulse *pulse;
    Limits limits;

    bool open;
    bool replay;     /* of its last alert */
    Slot changed_at; /* when that was raised; 0 if there was none */
    Verdict trouble; /* at the moment that is being judged */
} Subject;

/* The Subjects: the site first, then by scope and name. They are the named watches, the sections
 * that were busy before `day_start`, the sources of `streams` (LiveStreams), and the sections with
 * an alert. `past` holds Alerts, each watch's oldest first. Names are borrowed from all of
 * these. */
GArray *subjects_list(Activity *activity, const GArray *streams, const GArray *past,
                      Slot day_start);

/* Makes `alert` the subject's last. */
void subject_note(Subject *subject, const Alert *alert);
