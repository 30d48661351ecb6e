#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>
#include <string.h>

#include "daemon/cluster/paper.h"
#include "daemon/cluster/refine.h"

constexpr int PERIODS = 6;

static const uint32_t GROUP_SIZES[PERIODS] = {1000, 1000, 1000, 1000, 1000, 1000};
static const int32_t NO_PARENTS[] = {-1, -1, -1, -1, -1};

static void assert_near(double value, double expected)
{
    if (!(fabs(value - expected) < 1e-5))
        fail_msg("%g is not %g", value, expected);
}

static void assert_labels(const Partition *partition, const int32_t *expected)
{
    for (size_t i = 0; i < partition->count; i++)
        assert_int_equal(partition->labels[i], expected[i]);
}

static Partition *partition_of(const int32_t *labels, size_t count)
{
    Partition *partition = partition_new(count);
    memcpy(partition->labels, labels, count * sizeof *labels);
    partition_renumber(partition);
    return partition;
}

static Clustering *cluster(const uint32_t *counts, size_t paths, size_t days, int64_t smoothing)
{
    ClusterInput input = {paths, days, counts, GROUP_SIZES, .parents = NO_PARENTS};
    return clustering_find(&input, &(ClusterOptions){.method = CLUSTER_METHOD_PAPER,
                                                     .epsilon = 0.2,
                                                     .smoothing = smoothing,
                                                     .min_points = 2,
                                                     .beta = 0.8});
}

/* The shapes of the paper's Figure 1(b), which prints no values: A1, A3 and A5 make a W at three
 * heights, and A2 and A4 an M. */
static void the_w_and_the_m_of_figure_1b_are_two_clusters(void **)
{
    const uint32_t counts[][PERIODS] = {
        {800, 200, 500, 200, 800, 900}, {100, 600, 450, 600, 100, 80},
        {400, 101, 250, 99, 400, 452},  {50, 301, 225, 299, 50, 40},
        {160, 40, 100, 40, 161, 180},
    };
    g_autoptr(Clustering) found = cluster((const uint32_t *)counts, 5, PERIODS, 0);
    assert_labels(found->partition, (int32_t[]){0, 1, 0, 1, 0});
    assert_null(found->reason);
}

static void an_m_that_mirrors_a_w_is_the_same_shape_since_chi_has_no_sign(void **)
{
    const uint32_t counts[][PERIODS] = {{800, 200, 400, 200, 800, 800},
                                        {200, 800, 400, 800, 200, 200}};
    g_autoptr(Clustering) found = cluster((const uint32_t *)counts, 2, PERIODS, 0);
    assert_labels(found->partition, (int32_t[]){0, 0});
    assert_near(found->quality.h_avg, 1);
}

static void a_signature_is_the_moving_average_of_normalised_chi(void **)
{
    /* Chi is 0, 1, 0.5, 0.5 (mean 0.5, variance 1/8), and then 2/3 throughout. */
    const uint32_t counts[] = {0, 0, 40, 20, 40, 7, 21, 63, 189, 567};
    ClusterInput input = {2, 5, counts, GROUP_SIZES, .parents = NO_PARENTS};
    g_autoptr(Points) signatures = paper_signatures(&input, &(Clustering){.options.smoothing = 2});
    const double expected[] = {0, sqrt(0.5), 0, 0, 0, 0};
    assert_int_equal(signatures->width, 3);
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        assert_near(signatures->rows[i], expected[i]);
}

static void too_little_history_gives_a_reason(void **)
{
    const uint32_t counts[] = {800, 200, 500, 200, 800, 900, 1, 2, 3, 4, 5, 600};
    const struct {
        size_t paths, days;
        int64_t smoothing;
        const char *reason;
    } cases[] = {
        {0, 0, 0, "No finished day"},
        {2, 2, 0, "needs 3 finished days with sessions, and the window has 2"},
        {2, 6, 30, "needs 32 finished days"},
        {0, 6, 0, "the history tracks 0"},
        {2, 6, 0, "No 2 of the 2 paths"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Clustering) found =
            cluster(counts, cases[i].paths, cases[i].days, cases[i].smoothing);
        assert_non_null(strstr(found->reason, cases[i].reason));
        assert_int_equal(found->partition->cluster_count + found->subtrees->len, 0);
    }
}

static void degrees_exactly_epsilon_apart_are_neighbours(void **)
{
    const double degrees[] = {4 / 20.0, 3 / 20.0, 6 / 20.0};
    g_autoptr(Partition) partition = dbscan_line(degrees, 3, &(Density){0.05, 2, nullptr});
    assert_labels(partition, (int32_t[]){0, 0, NOISE});
}

static void merging_takes_the_nearest_pair_first_and_moves_its_centroid(void **)
{
    Points points = {(float[]){0, 1.75F, 3, 10, 12}, 5, 1};
    g_autoptr(Partition) partition = partition_of((int32_t[]){0, 1, 2, 3, 4}, 5);
    refine_merge(&points, 2, partition);
    assert_labels(partition, (int32_t[]){0, 1, 1, 2, 3});
}

