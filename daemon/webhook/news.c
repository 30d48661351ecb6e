#include "daemon/webhook/news.h"

#include "api/api.h"
#include "api/row.h"
#include "daemon/webhook/chat.h"
#include "store/outbox.h"
#include "store/runs.h"

static const char *text_of(const json_t *row, const char *name)
{
    const char *text = json_string_value(json_object_get(row, name));
    return text ? text : "";
}

/* A day that follows a replayed one was reached by catching up. */
static bool judge_event(Store *reader, const json_t *row, bool *is_news, GError **error)
{
    g_auto(Run) run = {};
    g_auto(Run) before = {};
    if (!store_load_run(reader, g_ascii_strtoll(text_of(row, "run"), nullptr, 10), &run, error) ||
        (run.id && !store_load_run_as_of(reader, run.settings, run.day - 1, &before, error)))
        return false;
    *is_news = !run.replay && !before.replay && !json_is_true(json_object_get(row, "automated"));
    return true;
}

static bool judge_alert([[maybe_unused]] Store *reader, const json_t *row, bool *is_news,
                        [[maybe_unused]] GError **error)
{
    *is_news = !json_is_true(json_object_get(row, "replay"));
    return true;
}

/* The rows come from the API, so that a message has the very fields that its route shows. */
typedef struct {
    const char *name; /* its route is /v1/NAME */
    const char *identity[4];
    bool (*judge)(Store *reader, const json_t *row, bool *is_news, GError **error);
} Topic;

static const Topic topics[] = {
    {"drift", {"day", "kind", "cluster", "related"}, judge_event},
    {"alerts", {"time", "kind", "watch", "text"}, judge_alert},
};

typedef struct {
    Store *reader;
    const Settings *settings;
    int64_t now;
    bool passing_over;
    GPtrArray *keys;   /* of the rows that are seen for the first time */
    GPtrArray *bodies; /* for each of them, nullptr unless it is to be sent */
} Search;

static void search_clear(Search *search)
{
    g_clear_pointer(&search->keys, g_ptr_array_unref);
    g_clear_pointer(&search->bodies, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

/* It stays the same when a run is redone. */
static char *key_of(const Topic *topic, const json_t *row)
{
    g_autoptr(GString) identity = g_string_new(topic->name);
    for (size_t i = 0; i < G_N_ELEMENTS(topic->identity) && topic->identity[i]; i++)
        g_string_append_printf(identity, "\n%s", text_of(row, topic->identity[i]));
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity->str, -1);
}

static bool is_wanted(const Search *search, const json_t *row)
{
    const char *const *kinds = (const char *const *)search->settings->webhook.kinds;
    return !search->passing_over && (!*kinds || g_strv_contains(kinds, text_of(row, "kind")));
}

static bool consider(Search *search, const Topic *topic, json_t *row, GError **error)
{
    g_autofree char *key = key_of(topic, row);
    bool known, is_news = false;
    if (!store_outbox_knows(search->reader, key, &known, error))
        return false;
    if (known)
        return true;
    if (is_wanted(search, row) && !topic->judge(search->reader, row, &is_news, error))
        return false;
    g_ptr_array_add(search->bodies, is_news ? chat_message(row, topic->name, key) : nullptr);
    g_ptr_array_add(search->keys, g_steal_pointer(&key));
    return true;
}

/* What is older than yesterday is no news, however it came to light. */
static json_t *load_recent(const Search *search, const Topic *topic, GError **error)
{
    const HistoryOptions *history = &search->settings->history;
    char from[DAY_TEXT_SIZE];
    day_format(calendar_day_of(history->calendar, search->now) - 1, from);
    g_autofree char *url = g_strdup_printf("/v1/%s?from=%s&limit=100000", topic->name, from);
    g_autoptr(ApiRequest) request = api_request_parse("GET", url);
    ApiContext context = {.store = search->reader, .history = history, .now = search->now};
    g_autoptr(ApiResponse) response = api_answer(&context, request);
    if (response->detail) {
        g_set_error_literal(error, STORE_ERROR, STORE_ERROR_FAILED, response->detail);
        return nullptr;
    }
    size_t size;
    const char *body = g_bytes_get_data(response->body, &size);
    return json_loadb(body, size, 0, nullptr);
}

static bool find_unseen(Search *search, GError **error)
{
    search->keys = g_ptr_array_new_with_free_func(g_free);
    search->bodies = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++) {
        g_autoptr(json_t) answer = load_recent(search, &topics[i], error);
        if (!answer)
            return false;
        const json_t *rows = json_object_get(answer, "items");
        for (size_t j = 0; j < json_array_size(rows); j++)
            if (!consider(search, &topics[i], json_array_get(rows, j), error))
                return false;
    }
    return true;
}

static bool add_unseen(Store *writer, void *context, GError **error)
{
    const Search *search = context;
    for (guint i = 0; i < search->keys->len; i++)
        if (!store_add_to_outbox(writer, search->keys->pdata[i], search->bodies->pdata[i],
                                 search->now, error))
            return false;
    return true;
}

bool news_queue(Store *reader, Store *writer, const Settings *settings, int64_t now, GError **error)
{
    g_auto(Search) search = {.reader = reader, .settings = settings, .now = now};
    return find_unseen(&search, error) &&
           (search.keys->len == 0 || store_write(writer, STORE_LAZY, add_unseen, &search, error));
}

bool news_pass_over(Store *reader, Store *writer, const Settings *settings, int64_t now,
                    GError **error)
{
    g_auto(Search) search = {
        .reader = reader, .settings = settings, .now = now, .passing_over = true};
    return find_unseen(&search, error) && add_unseen(writer, &search, error);
}
