#include "daemon/history/crowd.h"

#include "daemon/history/trim.h"

constexpr int FEW_NETWORKS = 10;
constexpr double CROWDED_SHARE = 0.95;
constexpr int KEPT_NETWORKS = 32;

/* A proxy merges visitors, down to one where no agent is logged: so either will do. */
constexpr int ENOUGH_VISITORS = 50;
constexpr int ENOUGH_PAGE_VIEWS = 1000;

/* Clients that are logged by name have no network, but this many page views each give them away. */
constexpr int MERGED_PAGE_VIEWS = 100;

#define REMEDY                                                                                     \
    "if that is a proxy or a CDN, log the X-Forwarded-For header and list the proxies in "         \
    "log.trusted_proxies"

constexpr int KEY_DIGITS = 16;

/* The key of the clients that were logged by name, and of the networks that were trimmed. */
#define SCATTERED ""

static bool is_ipv4(Network network)
{
    return network >> 56 == 4;
}

static Network widen(Network network)
{
    return network & ~(Network)(is_ipv4(network) ? 0xff : 0xffff);
}

static uint64_t *row_of(Tally *tally, Network wide)
{
    uint64_t *row = tally_recall(tally, wide);
    if (row)
        return row;
    /* printf would show in the time of an import. */
    char key[KEY_DIGITS];
    Network rest = wide;
    for (size_t i = KEY_DIGITS; i-- > 0; rest >>= 4)
        key[i] = "0123456789abcdef"[rest & 15];
    return tally_remember(tally, wide, wide ? (Span){key, KEY_DIGITS} : span_of(SCATTERED));
}

void crowd_add(Tally *tally, Network network, uint64_t visitors, uint64_t page_views)
{
    uint64_t *row = row_of(tally, widen(network));
    row[CROWD_VISITORS] += visitors;
    row[CROWD_PAGE_VIEWS] += page_views;
}

static bool scatter(GString *key)
{
    g_string_assign(key, SCATTERED);
    return true;
}

void crowd_trim(Tally *tally)
{
    trim_tally(tally, CROWD_VISITORS, KEPT_NETWORKS, scatter);
}

static uint64_t sum_column(const Tally *tally, size_t column)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < tally->keys.count; i++)
        sum += tally_row_at(tally, i)[column];
    return sum;
}

bool crowd_can_be_judged(const Tally *tally)
{
    return sum_column(tally, CROWD_VISITORS) >= ENOUGH_VISITORS ||
           sum_column(tally, CROWD_PAGE_VIEWS) >= ENOUGH_PAGE_VIEWS;
}

static char *describe(const char *busiest_key, size_t networks, double share)
{
    Network busiest = g_ascii_strtoull(busiest_key, nullptr, 16);
    char text[NETWORK_TEXT_SIZE];
    network_format(busiest, text);
    return g_strdup_printf(
        "%.0f%% of visitors come from a few addresses, in %zu network%s %.*s/%d; " REMEDY,
        100 * share, networks, networks == 1 ? ":" : "s such as", (int)strcspn(text, "/"), text,
        is_ipv4(busiest) ? 16 : 32);
}

char *crowd_warning(const Tally *tally)
{
    if (!crowd_can_be_judged(tally))
        return nullptr;
    g_autofree uint32_t *order = tally_rank(tally, CROWD_VISITORS);
    double all = (double)sum_column(tally, CROWD_VISITORS), share = 0;
    const char *busiest = nullptr;
    for (size_t i = 0, networks = 0; i < tally->keys.count && networks < FEW_NETWORKS; i++) {
        Span key = tally->keys.entries[order[i]];
        if (key.length == 0)
            continue;
        busiest = busiest ? busiest : key.data;
        networks++;
        share += (double)tally_row_at(tally, order[i])[CROWD_VISITORS] / all;
        if (share >= CROWDED_SHARE)
            return describe(busiest, networks, share);
    }
    bool is_merged = all < ENOUGH_VISITORS &&
                     (double)sum_column(tally, CROWD_PAGE_VIEWS) >= MERGED_PAGE_VIEWS * all;
    return is_merged ? g_strdup("all page views come from a few addresses; " REMEDY) : nullptr;
}
