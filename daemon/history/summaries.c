#include "daemon/history/summaries.h"

#include "store/tally.h"

/* `key` is scratch space, and comes empty. */
static void add_robot(Tally *tally, const Session *session, GString *key)
{
    if (!session->bot)
        return;
    if (session->robot)
        g_string_append(g_string_append_c(g_string_append(key, session->robot->kind), ' '),
                        session->robot->name);
    else
        g_string_append(key, session->declared ? "other (listed in the settings)"
                                               : "other (known by its requests)");
    uint64_t *row = tally_row(tally, (Span){key->str, key->len});
    row[ROBOTS_SESSIONS]++;
    row[ROBOTS_HITS] += session->hit_count;
    row[ROBOTS_PAGE_VIEWS] += session->page_views;
    for (size_t i = 0; i < session->hit_count; i++)
        row[ROBOTS_BYTES] += session->hits[i].bytes;
}

static const struct {
    const char *name;
    size_t width;
    void (*add)(Tally *tally, const Session *session, GString *key);
} table[SUMMARY_COUNT] = {
    [SUMMARY_ROBOTS] = {"robots", ROBOTS_WIDTH, add_robot},
};

struct Summaries {
    Tally *tallies[SUMMARY_COUNT];
    GString *key;
};

const char *summary_name(Summary summary)
{
    return table[summary].name;
}

Summaries *summaries_new(void)
{
    Summaries *summaries = g_new(Summaries, 1);
    for (size_t i = 0; i < SUMMARY_COUNT; i++)
        summaries->tallies[i] = tally_new(table[i].width);
    summaries->key = g_string_new(NULL);
    return summaries;
}

void summaries_free(Summaries *summaries)
{
    for (size_t i = 0; i < SUMMARY_COUNT; i++)
        tally_free(summaries->tallies[i]);
    g_string_free(summaries->key, TRUE);
    g_free(summaries);
}

void summaries_add(Summaries *summaries, const Session *session)
{
    for (size_t i = 0; i < SUMMARY_COUNT; i++)
        table[i].add(summaries->tallies[i], session, g_string_truncate(summaries->key, 0));
}

void summaries_finish(Summaries *summaries, GBytes *encoded[SUMMARY_COUNT])
{
    for (size_t i = 0; i < SUMMARY_COUNT; i++) {
        Tally *tally = summaries->tallies[i];
        encoded[i] = tally->keys.count > 0 ? tally_encode(tally) : NULL;
        tally_clear(tally);
    }
}
