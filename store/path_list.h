/* Reads some of the tracked paths without loading the rest. */
#pragma once

#include "store/path.h"
#include "store/store.h"

typedef struct {
    PathId id;
    PathId parent; /* PATH_ROOT for a one-page path */
    uint32_t depth;
    const char *pages; /* joined by spaces */
    int64_t starts;
    int64_t sessions;
    double degree_of_dynamic;
} ListedPath;

typedef struct {
    const PathId *id;     /* nullptr, here and in the next two, admits any */
    const PathId *parent; /* PATH_ROOT asks for the one-page paths */
    const char *contains;
    const char *sort; /* see path_list_can_sort; nullptr, and ties, keep the order of the PathSet */
    bool descending;
    size_t offset;
    size_t limit;
} PathFilter;

bool path_list_can_sort(const char *name);

/* `path` lasts for the call. */
typedef void PathVisitor(const ListedPath *path, void *context);
bool store_list_paths(Store *store, const PathFilter *filter, PathVisitor *visit, void *context,
                      GError **error);

/* A path's index in the PathSet, or -1 when it is not tracked. */
bool store_find_path_slot(Store *store, PathId id, int64_t *slot, GError **error);
