#include "daemon/history/errors.h"

#include "api/referrers.h"
#include "daemon/history/referrers.h"

static const Column error_columns[] = {
    {"page", COLUMN_TEXT, "The page or asset that was asked for; empty when a request named none."},
    {"status", COLUMN_INTEGER, "The answer, 400 or above."},
    {"hits", COLUMN_INTEGER, "How often it was given, to robots too."},
    {"sessions", COLUMN_INTEGER, "The sessions that met it, without robots."},
    {"first_seen", COLUMN_DAY, "Its first day in the range."},
    {"last_seen", COLUMN_DAY, "Its last day in the range."},
    {"top_referrer", COLUMN_TEXT, "The address that referred most of those hits, or null.",
     .nullable = true},
    {"internal", COLUMN_BOOLEAN, "Whether that address is on the site itself."},
    {},
};

enum {
    FIRST_SEEN = ERRORS_WIDTH,
    LAST_SEEN,
    TOP_LINK, /* 1 + its row in `links`, or 0 */
    SUM_WIDTH,
};

typedef struct {
    Tally *errors; /* by "STATUS PAGE" */
    Tally *links;  /* by the stored key, where that has a referrer */
} Sums;

static Span without_referrer(const char *key)
{
    return (Span){key, (size_t)MAX(errors_referrer(key) - key - 1, 0)};
}

static void add_day(Day day, Span key, const uint64_t *row, void *context)
{
    const Sums *sums = context;
    Span name = without_referrer(key.data);
    uint64_t *sum = tally_row(sums->errors, name);
    if (sum[ERRORS_HITS] == 0)
        sum[FIRST_SEEN] = (uint64_t)day;
    sum[LAST_SEEN] = (uint64_t)day;
    for (size_t i = 0; i < ERRORS_WIDTH; i++)
        sum[i] += row[i];
    if (name.length + 1 < key.length)
        tally_add(sums->links, key, row);
}

static void find_top_links(const Sums *sums)
{
    g_autofree uint32_t *order = tally_rank(sums->links, ERRORS_HITS);
    for (size_t i = sums->links->keys.count; i-- > 0;) {
        Span name = without_referrer(sums->links->keys.entries[order[i]].data);
        tally_row(sums->errors, name)[TOP_LINK] = 1 + order[i];
    }
}

static int compare_sessions(const void *a, const void *b, void *errors)
{
    uint64_t left = tally_row_at(errors, *(const uint32_t *)a)[ERRORS_SESSIONS];
    uint64_t right = tally_row_at(errors, *(const uint32_t *)b)[ERRORS_SESSIONS];
    return (left < right) - (left > right);
}

static void add_error(Call *call, const Sums *sums, Tally *own_hosts, uint32_t row)
{
    char *page;
    int64_t status = g_ascii_strtoll(sums->errors->keys.entries[row].data, &page, 10);
    page += *page == ' ';
    if (!referrers_admit_page(call, page) || !arguments_admit(&call->arguments, page))
        return;
    const int64_t *sum = (const int64_t *)tally_row_at(sums->errors, row);
    const char *referrer = sum[TOP_LINK]
                               ? errors_referrer(sums->links->keys.entries[sum[TOP_LINK] - 1].data)
                               : nullptr;
    HostName host;
    referrer_host(referrer ? referrer : "", &host);
    call_add(call, (Cell[]){
                       {.text = page},
                       {.integer = status},
                       {.integer = sum[ERRORS_HITS]},
                       {.integer = sum[ERRORS_SESSIONS]},
                       {.integer = sum[FIRST_SEEN]},
                       {.integer = sum[LAST_SEEN]},
                       {.text = referrer},
                       {.integer = own_hosts_include(own_hosts, (Span){host.text, host.length})},
                   });
}

static bool list_errors(Call *call, GError **error)
{
    g_autoptr(Tally) own_hosts = referrers_load_own_hosts(call, error);
    g_autoptr(Tally) errors = tally_new(SUM_WIDTH);
    g_autoptr(Tally) links = tally_new(ERRORS_WIDTH);
    Sums sums = {errors, links};
    if (!own_hosts ||
        !referrers_read_days(call, SUMMARY_ERRORS, ERRORS_WIDTH, add_day, &sums, error))
        return false;
    find_top_links(&sums);
    /* The second sort is stable, so hits decide between equal sessions. */
    g_autofree uint32_t *order = tally_rank(errors, ERRORS_HITS);
    g_qsort_with_data(order, (int)errors->keys.count, sizeof *order, compare_sessions, errors);
    for (size_t i = 0; i < errors->keys.count; i++)
        add_error(call, &sums, own_hosts, order[i]);
    return true;
}

const Route route_errors = {
    .method = "GET",
    .path = "/v1/errors",
    .summary = "The pages and assets that failed, first those that most people met.",
    .shape = SHAPE_LIST,
    .parameters = {&parameter_from, &parameter_to, &parameter_q, &parameter_scope},
    .columns = error_columns,
    .handle = list_errors,
};
