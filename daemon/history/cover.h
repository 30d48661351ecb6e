/* The sessions that support at least one path of a group, each session once. */
#pragma once

#include "store/path.h"
#include "store/sequences.h"

/* It belongs to one thread. */
typedef struct Cover Cover;

/* `groups` gives each path's group, below `group_count`, or -1 for none. It and `paths` must
 * outlive the cover. */
Cover *cover_new(const PathSet *paths, const int32_t *groups, size_t group_count);
void cover_free(Cover *cover);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cover, cover_free)

/* Adds the day's sessions to counts[group]. */
void cover_count(Cover *cover, const Sequences *day, uint32_t *counts);
