#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <glib/gstdio.h>
#include <stdatomic.h>

#include "store/connection.h"

typedef struct {
    char *folder;
    Store *writer;
    Store *readers[2];
    atomic_bool stop;
} Fixture;

static int set_up(void **state)
{
    Fixture *fixture = *state = g_new0(Fixture, 1);
    fixture->folder = g_dir_make_tmp(nullptr, nullptr);
    g_autofree char *path = g_build_filename(fixture->folder, "site.db", nullptr);
    fixture->writer = store_open_writer(path, "a test", true, nullptr);
    fixture->readers[0] = store_open_reader(path, nullptr);
    fixture->readers[1] = store_open_reader(path, nullptr);
    return connection_run(fixture->writer, "CREATE TABLE filler (data)", nullptr) ? 0 : -1;
}

static int tear_down(void **state)
{
    g_autofree Fixture *fixture = *state;
    g_autofree char *folder = fixture->folder;
    store_close(fixture->readers[0]);
    store_close(fixture->readers[1]);
    store_close(fixture->writer);
    g_autoptr(GDir) files = g_dir_open(folder, 0, nullptr);
    for (const char *name; (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(folder, name, nullptr);
        g_remove(path);
    }
    return g_rmdir(folder);
}

/* Commits a mebibyte at a time. Returns the log's largest size after a commit, in mebibytes. */
static int64_t write_mebibytes(const Fixture *fixture, int count)
{
    g_autofree char *log = g_strconcat(store_path(fixture->writer), "-wal", nullptr);
    int64_t largest = 0;
    for (int i = 0; i < count; i++) {
        assert_true(connection_run(fixture->writer, "INSERT INTO filler VALUES (zeroblob(1048576))",
                                   nullptr));
        GStatBuf file;
        assert_int_equal(g_stat(log, &file), 0);
        largest = MAX(largest, file.st_size >> 20);
    }
    return largest;
}

/* Each snapshot begins before the last one ends, so there is never a moment without one. */
static void *read_hand_over_hand(void *context)
{
    Fixture *fixture = context;
    for (int next = 1; !fixture->stop; next = !next) {
        if (!store_begin_snapshot(fixture->readers[next], nullptr))
            return nullptr;
        store_end_snapshot(fixture->readers[!next]);
        g_usleep(G_TIME_SPAN_MILLISECOND);
    }
    return fixture;
}

static void readers_that_never_pause_leave_the_log_bounded(void **state)
{
    Fixture *fixture = *state;
    assert_true(store_begin_snapshot(fixture->readers[0], nullptr));
    pthread_t thread;
    pthread_create(&thread, nullptr, read_hand_over_hand, fixture);
    int64_t largest = write_mebibytes(fixture, 128);
    fixture->stop = true;
    void *all_read;
    pthread_join(thread, &all_read);
    assert_non_null(all_read);
    /* On a stalled machine, the readers may outlast the first wait. */
    assert_in_range(largest, 32, 70);
}

static void a_stuck_reader_stops_no_commit_and_the_log_shrinks_after_it(void **state)
{
    Fixture *fixture = *state;
    assert_true(store_begin_snapshot(fixture->readers[0], nullptr));
    assert_true(write_mebibytes(fixture, 48) >= 48);
    store_end_snapshot(fixture->readers[0]);
    write_mebibytes(fixture, 1);
    assert_int_equal(write_mebibytes(fixture, 1), 32);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(readers_that_never_pause_leave_the_log_bounded, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_stuck_reader_stops_no_commit_and_the_log_shrinks_after_it,
                                        set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
