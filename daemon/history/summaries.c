#include "daemon/history/summaries.h"

#include "daemon/history/crowd.h"
#include "daemon/history/errors.h"
#include "daemon/history/referrers.h"
#include "daemon/history/sections.h"
#include "daemon/history/traffic.h"

struct Summaries {
    Tally *tallies[SUMMARY_COUNT];
    GString *key;          /* scratch space */
    uint64_t last_visitor; /* that SUMMARY_NETWORKS counted */
    DayTraffic traffic;
    Packer *packer;
};

static uint64_t *robot_row(Tally *tally, const Session *session, GString *key)
{
    const Robot *robot = session->robot;
    if (!robot)
        return tally_row(tally, span_of(session->declared ? "other (listed in the settings)"
                                                          : "other (known by its requests)"));
    uint64_t *row = tally_recall(tally, robot->id);
    if (row)
        return row;
    Span parts[] = {span_of(robot->kind), span_of(robot->name)};
    return tally_remember(tally, robot->id, tally_join_key(key, parts, G_N_ELEMENTS(parts)));
}

static void add_robot(Summaries *summaries, Tally *tally, const Session *session)
{
    if (!session->bot)
        return;
    uint64_t *row = robot_row(tally, session, summaries->key);
    row[ROBOTS_SESSIONS]++;
    row[ROBOTS_HITS] += session->hit_count;
    row[ROBOTS_PAGE_VIEWS] += session->page_views;
    for (size_t i = 0; i < session->hit_count; i++)
        row[ROBOTS_BYTES] += session->hits[i].bytes;
}

/* Sessions that only act like robots count: that is how many visitors merged into one look. */
static void add_network(Summaries *summaries, Tally *tally, const Session *session)
{
    if (session->declared || session->page_views == 0)
        return;
    crowd_add(tally, session->network, session->visitor != summaries->last_visitor,
              session->page_views);
    summaries->last_visitor = session->visitor;
}

static void add_repeats([[maybe_unused]] Summaries *summaries, Tally *tally, const Session *session)
{
    sections_add_repeats(tally, session);
}

static void add_hours(Summaries *summaries, [[maybe_unused]] Tally *tally, const Session *session)
{
    traffic_add(&summaries->traffic, session, nullptr);
}

static void add_referrer(Summaries *summaries, Tally *tally, const Session *session)
{
    referrers_add(tally, session, summaries->key);
}

static void add_errors(Summaries *summaries, Tally *tally, const Session *session)
{
    errors_add(tally, session, summaries->key);
}

static const struct {
    const char *name;
    size_t width;
    void (*add)(Summaries *summaries, Tally *tally, const Session *session);
} table[SUMMARY_COUNT] = {
    [SUMMARY_ROBOTS] = {"robots", ROBOTS_WIDTH, add_robot},
    [SUMMARY_NETWORKS] = {"networks", CROWD_WIDTH, add_network},
    [SUMMARY_REPEATS] = {"repeats", 1, add_repeats},
    [SUMMARY_HOURS] = {"hours", TRAFFIC_WIDTH, add_hours},
    [SUMMARY_REFERRERS] = {"referrers", REFERRERS_WIDTH, add_referrer},
    [SUMMARY_ERRORS] = {"errors", ERRORS_WIDTH, add_errors},
};

const char *summary_name(Summary summary)
{
    return table[summary].name;
}

Summaries *summaries_new()
{
    Summaries *summaries = g_new0(Summaries, 1);
    for (size_t i = 0; i < SUMMARY_COUNT; i++)
        summaries->tallies[i] = tally_new(table[i].width);
    summaries->key = g_string_new(nullptr);
    summaries->packer = packer_new();
    return summaries;
}

void summaries_free(Summaries *summaries)
{
    for (size_t i = 0; i < SUMMARY_COUNT; i++)
        tally_free(summaries->tallies[i]);
    g_string_free(summaries->key, true);
    packer_free(summaries->packer);
    g_free(summaries);
}

void summaries_add(Summaries *summaries, const Session *session)
{
    for (size_t i = 0; i < SUMMARY_COUNT; i++)
        table[i].add(summaries, summaries->tallies[i], session);
}

void summaries_finish(Summaries *summaries, GBytes *encoded[SUMMARY_COUNT])
{
    crowd_trim(summaries->tallies[SUMMARY_NETWORKS]);
    traffic_move_to_tally(&summaries->traffic, summaries->tallies[SUMMARY_HOURS]);
    referrers_trim(summaries->tallies[SUMMARY_REFERRERS]);
    errors_trim(summaries->tallies[SUMMARY_ERRORS]);
    summaries->last_visitor = 0;
    for (size_t i = 0; i < SUMMARY_COUNT; i++) {
        Tally *tally = summaries->tallies[i];
        encoded[i] = tally->keys.count > 0 ? tally_encode(summaries->packer, tally) : nullptr;
        tally_clear(tally);
    }
}
