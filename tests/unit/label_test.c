#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "daemon/cluster/label.h"

static void check(const PathEnd *ends, int32_t *clusters, size_t count, const char *expected)
{
    Partition partition = {clusters, count, 0};
    partition_renumber(&partition);
    g_auto(GStrv) labels = label_clusters(ends, &partition);
    g_autofree char *joined = g_strjoinv(" | ", labels);
    assert_string_equal(joined, expected);
}

static void a_label_names_the_busiest_places(void **)
{
    const PathEnd ends[] = {{"/a/1", "/a/*", 5},
                            {"/a/2", "/a/*", 5},
                            {"/b/1", "/b/*", 20},
                            {"/c", "/c", 2},
                            {"/d", "/d", 1}};
    check(ends, (int32_t[]){0, 0, 0, 0, 0}, 5, "/b/1, /a/*, /c and 1 more");
}

static void a_section_that_holds_the_site_gives_way_to_its_folders(void **)
{
    const PathEnd ends[] = {{"/en/a/1", "/en/*", 5},
                            {"/en/a/2", "/en/*", 5},
                            {"/en/b/1", "/en/*", 6},
                            {"/en/b/2", "/en/*", 5},
                            {"/en/b/3", "/en/*", 30}};
    check(ends, (int32_t[]){0, 0, 1, 1, NOISE}, 5, "/en/a/* | /en/b/1, /en/b/2");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_label_names_the_busiest_places),
        cmocka_unit_test(a_section_that_holds_the_site_gives_way_to_its_folders),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
