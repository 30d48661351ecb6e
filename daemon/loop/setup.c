#include "daemon/loop/setup.h"

#include "daemon/feed/follower.h"

static char **logs_to_follow(const Settings *settings, char *const *named)
{
    g_autoptr(GStrvBuilder) logs = g_strv_builder_new();
    g_strv_builder_addv(logs, (const char **)(named[0] ? named : settings->log_paths));
    for (unsigned i = 0; i < settings->sites->len; i++)
        g_strv_builder_addv(logs, (const char **)((Site *)settings->sites->pdata[i])->paths);
    return g_strv_builder_end(logs);
}

Setup *setup_new(Settings *settings, char *const *named_logs, GError **error)
{
    g_autoptr(Setup) setup = g_new0(Setup, 1);
    setup->settings = settings;
    setup->logs = logs_to_follow(settings, named_logs);
    if (!follower_check_patterns(setup->logs, error))
        return nullptr;
    setup->guard = guard_new(&settings->guard, error);
    return setup->guard ? g_steal_pointer(&setup) : nullptr;
}

void setup_free(Setup *setup)
{
    g_clear_pointer(&setup->guard, guard_free);
    g_strfreev(setup->logs);
    settings_free(setup->settings);
    g_free(setup);
}
