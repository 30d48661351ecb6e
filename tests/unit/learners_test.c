#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "daemon/classify/discretise.h"
#include "daemon/classify/ensemble.h"
#include "daemon/classify/folds.h"
#include "daemon/classify/learner.h"
#include "daemon/classify/logistic.h"
#include "daemon/classify/model.h"
#include "daemon/classify/point_tree.h"
#include "daemon/classify/recipe.h"
#include "daemon/classify/vote.h"
#include "daemon/math/random.h"

constexpr int NUMERIC = 0;
constexpr double CLOSE = 1e-6;

/* Some examples of one of two classes, with two attributes. A list ends with no copies. */
typedef struct {
    double values[2];
    uint32_t label;
    size_t copies;
} Row;

static Dataset *dataset_of(uint32_t first_kind, uint32_t second_kind, const Row *rows)
{
    DatasetBuilder *builder = dataset_builder_new((uint32_t[]){first_kind, second_kind}, 2, 2);
    for (uint64_t group = 0; rows->copies > 0; rows++)
        for (size_t copy = 0; copy < rows->copies; copy++)
            dataset_builder_add(builder, rows->values, rows->label, group++);
    return dataset_builder_finish(builder);
}

/* The probability of class 0. `setting` is the k of k-NN and the parents of the net. */
static double predict(const Learner *learner, const Dataset *data, int64_t setting, double first,
                      double second)
{
    g_autoptr(Training) training = training_new(data, nullptr, 0, nullptr);
    void *model =
        learner->train(training, &(ClassifyOptions){.neighbors = setting, .parents = setting});
    double probabilities[2];
    learner->predict(model, (double[]){first, second}, probabilities);
    learner->free(model);
    assert_true(fabs(probabilities[0] + probabilities[1] - 1) < CLOSE);
    return probabilities[0];
}

static void the_floor_gives_smoothed_class_shares(void **)
{
    g_autoptr(Dataset) data =
        dataset_of(2, 2, (Row[]){{{0, 0}, 0, 5}, {{1, 1}, 1, 1}, {.copies = 0}});
    assert_int_equal(data->pattern_count, 2);
    assert_float_equal(predict(&MAJORITY_LEARNER, data, 1, 1, 1), 6.0 / 8, CLOSE);
}

static void knn_scales_each_number_by_its_range(void **)
{
    g_autoptr(Dataset) data =
        dataset_of(NUMERIC, NUMERIC, (Row[]){{{0, 0}, 0, 1}, {{1000, 1}, 1, 1}, {.copies = 0}});
    assert_float_equal(predict(&KNN_LEARNER, data, 1, 600, 0.1), 1.5 / 2, CLOSE);
}

static void every_tie_at_the_kth_distance_votes(void **)
{
    g_autoptr(Dataset) data =
        dataset_of(NUMERIC, NUMERIC,
                   (Row[]){{{0.1, 7}, 0, 1}, {{0.3, 7}, 1, 3}, {{0.8, 7}, 0, 6}, {.copies = 0}});
    assert_float_equal(predict(&KNN_LEARNER, data, 1, 0.2, 9), 1.1 / 4.2, CLOSE);
    assert_float_equal(predict(&KNN_LEARNER, data, 500, 0.2, 9), 7.1 / 10.2, CLOSE);
}

static void a_missing_value_is_as_far_as_it_could_be(void **)
{
    g_autoptr(Dataset) data = dataset_of(
        NUMERIC, 2,
        (Row[]){
            {{0, 0}, 1, 1}, {{4, 0}, 0, 1}, {{10, 0}, 1, 1}, {{NAN, NAN}, 1, 1}, {.copies = 0}});
    assert_float_equal(predict(&KNN_LEARNER, data, 1, NAN, NAN), 1.25 / 1.5, CLOSE);
}

typedef struct {
    float limit;
    bool *visited;
} Visits;

static float note_visit(uint32_t point, void *context)
{
    Visits *visits = context;
    visits->visited[point] = true;
    return visits->limit;
}

static double plain_distance(const double *a, const double *b, size_t numeric, size_t width)
{
    double squared = 0;
    for (size_t i = 0; i < width; i++) {
        double known = fmax(a[i], b[i]), gap = a[i] - b[i];
        if (i >= numeric || isnan(known))
            gap = a[i] != b[i];
        else if (isnan(gap))
            gap = fmax(known, 1 - known);
        squared += gap * gap;
    }
    return squared;
}

