#include "api/scanners.h"

#include <glib.h>
#include <pthread.h>

/* Not a GThreadPool, whose locks ThreadSanitizer cannot see. */
struct Scanners {
    void (*scan)(void *job);
    pthread_t threads[SCANNER_THREADS];
    size_t thread_count;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    GQueue jobs;
    bool stopping;
};

static void *take_job(Scanners *scanners)
{
    pthread_mutex_lock(&scanners->lock);
    while (scanners->jobs.length == 0 && !scanners->stopping)
        pthread_cond_wait(&scanners->changed, &scanners->lock);
    void *job = g_queue_pop_head(&scanners->jobs);
    pthread_mutex_unlock(&scanners->lock);
    return job;
}

static void *work(void *context)
{
    Scanners *scanners = context;
    for (void *job; (job = take_job(scanners));)
        scanners->scan(job);
    return nullptr;
}

Scanners *scanners_start(void (*scan)(void *job))
{
    Scanners *scanners = g_new0(Scanners, 1);
    scanners->scan = scan;
    pthread_mutex_init(&scanners->lock, nullptr);
    pthread_cond_init(&scanners->changed, nullptr);
    for (; scanners->thread_count < SCANNER_THREADS; scanners->thread_count++) {
        if (pthread_create(&scanners->threads[scanners->thread_count], nullptr, work, scanners) !=
            0) {
            scanners_stop(scanners);
            return nullptr;
        }
    }
    return scanners;
}

void scanners_add(Scanners *scanners, void *job)
{
    pthread_mutex_lock(&scanners->lock);
    g_queue_push_tail(&scanners->jobs, job);
    pthread_cond_signal(&scanners->changed);
    pthread_mutex_unlock(&scanners->lock);
}

void scanners_stop(Scanners *scanners)
{
    pthread_mutex_lock(&scanners->lock);
    scanners->stopping = true;
    pthread_cond_broadcast(&scanners->changed);
    pthread_mutex_unlock(&scanners->lock);
    for (size_t i = 0; i < scanners->thread_count; i++)
        pthread_join(scanners->threads[i], nullptr);
    pthread_cond_destroy(&scanners->changed);
    pthread_mutex_destroy(&scanners->lock);
    g_free(scanners);
}
