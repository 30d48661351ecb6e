#include "daemon/classify/suspects.h"

#include <pthread.h>
#include <string.h>
#include <xxhash.h>

#include "daemon/classify/habits.h"
#include "daemon/classify/jury.h"
#include "daemon/classify/targets.h"

/* Probabilities are added as whole millionths, so that their order cannot change the sum. */
constexpr int MILLION = 1000000;

/* A person's odd visit or two looks like a robot's, and is not worth blocking anyway. */
constexpr int LEAST_SESSIONS = 5;
constexpr int LEAST_HITS = 30;

typedef struct {
    uint64_t origin; /* first, since it is the key */
    Network network;
    uint64_t sessions, hits, millionths;
} Tally;

typedef struct {
    Tally tally;
    char *agent; /* nullptr until the second round meets it */
    Day first_day, last_day;
    Habits habits;
} Suspect;

/* All the undeclared sessions of a listed network, or of any agent. */
typedef struct {
    uint64_t key;
    uint64_t sessions;
    char agent[]; /* in lower case */
} Reach;

struct Suspects {
    pthread_mutex_t lock;
    GHashTable *tallies; /* of every origin, during the first round */
    Habits people;
    GArray *listed;        /* Suspect */
    GHashTable *by_origin; /* into `listed` */
    GHashTable *networks;  /* Reach */
    GHashTable *agents;    /* Reach */
};

static GHashTable *keyed_set_new(GDestroyNotify free_item)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, free_item, nullptr);
}

Suspects *suspects_new()
{
    Suspects *suspects = g_new0(Suspects, 1);
    pthread_mutex_init(&suspects->lock, nullptr);
    suspects->tallies = keyed_set_new(g_free);
    suspects->listed = g_array_new(false, false, sizeof(Suspect));
    suspects->by_origin = keyed_set_new(nullptr);
    suspects->networks = keyed_set_new(g_free);
    suspects->agents = keyed_set_new(g_free);
    return suspects;
}

void suspects_free(Suspects *suspects)
{
    for (guint i = 0; i < suspects->listed->len; i++)
        g_free(g_array_index(suspects->listed, Suspect, i).agent);
    g_hash_table_unref(suspects->tallies);
    g_hash_table_unref(suspects->by_origin);
    g_hash_table_unref(suspects->networks);
    g_hash_table_unref(suspects->agents);
    g_array_unref(suspects->listed);
    pthread_mutex_destroy(&suspects->lock);
    g_free(suspects);
}

void suspects_tally(Suspects *suspects, const Session *session, const double *values,
                    double probability)
{
    Tally first = {.origin = jury_origin(session), .network = session->network};
    pthread_mutex_lock(&suspects->lock);
    Tally *tally = g_hash_table_lookup(suspects->tallies, &first);
    if (!tally) {
        tally = g_memdup2(&first, sizeof first);
        g_hash_table_add(suspects->tallies, tally);
    }
    tally->sessions++;
    tally->hits += session->hit_count;
    tally->millionths += (uint64_t)(probability * MILLION);
    if (probability <= JURY_THRESHOLD && !session->bot)
        habits_add(&suspects->people, values);
    pthread_mutex_unlock(&suspects->lock);
}

static double probability_of(const Tally *tally)
{
    uint64_t mean = tally->millionths / tally->sessions;
    return (double)mean / MILLION;
}

/* The requests that blocking it would spare, by how far it is beyond doubt. */
static double worth_blocking(const Tally *tally)
{
    return (double)tally->hits * (probability_of(tally) - JURY_THRESHOLD);
}

static int most_worth_first(const void *first, const void *second)
{
    const Tally *a = first, *b = second;
    if (worth_blocking(a) != worth_blocking(b))
        return worth_blocking(a) > worth_blocking(b) ? -1 : 1;
    return (a->origin > b->origin) - (a->origin < b->origin);
}