/* Each query asks for all that are as near as the point after it. Returns the share visited. */
static double search_random_points(size_t numeric, size_t width, uint64_t value_count)
{
    constexpr size_t COUNT = 300;
    Random random = {width};
    g_autofree double *points = g_new(double, COUNT *width);
    for (size_t i = 0; i < COUNT * width; i++) {
        double value = i % width < numeric ? random_below(&random, 101) / 100.0
                                           : random_below(&random, value_count);
        points[i] = random_below(&random, 8) ? value : NAN;
    }
    PointTree *tree = point_tree_new(points, COUNT, numeric, width);
    double visited_count = 0;
    for (const double *query = points; query < points + 20 * width; query += width) {
        double reach = plain_distance(query, query + width, numeric, width);
        bool visited[COUNT] = {};
        point_tree_search(tree, query, note_visit, &(Visits){reach + 1e-4, visited});
        for (size_t i = 0; i < COUNT; i++) {
            assert_true(visited[i] ||
                        plain_distance(query, points + i * width, numeric, width) > reach);
            visited_count += visited[i];
        }
    }
    point_tree_free(tree);
    return visited_count / (20 * COUNT);
}

static void the_point_tree_misses_no_near_point(void **)
{
    assert_true(search_random_points(5, 5, 0) < 0.8);
    assert_true(search_random_points(3, 9, 4) < 0.8);
    search_random_points(0, 6, 200); /* more values than it has codes */
    search_random_points(1, 400, 1); /* more matches than a byte counts */
}

static void ranking_orders_any_numbers_and_keeps_equals_in_order(void **)
{
    constexpr size_t COUNT = 5000;
    Random random = {1};
    double values[COUNT];
    Ranked ranked[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        double size = ldexp(random_below(&random, 40), 100 * (int)random_below(&random, 9) - 400);
        values[i] = nextafter(size, size * random_below(&random, 3)) * (i % 2 ? 1 : -1);
        ranked[i] = (Ranked){values[i], i};
    }
    ranking_sort(ranked, COUNT);
    for (const Ranked *next = ranked + 1; next < ranked + COUNT; next++) {
        assert_true(next->value == values[next->item]);
        assert_true(next[-1].value < next->value ||
                    (next[-1].value == next->value && next[-1].item < next->item));
    }
}

static void numbers_are_cut_only_where_it_pays(void **)
{
    g_autoptr(Dataset) data = dataset_of(NUMERIC, NUMERIC,
                                         (Row[]){{{1, 1}, 0, 11},
                                                 {{2, 2}, 0, 9},
                                                 {{4, 1}, 1, 20},
                                                 {{4, 2}, 1, 20},
                                                 {{8, 1}, 0, 10},
                                                 {{8, 2}, 0, 10},
                                                 {.copies = 0}});
    g_autoptr(Training) training = training_new(data, nullptr, 0, nullptr);
    g_autoptr(GArray) telling = discretise_cuts(training, 0);
    g_autoptr(GArray) idle = discretise_cuts(training, 1);
    assert_int_equal(telling->len, 2);
    assert_memory_equal(telling->data, ((double[]){3, 6}), 2 * sizeof(double));
    assert_int_equal(discretise_interval(telling, 3), 0);
    assert_int_equal(discretise_interval(telling, 3.1), 1);
    assert_int_equal(idle->len, 0);
}

static void the_net_smooths_by_a_half_and_fills_in_the_commonest(void **)
{
    g_autoptr(Dataset) data = dataset_of(
        2, NUMERIC, (Row[]){{{1, NAN}, 0, 3}, {{0, NAN}, 1, 1}, {{NAN, NAN}, 1, 1}, {.copies = 0}});
    double first = 3.5 / 6 * 3.5 / 4, second = 2.5 / 6 * 1.5 / 3;
    assert_float_equal(predict(&BAYES_NET_LEARNER, data, 1, 1, 5), first / (first + second), CLOSE);
    assert_float_equal(predict(&BAYES_NET_LEARNER, data, 1, NAN, 5), first / (first + second),
                       CLOSE);
}

static const Row EXCLUSIVE_OR[] = {
    {{0, 0}, 0, 10}, {{1, 1}, 0, 10}, {{0, 1}, 1, 10}, {{1, 0}, 1, 10}, {.copies = 0}};

static void a_second_parent_learns_what_the_naive_net_cannot(void **)
{
    g_autoptr(Dataset) data = dataset_of(2, 2, EXCLUSIVE_OR);
    assert_float_equal(predict(&BAYES_NET_LEARNER, data, 1, 1, 1), 0.5, CLOSE);
    assert_float_equal(predict(&BAYES_NET_LEARNER, data, 2, 1, 1), 10.5 / 11, CLOSE);
}

