/* One visitor's hits within a day, with no long pause between them. Everything here is borrowed
 * from the session reader and lasts only for the call that received it. */
#pragma once

#include "store/address.h"
#include "store/day.h"

typedef enum {
    REQUEST_PAGE,    /* a page view when it is answered 2xx or 304 */
    REQUEST_ASSET,   /* matches pages.assets */
    REQUEST_IGNORED, /* matches pages.ignore */
    REQUEST_OTHER,   /* another method than GET, or not HTTP at all */
} RequestKind;

typedef struct {
    const char *method;
    const char *page; /* normalised: valid UTF-8 with no space or control character, or "" */
    uint64_t page_id; /* page_hash(page) */
    RequestKind kind;
    bool robots_txt;
} Request;

static inline bool request_is_page_view(const Request *request, unsigned status)
{
    /* Without branches, which pages and assets would take at random. */
    return ((request->kind == REQUEST_PAGE) & ((status - 200 < 100) | (status == 304))) != 0;
}

constexpr int FIRST_ERROR_STATUS = 400;

typedef struct {
    uint64_t bytes;
    uint32_t second;   /* since the day began */
    uint32_t position; /* rises in log order, stream after stream */
    uint32_t request;  /* index into Session.requests */
    uint32_t referrer; /* index into Session.referrers */
    uint32_t stream;   /* which of the day's streams */
    uint16_t status;
    bool page_view;
} SessionHit;

constexpr int ROBOT_NAME_SIZE = 40;

typedef struct {
    char name[ROBOT_NAME_SIZE]; /* printable ASCII */
    const char *kind;           /* search, ai, seo, monitor, feed or tool */
    uint64_t id;                /* a hash of both */
} Robot;

typedef struct {
    Day day;
    int64_t day_start; /* seconds since 1970 */
    uint64_t visitor;  /* keyed: tells visitors apart, and must not decide any order or sample */
    Network network;
    const char *agent;  /* raw bytes; "" when the format logs none */
    const Robot *robot; /* what the agent declares, or nullptr */
    bool declared;      /* the agent, bots.agents or bots.networks says that it is a robot */
    bool bot;           /* declared, or it asked for robots.txt, or it has too many page views */
    const SessionHit *hits; /* in time order */
    size_t hit_count;
    size_t page_views;
    const Request *requests;
    const char *const *referrers; /* raw bytes; "" for none */

    /* Only a session reader fills these in. */
    const uint32_t *views;          /* the index in `hits` of each page view */
    size_t errors;                  /* hits from FIRST_ERROR_STATUS up */
    const uint64_t *referrer_hosts; /* for each of `referrers`, a hash of its host */
} Session;

/* What the page view with this number asked for. */
static inline const Request *session_viewed(const Session *session, size_t view)
{
    return &session->requests[session->hits[session->views[view]].request];
}

/* Sessions arrive in no particular order, but one visitor's follow each other, oldest first. */
typedef void SessionVisitor(const Session *session, void *context);
