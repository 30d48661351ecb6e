#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "store/calendar.h"

/* Sao Paulo changed its clocks at midnight, St Johns a minute past it, and Apia skipped a day. */
static void every_second_lies_in_the_day_that_it_is_given(void **)
{
    static const char *const zones[] = {"America/Sao_Paulo", "America/St_Johns", "Pacific/Apia",
                                        "Australia/Lord_Howe", "-11:00"};
    for (size_t i = 0; i < G_N_ELEMENTS(zones); i++) {
        g_autoptr(Calendar) calendar = calendar_new(zones[i]);
        for (int64_t time = 1262304000; time < 1340000000; time += 1799) {
            Day day = calendar_day_of(calendar, time);
            assert_in_range(time, calendar_day_start(calendar, day),
                            calendar_day_start(calendar, day + 1) - 1);
        }
    }
}

static void a_day_with_no_midnight_starts_at_one(void **)
{
    g_autoptr(Calendar) calendar = calendar_new("America/Sao_Paulo");
    Day day;
    assert_true(day_parse("2017-10-15", &day));
    assert_int_equal(calendar_day_start(calendar, day), 1508036400);
    assert_int_equal(calendar_clock_time(calendar, 1508036400), 3600);
}

static void only_real_dates_are_days(void **)
{
    Day day;
    assert_true(day_parse("2024-02-29", &day));
    assert_string_equal(day_format(day, (char[DAY_TEXT_SIZE]){}), "2024-02-29");
    assert_false(day_parse("2023-02-29", &day));
    assert_false(day_parse("24-02-01", &day));
    assert_false(day_parse("2024-02-01x", &day));
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_second_lies_in_the_day_that_it_is_given),
        cmocka_unit_test(a_day_with_no_midnight_starts_at_one),
        cmocka_unit_test(only_real_dates_are_days),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
