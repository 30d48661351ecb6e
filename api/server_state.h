/* The inside of a Server, for the files that run it and its exchanges. */
#pragma once

#include <pthread.h>

#include "api/cache.h"
#include "api/connections.h"
#include "api/scanners.h"
#include "api/served.h"
#include "api/server.h"
#include "api/timings.h"
#include "api/upload.h"

struct Server {
    struct MHD_Daemon *http;
    pthread_rwlock_t hold; /* read by every thread that uses `history` or `daemon` */
    const HistoryOptions *history;
    const ApiDaemon *daemon;
    ServedModels *served;
    RequestTimings *timings;
    AnswerCache *cache;
    Connections *connections;
    Scanners *scanners;
    UploadBudget bodies, lines;
    bool is_loopback;

    pthread_mutex_t lock;
    GPtrArray *free_readers; /* there is one for each thread, so nobody waits */
    size_t deliveries;       /* handed to the daemon, and not yet answered */
    size_t scans;            /* handed to the scanners, and not yet back */
    pthread_cond_t aside_ended;
    bool stopping;
};
