/* A session that a client describes in JSON, read by the history's own rules. */
#pragma once

#include "daemon/history/names.h"

constexpr int POSTED_MAX_HITS = 5000;

typedef struct {
    Session session;
    unsigned known; /* the Facts that some hit gave */
    Names names;    /* these three hold what the session borrows */
    GArray *requests;
    GArray *hits;
} PostedSession;

/* `usual_host` stands in where a hit names none. When it is "", the history knows no hosts and
 * those of the hits are dropped; nullptr leaves them as they are. Fails with a 400 that names the
 * field, or a 413. */
PostedSession *posted_session_read(GBytes *body, const HistoryOptions *options,
                                   const char *usual_host, GError **error);
void posted_session_free(PostedSession *posted);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PostedSession, posted_session_free)
