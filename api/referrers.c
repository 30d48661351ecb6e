#include "api/referrers.h"

#include "daemon/history/pages.h"
#include "daemon/history/referrers.h"
#include "store/history.h"

static const Column referrer_columns[] = {
    {"referrer", COLUMN_TEXT, "The host that referred their first page, or \"(direct)\" for none."},
    {"sessions", COLUMN_INTEGER, "The sessions that it sent, without robots."},
    {"share", COLUMN_REAL, "Their share of the sessions in all rows."},
    {"top_page", COLUMN_TEXT, "The page at which most of them began."},
    {"first_seen", COLUMN_DAY, "Its first day in the range."},
    {"last_seen", COLUMN_DAY, "Its last day in the range."},
    {},
};

enum {
    SESSIONS,
    FIRST_SEEN,
    LAST_SEEN,
    LANDING_WIDTH,
    TOP_LANDING = LANDING_WIDTH,
    HOST_WIDTH,
};

bool referrers_read_days(const Call *call, Summary summary, size_t width, DayTallyVisitor *visit,
                         void *context, GError **error)
{
    HistoryState state;
    if (!store_history_state(call->store, &state, error))
        return false;
    Day first = call->arguments.first_day, last = call->arguments.last_day;
    if (first == DAY_MIN && state.has_window)
        first = history_window_start(call->context->history, MIN(last, state.last_day));
    return store_read_tallies(call->store, summary_name(summary), width, first, last, visit,
                              context, error);
}

static void learn_host([[maybe_unused]] Day day, Span key, const uint64_t *row, void *hosts)
{
    own_hosts_learn(hosts, key, *row);
}

Tally *referrers_load_own_hosts(const Call *call, GError **error)
{
    g_autoptr(Tally) hosts = own_hosts_new();
    return referrers_read_days(call, SUMMARY_REFERRERS, REFERRERS_WIDTH, learn_host, hosts, error)
               ? g_steal_pointer(&hosts)
               : nullptr;
}

bool referrers_admit_page(const Call *call, const char *page)
{
    const GPtrArray *pages = call->arguments.pages;
    return pages->len == 0 || page_matches(pages->pdata[0], page);
}

static void add_day(Day day, Span key, const uint64_t *row, void *landings)
{
    uint64_t *sum = tally_row(landings, key);
    if (sum[SESSIONS] == 0)
        sum[FIRST_SEEN] = (uint64_t)day;
    sum[LAST_SEEN] = (uint64_t)day;
    sum[SESSIONS] += *row;
}

static void add_landing(uint64_t *host, const Tally *landings, uint32_t row)
{
    const uint64_t *sum = tally_row_at(landings, row);
    bool is_first = host[SESSIONS] == 0;
    if (is_first || tally_ranks_before(landings, SESSIONS, row, (uint32_t)host[TOP_LANDING]))
        host[TOP_LANDING] = row;
    if (is_first || (Day)sum[FIRST_SEEN] < (Day)host[FIRST_SEEN])
        host[FIRST_SEEN] = sum[FIRST_SEEN];
    if (is_first || (Day)sum[LAST_SEEN] > (Day)host[LAST_SEEN])
        host[LAST_SEEN] = sum[LAST_SEEN];
    host[SESSIONS] += sum[SESSIONS];
}

/* Adds the landings that the call admits to their hosts, and returns their sessions. */
static uint64_t sum_by_host(const Call *call, const Tally *landings, Tally *hosts)
{
    const Span *keys = landings->keys.entries;
    g_autoptr(Tally) own_hosts = own_hosts_new();
    for (uint32_t row = 0; row < landings->keys.count; row++)
        own_hosts_learn(own_hosts, keys[row], tally_row_at(landings, row)[SESSIONS]);
    uint64_t sessions = 0;
    for (uint32_t row = 0; row < landings->keys.count; row++) {
        const char *page;
        Span host = referrers_split(keys[row], &page);
        if (!page || !referrers_admit_page(call, page) ||
            !arguments_admit(&call->arguments, keys[row].data) ||
            own_hosts_include(own_hosts, host))
            continue;
        add_landing(tally_row(hosts, host), landings, row);
        sessions += tally_row_at(landings, row)[SESSIONS];
    }
    return sessions;
}

static bool list_referrers(Call *call, GError **error)
{
    g_autoptr(Tally) landings = tally_new(LANDING_WIDTH); /* by the stored key */
    if (!referrers_read_days(call, SUMMARY_REFERRERS, REFERRERS_WIDTH, add_day, landings, error))
        return false;
    g_autoptr(Tally) hosts = tally_new(HOST_WIDTH);
    double all = (double)sum_by_host(call, landings, hosts);
    g_autofree uint32_t *order = tally_rank(hosts, SESSIONS);
    for (size_t i = 0; i < hosts->keys.count; i++) {
        const int64_t *sum = (const int64_t *)tally_row_at(hosts, order[i]);
        const char *top_page;
        referrers_split(landings->keys.entries[sum[TOP_LANDING]], &top_page);
        call_add(call, (Cell[]){
                           {.text = hosts->keys.entries[order[i]].data},
                           {.integer = sum[SESSIONS]},
                           {.real = (double)sum[SESSIONS] / all},
                           {.text = top_page},
                           {.integer = sum[FIRST_SEEN]},
                           {.integer = sum[LAST_SEEN]},
                       });
    }
    return true;
}

const Route route_referrers = {
    .method = "GET",
    .path = "/v1/referrers",
    .summary = "The sites that people come from, most sessions first.",
    .shape = SHAPE_LIST,
    .parameters = {&parameter_from, &parameter_to, &parameter_q, &parameter_scope},
    .columns = referrer_columns,
    .handle = list_referrers,
};
