/* The nodes of the H-WAS tree that are tracked, and their support counts by day. */
#pragma once

#include <glib.h>

#include "store/day.h"
#include "store/span.h"

/* An unkeyed hash of a path's pages: the same in every database. */
typedef uint64_t PathId;

#define PATH_ROOT ((PathId)0)
constexpr int PATH_ID_TEXT_SIZE = 17;

uint64_t page_hash(const char *page);
uint64_t page_hash_span(Span page);

/* The id of the path that extends `parent` by a page. */
PathId path_id_extend(PathId parent, uint64_t page_hash);

/* Ids are shown as 16 hex digits. */
char *path_id_format(PathId id, char text[PATH_ID_TEXT_SIZE]);
bool path_id_parse(const char *text, PathId *id);

typedef struct {
    PathId id;
    int32_t parent; /* index in the set, or -1 for a one-page path */
    uint32_t depth;
    const char *page; /* the last one */
    int64_t starts;   /* this and the next two are over the window */
    int64_t sessions;
    double degree_of_dynamic;
} Path;

/* Most sessions first, then the shortest, then by name; so a parent precedes its children. */
typedef struct {
    Path *paths;
    size_t count;
    int64_t left_out; /* qualified, but past history.max_paths */
    Day first_day;    /* the window */
    Day last_day;
    GStringChunk *text;
} PathSet;

PathSet *path_set_new(size_t count);
void path_set_free(PathSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PathSet, path_set_free)

/* A path's pages, first to last, joined by spaces (no page holds one). The caller frees it. */
char *path_set_pages(const PathSet *set, size_t index);

/* The H-WAS history over a window. Days with an empty G are left out. */
typedef struct {
    PathSet *paths;
    size_t day_count;
    Day *days;             /* oldest first */
    uint32_t *group_sizes; /* |G| per day */
    uint32_t *counts;      /* counts[path * day_count + day]: the sessions that support the path */
} History;

/* Takes over `paths`; the counts start at 0. Each of `days` must have sessions. */
History *history_new(PathSet *paths, const DayTotals *days, size_t day_count);

/* Fills in one day, from a count per path. */
void history_set_day(History *history, size_t day_index, const uint32_t *counts);

void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)
