#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "daemon/classify/sample.h"

static const Request REQUESTS[] = {
    {.method = "GET", .page = "/docs/intro/", .kind = REQUEST_PAGE},
    {.method = "GET", .page = "/site.css", .kind = REQUEST_ASSET},
    {.method = "POST", .page = "/login", .kind = REQUEST_OTHER},
};

static const char *const REFERRERS[] = {"", "https://www.google.com/",
                                        "https://plumbing.example/google.html"};

static Session session_of(const SessionHit *hits, size_t hit_count, size_t page_views)
{
    return (Session){.agent = "",
                     .hits = hits,
                     .hit_count = hit_count,
                     .page_views = page_views,
                     .requests = REQUESTS,
                     .referrers = REFERRERS};
}

static double measure(const Session *session, const char *name)
{
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        if (strcmp(FEATURES[i].name, name) == 0)
            return FEATURES[i].measure(session);
    g_error("no feature is called %s", name);
}

static void features_describe_a_visit(void **)
{
    SessionHit hits[] = {
        {.second = 100, .status = 200, .page_view = true, .referrer = 1, .bytes = 1020},
        {.second = 101, .status = 304, .request = 1, .referrer = 2},
        {.second = 131, .status = 200, .page_view = true},
        {.second = 163, .status = 403, .request = 2},
    };
    const struct {
        const char *name;
        double value;
    } expected[] = {
        {"hits", 2.5},        {"page_views", 1.5},       {"pace", 5},           {"duration", 6},
        {"bytes_per_hit", 8}, {"asset_share", 3},        {"referred_share", 5}, {"error_share", 3},
        {"cached_share", 3},  {"other_method_share", 3}, {"entry_depth", 1.5},  {"entry_source", 1},
        {"weekday", 3},
    };
    Session session = session_of(hits, 4, 2);
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        assert_float_equal(measure(&session, expected[i].name), expected[i].value, 0);
    hits[0].referrer = 2;
    assert_float_equal(measure(&session, "entry_source"), 2, 0);
}

static void daypart_sees_nothing_of_the_clock(void **)
{
    SessionHit early[] = {{.second = 10, .page_view = true}, {.second = 50000, .request = 1}};
    SessionHit late[] = {{.second = 86000, .page_view = true}, {.second = 86399, .request = 1}};
    Session morning = session_of(early, 2, 1), night = session_of(late, 2, 1);
    const Feature *features[FEATURE_COUNT];
    size_t count = target_features(target_find("daypart"), features);
    assert_true(count > 0);
    for (size_t i = 0; i < count; i++)
        assert_float_equal(features[i]->measure(&morning), features[i]->measure(&night), 0);
}

typedef struct {
    size_t visitors, days;
    uint64_t key;
    bool reversed;
} Traffic;

/* Draws 300 of 2,000 sessions. As with clients logged by name, only the keyed hash parts visitors.
 */
static Dataset *draw(Traffic traffic, Grouping *grouping)
{
    ClassifyOptions options = {.max_sessions = 300};
    g_autoptr(Sample) sample = sample_new(target_find("daypart"), &options);
    for (size_t step = 0; step < 2000; step++) {
        size_t i = traffic.reversed ? 1999 - step : step;
        SessionHit hit = {.second = i / 2 * 80, .bytes = i * i, .page_view = true};
        Session session = session_of(&hit, 1, 1);
        session.visitor = (i % traffic.visitors + 1) * traffic.key;
        session.day = i / 2 % traffic.days;
        sample_offer(sample, &session, hit.second, 0);
    }
    assert_int_equal(sample_population(sample).size, 2000);
    return sample_dataset(sample, grouping);
}

static void the_sample_owes_nothing_to_order_or_key(void **)
{
    Grouping grouping;
    g_autoptr(Dataset) one = draw((Traffic){50, 3, 1, false}, &grouping);
    g_autoptr(Dataset) other = draw((Traffic){50, 3, 0x9e3779b97f4a7c15, true}, &grouping);
    assert_int_equal(grouping, GROUP_BY_VISITOR);
    assert_int_equal(one->example_count, 300);
    assert_int_equal(other->example_count, 300);
    assert_memory_equal(one->examples, other->examples, 300 * sizeof(Example));
    assert_memory_equal(one->values, other->values,
                        one->pattern_count * one->attribute_count * sizeof(double));
}

static void with_few_visitors_days_or_sessions_are_the_groups(void **)
{
    Grouping grouping;
    dataset_free(draw((Traffic){2, 30, 1, false}, &grouping));
    assert_int_equal(grouping, GROUP_BY_DAY);
    dataset_free(draw((Traffic){2, 3, 1, false}, &grouping));
    assert_int_equal(grouping, GROUP_BY_SESSION);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(features_describe_a_visit),
        cmocka_unit_test(daypart_sees_nothing_of_the_clock),
        cmocka_unit_test(the_sample_owes_nothing_to_order_or_key),
        cmocka_unit_test(with_few_visitors_days_or_sessions_are_the_groups),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
