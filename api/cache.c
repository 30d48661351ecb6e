#include "api/cache.h"

#include <pthread.h>

enum {
    MAX_BYTES = 32 << 20,
    MAX_ENTRY_BYTES = MAX_BYTES / 4,
    ENTRY_OVERHEAD_BYTES = 1024,
    QUARTER_SECONDS = 15 * 60, /* in every time zone, hours and days begin on one */
};

typedef struct {
    char *key;
    ApiResponse *response;
    size_t bytes;
    GList link; /* in `by_use` */
} Entry;

struct AnswerCache {
    pthread_mutex_t lock;
    Store *watcher; /* data versions compare only within one connection */
    int64_t version;
    int64_t quarter;
    uint64_t generation; /* counts the changes of those two */

    GHashTable *entries; /* by key */
    GQueue by_use;       /* the latest first */
    size_t bytes;
};

AnswerCache *cache_open(const char *database, GError **error)
{
    Store *watcher = store_open_reader(database, error);
    if (!watcher)
        return nullptr;
    AnswerCache *cache = g_new0(AnswerCache, 1);
    pthread_mutex_init(&cache->lock, nullptr);
    cache->watcher = watcher;
    cache->entries = g_hash_table_new(g_str_hash, g_str_equal);
    return cache;
}

static void shrink_to(AnswerCache *cache, size_t bytes)
{
    while (cache->bytes > bytes) {
        Entry *entry = g_queue_pop_tail_link(&cache->by_use)->data;
        g_hash_table_remove(cache->entries, entry->key);
        cache->bytes -= entry->bytes;
        api_response_unref(entry->response);
        g_free(entry->key);
        g_free(entry);
    }
}

void cache_close(AnswerCache *cache)
{
    shrink_to(cache, 0);
    g_hash_table_unref(cache->entries);
    store_close(cache->watcher);
    pthread_mutex_destroy(&cache->lock);
    g_free(cache);
}

void cache_clear(AnswerCache *cache)
{
    pthread_mutex_lock(&cache->lock);
    shrink_to(cache, 0);
    pthread_mutex_unlock(&cache->lock);
}

static void drop_outdated(AnswerCache *cache, int64_t now)
{
    int64_t version = store_data_version(cache->watcher), quarter = now / QUARTER_SECONDS;
    if (version >= 0 && version == cache->version && quarter == cache->quarter)
        return;
    shrink_to(cache, 0);
    cache->version = version;
    cache->quarter = quarter;
    cache->generation++;
}

static char *key_of(const CacheQuestion *question)
{
    return g_strconcat(question->gzip ? "gzip " : "plain ", question->url, nullptr);
}

ApiResponse *cache_find(AnswerCache *cache, CacheQuestion *question)
{
    g_autofree char *key = key_of(question);
    ApiResponse *response = nullptr;
    pthread_mutex_lock(&cache->lock);
    drop_outdated(cache, question->now);
    question->generation = cache->generation;
    Entry *entry = g_hash_table_lookup(cache->entries, key);
    if (entry) {
        g_queue_unlink(&cache->by_use, &entry->link);
        g_queue_push_head_link(&cache->by_use, &entry->link);
        response = api_response_ref(entry->response);
    }
    pthread_mutex_unlock(&cache->lock);
    return response;
}

void cache_keep(AnswerCache *cache, const CacheQuestion *question, ApiResponse *response)
{
    g_autofree char *key = key_of(question);
    size_t bytes = g_bytes_get_size(response->body) + strlen(key) + ENTRY_OVERHEAD_BYTES;
    pthread_mutex_lock(&cache->lock);
    if (bytes <= MAX_ENTRY_BYTES && question->generation == cache->generation &&
        !g_hash_table_contains(cache->entries, key)) {
        shrink_to(cache, MAX_BYTES - bytes);
        Entry *entry = g_new(Entry, 1);
        *entry = (Entry){g_steal_pointer(&key), api_response_ref(response), bytes, {.data = entry}};
        g_hash_table_insert(cache->entries, entry->key, entry);
        g_queue_push_head_link(&cache->by_use, &entry->link);
        cache->bytes += bytes;
    }
    pthread_mutex_unlock(&cache->lock);
}
