#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib/gstdio.h>

#include "daemon/run/job.h"
#include "store/runs.h"

static int open_store(void **state)
{
    g_autofree char *folder = g_dir_make_tmp("job-XXXXXX", nullptr);
    g_autofree char *path = g_build_filename(folder, "site.db", nullptr);
    *state = store_open_writer(path, "a test", true, nullptr);
    return *state == nullptr;
}

static int remove_store(void **state)
{
    g_autofree char *folder = g_path_get_dirname(store_path(*state));
    store_close(*state);
    g_autoptr(GDir) files = g_dir_open(folder, 0, nullptr);
    for (const char *name; (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(folder, name, nullptr);
        g_unlink(path);
    }
    return g_rmdir(folder);
}

/* Runs the clustering half, and returns the id of the latest run after it. */
static int64_t run_job(Store *store, char *beta, JobRequest request)
{
    g_autoptr(GHashTable) asked = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(asked, "cluster.beta", beta);
    g_autoptr(Settings) settings = settings_resolve(asked, nullptr, nullptr);
    request.cluster = true;
    request.now = 1700000000;
    assert_true(job_run(store, settings, &request, nullptr));
    g_auto(Run) run = {};
    assert_true(store_load_run(store, RUN_LATEST, &run, nullptr));
    return run.id;
}

static bool raise_version(Store *store, [[maybe_unused]] void *context, GError **error)
{
    return store_save_history_state(store, &(HistoryState){.version = 7}, error);
}

static void the_job_runs_only_after_a_change_or_when_forced(void **state)
{
    assert_int_equal(run_job(*state, "0.8", (JobRequest){}), 1);
    assert_int_equal(run_job(*state, "0.8", (JobRequest){}), 1);
    assert_int_equal(run_job(*state, "0.8", (JobRequest){.force = true}), 2);
    assert_true(store_write(*state, STORE_LAZY, raise_version, nullptr, nullptr));
    assert_int_equal(run_job(*state, "0.8", (JobRequest){}), 3);
    assert_int_equal(run_job(*state, "0.5", (JobRequest){}), 4);
    assert_int_equal(run_job(*state, "0.50", (JobRequest){}), 4);
}

static void a_stopped_job_publishes_nothing(void **state)
{
    atomic_bool stop = true;
    assert_int_equal(run_job(*state, "0.8", (JobRequest){.force = true, .stop = &stop}), 0);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_job_runs_only_after_a_change_or_when_forced, open_store,
                                        remove_store),
        cmocka_unit_test_setup_teardown(a_stopped_job_publishes_nothing, open_store, remove_store),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
