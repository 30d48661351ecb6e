/* All that the daemon takes from its settings, and so all that a reload replaces. */
#pragma once

#include "api/guard.h"
#include "daemon/settings/settings.h"

typedef struct {
    Settings *settings;
    char **logs; /* files and globs, ended by nullptr */
    Guard *guard;
} Setup;

/* Checks the logs and reads the tokens. It takes `settings`, also when it fails. `named_logs`,
 * unless empty, stand in for log.paths. */
Setup *setup_new(Settings *settings, char *const *named_logs, GError **error);
void setup_free(Setup *setup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Setup, setup_free)
