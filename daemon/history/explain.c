#include "daemon/history/explain.h"

#include <math.h>

#include "daemon/history/errors.h"
#include "daemon/history/pages.h"
#include "daemon/history/referrers.h"
#include "daemon/history/support.h"
#include "daemon/math/parallel.h"
#include "store/id_map.h"

constexpr int SESSIONS_PER_CLOCK_READING = 256;

G_DEFINE_QUARK(explain_too_slow, explain_too_slow)

const char *const dimension_names[DIMENSION_COUNT] = {"referrer", "entry", "agent", "assets",
                                                      "status"};

/* Browsers also name those that they descend from, so the first that fits decides. */
static const struct {
    const char *mark;
    const char *family;
} BROWSERS[] = {
    {"Edg", "Edge"},
    {"OPR/", "Opera"},
    {"Opera", "Opera"},
    {"SamsungBrowser/", "Samsung Internet"},
    {"Firefox/", "Firefox"},
    {"FxiOS/", "Firefox"},
    {"Chrome/", "Chrome"},
    {"CriOS/", "Chrome"},
    {"Safari/", "Safari"},
    {"MSIE ", "Internet Explorer"},
    {"Trident/", "Internet Explorer"},
};

enum {
    BEFORE,
    AFTER,
    PERIODS
};

typedef struct {
    const ExplainQuestion *question;
    IdMap *cluster_pages; /* those in which a member ends */
    atomic_bool *late;
    SupportCounter *counter;
    Tally *sessions[DIMENSION_COUNT];
    Tally *referrers; /* of the whole site, to learn its own hosts from */
    GString *key;
    size_t seen;
} Worker;

static const char *agent_family(const char *agent)
{
    for (size_t i = 0; i < G_N_ELEMENTS(BROWSERS); i++)
        if (strstr(agent, BROWSERS[i].mark))
            return BROWSERS[i].family;
    return *agent ? "(other)" : "(none)";
}

static bool loads_assets(const Session *session)
{
    for (size_t i = 0; i < session->hit_count; i++)
        if (session->requests[session->hits[i].request].kind == REQUEST_ASSET)
            return true;
    return false;
}

static bool is_asked_about(const Worker *worker, const Request *request)
{
    if (request->kind != REQUEST_PAGE)
        return false;
    if (worker->counter)
        return id_map_find(worker->cluster_pages, request->page_id) != ID_MAP_ABSENT;
    const ExplainQuestion *question = worker->question;
    return question->page_count == 0 ||
           page_matches(question->pages[question->page_count - 1], request->page);
}

/* Whether it viewed the first `count` pages of the question, in order. */
static bool follows_pages(const ExplainQuestion *question, const Session *session, size_t count)
{
    size_t found = 0;
    for (size_t i = 0; i < session->hit_count && found < count; i++)
        found +=
            session->hits[i].page_view &&
            page_matches(question->pages[found], session->requests[session->hits[i].request].page);
    return found == count;
}

static bool is_member(const ClusterPaths *cluster, size_t path)
{
    return g_array_index(cluster->clusters, int32_t, path) != IN_NO_CLUSTER;
}

static bool follows_cluster(const Worker *worker, const Session *session)
{
    size_t count;
    const uint32_t *paths = support_counter_match_session(worker->counter, session, &count);
    for (size_t i = 0; i < count; i++)
        if (is_member(worker->question->cluster, paths[i]))
            return true;
    return false;
}

/* The status of a session's first page view, and the highest of its other answers; 0 for none. */
typedef struct {
    unsigned viewed, refused;
} Answers;

static Answers answers_to(const Worker *worker, const Session *session)
{
    Answers answers = {};
    size_t steps = worker->question->page_count;
    if (steps > 1 && !follows_pages(worker->question, session, steps - 1))
        return answers;
    for (const SessionHit *hit = session->hits; hit < session->hits + session->hit_count; hit++) {
        if ((hit->page_view && answers.viewed) ||
            !is_asked_about(worker, &session->requests[hit->request]))
            continue;
        if (hit->page_view)
            answers.viewed = hit->status;
        else
            answers.refused = MAX(answers.refused, hit->status);
    }
    if (answers.viewed && !(worker->counter ? follows_cluster(worker, session)
                                            : follows_pages(worker->question, session, steps)))
        answers.viewed = 0;
    return answers;
}

static void count(Worker *worker, const Session *session, Dimension dimension, const char *value)
{
    tally_row(worker->sessions[dimension],
              span_of(value))[session->day < worker->question->first_day ? BEFORE : AFTER]++;
}

