#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "daemon/history/pages.h"
#include "daemon/settings/config.h"
#include "daemon/settings/settings.h"

typedef struct {
    const char *method, *host, *path, *page;
    RequestKind kind;
} Case;

static void assert_cases(const char *assignment, const Case *cases, size_t count)
{
    g_autoptr(GHashTable) asked = config_new();
    assert_true(config_assign(asked, assignment, nullptr));
    g_autoptr(Settings) settings = settings_resolve(asked, nullptr, nullptr);
    g_autoptr(GString) page = g_string_new(nullptr);
    for (const Case *given = cases; given < cases + count; given++) {
        RequestKind kind = page_of_request(&settings->history, given->method, span_of(given->host),
                                           span_of(given->path), page);
        assert_string_equal(page->str, given->page);
        assert_int_equal(kind, given->kind);
    }
}

static void each_page_has_one_spelling(void **)
{
    static const Case cases[] = {
        {"GET", "", "index.html", "/index.html", REQUEST_PAGE},
        {"GET", "", "", "/", REQUEST_PAGE},
        {"GET", "shop.example", "/cart", "shop.example/cart", REQUEST_PAGE},
        {"GET", "", "/%7euser/%41%2f%3a", "/~user/A%2F%3A", REQUEST_PAGE},
        {"GET", "", "/caf%c3%a9/caf\xc3\xa9", "/caf\xc3\xa9/caf\xc3\xa9", REQUEST_PAGE},
        {"GET", "", "/caf%e9/caf\xe9", "/caf%E9/caf%E9", REQUEST_PAGE},
        {"GET", "", "/a b\x1b%c2%9b%00/100%", "/a%20b%1B%C2%9B%00/100%", REQUEST_PAGE},
        {"GET", "", "/o/123e4567-e89b-12d3-a456-426614174000/x", "/o/:id/x", REQUEST_PAGE},
        {"GET", "", "/0123456789abcDEF?tab=1", "/:id?tab=1", REQUEST_PAGE},
        {"GET", "", "/0123456789012345/0123456789abcde", "/0123456789012345/0123456789abcde",
         REQUEST_PAGE},
        {"GET", "", "/app.JS?v=2", "/app.JS?v=2", REQUEST_ASSET},
        {"GET", "", "/nodejs", "/nodejs", REQUEST_PAGE},
        {"GET", "blog.example", "/robots.txt", "blog.example/robots.txt", REQUEST_IGNORED},
        {"GET", "", "/2016/post/feed/", "/2016/post/feed/", REQUEST_IGNORED},
        {"GET", "", "/feedback", "/feedback", REQUEST_PAGE},
        {"HEAD", "", "/", "/", REQUEST_OTHER},
        {"", "", "", "", REQUEST_OTHER},
    };
    assert_cases("pages.include=", cases, G_N_ELEMENTS(cases));
}

static void include_overrides_method_assets_and_ignore(void **)
{
    static const Case cases[] = {
        {"POST", "", "/checkout", "/checkout", REQUEST_PAGE},
        {"PUT", "", "/checkout", "/checkout", REQUEST_OTHER},
        {"GET", "", "/maps/town.svg", "/maps/town.svg", REQUEST_PAGE},
    };
    assert_cases("pages.include=post /checkout, /maps/*", cases, G_N_ELEMENTS(cases));
}

static void rewrites_apply_in_turn_and_keep_the_host(void **)
{
    static const Case cases[] = {
        {"GET", "a.example", "/item/42/", "a.example/item/:n", REQUEST_PAGE},
        {"GET", "www.a.example", "/x", "a.example/x", REQUEST_PAGE},
        {"GET", "", "/item/7/photo.png", "/item/:n", REQUEST_ASSET},
    };
    assert_cases("pages.rewrite=^/item/\\d{1,9}.* /item/:n; ^www\\.(.*) => \\1", cases,
                 G_N_ELEMENTS(cases));
}

static void only_the_star_is_special_in_a_glob(void **)
{
    assert_true(page_matches("/docs/*", "a.example/docs/x/y"));
    assert_true(page_matches("*a*ab", "/aaab"));
    assert_true(page_matches("/s?q=[1]*", "/s?q=[1]"));
    assert_false(page_matches("/s?q", "/sxq"));
    assert_false(page_matches("*/feed", "/feed/x"));
    assert_false(page_matches("b.example/*", "a.example/docs"));
}

static void a_typed_page_finds_its_name(void **)
{
    static const char *const cases[][2] = {
        {"https://Shop.Example:8443/caf%C3%A9#top", "shop.example/caf\xc3\xa9"},
        {"https://shop.example", "shop.example/"},
        {"about", "/about"},
        {"/a%20b/:id", "/a%20b/:id"},
        {"*.pdf", "*.pdf"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *page = page_from_user(cases[i][0]);
        assert_string_equal(page, cases[i][1]);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_page_has_one_spelling),
        cmocka_unit_test(include_overrides_method_assets_and_ignore),
        cmocka_unit_test(rewrites_apply_in_turn_and_keep_the_host),
        cmocka_unit_test(only_the_star_is_special_in_a_glob),
        cmocka_unit_test(a_typed_page_finds_its_name),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
