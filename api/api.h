/* The JSON API, with no knowledge of sockets: the HTTP server and `cleopatra get` both use it. */
#pragma once

#include <stdatomic.h>

#include "daemon/history/options.h"
#include "store/receipts.h"

typedef struct {
    char *name;
    char *value; /* NUL-terminated, but it may hold NULs too; "" when the URL gave none */
    size_t length;
} ApiArgument;

constexpr int API_MAX_BODY = 1 << 20;
constexpr int API_MAX_LINES_BODY = 32 << 20;

/* This many zeros follow a body that the server has read. */
constexpr int API_BODY_PADDING = 64;

/* A body of log lines on its way to the disk. */
typedef struct {
    char *source;
    bool gzip;    /* so the sender says */
    GBytes *body; /* the request's */

    /* The daemon sets these, calls `done` on any thread, and then leaves the delivery alone. */
    ReceiptLines lines;
    int64_t repeated;
    GError *error; /* an API_ERROR when the body is at fault */
    void (*done)(void *context);
    void *context;
} ApiDelivery;

typedef struct {
    char *method;
    char *path;        /* decoded; starts with "/" */
    GArray *arguments; /* ApiArgument: the decoded query, in order, with its repeats */
    GBytes *body;      /* nullptr when there is none; the request owns what is put here */

    /* Borrowed headers, or nullptr. */
    const char *authorization;
    const char *content_encoding;
    const char *host;
    const char *origin;
    const char *fetch_site;        /* Sec-Fetch-Site */
    const char *fetch_destination; /* Sec-Fetch-Dest */

    bool is_direct; /* it came to a loopback listener, and no header tells of a proxy */

    ApiDelivery *delivery; /* set by api_admit when the body is log lines; the request owns it */
} ApiRequest;

/* `url` is as it was sent, still escaped; it may lack scheme, host or the first slash. Any bytes
 * make a request: what is wrong with it shows in the answer. */
ApiRequest *api_request_parse(const char *method, const char *url);
void api_request_free(ApiRequest *request);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ApiRequest, api_request_free)

/* Whether the method is GET or HEAD. */
bool api_request_reads(const ApiRequest *request);

typedef struct {
    const char *name;
    char *value;
} ApiHeader;

typedef struct {
    unsigned status;
    const char *content_type;
    GBytes *body;    /* also for HEAD: leaving it out is up to the server */
    GArray *headers; /* ApiHeader: the others, such as Allow and Location */
    char *detail;    /* the sentence in the body of an error; otherwise nullptr */
    char *tag;       /* the ETag, once the server has given it one */

    atomic_int references; /* not GLib's counter, which ThreadSanitizer cannot see */
} ApiResponse;

/* An application/problem+json answer. */
ApiResponse *api_problem(unsigned status, const char *format, ...) G_GNUC_PRINTF(2, 3);
ApiResponse *api_response_ref(ApiResponse *response);
void api_response_unref(ApiResponse *response);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ApiResponse, api_response_unref)

/* What only a running daemon knows. */
typedef struct {
    bool caught_up;
    bool job_running;    /* or asked for and about to start */
    GPtrArray *warnings; /* comes empty; add sentences, which it frees with g_free */
} ApiLiveStatus;

/* See api/guard.h. */
typedef struct Guard Guard;

/* Called on the thread that answers, so on several at once. */
typedef struct {
    /* Called before the first read, so the answer holds all that `caught_up` promises. */
    void (*status)(void *context, ApiLiveStatus *status);

    /* Appends the families of /metrics that the database cannot tell. */
    void (*write_metrics)(void *context, GString *text);

    /* Asks for a run, after the one under way if there is one, and returns at once. */
    void (*start_run)(void *context);

    /* Returns at once, and is done with the delivery when its lines are on disk or cannot be. */
    void (*deliver)(void *context, ApiDelivery *delivery);

    void *context;
    const Guard *guard;
} ApiDaemon;

/* See api/served.h. */
typedef struct ServedModels ServedModels;

/* See api/timings.h. */
typedef struct RequestTimings RequestTimings;

typedef struct {
    Store *store; /* a reader that no other thread uses during the call */
    const HistoryOptions *history;
    int64_t now;             /* seconds since 1970 */
    int64_t deadline;        /* of a scan, by g_get_monotonic_time; 0 for none */
    const ApiDaemon *daemon; /* nullptr under `cleopatra get` */
    ServedModels *served;    /* the same, which is safe because only a POST needs them */
    RequestTimings *timings; /* nullptr under `cleopatra get` */
} ApiContext;

/* Judges a request to a daemon by its headers, without the store. Returns the answer if they
 * settle it, or nullptr when the body may be read. A delivery that it adds must be done before
 * api_answer. */
ApiResponse *api_admit(const ApiContext *context, ApiRequest *request);

/* Answers from one snapshot of the database, which has ended when this returns. Never nullptr. */
ApiResponse *api_answer(const ApiContext *context, const ApiRequest *request);
