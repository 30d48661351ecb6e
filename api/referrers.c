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
    TOP_LANDING,
    HOST_WIDTH
};

typedef struct {
    const Call *call;
    Tally *own_hosts;
    Tally *hosts;
    Tally *landings; /* by the stored key */
} Sums;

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

static void add_day(Day day, Span key, const uint64_t *row, void *context)
{
    const Sums *sums = context;
    const char *page;
    Span host = referrers_split(key, &page);
    if (!page || !referrers_admit_page(sums->call, page) ||
        !arguments_admit(&sums->call->arguments, key.data) ||
        own_hosts_include(sums->own_hosts, host))
        return;
    tally_add(sums->landings, key, row);
    uint64_t *sum = tally_row(sums->hosts, host);
    if (sum[SESSIONS] == 0)
        sum[FIRST_SEEN] = (uint64_t)day;
    sum[LAST_SEEN] = (uint64_t)day;
    sum[SESSIONS] += *row;
}

/* Returns the sessions of all hosts. */
static uint64_t find_top_landings(const Sums *sums)
{
    uint64_t sessions = 0;
    g_autofree uint32_t *order = tally_rank(sums->landings, 0);
    for (size_t i = sums->landings->keys.count; i-- > 0;) {
        const char *page;
        Span host = referrers_split(sums->landings->keys.entries[order[i]], &page);
        tally_row(sums->hosts, host)[TOP_LANDING] = order[i];
        sessions += *tally_row_at(sums->landings, order[i]);
    }
    return sessions;
}

static bool list_referrers(Call *call, GError **error)
{
    g_autoptr(Tally) own_hosts = referrers_load_own_hosts(call, error);
    g_autoptr(Tally) hosts = tally_new(HOST_WIDTH);
    g_autoptr(Tally) landings = tally_new(REFERRERS_WIDTH);
    Sums sums = {call, own_hosts, hosts, landings};
    if (!own_hosts ||
        !referrers_read_days(call, SUMMARY_REFERRERS, REFERRERS_WIDTH, add_day, &sums, error))
        return false;
    double all = (double)find_top_landings(&sums);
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
