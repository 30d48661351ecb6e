#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <glib.h>
#include <math.h>

#include "daemon/cluster/shape.h"

constexpr int DAYS = 90;
constexpr int MONDAY = 20458; /* 2026-01-05 */

static double demand(CurveKind kind, int day)
{
    const double demands[] = {
        [CURVE_IRREGULAR] = day % 11 == 3 ? 6 : 1,
        [CURVE_RISING] = 0.3 + day / 40.0,
        [CURVE_FALLING] = 3 * exp(-day / 40.0),
        [CURVE_LAUNCH] = day < 40 ? 0 : 8 * exp((40 - day) / 5.0),
        [CURVE_SPIKE] = day == 40 ? 12 : 1,
        [CURVE_STEP_UP] = day < 40 ? 1 : 3,
        [CURVE_STEP_DOWN] = day < 40 ? 1 : 0,
        [CURVE_DIP] = day >= 40 && day <= 49 ? 0.1 : 1,
        [CURVE_WEEKENDS] = day % 7 >= 5 ? 3 : 1,
        [CURVE_WEEKDAYS] = day % 7 >= 5 ? 0.2 : 1,
        [CURVE_SEASON] = 0.5 + 4 * exp(-pow((day - 40) / 5.0, 2)),
        [CURVE_W] = 0.3 + fabs(day % 45 - 22.5) / 10,
        [CURVE_M] = 2.6 - fabs(day % 45 - 22.5) / 10,
    };
    return demands[kind];
}

/* With noise, quiet weekends on the whole site, and days 20 to 24 missing. */
static Shape shape_of(CurveKind kind, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    int32_t days[DAYS];
    uint32_t sessions[DAYS];
    double baseline[DAYS], sum = 0;
    size_t count = 0;
    for (int day = 0; day < DAYS; day += day == 19 ? 6 : 1, count++) {
        days[count] = MONDAY + day;
        sum += baseline[count] = day % 7 >= 5 ? 0.5 : 1;
        double mean = 80 * baseline[count] * demand(kind, day);
        sessions[count] = (uint32_t)MAX(0, mean + sqrt(mean) * g_rand_double_range(random, -2, 2));
    }
    for (size_t i = 0; i < count; i++)
        baseline[i] /= sum;
    return shape_find(days, sessions, baseline, count);
}

static void every_kind_is_recognised_through_noise(void **)
{
    for (CurveKind kind = CURVE_IRREGULAR; kind <= CURVE_M; kind++)
        for (uint32_t seed = 1; seed <= 10; seed++)
            assert_int_equal(shape_of(kind, seed).kind, kind);
}

static void check_words(CurveKind kind, const char *expected)
{
    g_autofree char *words = shape_words(shape_of(kind, 1));
    assert_string_equal(words, expected);
}

static void dates_are_the_real_ones_after_missing_days(void **)
{
    check_words(CURVE_LAUNCH, "a launch on 2026-02-14");
    check_words(CURVE_SPIKE, "a spike on 2026-02-14");
    check_words(CURVE_STEP_UP, "a step up on 2026-02-14");
    check_words(CURVE_STEP_DOWN, "a step down on 2026-02-14");
    check_words(CURVE_SEASON, "a season around 2026-02-14");
    check_words(CURVE_DIP, "a dip from 2026-02-14 to 2026-02-23");
}

static void a_single_day_has_no_shape(void **)
{
    Shape shape = shape_find((int32_t[]){MONDAY}, (uint32_t[]){7}, (double[]){1}, 1);
    assert_int_equal(shape.kind, CURVE_IRREGULAR);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_is_recognised_through_noise),
        cmocka_unit_test(dates_are_the_real_ones_after_missing_days),
        cmocka_unit_test(a_single_day_has_no_shape),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
