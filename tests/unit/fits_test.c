#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "daemon/cluster/fits.h"
#include "daemon/math/random.h"
#include "daemon/math/series.h"

constexpr int LEADERS = 900; /* more than one batch */
constexpr int DAYS = 24;
constexpr int CLUSTERS = 40;

static Leaders *random_leaders(Random *random)
{
    Leaders *leaders = g_new(Leaders, 1);
    *leaders = (Leaders){g_new(Leader, LEADERS), LEADERS, .counts = points_new(LEADERS, DAYS)};
    for (uint32_t i = 0; i < LEADERS; i++) {
        float *counts = points_row(leaders->counts, i);
        for (size_t day = 0; day < DAYS; day++)
            counts[day] = (float)random_below(random, day == i % DAYS ? 9 : 2);
        leaders->leaders[i] = (Leader){.path = i, .total = series_total(counts, DAYS)};
    }
    return leaders;
}

/* Against the curve of the cluster's other leaders, made anew. */
static Fit plain_fit(const Pools *pools, size_t leader, size_t cluster, const Cohort *alone)
{
    g_autofree float *rest = g_memdup2(points_row(pools->sums, cluster), DAYS * sizeof *rest);
    if (pools->partition->labels[leader] == (int32_t)cluster && pools->sizes[cluster] > 1)
        series_add(rest, leaders_counts(pools->leaders, leader), -1, DAYS);
    g_autoptr(Curves) curve = curves_new(pools->baseline, DAYS, 1);
    curves_set(curve, 0, rest);
    Gains gains;
    curves_fit(curve, 0, 1, alone, &gains);
    return (Fit){cluster, .gain = gains[0], .strength = curves_strength(curve, 0)};
}

/* Counts the fits that were expected. */
static size_t check_fits(const Pools *pools, size_t leader, const GArray *found)
{
    const float *counts = leaders_counts(pools->leaders, leader);
    g_autoptr(Cohort) alone = cohort_new(&counts, 1, DAYS);
    int32_t own = pools->partition->labels[leader];
    bool in_company = own != NOISE && (size_t)own < pools->shared;
    size_t expected = 0;
    for (size_t cluster = 0; cluster < pools->sums->count; cluster++) {
        Fit plain = plain_fit(pools, leader, cluster, alone);
        bool seen = false;
        for (guint i = 0; i < found->len; i++) {
            const Fit *fit = &g_array_index(found, Fit, i);
            seen |= fit->cluster == cluster;
            assert_true(fit->cluster != cluster ||
                        (fit->gain == plain.gain && fit->strength == plain.strength));
        }
        bool in_step = plain.gain + GAIN_NOISE >= 0.3 * series_total(counts, DAYS) * plain.strength;
        assert_int_equal(seen, in_step && (!in_company || cluster < pools->shared));
        expected += seen;
    }
    return expected;
}

static void move(Pools *pools, Fits *fits, size_t leader, int32_t to)
{
    int32_t from = pools->partition->labels[leader], ends[] = {from, to};
    pools->partition->labels[leader] = to;
    for (size_t i = 0; i < 2; i++) {
        if (ends[i] == NOISE)
            continue;
        pools_add(pools, leader, (size_t)ends[i], i ? 1 : -1);
        pools_set_curve(pools, (size_t)ends[i]);
        fits_renew(fits, (size_t)ends[i]);
    }
}

static void fits_made_ahead_or_kept_are_those_made_in_turn(void **)
{
    Random random = {1};
    g_autoptr(Leaders) leaders = random_leaders(&random);
    g_autoptr(Partition) partition = partition_new(LEADERS);
    for (int32_t i = 0; i < LEADERS; i += 3)
        partition->labels[i] = i < 30 ? CLUSTERS + i : i % CLUSTERS;
    double baseline[DAYS];
    for (size_t day = 0; day < DAYS; day++)
        baseline[day] = 1.0 / DAYS;
    g_auto(Pools) pools = {&(ClusterInput){.day_count = DAYS}, baseline, leaders,
                           .partition = partition};
    g_autoptr(Fits) fits = fits_new(&pools);

    size_t checked = 0;
    for (int pass = 0; pass < 4; pass++) {
        bool tried[LEADERS];
        for (size_t leader = 0; leader < LEADERS; leader++)
            tried[leader] = random_below(&random, 8) > 0;
        pools_gather(&pools);
        fits_start_pass(fits, tried);
        for (size_t leader = 0; leader < LEADERS; leader++) {
            if (!tried[leader])
                continue;
            checked += check_fits(&pools, leader, fits_take(fits, leader));
            if (random_below(&random, 40) == 0)
                move(&pools, fits, leader,
                     leader % 2 ? NOISE : (int32_t)random_below(&random, CLUSTERS));
        }
    }
    assert_true(checked > LEADERS);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fits_made_ahead_or_kept_are_those_made_in_turn),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
