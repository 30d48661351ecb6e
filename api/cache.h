/* Whole answers, kept until the database changes or the clock enters another quarter of an hour.
 * When memory is short, the one that was asked for longest ago goes first. Threads may share it. */
#pragma once

#include "api/api.h"

typedef struct AnswerCache AnswerCache;

typedef struct {
    const char *url;
    bool gzip;
    int64_t now;
    uint64_t generation; /* set by cache_find, for cache_keep */
} CacheQuestion;

AnswerCache *cache_open(const char *database, GError **error);
void cache_close(AnswerCache *cache);
void cache_clear(AnswerCache *cache);

/* A reference to an answer that must not be changed, or nullptr. */
ApiResponse *cache_find(AnswerCache *cache, CacheQuestion *question);

/* Offers an answer that was read after cache_find had failed. */
void cache_keep(AnswerCache *cache, const CacheQuestion *question, ApiResponse *response);
