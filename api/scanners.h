/* The threads that answer the routes which scan, so that no HTTP thread is held up by one. */
#pragma once

constexpr int SCANNER_THREADS = 3;

typedef struct Scanners Scanners;

/* `scan` is called once for each job, in the order in which they were added. nullptr when the
 * threads cannot be started. */
Scanners *scanners_start(void (*scan)(void *job));

/* Returns at once. The caller bounds the number of jobs. */
void scanners_add(Scanners *scanners, void *job);

/* Waits for all jobs, and frees the scanners. */
void scanners_stop(Scanners *scanners);
