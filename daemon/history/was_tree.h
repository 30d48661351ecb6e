/* The extended WAS tree of many days (Definitions 1 and 2), kept only as far as it takes to find
 * the nodes that enough sessions reach. */
#pragma once

#include "daemon/history/options.h"
#include "store/path.h"
#include "store/sequences.h"

typedef struct WasTree WasTree;

/* Days may be shown and added by `workers` threads at once, each with its own number. */
WasTree *was_tree_new(const HistoryOptions *options, unsigned workers);
void was_tree_free(WasTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WasTree, was_tree_free)

/* Most nodes cannot qualify, and a preview lets the tree leave them out. When one of these two
 * returns true, its days must be shown with was_tree_preview before any is added.
 *
 * The first is for all the days, which have so many sessions. The second is for the days that are
 * new since `qualified` were all the paths that did: any other must have a session there. */
bool was_tree_expect_all(WasTree *tree, int64_t sessions);
bool was_tree_expect_news(WasTree *tree, const PathSet *qualified, int64_t sessions);
void was_tree_preview(WasTree *tree, unsigned worker, const Sequences *day);

void was_tree_add(WasTree *tree, unsigned worker, const Sequences *day);

/* The paths with history.min_sessions starts, and the pages that so many sessions contain.
 * Parents come first; `sessions` and `degree_of_dynamic` are left at 0. */
PathSet *was_tree_qualified(const WasTree *tree);
