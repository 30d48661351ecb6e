#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>

#include "daemon/math/distance.h"
#include "daemon/math/random.h"

constexpr int ROWS = 75;

static const size_t WIDTHS[] = {1, 3, 16, 17, 365};

static float *random_rows(size_t width)
{
    Random random = {width};
    float *rows = g_new(float, (ROWS * width));
    for (size_t i = 0; i < ROWS * width; i++)
        rows[i] = (float)random_below(&random, 100000) / 7919;
    return rows;
}

static float *all_pairs(const float *rows, size_t width, DistanceKernel kernel, float limit)
{
    g_autoptr(DistanceTable) table = distance_table_new(rows, ROWS, width, kernel);
    float *squared = g_new(float, (ROWS * ROWS));
    distance_block(table, 0, ROWS, rows, ROWS, limit, squared);
    return squared;
}

static void every_kernel_agrees_with_the_portable_one_and_a_plain_sum(void **)
{
    for (size_t i = 0; i < G_N_ELEMENTS(WIDTHS); i++) {
        size_t width = WIDTHS[i];
        g_autofree float *rows = random_rows(width);
        g_autofree float *portable = all_pairs(rows, width, DISTANCE_PORTABLE, INFINITY);
        for (DistanceKernel kernel = 0; kernel <= distance_best_kernel(); kernel++) {
            g_autofree float *squared = all_pairs(rows, width, kernel, INFINITY);
            for (size_t pair = 0; pair < ROWS * ROWS; pair++) {
                double sum = 0;
                for (size_t j = 0; j < width; j++)
                    sum += pow(rows[pair / ROWS * width + j] - rows[pair % ROWS * width + j], 2);
                assert_true(fabs(squared[pair] - sum) <= 1e-5 * sum);
                assert_true(fabs(squared[pair] - portable[pair]) <= 1e-5 * sum);
            }
        }
    }
}

static void a_distance_does_not_depend_on_where_the_rows_sit(void **)
{
    const size_t width = 37;
    g_autofree float *rows = random_rows(width);
    for (DistanceKernel kernel = 0; kernel <= distance_best_kernel(); kernel++) {
        g_autofree float *squared = all_pairs(rows, width, kernel, INFINITY);
        for (size_t pair = 0; pair < ROWS * ROWS; pair++) {
            g_autoptr(DistanceTable) one =
                distance_table_new(rows + pair / ROWS * width, 1, width, kernel);
            float alone;
            distance_block(one, 0, 1, rows + pair % ROWS * width, 1, INFINITY, &alone);
            assert_true(alone == squared[pair]);
            assert_int_equal(alone == 0, pair / ROWS == pair % ROWS);
        }
    }
}

static void a_limit_changes_only_the_distances_beyond_it(void **)
{
    const size_t width = 365;
    g_autofree float *rows = random_rows(width);
    for (DistanceKernel kernel = 0; kernel <= distance_best_kernel(); kernel++) {
        g_autofree float *full = all_pairs(rows, width, kernel, INFINITY);
        const float limits[] = {0, 1000, full[1]};
        for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
            g_autofree float *cut = all_pairs(rows, width, kernel, limits[i]);
            for (size_t pair = 0; pair < ROWS * ROWS; pair++)
                assert_true(cut[pair] == full[pair] ||
                            (cut[pair] > limits[i] && cut[pair] < full[pair]));
        }

        g_autoptr(DistanceTable) table = distance_table_new(rows, ROWS, width, kernel);
        float squared[ROWS];
        assert_true(distance_block(table, 0, ROWS, rows, 1, 0, squared));
        assert_false(distance_block(table, DISTANCE_PANEL, DISTANCE_PANEL, rows, 1, 1, squared));
    }
}

static void every_kernel_marks_the_rows_within_a_limit(void **)
{
    for (size_t i = 0; i < G_N_ELEMENTS(WIDTHS); i++) {
        size_t width = WIDTHS[i];
        g_autofree float *rows = random_rows(width);
        for (DistanceKernel kernel = 0; kernel <= distance_best_kernel(); kernel++) {
            g_autofree float *full = all_pairs(rows, width, kernel, INFINITY);
            g_autoptr(DistanceTable) table = distance_table_new(rows, ROWS, width, kernel);
            for (size_t first = 0; first < ROWS; first += DISTANCE_PANEL) {
                size_t count = MIN(DISTANCE_PANEL, ROWS - first);
                float limit = full[first];
                uint32_t within[ROWS];
                assert_true(distance_within(table, first, count, rows, ROWS, limit, within));
                for (size_t query = 0; query < ROWS; query++)
                    for (size_t row = 0; row < DISTANCE_PANEL; row++)
                        assert_int_equal(within[query] >> row & 1,
                                         row < count && full[query * ROWS + first + row] <= limit);
            }
        }
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel_agrees_with_the_portable_one_and_a_plain_sum),
        cmocka_unit_test(a_distance_does_not_depend_on_where_the_rows_sit),
        cmocka_unit_test(a_limit_changes_only_the_distances_beyond_it),
        cmocka_unit_test(every_kernel_marks_the_rows_within_a_limit),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
