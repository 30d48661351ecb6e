#include "daemon/webhook/post.h"

#include <curl/curl.h>
#include <glib.h>

enum {
    CONNECT_SECONDS = 10,
    TOTAL_SECONDS = 30,
    POLL_MILLISECONDS = 50,
};

/* After a stop, an answer that is on its way still counts, or the message would be sent again. */
constexpr int64_t STOP_GRACE = 250 * G_TIME_SPAN_MILLISECOND;

/* The body of an answer may quote the URL. */
static size_t discard([[maybe_unused]] const char *data, size_t size, size_t count,
                      [[maybe_unused]] void *context)
{
    return size * count;
}

static CURL *new_request(const char *url, const char *body, struct curl_slist *headers)
{
    CURL *request = curl_easy_init();
    curl_easy_setopt(request, CURLOPT_URL, url);
    curl_easy_setopt(request, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(request, CURLOPT_POSTFIELDS, body);
    curl_easy_setopt(request, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(request, CURLOPT_USERAGENT, "cleopatra");
    curl_easy_setopt(request, CURLOPT_WRITEFUNCTION, discard);
    curl_easy_setopt(request, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(request, CURLOPT_TIMEOUT, (long)TOTAL_SECONDS);
    curl_easy_setopt(request, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(request, CURLOPT_QUICK_EXIT, 1L); /* does not wait for a name server */
    return request;
}

static CURLcode transfer(CURLM *transfers, const atomic_bool *stop)
{
    int64_t wanted_at = g_get_monotonic_time();
    int running;
    while (curl_multi_perform(transfers, &running) == CURLM_OK && running) {
        if (!stop || !*stop)
            wanted_at = g_get_monotonic_time();
        else if (g_get_monotonic_time() - wanted_at > STOP_GRACE)
            break;
        curl_multi_poll(transfers, nullptr, 0, POLL_MILLISECONDS, nullptr);
    }
    const CURLMsg *ending = curl_multi_info_read(transfers, &(int){});
    return ending ? ending->data.result : CURLE_ABORTED_BY_CALLBACK;
}

/* A status decides, even if the rest of the answer never came. */
static PostOutcome judge(CURL *request, CURLcode code)
{
    long status = 0;
    curl_off_t retry_after = 0;
    curl_easy_getinfo(request, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(request, CURLINFO_RETRY_AFTER, &retry_after);
    bool redirect = status / 100 == 3;
    PostOutcome outcome = {
        .accepted = status / 100 == 2,
        .final = redirect || (status / 100 == 4 && status != 408 && status != 429),
        .retry_after = retry_after,
    };
    if (status >= 200)
        g_snprintf(outcome.account, sizeof outcome.account, "it answered %ld%s", status,
                   redirect ? ", and redirects are not followed" : "");
    else
        g_snprintf(outcome.account, sizeof outcome.account, "it gave no answer (%s)",
                   curl_easy_strerror(code));
    return outcome;
}

PostOutcome post_json(const char *url, const char *body, const atomic_bool *stop)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    struct curl_slist *headers = curl_slist_append(nullptr, "Content-Type: application/json");
    CURL *request = new_request(url, body, headers);
    CURLM *transfers = curl_multi_init();
    curl_multi_add_handle(transfers, request);
    PostOutcome outcome = judge(request, transfer(transfers, stop));
    curl_multi_remove_handle(transfers, request);
    curl_multi_cleanup(transfers);
    curl_easy_cleanup(request);
    curl_slist_free_all(headers);
    curl_global_cleanup();
    return outcome;
}
