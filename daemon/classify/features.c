/* Counts are taken on a coarse logarithmic scale and shares in tenths. So one huge session does
 * not squeeze all others together for k-NN, and alike sessions become one pattern. */
#include "daemon/classify/features.h"

#include <glib.h>
#include <math.h>
#include <string.h>
#include <xxhash.h>

/* Pages and sections are hashed to this many values, so a model needs no list of them. */
constexpr int HASH_VALUES = 251;

enum {
    SOURCE_NONE,
    SOURCE_SEARCH,
    SOURCE_LINK,
    SOURCE_FRONT_PAGE,
    SOURCE_ITSELF,
    SOURCE_COUNT
};

enum {
    KIND_PAGE,
    KIND_ASSET,
    KIND_FEED,
    KIND_ROBOTS_TXT,
    KIND_OTHER,
    KIND_COUNT
};

static const char *const SOURCES[SOURCE_COUNT] = {"none", "search", "link", "front_page", "itself"};
static const char *const KINDS[KIND_COUNT] = {"page", "asset", "feed", "robots_txt", "other"};
static const char *const WEEKDAYS[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday"};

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

static bool is_error([[maybe_unused]] const Session *session, const SessionHit *hit)
{
    return hit->status >= 400;
}

static bool is_cached([[maybe_unused]] const Session *session, const SessionHit *hit)
{
    return hit->status == 304;
}

static bool is_redirect(const Session *session, const SessionHit *hit)
{
    return hit->status / 100 == 3 && !is_cached(session, hit);
}

static bool is_head(const Session *session, const SessionHit *hit)
{
    return strcmp(request_of(session, hit)->method, "HEAD") == 0;
}

static bool is_other_method(const Session *session, const SessionHit *hit)
{
    return strcmp(request_of(session, hit)->method, "GET") != 0 && !is_head(session, hit);
}

static bool is_robots_txt(const Session *session, const SessionHit *hit)
{
    return request_of(session, hit)->robots_txt;
}

/* Or a sitemap, a health check or whatever else pages.ignore lists. */
static bool is_feed(const Session *session, const SessionHit *hit)
{
    return request_of(session, hit)->kind == REQUEST_IGNORED && !is_robots_txt(session, hit);
}

static bool is_repeat(const Session *session, const SessionHit *hit)
{
    return hit > session->hits &&
           request_of(session, hit)->page_id == request_of(session, hit - 1)->page_id;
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

static double redirect_share(const Session *session)
{
    return share(session, is_redirect);
}

static double head_share(const Session *session)
{
    return share(session, is_head);
}

static double feed_share(const Session *session)
{
    return share(session, is_feed);
}

static double repeat_share(const Session *session)
{
    return share(session, is_repeat);
}

static double robots_txt(const Session *session)
{
    return share(session, is_robots_txt) > 0;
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

/* The deviation of the pauses between hits that are not assets, over their mean, in quarters. A
 * timer has 0. With fewer than two pauses it is 1, as for hits that come at random. */
static double pace_variation(const Session *session)
{
    double pauses = 0, sum = 0, squares = 0;
    const SessionHit *last = nullptr;
    for (const SessionHit *hit = session->hits; hit < session->hits + session->hit_count; hit++) {
        if (is_asset(session, hit))
            continue;
        double pause = last ? hit->second - last->second : 0;
        pauses += last != nullptr;
        sum += pause;
        squares += pause * pause;
        last = hit;
    }
    if (pauses < 2 || sum == 0)
        return 1;
    return round(4 * sqrt(fmax(0, pauses * squares - sum * sum)) / sum) / 4;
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
    return (session->day % 7 + 7 + 3) % 7;
}

static const char *entry_page(const Session *session)
{
    return request_of(session, entry_hit(session))->page;
}

/* The host and the first segment. */
static double section_of(const char *page)
{
    size_t length = strcspn(page, "/");
    if (page[length] == '/')
        length += 1 + strcspn(page + length + 1, "/?");
    return XXH3_64bits(page, length) % HASH_VALUES;
}

static double entry_section(const Session *session)
{
    return section_of(entry_page(session));
}

/* The page of the view that has `earlier` views before it, or "". */
static const char *viewed_page(const Session *session, size_t earlier)
{
    for (size_t i = 0; i < session->hit_count; i++)
        if (session->hits[i].page_view && earlier-- == 0)
            return request_of(session, &session->hits[i])->page;
    return "";
}

static double hashed_page(const char *page)
{
    return XXH3_64bits(page, strlen(page)) % HASH_VALUES;
}

static double first_page(const Session *session)
{
    return hashed_page(viewed_page(session, 0));
}

static double second_page(const Session *session)
{
    return hashed_page(viewed_page(session, 1));
}

static double last_page(const Session *session)
{
    return hashed_page(viewed_page(session, session->page_views - 1));
}

static double last_section(const Session *session)
{
    return section_of(viewed_page(session, session->page_views - 1));
}

static double entry_kind(const Session *session)
{
    if (is_robots_txt(session, session->hits))
        return KIND_ROBOTS_TXT;
    static const int BY_REQUEST[] = {[REQUEST_PAGE] = KIND_PAGE,
                                     [REQUEST_ASSET] = KIND_ASSET,
                                     [REQUEST_IGNORED] = KIND_FEED,
                                     [REQUEST_OTHER] = KIND_OTHER};
    return BY_REQUEST[request_of(session, session->hits)->kind];
}

static double entry_depth(const Session *session)
{
    size_t segments = 0;
    for (const char *at = entry_page(session); *at && *at != '?'; at++)
        segments += at[0] == '/' && at[1] != '\0' && at[1] != '?';
    return magnitude(segments);
}

static const char *after_scheme(const char *referrer)
{
    const char *scheme_end = strstr(referrer, "://");
    return scheme_end ? scheme_end + strlen("://") : referrer;
}

static bool is_search_engine(const char *label)
{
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
    const char *host = after_scheme(session->referrers[hit->referrer]);
    if (is_search_engine(host))
        return SOURCE_SEARCH;
    const char *path = strchrnul(host, '/');
    if (strlen(path) <= 1)
        return SOURCE_FRONT_PAGE;
    return strcmp(path, strchrnul(entry_page(session), '/')) == 0 ? SOURCE_ITSELF : SOURCE_LINK;
}

/* The bounds of the phrases are on each feature's own scale. */
const Feature FEATURES[] = {
    {"hits", hits,
     .phrases = {{1, "makes a single request"},
                 {2.5, "makes only a few requests"},
                 {6.5, nullptr},
                 {INFINITY, "makes over 100 requests"}}},
    {"page_views", page_views,
     .phrases = {{0, "views no page"},
                 {1, "views a single page"},
                 {4, nullptr},
                 {INFINITY, "views many pages"}}},
    {"pace", pace, .needs = FACT_TIME,
     .phrases = {{0, nullptr},
                 {2, "turns pages within seconds"},
                 {7, nullptr},
                 {INFINITY, "waits minutes between pages"}}},
    {"pace_variation", pace_variation, .needs = FACT_TIME,
     .phrases = {{0.25, "sends requests at regular intervals"}}},
    /* A session ends at midnight, so a long one cannot have begun late. */
    {"duration", duration, .needs = FACT_TIME, .reveals = REVEALS_TIME_OF_DAY,
     .phrases = {{1, "is gone within a second"},
                 {12, nullptr},
                 {INFINITY, "stays for over an hour"}}},
    {"bytes_per_hit", bytes_per_hit, .needs = FACT_BYTES,
     .phrases = {{0, "fetches no content"}, {9.5, "fetches very little content"}}},
    {"asset_share", asset_share, .phrases = {{0, "loads no assets"}, {2, "loads few assets"}}},
    {"referred_share", referred_share,
     .phrases = {{0, "sends no referrer"}, {3, "seldom sends a referrer"}}},
    {"error_share", error_share,
     .phrases = {{0, nullptr}, {5, "meets errors"}, {10, "mostly meets errors"}}},
    {"cached_share", cached_share,
     .phrases = {{5, nullptr}, {10, "mostly checks whether content has changed"}}},
    {"redirect_share", redirect_share,
     .phrases = {{2, nullptr}, {10, "asks for addresses that redirect"}}},
    {"head_share", head_share, .phrases = {{0, nullptr}, {10, "sends HEAD requests"}}},
    {"other_method_share", other_method_share,
     .phrases = {{0, nullptr}, {10, "uses methods other than GET and HEAD"}}},
    {"feed_share", feed_share,
     .phrases = {{0, nullptr}, {10, "fetches feeds, sitemaps or other ignored pages"}}},
    {"repeat_share", repeat_share,
     .phrases = {{4, nullptr}, {10, "asks for the same address again and again"}}},
    {"robots_txt", robots_txt, .phrases = {{0, nullptr}, {1, "asks for robots.txt"}}},
    {"entry_depth", entry_depth, .phrases = {{1, nullptr}, {INFINITY, "enters deep in the site"}}},
    {"entry_kind", entry_kind, KIND_COUNT, KINDS,
     .phrases = {{KIND_PAGE, nullptr}, {KIND_ASSET, "begins with an asset, not a page"}}},
    {"entry_source", entry_source, SOURCE_COUNT, SOURCES,
     .phrases = {{SOURCE_FRONT_PAGE, nullptr},
                 {SOURCE_ITSELF, "names the page itself as its referrer"}}},
    {"entry_section", entry_section, HASH_VALUES, .reveals = REVEALS_SECTION},
    {"first_page", first_page, HASH_VALUES, .reveals = REVEALS_ROUTE},
    {"second_page", second_page, HASH_VALUES, .reveals = REVEALS_ROUTE},
    {"last_page", last_page, HASH_VALUES, .reveals = REVEALS_ROUTE},
    {"last_section", last_section, HASH_VALUES, .reveals = REVEALS_ROUTE},
    {"weekday", weekday, G_N_ELEMENTS(WEEKDAYS), WEEKDAYS, .reveals = REVEALS_WEEKDAY,
     .needs = FACT_TIME},
};

char *feature_value_name(const Feature *feature, uint32_t value)
{
    return feature->value_names ? g_strdup(feature->value_names[value])
                                : g_strdup_printf("h%u", value);
}

const char *feature_phrase(const Feature *feature, double value)
{
    for (size_t i = 0; i < FEATURE_PHRASES; i++)
        if (value <= feature->phrases[i].up_to)
            return feature->phrases[i].text;
    return nullptr;
}