bool suspects_choose(Suspects *suspects)
{
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(Tally));
    GHashTableIter tallies;
    g_hash_table_iter_init(&tallies, suspects->tallies);
    for (void *item; g_hash_table_iter_next(&tallies, &item, nullptr);) {
        const Tally *tally = item;
        if (worth_blocking(tally) > 0 &&
            (tally->sessions >= LEAST_SESSIONS || tally->hits >= LEAST_HITS))
            g_array_append_vals(chosen, tally, 1);
    }
    g_hash_table_remove_all(suspects->tallies);
    g_array_sort(chosen, most_worth_first);

    g_array_set_size(suspects->listed, MIN(chosen->len, SUSPECTS_MAX));
    for (guint i = 0; i < suspects->listed->len; i++) {
        Suspect *suspect = &g_array_index(suspects->listed, Suspect, i);
        *suspect =
            (Suspect){g_array_index(chosen, Tally, i), .first_day = DAY_MAX, .last_day = DAY_MIN};
        g_hash_table_add(suspects->by_origin, suspect);
        g_hash_table_add(suspects->networks,
                         g_memdup2(&(Reach){.key = suspect->tally.network}, sizeof(Reach)));
    }
    return suspects->listed->len > 0;
}

static Reach *find_reach(GHashTable *reaches, uint64_t key)
{
    return g_hash_table_lookup(reaches, &key);
}

static void count_agent(GHashTable *agents, const char *agent)
{
    size_t size = strlen(agent) + 1;
    uint64_t key = XXH3_64bits(agent, size);
    Reach *reach = find_reach(agents, key);
    if (!reach) {
        reach = g_malloc0(sizeof *reach + size);
        reach->key = key;
        for (size_t i = 0; i < size; i++)
            reach->agent[i] = g_ascii_tolower(agent[i]);
        g_hash_table_add(agents, reach);
    }
    reach->sessions++;
}

/* As bots.agents would match it: a bare "Mozilla/5.0" reaches nearly everyone. */
static uint64_t sessions_containing(GHashTable *agents, const char *agent)
{
    g_autofree char *wanted = g_ascii_strdown(agent, -1);
    uint64_t sessions = 0;
    GHashTableIter reaches;
    g_hash_table_iter_init(&reaches, agents);
    for (void *item; g_hash_table_iter_next(&reaches, &item, nullptr);) {
        const Reach *reach = item;
        sessions += strstr(reach->agent, wanted) ? reach->sessions : 0;
    }
    return sessions;
}

static void examine_suspect(Suspect *suspect, const Session *session)
{
    double values[FEATURE_COUNT];
    target_training_row(target_find("bot"), &(Question){.session = session}, values);
    habits_add(&suspect->habits, values);
    suspect->first_day = MIN(suspect->first_day, session->day);
    suspect->last_day = MAX(suspect->last_day, session->day);
    if (!suspect->agent)
        suspect->agent = g_strdup(session->agent);
}

void suspects_examine(Suspects *suspects, const Session *session)
{
    Suspect *suspect = g_hash_table_lookup(suspects->by_origin, &(uint64_t){jury_origin(session)});
    Reach *network = find_reach(suspects->networks, session->network);
    pthread_mutex_lock(&suspects->lock);
    if (network)
        network->sessions++;
    count_agent(suspects->agents, session->agent);
    if (suspect)
        examine_suspect(suspect, session);
    pthread_mutex_unlock(&suspects->lock);
}

static json_t *describe(const Suspects *suspects, const Suspect *suspect, const char *agent)
{
    const Tally *tally = &suspect->tally;
    char network[NETWORK_TEXT_SIZE], first[DAY_TEXT_SIZE], last[DAY_TEXT_SIZE];
    json_t *row = json_pack("{s:s?, s:s, s:I, s:I, s:f, s:o, s:s, s:s}", "network",
                            tally->network ? network_format(tally->network, network) : nullptr,
                            "agent", agent, "sessions", (json_int_t)tally->sessions, "hits",
                            (json_int_t)tally->hits, "probability", probability_of(tally),
                            "reasons", habits_contrast(&suspect->habits, &suspects->people),
                            "first_seen", day_format(suspect->first_day, first), "last_seen",
                            day_format(suspect->last_day, last));
    json_object_set_new(row, "network_sessions",
                        json_integer(find_reach(suspects->networks, tally->network)->sessions));
    json_object_set_new(row, "agent_sessions",
                        json_integer(sessions_containing(suspects->agents, suspect->agent)));
    return row;
}

json_t *suspects_report(const Suspects *suspects, char *(*spell_agent)(const char *agent))
{
    json_t *rows = json_array();
    for (guint i = 0; i < suspects->listed->len; i++) {
        const Suspect *suspect = &g_array_index(suspects->listed, Suspect, i);
        g_autofree char *agent = suspect->agent ? spell_agent(suspect->agent) : nullptr;
        if (agent)
            json_array_append_new(rows, describe(suspects, suspect, agent));
    }
    return rows;
}
