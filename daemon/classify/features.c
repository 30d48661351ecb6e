/* Counts are taken on a coarse logarithmic scale and shares in tenths. So one huge session does
 * not squeeze all others together for k-NN, and alike sessions become one pattern. */
#include "daemon/classify/features.h"

#include <glib.h>
#include <math.h>
#include <string.h>
#include <xxhash.h>

/* Sections are hashed to this many values, so a model needs no list of a site's sections. */
#define SECTION_VALUES 251

enum {
    SOURCE_NONE,
    SOURCE_SEARCH,
    SOURCE_LINK,
    SOURCE_COUNT
};

static const char *const SEARCH_ENGINES[] = {
    "google.", "bing.", "duckduckgo.", "yahoo.", "yandex.", "baidu.", "ecosia.",
};

/* Two steps for each doubling. */
static double magnitude(double amount)
{
    return round(2 * log2(1 + amount)) / 2;
}

static const Request *request_of(const Session *session, const SessionHit *hit)
{
    return &session->requests[hit->request];
}

typedef bool HitTest(const Session *session, const SessionHit *hit);

/* In tenths, rounded up so that a rare kind of hit differs from none. */
static double share(const Session *session, HitTest *test)
{
    size_t passed = 0;
    for (size_t i = 0; i < session->hit_count; i++)
        passed += test(session, &session->hits[i]);
    return ceil(10.0 * passed / session->hit_count);
}

static bool is_asset(const Session *session, const SessionHit *hit)
{
    return request_of(session, hit)->kind == REQUEST_ASSET;
}

static bool is_referred(const Session *session, const SessionHit *hit)
{
    return session->referrers[hit->referrer][0] != '\0';
}

static bool is_error(const Session *session G_GNUC_UNUSED, const SessionHit *hit)
{
    return hit->status >= 400;
}

static bool is_cached(const Session *session G_GNUC_UNUSED, const SessionHit *hit)
{
    return hit->status == 304;
}

static bool is_other_method(const Session *session, const SessionHit *hit)
{
    return strcmp(request_of(session, hit)->method, "GET") != 0;
}

static double asset_share(const Session *session)
{
    return share(session, is_asset);
}

static double referred_share(const Session *session)
{
    return share(session, is_referred);
}

static double error_share(const Session *session)
{
    return share(session, is_error);
}

static double cached_share(const Session *session)
{
    return share(session, is_cached);
}

static double other_method_share(const Session *session)
{
    return share(session, is_other_method);
}

static double hits(const Session *session)
{
    return magnitude(session->hit_count);
}

static double page_views(const Session *session)
{
    return magnitude(session->page_views);
}

static double duration(const Session *session)
{
    return magnitude(session->hits[session->hit_count - 1].second - session->hits[0].second);
}

/* The first page view, or the first hit when there is none. */
static const SessionHit *entry_hit(const Session *session)
{
    for (size_t i = 0; i < session->hit_count; i++)
        if (session->hits[i].page_view)
            return &session->hits[i];
    return session->hits;
}

/* The seconds from one page view to the next. It is 0, not missing, with fewer than two: k-NN
 * would put a missing value far from every other. */
static double pace(const Session *session)
{
    if (session->page_views < 2)
        return 0;
    const SessionHit *last = &session->hits[session->hit_count - 1];
    while (!last->page_view)
        last--;
    return magnitude((double)(last->second - entry_hit(session)->second) /
                     (session->page_views - 1));
}

static double bytes_per_hit(const Session *session)
{
    double bytes = 0;
    for (size_t i = 0; i < session->hit_count; i++)
        bytes += session->hits[i].bytes;
    return magnitude(bytes / session->hit_count);
}

/* Monday is 0. The first day of 1970 was a Thursday. */
static double weekday(const Session *session)
{
    return (session->day + 3) % 7;
}

static const char *entry_page(const Session *session)
{
    return request_of(session, entry_hit(session))->page;
}

/* The host and the first segment. */
static double entry_section(const Session *session)
{
    const char *page = entry_page(session);
    size_t length = strcspn(page, "/");
    if (page[length] == '/')
        length += 1 + strcspn(page + length + 1, "/?");
    return XXH3_64bits(page, length) % SECTION_VALUES;
}

static double entry_depth(const Session *session)
{
    size_t segments = 0;
    for (const char *at = entry_page(session); *at && *at != '?'; at++)
        segments += at[0] == '/' && at[1] != '\0' && at[1] != '?';
    return magnitude(segments);
}

static bool is_search_engine(const char *referrer)
{
    const char *scheme_end = strstr(referrer, "://");
    const char *label = scheme_end ? scheme_end + strlen("://") : referrer;
    do {
        for (size_t i = 0; i < G_N_ELEMENTS(SEARCH_ENGINES); i++)
            if (g_str_has_prefix(label, SEARCH_ENGINES[i]))
                return true;
        label += strcspn(label, "./");
    } while (*label++ == '.');
    return false;
}

static double entry_source(const Session *session)
{
    const SessionHit *hit = entry_hit(session);
    if (!is_referred(session, hit))
        return SOURCE_NONE;
    return is_search_engine(session->referrers[hit->referrer]) ? SOURCE_SEARCH : SOURCE_LINK;
}

const Feature FEATURES[] = {
    {.name = "hits", .measure = hits},
    {.name = "page_views", .measure = page_views},
    {.name = "pace", .measure = pace},
    /* A session ends at midnight, so a long one cannot have begun late. */
    {.name = "duration", .measure = duration, .reveals = REVEALS_TIME_OF_DAY},
    {.name = "bytes_per_hit", .measure = bytes_per_hit},
    {.name = "asset_share", .measure = asset_share},
    {.name = "referred_share", .measure = referred_share},
    {.name = "error_share", .measure = error_share},
    {.name = "cached_share", .measure = cached_share},
    {.name = "other_method_share", .measure = other_method_share},
    {.name = "entry_depth", .measure = entry_depth},
    {.name = "entry_section", .measure = entry_section, .value_count = SECTION_VALUES},
    {.name = "entry_source", .measure = entry_source, .value_count = SOURCE_COUNT},
    {.name = "weekday", .measure = weekday, .value_count = 7},
};
