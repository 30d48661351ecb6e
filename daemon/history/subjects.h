/* The daily sessions of every section, page and tracked path: all that can be a mover. */
#pragma once

#include "daemon/history/options.h"
#include "store/id_map.h"
#include "store/path.h"
#include "store/sequences.h"

/* Widest first. */
typedef enum {
    SUBJECT_SECTION,
    SUBJECT_PAGE,
    SUBJECT_PATH,
    SUBJECT_KIND_COUNT
} SubjectKind;

typedef struct {
    SubjectKind kind;
    const char *name; /* of a path, the last page */
    uint32_t path;    /* of a path, its index in the History */
    uint32_t newest;  /* of the others, the last of its entries */
} Subject;

typedef struct {
    const HistoryOptions *options;
    const History *history;
    GArray *list;  /* of Subject */
    IdMap numbers; /* a subject's place in the list */
    GArray *entries;
    GStringChunk *names;
} Subjects;

/* Starts with the history's paths of several pages. It borrows both arguments. */
Subjects *subjects_new(const HistoryOptions *options, const History *history);
void subjects_free(Subjects *subjects);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Subjects, subjects_free)

/* Adds the sections and pages of the history's day at that index. */
void subjects_add_day(Subjects *subjects, size_t day, const Sequences *sequences);

/* Sets a count for each day of the history. */
void subjects_fill(const Subjects *subjects, uint32_t number, double *counts);

/* The numbers of the subjects that count every session which this one counts, widest first. */
GArray *subjects_find_wider(const Subjects *subjects, uint32_t number);

/* A section's name, a page, or a path's pages joined by spaces. The caller frees it. */
char *subjects_spell(const Subjects *subjects, uint32_t number);