static void the_tree_cuts_at_a_training_value_and_shares_out_missing_ones(void **)
{
    g_autoptr(Dataset) data = dataset_of(
        NUMERIC, 2, (Row[]){{{1, 0}, 0, 30}, {{9, 0}, 1, 10}, {{NAN, 0}, 1, 4}, {.copies = 0}});
    assert_float_equal(predict(&TREE_LEARNER, data, 1, 1, 0), 30.0 / 33, CLOSE);
    assert_float_equal(predict(&TREE_LEARNER, data, 1, 1.5, 0), 0, CLOSE);
    assert_float_equal(predict(&TREE_LEARNER, data, 1, NAN, 0), 30.0 / 44, CLOSE);
}

static void a_value_new_to_the_tree_gets_its_parents_answer(void **)
{
    g_autoptr(Dataset) data =
        dataset_of(3, 2, (Row[]){{{0, 0}, 0, 30}, {{1, 0}, 1, 10}, {.copies = 0}});
    assert_float_equal(predict(&TREE_LEARNER, data, 1, 1, 0), 0, CLOSE);
    assert_float_equal(predict(&TREE_LEARNER, data, 1, 2, 0), 0.75, CLOSE);
}

static void a_test_that_saves_one_error_is_pruned(void **)
{
    g_autoptr(Dataset) data = dataset_of(
        2, 2,
        (Row[]){{{0, 0}, 0, 12}, {{0, 0}, 1, 8}, {{1, 0}, 0, 4}, {{1, 0}, 1, 5}, {.copies = 0}});
    assert_float_equal(predict(&TREE_LEARNER, data, 1, 1, 0), 16.0 / 29, CLOSE);
}

static void naive_bayes_adds_one_to_counts_and_skips_missing_values(void **)
{
    g_autoptr(Dataset) data =
        dataset_of(2, NUMERIC, (Row[]){{{0, 5}, 0, 3}, {{1, 7}, 1, 1}, {.copies = 0}});
    double first = 4.0 / 6 * 4 / 5, second = 2.0 / 6 * 1 / 3;
    assert_float_equal(predict(&NAIVE_BAYES_LEARNER, data, 1, 0, NAN), first / (first + second),
                       CLOSE);
    assert_float_equal(predict(&NAIVE_BAYES_LEARNER, data, 1, NAN, 1e300), 4.0 / 6, CLOSE);
}

static void boosting_finds_a_band_and_learns_from_absence(void **)
{
    g_autoptr(Dataset) data = dataset_of(
        NUMERIC, 2,
        (Row[]){
            {{1, 0}, 1, 90}, {{2, 0}, 0, 90}, {{3, 0}, 1, 90}, {{NAN, 0}, 0, 90}, {.copies = 0}});
    assert_true(predict(&BOOST_LEARNER, data, 1, 2.2, 1) > 0.95);
    assert_true(predict(&BOOST_LEARNER, data, 1, NAN, 0) > 0.95);
    assert_true(predict(&BOOST_LEARNER, data, 1, -5, 0) < 0.05);
    assert_true(predict(&BOOST_LEARNER, data, 1, 50, NAN) < 0.05);
}

static void the_regression_recovers_log_odds_from_a_bad_guess(void **)
{
    g_autoptr(Dataset) data = dataset_of(2, 2,
                                         (Row[]){{{0, 0}, 0, 2000},
                                                 {{0, 0}, 1, 8000},
                                                 {{1, 0}, 0, 9000},
                                                 {{1, 0}, 1, 1000},
                                                 {.copies = 0}});
    g_autofree double *inputs = g_new0(double, 2 * data->example_count);
    for (size_t i = 0; i < data->example_count; i++)
        inputs[2 * i] = dataset_pattern(data, data->examples[i].pattern)[0];
    double coefficients[] = {-5, 0, 0};
    logistic_fit(data, inputs, 1, nullptr, coefficients);
    assert_float_equal(coefficients[0], log(36), 0.05);
    assert_float_equal(coefficients[1] - coefficients[2], log(0.25), 0.05);
}

