/* The sections, pages and paths whose share moved from one period to the next. */
#pragma once

#include "daemon/history/change.h"
#include "daemon/history/subjects.h"

typedef struct {
    uint32_t subject;
    SubjectKind kind;
    char *name;                     /* see subjects_spell */
    double sessions[STRETCH_COUNT]; /* a day, over the days with sessions */
    double shares[STRETCH_COUNT];
    bool rose;
    uint32_t repeats; /* the wider subject that tells the same, or ID_MAP_ABSENT */
    double score;     /* below 1 when it repeats one, and above 1 otherwise */
} Mover;

/* The Movers, highest score first. `baseline` has each day's share of the ordinary traffic. */
GArray *movers_find(const Subjects *subjects, const ChangeDays *days, const double *baseline);
