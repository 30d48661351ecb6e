#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "daemon/loop/schedule.h"

enum {
    HOUR = 3600 * 1000,
};

static const StepOutcome DONE = {.complete = true};
static const StepOutcome NEW_HITS = {.complete = true, .added_hits = true};
static const StepOutcome FAILED = {.complete = false};

static int create(void **state)
{
    *state = schedule_new(HOUR);
    return 0;
}

static int destroy(void **state)
{
    schedule_free(*state);
    return 0;
}

static void run(Schedule *schedule, Step step, int64_t begin, int64_t end, StepOutcome outcome)
{
    assert_true(schedule_due(schedule, step) <= begin);
    schedule_begin(schedule, step, begin);
    schedule_end(schedule, step, outcome, end);
}

static void catch_up(Schedule *schedule)
{
    run(schedule, STEP_READ, 0, 10, DONE);
    run(schedule, STEP_ROLL_UP, 10, 20, DONE);
}

static void the_job_waits_for_the_first_read_and_roll_up(void **state)
{
    schedule_ask(*state, STEP_JOB);
    assert_int_equal(schedule_due(*state, STEP_ROLL_UP), SCHEDULE_NEVER);
    run(*state, STEP_READ, 0, 10, DONE);
    assert_false(schedule_caught_up(*state, 10));
    assert_int_equal(schedule_due(*state, STEP_JOB), SCHEDULE_NEVER);
    run(*state, STEP_ROLL_UP, 10, 20, DONE);
    assert_true(schedule_caught_up(*state, 20));
    assert_true(schedule_due(*state, STEP_JOB) <= 20);
}

static void an_idle_daemon_stays_caught_up_without_roll_ups(void **state)
{
    catch_up(*state);
    for (int64_t now = 500; now < 10000; now += 500) {
        assert_true(schedule_caught_up(*state, now));
        run(*state, STEP_READ, now, now + 1, DONE);
        assert_int_equal(schedule_due(*state, STEP_ROLL_UP), SCHEDULE_NEVER);
    }
}

static void steady_traffic_is_rolled_up_each_second_and_counts_as_caught_up(void **state)
{
    catch_up(*state);
    int roll_ups = 0;
    for (int64_t now = 500; now <= 10000; now += 500) {
        run(*state, STEP_READ, now, now + 10, NEW_HITS);
        assert_true(schedule_caught_up(*state, now + 10));
        if (schedule_due(*state, STEP_ROLL_UP) <= now + 10) {
            run(*state, STEP_ROLL_UP, now + 10, now + 30, DONE);
            roll_ups++;
        }
    }
    assert_int_equal(roll_ups, 10);
}

static void a_backlog_is_not_caught_up_until_it_is_counted(void **state)
{
    catch_up(*state);
    schedule_begin(*state, STEP_READ, 500);
    assert_false(schedule_caught_up(*state, 5000));
    schedule_end(*state, STEP_READ, NEW_HITS, 9000);
    schedule_begin(*state, STEP_ROLL_UP, 9000);
    run(*state, STEP_READ, 11500, 11501, DONE);
    assert_false(schedule_caught_up(*state, 11501));
    schedule_end(*state, STEP_ROLL_UP, DONE, 12000);
    assert_true(schedule_caught_up(*state, 12000));
}

static void one_slow_roll_up_does_not_delay_the_next_but_two_do(void **state)
{
    run(*state, STEP_READ, 0, 10, NEW_HITS);
    run(*state, STEP_ROLL_UP, 10, 5010, DONE);
    run(*state, STEP_READ, 5010, 5020, NEW_HITS);
    run(*state, STEP_ROLL_UP, 5020, 5420, DONE);
    run(*state, STEP_READ, 6000, 6010, NEW_HITS);
    assert_int_equal(schedule_due(*state, STEP_ROLL_UP), 5020 + 4000);
}

static void a_failed_read_or_roll_up_is_not_caught_up_and_is_retried(void **state)
{
    catch_up(*state);
    run(*state, STEP_READ, 500, 510, FAILED);
    assert_false(schedule_caught_up(*state, 510));
    run(*state, STEP_READ, 1000, 1010, NEW_HITS);
    run(*state, STEP_ROLL_UP, 1010, 1020, FAILED);
    run(*state, STEP_READ, 1500, 1510, DONE);
    assert_false(schedule_caught_up(*state, 1510));
    run(*state, STEP_ROLL_UP, 2010, 2020, DONE);
    assert_true(schedule_caught_up(*state, 2020));
}

static void the_job_keeps_its_interval_and_retries_within_a_minute(void **state)
{
    catch_up(*state);
    run(*state, STEP_JOB, 20, 900, DONE);
    assert_false(schedule_job_pending(*state, 900));
    assert_int_equal(schedule_due(*state, STEP_JOB), HOUR + 20);
    run(*state, STEP_JOB, HOUR + 20, HOUR + 100, FAILED);
    assert_int_equal(schedule_due(*state, STEP_JOB), HOUR + 100 + 60000);
}

static void requests_during_a_job_make_one_more_run(void **state)
{
    catch_up(*state);
    assert_false(schedule_begin(*state, STEP_JOB, 20));
    schedule_ask(*state, STEP_JOB);
    schedule_ask(*state, STEP_JOB);
    assert_int_equal(schedule_due(*state, STEP_JOB), SCHEDULE_NEVER);
    schedule_end(*state, STEP_JOB, DONE, 900);
    assert_true(schedule_due(*state, STEP_JOB) <= 900);
    assert_true(schedule_begin(*state, STEP_JOB, 900));
    schedule_end(*state, STEP_JOB, DONE, 1000);
    assert_false(schedule_job_pending(*state, 1000));
}

static void posted_hits_are_not_caught_up_until_a_later_roll_up_ends(void **state)
{
    catch_up(*state);
    schedule_add_posted(*state);
    assert_false(schedule_caught_up(*state, 30));
    run(*state, STEP_READ, 1000, 1005, DONE);
    schedule_begin(*state, STEP_ROLL_UP, 1010);
    assert_false(schedule_caught_up(*state, 1010));
    schedule_add_posted(*state);
    schedule_end(*state, STEP_ROLL_UP, DONE, 1020);
    assert_false(schedule_caught_up(*state, 1020));
    run(*state, STEP_ROLL_UP, 2010, 2020, DONE);
    assert_true(schedule_caught_up(*state, 2020));
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_job_waits_for_the_first_read_and_roll_up, create,
                                        destroy),
        cmocka_unit_test_setup_teardown(an_idle_daemon_stays_caught_up_without_roll_ups, create,
                                        destroy),
        cmocka_unit_test_setup_teardown(
            steady_traffic_is_rolled_up_each_second_and_counts_as_caught_up, create, destroy),
        cmocka_unit_test_setup_teardown(a_backlog_is_not_caught_up_until_it_is_counted, create,
                                        destroy),
        cmocka_unit_test_setup_teardown(one_slow_roll_up_does_not_delay_the_next_but_two_do, create,
                                        destroy),
        cmocka_unit_test_setup_teardown(a_failed_read_or_roll_up_is_not_caught_up_and_is_retried,
                                        create, destroy),
        cmocka_unit_test_setup_teardown(the_job_keeps_its_interval_and_retries_within_a_minute,
                                        create, destroy),
        cmocka_unit_test_setup_teardown(requests_during_a_job_make_one_more_run, create, destroy),
        cmocka_unit_test_setup_teardown(posted_hits_are_not_caught_up_until_a_later_roll_up_ends,
                                        create, destroy),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
