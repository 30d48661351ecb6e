#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "daemon/cluster/drift.h"
#include "daemon/cluster/lineage.h"

/* A letter for each path names its cluster. A dot is no cluster, and a "+" was not yet tracked. */
static Lineage *trace(const char *before, const char *after)
{
    int64_t sessions[32];
    bool was_tracked[32];
    int32_t clusters[32];
    Ancestor ancestors[3];
    for (size_t i = 0; i < G_N_ELEMENTS(ancestors); i++)
        ancestors[i] = (Ancestor){g_array_new(false, false, sizeof(uint32_t)), false};
    for (uint32_t path = 0; before[path]; path++) {
        sessions[path] = 100;
        was_tracked[path] = before[path] != '+';
        clusters[path] = after[path] == '.' ? NO_KIN : after[path] - 'a';
        if (g_ascii_isalpha(before[path]))
            g_array_append_val(ancestors[before[path] - 'a'].paths, path);
    }
    Lineage *lineage = lineage_trace(
        &(LineageInput){strlen(before), sessions, was_tracked, clusters, 3, ancestors, 3});
    for (size_t i = 0; i < G_N_ELEMENTS(ancestors); i++)
        g_array_unref(ancestors[i].paths);
    return lineage;
}

static void newly_tracked_members_are_no_change(void **)
{
    g_autoptr(Lineage) lineage = trace("aaabbb++++", "bbbaaaaaaa");
    assert_int_equal(lineage->clusters[0].match, 1);
    assert_int_equal(lineage->clusters[0].changed.paths, 0);
    assert_float_equal(lineage->drift, 0, 0);
}

static void the_larger_part_of_a_split_is_the_match(void **)
{
    g_autoptr(Lineage) lineage = trace("aaaaaaaaaa", "aaaabbbbbb");
    assert_int_equal(lineage->ancestors[0].match, 1);
    assert_int_equal(lineage->ancestors[0].changed.paths, 0);
    assert_int_equal(lineage->clusters[0].host, 0);
    assert_float_equal(lineage->drift, 0.4, 1e-6);
}

static void a_merge_is_not_also_growth(void **)
{
    g_autoptr(Lineage) lineage = trace("aaaabbbbbb..", "aaaaaaaaaaaa");
    assert_int_equal(lineage->clusters[0].match, 1);
    assert_int_equal(lineage->ancestors[0].host, 0);
    assert_int_equal(lineage->clusters[0].changed.paths, 2);
}

static void one_shared_member_is_no_match(void **)
{
    g_autoptr(Lineage) lineage = trace("aaaa...", "...aaaa");
    assert_int_equal(lineage->clusters[0].match, NO_KIN);
    assert_float_equal(lineage->drift, 1, 0);
}

/* Judges each day as its run would, and gives a "+" for a surge and a "-" for a drop. A digit is
 * hundreds of sessions; the site's ordinary traffic is a fifth on an "x", where the cluster has
 * 100.
 */
static void assert_shifts(const char *levels, const char *expected)
{
    int32_t days[64];
    double baseline[64];
    uint32_t sessions[64];
    char found[64] = {};
    for (int32_t day = 0; levels[day]; day++) {
        days[day] = day;
        baseline[day] = levels[day] == 'x' ? 0.2 : 1;
        sessions[day] = levels[day] == 'x' ? 100 : 100 * (uint32_t)(levels[day] - '0');
        g_autoptr(DriftDays) window = drift_days_new(days, baseline, (size_t)day + 1);
        found[day] = "-.+"[drift_find_shift(window, sessions, day - 1).direction + 1];
    }
    assert_string_equal(found, expected);
}

static void a_new_level_is_one_shift_and_the_way_back_is_none(void **)
{
    assert_shifts("22222222222222666666666666666666", "..............+.................");
    assert_shifts("22222222222222666662222222222222", "..............+.................");
    assert_shifts("44444444444444000000004444444444", "..............-.................");
}

static void two_spikes_are_two_surges(void **)
{
    assert_shifts("22222222222222822228222", "..............+....+...");
}

static void a_weekend_habit_surges_only_beyond_itself(void **)
{
    assert_shifts("1111144111114411111441111194", "..........................+.");
}

static void a_partial_day_is_not_judged(void **)
{
    assert_shifts("11111111111111x111", "..................");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(newly_tracked_members_are_no_change),
        cmocka_unit_test(the_larger_part_of_a_split_is_the_match),
        cmocka_unit_test(a_merge_is_not_also_growth),
        cmocka_unit_test(one_shared_member_is_no_match),
        cmocka_unit_test(a_new_level_is_one_shift_and_the_way_back_is_none),
        cmocka_unit_test(two_spikes_are_two_surges),
        cmocka_unit_test(a_weekend_habit_surges_only_beyond_itself),
        cmocka_unit_test(a_partial_day_is_not_judged),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
