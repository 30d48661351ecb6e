#include "daemon/history/referrers.h"

#include "daemon/history/pages.h"
#include "daemon/history/trim.h"
#include "store/path.h"

constexpr int KEPT_ROWS = 2000;

/* The site's own host begins a session now and then, after a pause or as a robot's disguise. Any
 * other begins far more than this many for each in which it looks like the site. */
constexpr int ENTRIES_PER_SIGHTING = 10;

enum {
    HOST_ENTRIES,
    HOST_SIGHTINGS,
    HOST_WIDTH,
};

static const char *after_scheme(const char *referrer)
{
    const char *slash = strchrnul(referrer, '/');
    return slash[0] && slash[1] == '/' ? slash + 2 : referrer;
}

void referrer_host(const char *referrer, HostName *host)
{
    const char *at = after_scheme(referrer);
    char end = *at == '[' ? '/' : ':';
    size_t length = 0;
    for (; *at > ' ' && *at != '/' && *at != end && length < sizeof host->text - 1; at++) {
        host->text[length++] = *at >= 'A' && *at <= 'Z' ? (char)(*at - 'A' + 'a') : *at;
        if (*at == ']')
            break;
    }
    host->text[length] = '\0';
    host->length = length ? length : g_strlcpy(host->text, REFERRER_NONE, sizeof host->text);
}

const SessionHit *referrers_entry(const Session *session)
{
    return session->bot || session->page_views == 0 ? nullptr : &session->hits[session->views[0]];
}

/* Every site has a front page, so that one tells none apart. */
static bool comes_from(const char *referrer, const Request *viewed)
{
    const char *path = page_path(viewed->page);
    return strcmp(path, "/") != 0 && strcmp(page_path(after_scheme(referrer)), path) == 0;
}

/* The first hit that a page of this session led to, or nullptr. The referrer that the
 * session came with proves nothing: some robots send a search engine's with every request. */
static const SessionHit *find_sighting(const Session *session, const SessionHit *entry)
{
    const Request *viewed = &session->requests[entry->request];
    for (const SessionHit *hit = entry + 1; hit < session->hits + session->hit_count; hit++) {
        const char *referrer = session->referrers[hit->referrer];
        const Request *request = &session->requests[hit->request];
        if (*referrer && hit->referrer != entry->referrer &&
            (request->kind == REQUEST_ASSET || comes_from(referrer, viewed)))
            return hit;
        viewed = hit->page_view ? request : viewed;
    }
    return nullptr;
}

/* The row of the host that referred `hit`, with `page` unless that is nullptr. */
static uint64_t *row_of(Tally *tally, const Session *session, const SessionHit *hit,
                        const Request *page, GString *key)
{
    uint64_t host_id = session->referrer_hosts[hit->referrer];
    uint64_t id = page ? path_id_extend(host_id, page->page_id) : host_id;
    uint64_t *row = tally_recall(tally, id);
    if (row)
        return row;
    HostName host;
    referrer_host(session->referrers[hit->referrer], &host);
    Span parts[] = {{host.text, host.length}, span_of(page ? page->page : "")};
    return tally_remember(tally, id, tally_join_key(key, parts, page ? 2 : 1));
}

void referrers_add(Tally *tally, const Session *session, GString *key)
{
    const SessionHit *entry = referrers_entry(session);
    if (!entry)
        return;
    ++*row_of(tally, session, entry, &session->requests[entry->request], key);
    const SessionHit *sighting = find_sighting(session, entry);
    if (sighting)
        ++*row_of(tally, session, sighting, nullptr, key);
}

Span referrers_split(Span key, const char **page)
{
    const char *space = memchr(key.data, ' ', key.length);
    *page = space ? space + 1 : nullptr;
    return (Span){key.data, space ? (size_t)(space - key.data) : key.length};
}

static bool forget_page(GString *key)
{
    const char *space = strchr(key->str, ' ');
    if (space)
        g_string_append(g_string_truncate(key, (size_t)(space - key->str)), " /(other)");
    return true;
}

static bool forget_host(GString *key)
{
    bool has_page = strchr(key->str, ' ') != nullptr;
    g_string_assign(key, "(other) /(other)");
    return has_page;
}

void referrers_trim(Tally *tally)
{
    trim_tally(tally, 0, KEPT_ROWS, forget_page);
    trim_tally(tally, 0, (size_t)2 * KEPT_ROWS, forget_host);
}

Tally *own_hosts_new()
{
    return tally_new(HOST_WIDTH);
}

/* A name with and without "www." is one site. */
static uint64_t *host_row(Tally *hosts, Span host)
{
    size_t prefix = strlen("www.");
    size_t skipped = host.length > prefix && memcmp(host.data, "www.", prefix) == 0 ? prefix : 0;
    return tally_row(hosts, (Span){host.data + skipped, host.length - skipped});
}

void own_hosts_learn(Tally *hosts, Span key, uint64_t sessions)
{
    const char *page;
    Span host = referrers_split(key, &page);
    host_row(hosts, host)[page ? HOST_ENTRIES : HOST_SIGHTINGS] += sessions;
    if (page && *page != '/')
        host_row(hosts, (Span){page, (size_t)(page_path(page) - page)})[HOST_SIGHTINGS] += sessions;
}

bool own_hosts_include(Tally *hosts, Span host)
{
    const uint64_t *row = host_row(hosts, host);
    return row[HOST_SIGHTINGS] > 0 &&
           row[HOST_ENTRIES] <= ENTRIES_PER_SIGHTING * row[HOST_SIGHTINGS] &&
           !span_equal(host, span_of(REFERRER_NONE));
}
