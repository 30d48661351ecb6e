#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <glib/gstdio.h>

#include "api/cache.h"
#include "api/response.h"

constexpr size_t MEBIBYTE = 1 << 20;

typedef struct {
    char *folder;
    Store *writer;
    AnswerCache *cache;
} Fixture;

static int set_up(void **state)
{
    Fixture *fixture = *state = g_new(Fixture, 1);
    fixture->folder = g_dir_make_tmp(nullptr, nullptr);
    g_autofree char *path = g_build_filename(fixture->folder, "site.db", nullptr);
    fixture->writer = store_open_writer(path, "a test", true, nullptr);
    fixture->cache = cache_open(path, nullptr);
    return fixture->writer && fixture->cache ? 0 : -1;
}

static int tear_down(void **state)
{
    g_autofree Fixture *fixture = *state;
    g_autofree char *folder = fixture->folder;
    cache_close(fixture->cache);
    store_close(fixture->writer);
    g_autoptr(GDir) files = g_dir_open(folder, 0, nullptr);
    for (const char *name; (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(folder, name, nullptr);
        g_remove(path);
    }
    return g_rmdir(folder);
}

static bool is_kept(const Fixture *fixture, CacheQuestion *question)
{
    g_autoptr(ApiResponse) response = cache_find(fixture->cache, question);
    return response != nullptr;
}

static void offer(const Fixture *fixture, const CacheQuestion *question, size_t size)
{
    g_autoptr(ApiResponse) response =
        response_new_bytes(HTTP_OK, CONTENT_TYPE_JSON, g_bytes_new_take(g_malloc0(size), size));
    cache_keep(fixture->cache, question, response);
}

static void miss_and_offer(const Fixture *fixture, const char *url, size_t size)
{
    CacheQuestion question = {.url = url};
    assert_false(is_kept(fixture, &question));
    offer(fixture, &question, size);
}

static void an_answer_is_kept_for_its_url_encoding_and_quarter_hour(void **state)
{
    miss_and_offer(*state, "/a", 1);
    assert_false(is_kept(*state, &(CacheQuestion){.url = "/b"}));
    assert_false(is_kept(*state, &(CacheQuestion){.url = "/a", .gzip = true}));
    assert_true(is_kept(*state, &(CacheQuestion){.url = "/a", .now = 899}));
    assert_false(is_kept(*state, &(CacheQuestion){.url = "/a", .now = 900}));
}

static void an_answer_that_was_overtaken_is_not_kept(void **state)
{
    CacheQuestion slow = {.url = "/a"}, later = {.url = "/a", .now = 900};
    assert_false(is_kept(*state, &slow));
    assert_false(is_kept(*state, &later));
    offer(*state, &slow, 1);
    assert_false(is_kept(*state, &later));
}

static void the_answer_asked_for_longest_ago_makes_room(void **state)
{
    const char *urls[] = {"/a", "/b", "/c", "/d"};
    for (size_t i = 0; i < G_N_ELEMENTS(urls); i++)
        miss_and_offer(*state, urls[i], 7 * MEBIBYTE);
    assert_true(is_kept(*state, &(CacheQuestion){.url = "/a"}));
    miss_and_offer(*state, "/e", 7 * MEBIBYTE);
    assert_false(is_kept(*state, &(CacheQuestion){.url = "/b"}));
    assert_true(is_kept(*state, &(CacheQuestion){.url = "/a"}));
    assert_true(is_kept(*state, &(CacheQuestion){.url = "/c"}));
}

static void a_huge_answer_is_not_kept(void **state)
{
    miss_and_offer(*state, "/a", 8 * MEBIBYTE);
    assert_false(is_kept(*state, &(CacheQuestion){.url = "/a"}));
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(an_answer_is_kept_for_its_url_encoding_and_quarter_hour,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(an_answer_that_was_overtaken_is_not_kept, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(the_answer_asked_for_longest_ago_makes_room, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_huge_answer_is_not_kept, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