static void every_model_can_be_fitted_to_one_example_and_stopped(void **)
{
    g_autoptr(Dataset) data = dataset_of(NUMERIC, 2, (Row[]){{{NAN, 1}, 1, 1}, {.copies = 0}});
    ClassifyOptions options = {.neighbors = 15, .parents = 2};
    for (const Recipe *recipe = RECIPES; recipe < RECIPES + RECIPE_COUNT; recipe++) {
        g_autoptr(Model) model = model_fit(recipe->name, data, &options, 1, nullptr);
        double probabilities[2];
        model_predict(model, (double[]){3, NAN}, probabilities);
        assert_true(probabilities[1] > 0.5);
        assert_true(fabs(probabilities[0] + probabilities[1] - 1) < CLOSE);
        atomic_bool stop = true;
        assert_null(model_fit(recipe->name, data, &options, 1, &stop));
    }
    assert_null(model_fit("oracle", data, &options, 1, nullptr));
}

static size_t elect(VoteRule rule, const double *members, size_t count)
{
    double tally[2] = {};
    for (size_t i = 0; i < count; i++)
        vote_cast(rule, (double[]){members[i], 1 - members[i]}, 2, tally);
    return probabilities_best(tally, 2);
}

static void one_sure_member_sways_a_mean_but_not_a_majority(void **)
{
    const double members[] = {0.01, 0.6, 0.6};
    assert_int_equal(elect(VOTE_MEAN, members, 3), 1);
    assert_int_equal(elect(VOTE_MAJORITY, members, 3), 0);
    assert_int_equal(elect(VOTE_MAJORITY, members, 2), 1);
}

static void folds_keep_groups_together_and_spread_the_classes(void **)
{
    DatasetBuilder *builder = dataset_builder_new((uint32_t[]){NUMERIC}, 1, 2);
    for (size_t i = 0; i < 300; i++)
        dataset_builder_add(builder, (double[]){i}, i % 100 < 20, i % 100);
    g_autoptr(Dataset) data = dataset_builder_finish(builder);
    g_autofree uint8_t *folds = folds_deal(data, FOLD_COUNT, 1);
    g_autofree uint8_t *other_seed = folds_deal(data, FOLD_COUNT, 2);
    size_t sizes[FOLD_COUNT][2] = {};
    for (size_t i = 0; i < 300; i++) {
        assert_int_equal(folds[i], folds[i % 100]);
        sizes[folds[i]][data->examples[i].label]++;
    }
    for (size_t fold = 0; fold < FOLD_COUNT; fold++)
        assert_memory_equal(sizes[fold], ((size_t[]){24, 6}), sizeof sizes[fold]);
    assert_memory_not_equal(folds, other_seed, 300);
}

static void a_stopped_comparison_gives_nothing(void **)
{
    g_autoptr(Dataset) data = dataset_of(2, 2, EXCLUSIVE_OR);
    ClassifyOptions options = {.neighbors = 1, .parents = 1};
    atomic_bool stop = false;
    g_autoptr(Comparison) finished = ensemble_compare(data, &options, 1, &stop);
    assert_string_equal(finished->served->name, "knn");
    for (size_t i = 0; i < data->example_count; i++)
        assert_true(finished->probabilities[2 * i + data->examples[i].label] > 0.9);
    stop = true;
    assert_null(ensemble_compare(data, &options, 1, &stop));
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_floor_gives_smoothed_class_shares),
        cmocka_unit_test(knn_scales_each_number_by_its_range),
        cmocka_unit_test(every_tie_at_the_kth_distance_votes),
        cmocka_unit_test(a_missing_value_is_as_far_as_it_could_be),
        cmocka_unit_test(the_point_tree_misses_no_near_point),
        cmocka_unit_test(ranking_orders_any_numbers_and_keeps_equals_in_order),
        cmocka_unit_test(numbers_are_cut_only_where_it_pays),
        cmocka_unit_test(the_net_smooths_by_a_half_and_fills_in_the_commonest),
        cmocka_unit_test(a_second_parent_learns_what_the_naive_net_cannot),
        cmocka_unit_test(the_tree_cuts_at_a_training_value_and_shares_out_missing_ones),
        cmocka_unit_test(a_value_new_to_the_tree_gets_its_parents_answer),
        cmocka_unit_test(a_test_that_saves_one_error_is_pruned),
        cmocka_unit_test(naive_bayes_adds_one_to_counts_and_skips_missing_values),
        cmocka_unit_test(boosting_finds_a_band_and_learns_from_absence),
        cmocka_unit_test(the_regression_recovers_log_odds_from_a_bad_guess),
        cmocka_unit_test(every_model_can_be_fitted_to_one_example_and_stopped),
        cmocka_unit_test(one_sure_member_sways_a_mean_but_not_a_majority),
        cmocka_unit_test(folds_keep_groups_together_and_spread_the_classes),
        cmocka_unit_test(a_stopped_comparison_gives_nothing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
