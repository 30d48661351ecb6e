#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "daemon/feed/follower.h"
#include "daemon/ingest/listing.h"
#include "store/sources.h"

#define LINE "203.0.113.7 - - [05/Jan/2026:12:00:00 +0000] \"GET /%d HTTP/1.1\" 200 512"
constexpr int DAY = 24 * 3600;

/* Each test works in a folder of its own, and moves the clock by hand. */
typedef struct {
    Store *store;
    Settings *settings;
    Follower *follower;
    int64_t now;
    int lines;
} Scene;

static int set_up(void **state)
{
    g_autofree char *folder = g_dir_make_tmp("follower-XXXXXX", nullptr);
    assert_int_equal(chdir(folder), 0);
    Scene *scene = *state = g_new0(Scene, 1);
    scene->store = store_open_writer("site.db", "a test", true, nullptr);
    scene->settings = settings_resolve(nullptr, nullptr, nullptr);
    scene->now = time(nullptr);
    return scene->store == nullptr;
}

static int tear_down(void **state)
{
    g_autofree Scene *scene = *state;
    follower_free(scene->follower);
    settings_free(scene->settings);
    store_close(scene->store);
    g_autofree char *folder = g_get_current_dir();
    g_autoptr(GDir) files = g_dir_open(folder, 0, nullptr);
    for (const char *name; (name = g_dir_read_name(files));)
        g_unlink(name);
    return chdir("/") || g_rmdir(folder);
}

static void append(const char *name, const char *text)
{
    FILE *file = fopen(name, "a");
    g_assert(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
}

static void add_line(Scene *scene, const char *name, const char *end)
{
    g_autofree char *line = g_strdup_printf(LINE "%s", scene->lines++, end);
    append(name, line);
}

static void follow(Scene *scene, char *pattern)
{
    scene->follower = follower_new(scene->store, (char *[]){pattern, nullptr}, scene->settings);
}

/* The lines that are stored after a poll that many seconds later. */
static int64_t lines_after(Scene *scene, int64_t seconds)
{
    atomic_bool stop = false;
    scene->now += seconds;
    follower_poll(scene->follower, scene->now, &stop, nullptr);
    g_autoptr(ReadingStatus) status = store_reading_status(scene->store, 0, nullptr);
    assert_int_equal(status->rejected, 0);
    return status->parsed;
}

static int count_open_files()
{
    int count = 0;
    g_autoptr(GDir) descriptors = g_dir_open("/proc/self/fd", 0, nullptr);
    while (g_dir_read_name(descriptors))
        count++;
    return count;
}

static void test_pitfall_01_a_renamed_file_is_held_for_five_quiet_minutes(void **state)
{
    Scene *scene = *state;
    int open_before = count_open_files();
    add_line(scene, "access.log", "\n");
    follow(scene, "access.log");
    assert_int_equal(lines_after(scene, 0), 1);
    assert_int_equal(lines_after(scene, DAY), 1);
    assert_int_equal(rename("access.log", "elsewhere"), 0);
    append("access.log", "");
    for (int lines = 1; lines < 4; lines++) {
        assert_int_equal(lines_after(scene, 1), lines);
        assert_int_equal(lines_after(scene, 299), lines);
        add_line(scene, "elsewhere", "\n");
    }
    assert_int_equal(lines_after(scene, 1), 4);
    assert_int_equal(count_open_files(), open_before + 2);
    assert_int_equal(lines_after(scene, 300), 4);
    assert_int_equal(count_open_files(), open_before + 1);
}

static void test_pitfall_07_a_last_line_waits_and_counts_once_if_it_grows(void **state)
{
    Scene *scene = *state;
    add_line(scene, "access.log.1", "");
    add_line(scene, "access.log", "");
    scene->now = time(nullptr) - 1;
    follow(scene, "access.log");
    assert_int_equal(lines_after(scene, 0), 0);
    assert_int_equal(lines_after(scene, 3), 1);
    assert_int_equal(lines_after(scene, 50), 1);
    assert_int_equal(lines_after(scene, 7), 2);
    append("access.log", "0\n");
    add_line(scene, "access.log", "\n");
    assert_int_equal(lines_after(scene, 1), 3);
}

static void many_files_stay_within_the_open_file_limit_and_none_is_forgotten(void **state)
{
    Scene *scene = *state;
    enum {
        FILES = 400
    };
    int open_before = count_open_files();
    for (int i = 0; i < FILES; i++) {
        g_autofree char *name = g_strdup_printf("u_ex%03d.log", i);
        add_line(scene, name, "\n");
    }
    follow(scene, "u_ex*.log");
    assert_int_equal(lines_after(scene, 0), FILES);
    assert_int_equal(count_open_files(), open_before + 256);
    assert_int_equal(lines_after(scene, 3 * DAY), FILES);
    assert_int_equal(count_open_files(), open_before + 32);

    /* No listing is due, so each must get its turn. */
    add_line(scene, "u_ex007.log", "\n");
    add_line(scene, "u_ex398.log", "\n");
    assert_true(lines_after(scene, 0) < FILES + 2);
    for (int i = 0; i < 3; i++)
        lines_after(scene, 0);
    assert_int_equal(lines_after(scene, 0), FILES + 2);
}

static void assert_rotations(const Listing *listing, const char *name, const char *expected)
{
    g_autofree char *path = g_canonicalize_filename(name, nullptr);
    const ListedLog *log = g_hash_table_lookup(listing->logs, path);
    assert_non_null(log);
    g_autoptr(GString) names = g_string_new("");
    for (unsigned i = 0; i < log->rotated->len; i++)
        g_string_append_printf(names, "%s%s", i ? " " : "",
                               strrchr(log->rotated->pdata[i], '/') + 1);
    assert_string_equal(names->str, expected);
}

static void a_glob_lists_each_rotation_with_its_log_and_oldest_first(void **)
{
    static const char *const logs[][2] = {
        {"log-a", "log-a.10.gz log-a.2.gz log-a.1"},
        {"log-b.log", "log-b.log-20270103.xz log-b.log-20270104"},
        {"log-c.log", "log-c.3.log.gz log-c.2.log.gz log-c.1.log"},
        {"log-c.443.log", ""},
        {"log-d.log",
         "log-d-2027-01-04T10-00-00.000.log.gz log-d-2027-01-04T11-00-00.000-size.log"},
        {"log-e.log", ""},
        {"log-e.1.log", "log-e.1.log.1"},
        {"log-f.1.log", ""},
        {"log-f.2.log", "log-f.2.log.gz"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(logs); i++) {
        append(logs[i][0], "");
        g_auto(GStrv) names = g_strsplit(logs[i][1], " ", 0);
        for (char **name = names; *name; name++)
            append(*name, "");
    }
    g_autoptr(Listing) listing = listing_new((char *[]){"log-*", nullptr});
    assert_int_equal(g_hash_table_size(listing->logs), G_N_ELEMENTS(logs));
    for (size_t i = 0; i < G_N_ELEMENTS(logs); i++)
        assert_rotations(listing, logs[i][0], logs[i][1]);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(
            test_pitfall_01_a_renamed_file_is_held_for_five_quiet_minutes, set_up, tear_down),
        cmocka_unit_test_setup_teardown(
            test_pitfall_07_a_last_line_waits_and_counts_once_if_it_grows, set_up, tear_down),
        cmocka_unit_test_setup_teardown(
            many_files_stay_within_the_open_file_limit_and_none_is_forgotten, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_glob_lists_each_rotation_with_its_log_and_oldest_first,
                                        set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
