#include "daemon/commands/command.h"
#include "daemon/feed/follower.h"
#include "daemon/loop/loop.h"

static char **logs_to_follow(const Invocation *invocation)
{
    const Settings *settings = invocation->settings;
    char **named = invocation->argument_count > 0 ? invocation->arguments : settings->log_paths;
    g_autoptr(GStrvBuilder) logs = g_strv_builder_new();
    g_strv_builder_addv(logs, (const char **)named);
    for (unsigned i = 0; i < settings->sites->len; i++)
        g_strv_builder_addv(logs, (const char **)((Site *)settings->sites->pdata[i])->paths);
    return g_strv_builder_end(logs);
}

static bool check_logs(const Invocation *invocation, GError **error)
{
    g_auto(GStrv) logs = logs_to_follow(invocation);
    return follower_check_patterns(logs, error);
}

static void advise_other_writers(Store *store, const Listener *listener)
{
    g_autofree char *holder = g_strdup_printf("cleopatra serve on %s", listener->url);
    g_autofree char *advice = g_strdup_printf(
        "for a run use POST %s/v1/runs, and to import stop it first", listener->url);
    store_describe_writer(store, holder, advice);
}

static bool run_serve(Invocation *invocation, GError **error)
{
    g_autofree char *address = NULL;
    const GOptionEntry options[] = {
        {"listen", 0, 0, G_OPTION_ARG_STRING, &address,
         "Answer on this loopback address instead of api.listen", "ADDR:PORT"},
        G_OPTION_ENTRY_NULL,
    };
    if (!invocation_parse(invocation, options, error) || !check_logs(invocation, error))
        return false;

    g_autoptr(Guard) guard = guard_new(&invocation->settings->guard, error);
    if (!guard)
        return false;

    g_autoptr(Listener) listener =
        listener_open(address ? address : invocation->settings->api_listen, error);
    if (!listener || !invocation_open(invocation, OPEN_OR_CREATE, error))
        return false;
    advise_other_writers(invocation->store, listener);

    g_auto(GStrv) logs = logs_to_follow(invocation);
    if (!logs[0] && !*invocation->settings->guard.token_file)
        g_message("no log is named here or in log.paths, so only what is stored will be served");
    return loop_run(invocation->store, invocation->settings, logs, listener, guard, error);
}

const Command command_serve = {
    .name = "serve",
    .arguments = "[LOG...]",
    .summary = "Follow logs, run the job on schedule and answer over HTTP",
    .examples = "  cleopatra serve /var/log/nginx/access.log\n"
                "  cleopatra serve --listen 127.0.0.1:9000 '/var/log/apache2/*access.log'\n",
    .run = run_serve,
};
