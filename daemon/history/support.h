/* Support: the sessions of a day that contain a path as a subsequence, each session once. */
#pragma once

#include "store/path.h"
#include "store/sequences.h"
#include "store/session.h"

/* Counts many paths in one pass. It belongs to one thread. */
typedef struct SupportCounter SupportCounter;

/* In `paths`, a parent must precede its children. */
SupportCounter *support_counter_new(const PathSet *paths);
void support_counter_free(SupportCounter *counter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SupportCounter, support_counter_free)

/* Sets counts[i] for the i-th path of the set. */
void support_counter_count(SupportCounter *counter, const Sequences *day, uint32_t *counts);

/* Calls `visit` for each distinct sequence of the day, with the number of sessions that followed
 * it and the indexes of the paths that it supports. */
typedef void SupportVisitor(uint32_t sessions, const uint32_t *paths, size_t path_count,
                            void *context);
void support_counter_match(SupportCounter *counter, const Sequences *day, SupportVisitor *visit,
                           void *context);

/* The indexes of the paths that one session supports. They last until the counter's next call. */
const uint32_t *support_counter_match_session(SupportCounter *counter, const Session *session,
                                              size_t *path_count);

/* The support of a sequence of one page or more, tracked or not. Each is matched by page_matches.
 */
uint32_t support_of(const Sequences *day, const char *const *pages, size_t page_count);

/* Adds to sessions[i] the support of the pages up to and including the i-th. */
void support_add_steps(const Sequences *day, const char *const *pages, size_t page_count,
                       uint64_t *sessions);