static void a_split_and_a_merge_that_undo_each_other_end_on_the_merge(void **)
{
    Points points = {(float[]){0, 0, 1.5F, 1.5F, 9, 9, 20}, 7, 1};
    Density density = {1, 2, nullptr};
    g_autoptr(Partition) partition = partition_of((int32_t[7]){}, 7);
    refine_split(&points, &density, partition);
    assert_labels(partition, (int32_t[]){0, 0, 1, 1, 2, 2, NOISE});
    refine_until_repeat(&points, &density, partition);
    assert_labels(partition, (int32_t[]){0, 0, 0, 0, 1, 1, NOISE});
}

static void assert_subtree(const GArray *subtrees, size_t index, uint32_t nodes,
                           const char *members)
{
    const Subtree *subtree = &g_array_index(subtrees, Subtree, index);
    assert_int_equal(subtree->nodes, nodes);
    assert_int_equal(subtree->members->len, strlen(members));
    for (size_t i = 0; members[i]; i++)
        assert_int_equal(g_array_index(subtree->members, uint32_t, i), members[i] - '0');
}

static void beta_decides_whether_a_subtree_may_span_a_foreign_node(void **)
{
    /* 0 has the children 1, 2, 3 and 6. Foreign 3 leads on to 4 and 5; foreign 6 only to 7. */
    const int32_t parents[] = {-1, 0, 0, 0, 3, 4, 0, 6};
    g_autoptr(Partition) partition = partition_of((int32_t[]){0, 0, 0, NOISE, 0, 0, 1, 1}, 8);

    g_autoptr(GArray) loose = subtrees_find(parents, partition, 0.8);
    assert_int_equal(loose->len, 2);
    assert_subtree(loose, 0, 6, "01245");
    assert_subtree(loose, 1, 2, "67");

    g_autoptr(GArray) strict = subtrees_find(parents, partition, 0.9);
    assert_int_equal(strict->len, 2);
    assert_subtree(strict, 0, 2, "45");
    assert_subtree(strict, 1, 2, "67");
}

static void the_node_of_highest_evolutionary_degree_goes_first(void **)
{
    g_autoptr(Partition) partition = partition_of((int32_t[5]){}, 5);
    g_autoptr(GArray) subtrees = subtrees_find((int32_t[]){-1, 0, 1, 1, 0}, partition, 1);
    assert_int_equal(subtrees->len, 2);
    assert_subtree(subtrees, 0, 3, "123");
    assert_subtree(subtrees, 1, 2, "04");
}

static void quality_averages_the_similarity_of_pairs(void **)
{
    Points points = {(float[]){0, 3, 1, 3, 0.5F, 5}, 6, 1};
    g_autoptr(Partition) partition = partition_of((int32_t[]){0, 1, 0, 1, NOISE, 2}, 6);
    Quality quality = quality_measure(&points, partition);
    assert_near(quality.h_avg, (exp(-1) + 1) / 2);
    assert_near(quality.h_min, exp(-1));
    assert_near(quality.s_avg, (2 * exp(-3) + 4 * exp(-2) + exp(-5) + exp(-4)) / 8);
    assert_near(quality.s_max, exp(-2));
    assert_false(quality.sampled);
}

static void quality_samples_a_large_result_and_says_so(void **)
{
    g_autoptr(Points) points = points_new(QUALITY_MAX_MEMBERS + 1000, 1);
    g_autoptr(Partition) partition = partition_new(points->count);
    for (size_t i = 0; i < points->count; i++)
        points->rows[i] = (float)(partition->labels[i] = i >= QUALITY_MAX_MEMBERS);
    partition_renumber(partition);
    Quality quality = quality_measure(points, partition);
    assert_true(quality.sampled);
    assert_near(quality.h_min, 1);
    assert_near(quality.s_avg, exp(-1));
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_w_and_the_m_of_figure_1b_are_two_clusters),
        cmocka_unit_test(an_m_that_mirrors_a_w_is_the_same_shape_since_chi_has_no_sign),
        cmocka_unit_test(a_signature_is_the_moving_average_of_normalised_chi),
        cmocka_unit_test(too_little_history_gives_a_reason),
        cmocka_unit_test(degrees_exactly_epsilon_apart_are_neighbours),
        cmocka_unit_test(merging_takes_the_nearest_pair_first_and_moves_its_centroid),
        cmocka_unit_test(a_split_and_a_merge_that_undo_each_other_end_on_the_merge),
        cmocka_unit_test(beta_decides_whether_a_subtree_may_span_a_foreign_node),
        cmocka_unit_test(the_node_of_highest_evolutionary_degree_goes_first),
        cmocka_unit_test(quality_averages_the_similarity_of_pairs),
        cmocka_unit_test(quality_samples_a_large_result_and_says_so),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
