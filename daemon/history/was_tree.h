/* The extended WAS tree of many days (Definitions 1 and 2), kept only as far as it takes to find
 * the nodes that enough sessions reach. */
#pragma once

#include "daemon/history/options.h"
#include "store/path.h"
#include "store/sequences.h"

typedef struct WasTree WasTree;

/* `sessions` is how many will be added in all. Days may be shown and added by `workers` threads at
 * once, each with its own number. */
WasTree *was_tree_new(const HistoryOptions *options, int64_t sessions, unsigned workers);
void was_tree_free(WasTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WasTree, was_tree_free)

/* A large tree must be shown each day with was_tree_preview before any is added. It then leaves
 * out the nodes that cannot qualify, which are most. */
bool was_tree_needs_preview(const WasTree *tree);
void was_tree_preview(WasTree *tree, unsigned worker, const Sequences *day);

void was_tree_add(WasTree *tree, unsigned worker, const Sequences *day);

/* The paths with history.min_sessions starts, and the pages that so many sessions contain.
 * Parents come first; `sessions` and `degree_of_dynamic` are left at 0. */
PathSet *was_tree_qualified(const WasTree *tree);
