#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "daemon/classify/targets.h"
#include "daemon/history/pages.h"

constexpr int HITS = 12;
constexpr int ROUNDS = 3000;

enum {
    HOME,
    ARTICLE,
    STYLE,
    FEED,
    PROBE,
    THANKS
};

static const Request REQUESTS[] = {
    [HOME] = {"GET", "/", 1, REQUEST_PAGE, false},
    [ARTICLE] = {"GET", "/blog/one", 2, REQUEST_PAGE, false},
    [STYLE] = {"GET", "/site.css", 3, REQUEST_ASSET, false},
    [FEED] = {"GET", "/feed", 4, REQUEST_IGNORED, false},
    [PROBE] = {"HEAD", "/", 1, REQUEST_OTHER, false},
    [THANKS] = {"GET", "/thanks", 5, REQUEST_PAGE, false},
};

static const char *const REFERRERS[] = {"", "https://example.org/", "https://example.org/blog/one"};

static const ClassifyOptions OPTIONS = {.goal = (char *[]){"/thanks", nullptr},
                                        .page_matches = page_matches};

typedef struct {
    double values[FEATURE_COUNT];
} Row;

static void draw_hits(GRand *chance, SessionHit *hits, size_t first)
{
    for (size_t i = first; i < HITS; i++) {
        hits[i] = (SessionHit){
            .second = (i ? hits[i - 1].second : 0) + g_rand_int_range(chance, 0, 900),
            .request = g_rand_int_range(chance, 0, G_N_ELEMENTS(REQUESTS)),
            .referrer = g_rand_int_range(chance, 0, G_N_ELEMENTS(REFERRERS)),
            .bytes = g_rand_int_range(chance, 0, 100000),
            .status = g_rand_int_range(chance, 0, 8) ? 200 : 404,
        };
        hits[i].page_view = request_is_page_view(&REQUESTS[hits[i].request], hits[i].status);
    }
}

static Session session_of(const SessionHit *hits, size_t count)
{
    Session session = {.agent = "Firefox",
                       .hits = hits,
                       .hit_count = count,
                       .requests = REQUESTS,
                       .referrers = REFERRERS};
    for (size_t i = 0; i < count; i++)
        session.page_views += hits[i].page_view;
    return session;
}

static int label(const char *target, Session session)
{
    return target_find(target)->label(&(Question){&session, &OPTIONS, 0});
}

/* The row that is asked about and then the one that is trained on, or zeros for none. */
static void rows_of(const char *target, Session session, Row rows[2])
{
    Question question = {&session, &OPTIONS, 0};
    rows[0] = rows[1] = (Row){};
    target_row(target_find(target), &question, rows[0].values);
    if (label(target, session) != TARGET_SKIPS)
        target_training_row(target_find(target), &question, rows[1].values);
}

static void bot_sees_neither_agent_nor_network(void **)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    for (size_t round = 0; round < ROUNDS; round++) {
        SessionHit hits[HITS];
        draw_hits(chance, hits, 0);
        Session person = session_of(hits, 1 + round % HITS), robot = person;
        robot.agent = "Googlebot";
        robot.network = robot.visitor = round + 1;
        robot.declared = robot.bot = true;
        Row one[2], other[2];
        rows_of("bot", person, one);
        rows_of("bot", robot, other);
        assert_memory_equal(one, other, sizeof one);
        assert_int_equal(label("bot", person), CLASS_HUMAN);
        assert_int_equal(label("bot", robot), CLASS_BOT);
        assert_int_equal(label("goal", robot), TARGET_SKIPS);
    }
}

/* The hits up to the third page view, or before the goal. */
static size_t count_visible(const SessionHit *hits)
{
    size_t count = 0;
    for (size_t views = 0; count < HITS && views < 3 && hits[count].request != THANKS; count++)
        views += hits[count].page_view;
    return count;
}

/* Neither the row, nor whether there is one, tells a visit that goes on from one that ends. */
static void goal_sees_nothing_past_the_opening(void **)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(2);
    size_t outcomes_parted = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        SessionHit hits[HITS];
        draw_hits(chance, hits, 0);
        if (count_visible(hits) == 0) {
            assert_int_equal(label("goal", session_of(hits, HITS)), TARGET_SKIPS);
            continue;
        }
        Session whole = session_of(hits, HITS), ended = session_of(hits, count_visible(hits));
        Row one[2], other[2];
        rows_of("goal", whole, one);
        rows_of("goal", ended, other);
        assert_memory_equal(one, other, sizeof one);
        outcomes_parted += label("goal", whole) != label("goal", ended);
    }
    assert_true(outcomes_parted > ROUNDS / 10);
}

static void a_short_row_does_not_betray_that_the_goal_came_next(void **)
{
    size_t taught = 0;
    for (uint32_t start = 0; start < 300; start++) {
        SessionHit hits[4];
        for (size_t i = 0; i < G_N_ELEMENTS(hits); i++)
            hits[i] = (SessionHit){.second = start + i, .status = 200, .page_view = true};
        Row browsing[2], buying[2];
        rows_of("goal", session_of(hits, 4), browsing);
        hits[1].request = THANKS;
        if (label("goal", session_of(hits, 4)) == TARGET_SKIPS)
            continue;
        rows_of("goal", session_of(hits, 4), buying);
        assert_memory_equal(&browsing[1], &buying[1], sizeof(Row));
        taught++;
    }
    assert_in_range(taught, 70, 130);
}

static const char *phrase_of(const Session *session, const char *name)
{
    const Feature *feature = FEATURES;
    while (strcmp(feature->name, name) != 0)
        feature++;
    return feature_phrase(feature, feature->measure(session));
}

static void a_monitor_is_described_in_words(void **)
{
    SessionHit hits[HITS];
    for (size_t i = 0; i < HITS; i++)
        hits[i] = (SessionHit){.second = 300 * i, .request = PROBE, .status = 200};
    Session session = session_of(hits, HITS);
    assert_string_equal(phrase_of(&session, "pace_variation"),
                        "sends requests at regular intervals");
    assert_string_equal(phrase_of(&session, "asset_share"), "loads no assets");
    assert_string_equal(phrase_of(&session, "head_share"), "sends HEAD requests");
    assert_null(phrase_of(&session, "error_share"));
    hits[HITS - 1].second += 1500;
    assert_null(phrase_of(&session, "pace_variation"));
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bot_sees_neither_agent_nor_network),
        cmocka_unit_test(goal_sees_nothing_past_the_opening),
        cmocka_unit_test(a_short_row_does_not_betray_that_the_goal_came_next),
        cmocka_unit_test(a_monitor_is_described_in_words),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
