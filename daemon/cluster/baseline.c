#include "daemon/cluster/baseline.h"

#include <math.h>
#include <stdlib.h>

#include "daemon/cluster/surprise.h"
#include "daemon/math/parallel.h"
#include "daemon/math/series.h"

constexpr int ROUNDS = 4;
constexpr int VOTERS_PER_TASK = 1024;

/* A page whose variation is within this multiple of its noise is steady, whatever its rank. */
constexpr double STEADY_DISPERSION = 1.3;

/* The most that one page may weigh, as a share of all that vote. */
constexpr double LARGEST_VOTE = 0.1;

/* The sessions that the whole group adds, so that no day is left at 0. */
constexpr double GROUP_VOTE_PER_DAY = 0.5;

typedef struct {
    const uint32_t *counts;
    double total;
    double weight; /* of each of its sessions in the pool */
    double dispersion;
} Voter;

static GArray *list_voters(const ClusterInput *input)
{
    GArray *voters = g_array_new(false, false, sizeof(Voter));
    for (size_t path = 0; path < input->path_count; path++) {
        Voter voter = {.counts = input->counts + path * input->day_count};
        if (input->parents[path] < 0)
            voter.total = series_sessions(voter.counts, input->day_count);
        if (voter.total > 0)
            g_array_append_val(voters, voter);
    }
    return voters;
}

/* Sets `pool` to the weighted counts, and returns their sum. */
static double pool_votes(const ClusterInput *input, const GArray *voters, double *restrict pool)
{
    size_t days = input->day_count;
    /* The root damps a flood, and a day that the log only partly covers still counts for less. */
    double roots = 0, sum = 0;
    for (size_t day = 0; day < days; day++)
        roots += sqrt(input->group_sizes[day]);
    for (size_t day = 0; day < days; day++)
        pool[day] = GROUP_VOTE_PER_DAY * (double)days * sqrt(input->group_sizes[day]) / roots;
    for (guint i = 0; i < voters->len; i++) {
        const Voter *voter = &g_array_index(voters, Voter, i);
        if (voter->weight == 0)
            continue;
        for (size_t day = 0; day < days; day++)
            pool[day] += voter->weight * voter->counts[day];
    }
    for (size_t day = 0; day < days; day++)
        sum += pool[day];
    return sum;
}

typedef struct {
    Voter *voters;
    const double *pool;
    double sum;
    size_t days;
} Poll;

/* Pearson's chi-squared per day, against the pool without the page's own vote. */
static void measure_dispersion(size_t index, unsigned, void *context)
{
    const Poll *poll = context;
    Voter *voter = &poll->voters[index];
    double scale = voter->total / (poll->sum - voter->weight * voter->total), squares = 0;
    for (size_t day = 0; day < poll->days; day++) {
        double expected = scale * (poll->pool[day] - voter->weight * voter->counts[day]);
        double residual = voter->counts[day] - expected;
        squares += residual * residual / (expected * (1 + DAILY_WOBBLE * expected));
    }
    voter->dispersion = squares / (double)poll->days;
}

static int steadiest_first(const void *a, const void *b)
{
    double left = ((const Voter *)a)->dispersion, right = ((const Voter *)b)->dispersion;
    return (left > right) - (left < right);
}

/* The voters come steadiest first. A busy page's sessions weigh less, since they wobble together.
 */
static void weigh(GArray *voters, size_t days)
{
    Voter *voter = (Voter *)voters->data;
    double sum = 0;
    for (guint i = 0; i < voters->len; i++) {
        bool steady = 2 * i < voters->len || voter[i].dispersion <= STEADY_DISPERSION;
        double wobble = DAILY_WOBBLE * voter[i].total / (double)days;
        voter[i].weight = steady ? 1 / (MAX(voter[i].dispersion, 1) * (1 + wobble)) : 0;
        sum += voter[i].weight * voter[i].total;
    }
    for (guint i = 0; i < voters->len; i++)
        voter[i].weight = MIN(voter[i].weight, LARGEST_VOTE * sum / voter[i].total);
}

double *baseline_find(const ClusterInput *input)
{
    size_t days = input->day_count;
    g_autoptr(GArray) voters = list_voters(input);
    Voter *voter = (Voter *)voters->data;
    /* At first each page has one equal vote. */
    for (guint i = 0; i < voters->len; i++)
        voter[i].weight = (double)days / MAX(voter[i].total, (double)days);

    double *pool = g_new0(double, days + 1);
    double sum = pool_votes(input, voters, pool);
    for (int round = 0; round < ROUNDS; round++) {
        parallel_for_small(voters->len, VOTERS_PER_TASK, measure_dispersion,
                           &(Poll){voter, pool, sum, days});
        g_array_sort(voters, steadiest_first);
        weigh(voters, days);
        sum = pool_votes(input, voters, pool);
    }
    for (size_t day = 0; day < days; day++)
        pool[day] /= sum;
    return pool;
}
