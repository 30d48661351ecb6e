#include "api/route.h"
#include "daemon/history/summaries.h"
#include "store/tallies.h"

static const Column bot_columns[] = {
    {"name", COLUMN_TEXT, "What the robot's user agent calls it."},
    {"kind", COLUMN_TEXT,
     "One of search, ai, seo, monitor, feed and tool; other when the agent declares nothing."},
    {"sessions", COLUMN_INTEGER, "Its sessions, with or without a page."},
    {"hits", COLUMN_INTEGER, "Its requests."},
    {"page_views", COLUMN_INTEGER, "Those that were page views."},
    {"bytes", COLUMN_INTEGER, "What it was sent."},
    {"first_seen", COLUMN_DAY, "Its first day in the range."},
    {"last_seen", COLUMN_DAY, "Its last day in the range."},
    {},
};

enum {
    FIRST_SEEN = ROBOTS_WIDTH,
    LAST_SEEN,
    SUM_WIDTH,
};

static void add_day(Day day, Span key, const uint64_t *row, void *sums)
{
    uint64_t *sum = tally_row(sums, key);
    if (sum[ROBOTS_SESSIONS] == 0)
        sum[FIRST_SEEN] = (uint64_t)day;
    sum[LAST_SEEN] = (uint64_t)day;
    for (size_t i = 0; i < ROBOTS_WIDTH; i++)
        sum[i] += row[i];
}

static bool list_bots(Call *call, GError **error)
{
    g_autoptr(Tally) sums = tally_new(SUM_WIDTH);
    if (!store_read_tallies(call->store, summary_name(SUMMARY_ROBOTS), ROBOTS_WIDTH,
                            call->arguments.first_day, call->arguments.last_day, add_day, sums,
                            error))
        return false;
    g_autofree uint32_t *order = tally_rank(sums, ROBOTS_SESSIONS);
    for (size_t i = 0; i < sums->keys.count; i++) {
        g_auto(GStrv) words = g_strsplit(sums->keys.entries[order[i]].data, " ", 2);
        const int64_t *sum = (const int64_t *)tally_row_at(sums, order[i]);
        call_add(call, (Cell[]){
                           {.text = words[1]},
                           {.text = words[0]},
                           {.integer = sum[ROBOTS_SESSIONS]},
                           {.integer = sum[ROBOTS_HITS]},
                           {.integer = sum[ROBOTS_PAGE_VIEWS]},
                           {.integer = sum[ROBOTS_BYTES]},
                           {.integer = sum[FIRST_SEEN]},
                           {.integer = sum[LAST_SEEN]},
                       });
    }
    return true;
}

const Route route_bots = {
    .method = "GET",
    .path = "/v1/bots",
    .summary = "The declared robots by name, most sessions first.",
    .shape = SHAPE_LIST,
    .parameters = {&parameter_from, &parameter_to},
    .columns = bot_columns,
    .handle = list_bots,
};
