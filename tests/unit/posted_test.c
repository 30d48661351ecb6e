#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "api/posted.h"
#include "daemon/classify/features.h"
#include "daemon/settings/settings.h"

static PostedSession *post(const Settings *settings, const char *text, const char *usual_host)
{
    g_autoptr(GBytes) body = g_bytes_new(text, strlen(text));
    return posted_session_read(body, &settings->history, usual_host, nullptr);
}

static void hosts_are_spelled_as_in_the_history(void **)
{
    const struct {
        const char *body, *usual_host, *page;
    } cases[] = {
        {"[\"/a\"]", "main.example", "main.example/a"},
        {"[\"https://Shop.example:8443/a?b\"]", "main.example", "shop.example/a"},
        {"[\"shop.example/a\"]", "", "/a"},
        {"[\"index.html\"]", nullptr, "/index.html"},
        {"{\"host\": \"Shop.example\", \"hits\": [\"/a\"]}", nullptr, "shop.example/a"},
    };
    g_autoptr(Settings) settings = settings_resolve(nullptr, nullptr, nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PostedSession) posted = post(settings, cases[i].body, cases[i].usual_host);
        assert_string_equal(posted->session.requests[0].page, cases[i].page);
        assert_int_equal(posted->known, 0);
    }
}

static void a_hit_with_no_time_keeps_its_place(void **)
{
    g_autoptr(Settings) settings = settings_resolve(nullptr, nullptr, nullptr);
    g_autoptr(PostedSession) posted =
        post(settings,
             "[\"/c\", {\"path\": \"/d\", \"time\": 1767571260000}, {\"path\": \"/a\", \"time\": "
             "1767571200,"
             " \"referrer\": \"https://me@example.org/x?y\"}, \"/b\"]",
             "");
    const Session *session = &posted->session;
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(session->requests[session->hits[i].request].page[1], "abcd"[i]);
        assert_int_equal(session->day_start + session->hits[i].second, 1767571200 + i / 2 * 60);
    }
    assert_string_equal(session->referrers[session->hits[0].referrer], "https://example.org/x");
    assert_int_equal(posted->known, FACT_TIME);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hosts_are_spelled_as_in_the_history),
        cmocka_unit_test(a_hit_with_no_time_keeps_its_place),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
