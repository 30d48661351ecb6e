#include <malloc.h>
#include <signal.h>

#include "daemon/commands/command.h"
#include "daemon/loop/loop.h"
#include "daemon/print/log.h"
#include "store/remembered.h"

/* What a reload cannot change. */
typedef struct {
    const Invocation *invocation;
    const Listener *listener;
    const char *address; /* the api.listen in use; nullptr under --listen */
} Serving;

/* A pipe would now be empty, which reads as a config that sets nothing. */
static bool check_rereadable(const char *config, GError **error)
{
    if (!config || !g_file_test(config, G_FILE_TEST_EXISTS) ||
        g_file_test(config, G_FILE_TEST_IS_REGULAR))
        return true;
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                "%s is not a regular file, so it cannot be read again; restart the daemon", config);
    return false;
}

static bool check_same_address(const Serving *serving, const Settings *settings, GError **error)
{
    if (!serving->address || g_str_equal(serving->address, settings->api_listen))
        return true;
    g_set_error(error, LISTENER_ERROR, 0,
                "api.listen has changed from %s to %s, which takes a restart", serving->address,
                settings->api_listen);
    return false;
}

static Setup *read_setup_again(void *context, GError **error)
{
    const Serving *serving = context;
    const Invocation *invocation = serving->invocation;
    if (!check_rereadable(invocation->config, error))
        return nullptr;
    g_autoptr(GHashTable) asked = invocation_read_asked(invocation, error);
    g_autoptr(GHashTable) stored = asked ? store_load_settings(invocation->store, error) : nullptr;
    Settings *settings = stored ? settings_resolve(asked, stored, error) : nullptr;
    g_autoptr(Setup) setup = settings ? setup_new(settings, invocation->arguments, error) : nullptr;
    if (!setup || !check_same_address(serving, setup->settings, error))
        return nullptr;
    return g_steal_pointer(&setup);
}

static void advise_other_writers(Store *store, const Listener *listener)
{
    g_autofree char *holder = g_strdup_printf("cleopatra serve on %s", listener->url);
    g_autofree char *advice = g_strdup_printf(
        "for a run use POST %s/v1/runs, and to import stop it first", listener->url);
    store_describe_writer(store, holder, advice);
}

/* Otherwise every thread would keep what its busiest moment took. */
static void return_freed_memory()
{
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    mallopt(M_TRIM_THRESHOLD, 1 << 20);
}

static bool run_serve(Invocation *invocation, GError **error)
{
    g_autofree char *address = nullptr;
    const GOptionEntry options[] = {
        {"listen", 0, 0, G_OPTION_ARG_STRING, &address,
         "Answer on this address instead of api.listen", "ADDR:PORT"},
        G_OPTION_ENTRY_NULL,
    };
    if (!invocation_parse(invocation, options, error))
        return false;
    signal(SIGHUP, SIG_IGN); /* until the loop takes it */
    log_limit_warnings();

    /* A mistake shows before a database is created. */
    g_autoptr(Setup) setup =
        setup_new(g_steal_pointer(&invocation->settings), invocation->arguments, error);
    if (!setup)
        return false;
    g_autofree char *configured = address ? nullptr : g_strdup(setup->settings->api_listen);
    g_autoptr(Listener) listener =
        listener_open(address ? address : configured, guard_has_token(setup->guard), error);
    if (!listener || !invocation_open(invocation, OPEN_OR_CREATE, error))
        return false;
    advise_other_writers(invocation->store, listener);
    if (invocation->settings) { /* resolved again, with what the database remembers */
        settings_free(setup->settings);
        setup->settings = g_steal_pointer(&invocation->settings);
    }

    if (!setup->logs[0] && !*setup->settings->guard.token_file)
        g_message("no log is named here or in log.paths, so only what is stored will be served");
    Serving serving = {invocation, listener, configured};
    return_freed_memory();
    return loop_run(invocation->store, g_steal_pointer(&setup), listener, read_setup_again,
                    &serving, error);
}

const Command command_serve = {
    .name = "serve",
    .arguments = "[LOG...]",
    .summary = "Follow logs, run the job on schedule and answer over HTTP",
    .examples = "  cleopatra serve /var/log/nginx/access.log\n"
                "  cleopatra serve --listen 127.0.0.1:9000 '/var/log/apache2/*access.log'\n",
    .run = run_serve,
};