static void add_session(const Session *session, void *context)
{
    Worker *worker = context;
    int64_t deadline = worker->question->deadline;
    if (deadline && worker->seen++ % SESSIONS_PER_CLOCK_READING == 0 &&
        g_get_monotonic_time() > deadline)
        *worker->late = true;
    if (session->bot || *worker->late)
        return;
    referrers_add(worker->referrers, session, worker->key);
    Answers answers = answers_to(worker, session);
    if (!answers.viewed && !answers.refused)
        return;
    char status[sizeof "65535"];
    bool failed = answers.refused >= FIRST_ERROR_STATUS || !answers.viewed;
    g_snprintf(status, sizeof status, "%u", failed ? answers.refused : answers.viewed);
    count(worker, session, DIMENSION_STATUS, status);
    if (!answers.viewed)
        return;
    const SessionHit *entry = referrers_entry(session);
    HostName host;
    referrer_host(session->referrers[entry->referrer], &host);
    count(worker, session, DIMENSION_REFERRER, host.text);
    count(worker, session, DIMENSION_ENTRY, session->requests[entry->request].page);
    count(worker, session, DIMENSION_AGENT, agent_family(session->agent));
    count(worker, session, DIMENSION_ASSETS, loads_assets(session) ? ASSETS_LOADED : "not loaded");
}

static Tally *learn_own_hosts(const GArray *workers)
{
    Tally *hosts = own_hosts_new();
    for (guint i = 0; i < workers->len; i++) {
        const Tally *own = g_array_index(workers, Worker, i).referrers;
        for (size_t row = 0; row < own->keys.count; row++)
            own_hosts_learn(hosts, own->keys.entries[row], *tally_row_at(own, row));
    }
    return hosts;
}

static Tally *sum_dimension(const GArray *workers, Dimension dimension)
{
    g_autoptr(Tally) hosts = dimension == DIMENSION_REFERRER ? learn_own_hosts(workers) : nullptr;
    Tally *sums = tally_new(PERIODS);
    for (guint i = 0; i < workers->len; i++) {
        const Tally *own = g_array_index(workers, Worker, i).sessions[dimension];
        for (size_t row = 0; row < own->keys.count; row++) {
            Span value = own->keys.entries[row];
            tally_add(sums,
                      hosts && own_hosts_include(hosts, value) ? span_of(REFERRER_OWN) : value,
                      tally_row_at(own, row));
        }
    }
    return sums;
}

static int compare_factors(const void *a, const void *b)
{
    const Factor *left = a, *right = b;
    double lead = fabs(left->after - left->before) - fabs(right->after - right->before);
    if (lead != 0)
        return lead > 0 ? -1 : 1;
    if (left->dimension != right->dimension)
        return left->dimension < right->dimension ? -1 : 1;
    return strcmp(left->value, right->value);
}

static void clear_factor(void *factor)
{
    g_free(((Factor *)factor)->value);
}

static GArray *list_factors(const GArray *workers, const GArray *days, Day first_day)
{
    double lengths[PERIODS] = {};
    for (guint i = 0; i < days->len; i++)
        lengths[g_array_index(days, DayTotals, i).day < first_day ? BEFORE : AFTER]++;
    GArray *factors = g_array_new(false, false, sizeof(Factor));
    g_array_set_clear_func(factors, clear_factor);
    for (Dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++) {
        g_autoptr(Tally) sums = sum_dimension(workers, dimension);
        for (size_t row = 0; row < sums->keys.count; row++) {
            const uint64_t *sum = tally_row_at(sums, row);
            Factor factor = {dimension, g_strdup(sums->keys.entries[row].data),
                             (double)sum[BEFORE] / MAX(lengths[BEFORE], 1),
                             (double)sum[AFTER] / MAX(lengths[AFTER], 1)};
            g_array_append_val(factors, factor);
        }
    }
    g_array_sort(factors, compare_factors);
    return factors;
}

static void clear_worker(void *element)
{
    Worker *worker = element;
    support_counter_free(worker->counter);
    for (size_t i = 0; i < DIMENSION_COUNT; i++)
        tally_free(worker->sessions[i]);
    tally_free(worker->referrers);
    g_string_free(worker->key, true);
}

/* `worker` comes with what they share. */
static GArray *hire_workers(Worker worker)
{
    const ClusterPaths *cluster = worker.question->cluster;
    GArray *workers = g_array_new(false, false, sizeof(Worker));
    g_array_set_clear_func(workers, clear_worker);
    while (workers->len < parallel_workers()) {
        worker.counter = cluster ? support_counter_new(cluster->set) : nullptr;
        for (size_t i = 0; i < DIMENSION_COUNT; i++)
            worker.sessions[i] = tally_new(PERIODS);
        worker.referrers = tally_new(REFERRERS_WIDTH);
        worker.key = g_string_new(nullptr);
        g_array_append_val(workers, worker);
    }
    return workers;
}

GArray *explain(const SessionScan *scan, const ExplainQuestion *question, GError **error)
{
    IdMap pages;
    id_map_init(&pages);
    for (size_t i = 0; question->cluster && i < question->cluster->set->count; i++)
        if (is_member(question->cluster, i))
            id_map_intern(&pages, page_hash(question->cluster->set->paths[i].page));
    atomic_bool late = false;
    g_autoptr(GArray) workers =
        hire_workers((Worker){.question = question, .cluster_pages = &pages, .late = &late});
    SessionScan timed = *scan;
    timed.stop = &late;
    bool scanned = session_scan(&timed, add_session, workers->data, sizeof(Worker), error);
    id_map_destroy(&pages);
    if (scanned && late)
        g_set_error(error, EXPLAIN_TOO_SLOW, 0,
                    "the two periods hold too many hits to read in time");
    return scanned && !late ? list_factors(workers, scan->days, question->first_day) : nullptr;
}
