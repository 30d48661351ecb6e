/* Each session casts a vote for every cluster that it supports. Sorted, the votes of one visitor,
 * period and cluster lie side by side, and are counted in one sweep. */
#include "daemon/history/segments.h"

#include "daemon/history/support.h"
#include "daemon/math/parallel.h"
#include "store/id_map.h"

/* Every session also casts one for IN_NO_CLUSTER, so those count the visitor's sessions. */
typedef struct {
    uint64_t visitor;
    int64_t start;
    SegmentPeriod period;
    int32_t cluster;
} Vote;

typedef struct {
    const ClusterPaths *paths;
    Day first_day;
    uint32_t pass, passes;
    SupportCounter *counter;
    GArray *votes;
} Worker;

typedef struct {
    GArray *segments;
    IdMap numbers; /* of their pairs of clusters */
} Table;

static bool has_vote(const GArray *votes, guint first, int32_t cluster)
{
    for (guint i = first; i < votes->len; i++)
        if (g_array_index(votes, Vote, i).cluster == cluster)
            return true;
    return false;
}

static void cast_votes(const Session *session, void *context)
{
    Worker *worker = context;
    if (session->bot || !session->page_views || session->visitor % worker->passes != worker->pass)
        return;
    Vote vote = {session->visitor, session->day_start + session->hits[0].second,
                 session->day < worker->first_day ? SEGMENT_BEFORE : SEGMENT_NOW, IN_NO_CLUSTER};
    guint first = worker->votes->len;
    g_array_append_val(worker->votes, vote);

    size_t count;
    const uint32_t *supported = support_counter_match_session(worker->counter, session, &count);
    for (size_t i = 0; i < count; i++) {
        vote.cluster = g_array_index(worker->paths->clusters, int32_t, supported[i]);
        if (!has_vote(worker->votes, first, vote.cluster))
            g_array_append_val(worker->votes, vote);
    }
}

/* The votes of one pass, or nullptr. */
static GArray *collect_votes(const SessionScan *scan, Worker model, GError **error)
{
    unsigned count = parallel_workers();
    g_autofree Worker *workers = g_new(Worker, count);
    for (unsigned i = 0; i < count; i++) {
        workers[i] = model;
        workers[i].counter = support_counter_new(model.paths->set);
        workers[i].votes = g_array_new(false, false, sizeof(Vote));
    }
    bool scanned = session_scan(scan, cast_votes, workers, sizeof *workers, error);
    g_autoptr(GArray) votes = g_array_new(false, false, sizeof(Vote));
    for (unsigned i = 0; i < count; i++) {
        g_array_append_vals(votes, workers[i].votes->data, workers[i].votes->len);
        g_array_unref(workers[i].votes);
        support_counter_free(workers[i].counter);
    }
    return scanned ? g_steal_pointer(&votes) : nullptr;
}

/* Votes that compare equal are for the same thing. */
static int compare_votes(const void *first, const void *second)
{
    const Vote *a = first, *b = second;
    if (a->visitor != b->visitor)
        return a->visitor < b->visitor ? -1 : 1;
    return a->period != b->period ? (int)a->period - (int)b->period : a->cluster - b->cluster;
}

typedef struct {
    int64_t votes;
    int64_t latest;
} Tally;

static Tally tally_equal_votes(const Vote *first, const Vote *end)
{
    Tally tally = {0, first->start};
    for (const Vote *vote = first; vote < end && compare_votes(first, vote) == 0; vote++)
        tally = (Tally){tally.votes + 1, MAX(tally.latest, vote->start)};
    return tally;
}

/* Reads the votes of the visitor at `*next`, and moves past them. */
static Segment place_visitor(const Vote **next, const Vote *end)
{
    Segment segment = {.clusters = {NOT_SEEN, NOT_SEEN}, .visitors = 1};
    Tally best = {};
    for (uint64_t visitor = (*next)->visitor; *next < end && (*next)->visitor == visitor;) {
        const Vote *vote = *next;
        Tally tally = tally_equal_votes(vote, end);
        *next += tally.votes;
        if (vote->cluster == IN_NO_CLUSTER) {
            segment.sessions[vote->period] = tally.votes;
            segment.clusters[vote->period] = IN_NO_CLUSTER;
            best = (Tally){};
        } else if (tally.votes > best.votes ||
                   (tally.votes == best.votes && tally.latest > best.latest)) {
            segment.clusters[vote->period] = vote->cluster;
            best = tally;
        }
    }
    return segment;
}

static uint64_t pair_of(const Segment *segment)
{
    return (uint64_t)(uint32_t)segment->clusters[SEGMENT_NOW] << 32 |
           (uint32_t)segment->clusters[SEGMENT_BEFORE];
}

static void add_visitor(Table *table, Segment visitor)
{
    uint32_t number = id_map_intern(&table->numbers, pair_of(&visitor));
    if (number == table->segments->len) {
        g_array_append_val(table->segments, visitor);
        return;
    }
    Segment *segment = &g_array_index(table->segments, Segment, number);
    segment->visitors++;
    for (size_t period = 0; period < SEGMENT_PERIODS; period++)
        segment->sessions[period] += visitor.sessions[period];
}

static void count_votes(Table *table, GArray *votes)
{
    if (votes->len == 0)
        return;
    g_array_sort(votes, compare_votes);
    const Vote *next = (const Vote *)votes->data, *end = next + votes->len;
    while (next < end)
        add_visitor(table, place_visitor(&next, end));
}

static int largest_first(const void *first, const void *second)
{
    const Segment *a = first, *b = second;
    if (a->visitors != b->visitors)
        return a->visitors > b->visitors ? -1 : 1;
    return (pair_of(a) > pair_of(b)) - (pair_of(a) < pair_of(b));
}

GArray *segments_count(const SessionScan *scan, Day first_day, const ClusterPaths *paths,
                       uint32_t passes, GError **error)
{
    g_autoptr(GArray) segments = g_array_new(false, false, sizeof(Segment));
    Table table = {.segments = segments};
    id_map_init(&table.numbers);
    Worker model = {.paths = paths, .first_day = first_day, .passes = passes};
    for (; model.pass < passes; model.pass++) {
        g_autoptr(GArray) votes = collect_votes(scan, model, error);
        if (!votes)
            break;
        count_votes(&table, votes);
    }
    id_map_destroy(&table.numbers);
    g_array_sort(segments, largest_first);
    return model.pass == passes ? g_steal_pointer(&segments) : nullptr;
}
