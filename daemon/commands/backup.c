#include "store/backup.h"

#include "daemon/commands/command.h"

static bool run_backup(Invocation *invocation, GError **error)
{
    if (!invocation_parse(invocation, nullptr, error))
        return false;
    if (invocation->argument_count != 1 || !*invocation->arguments[0])
        return invocation_misused(error, "backup takes the name of one new file");
    return invocation_open(invocation, OPEN_TO_READ, error) &&
           store_backup(invocation->store, invocation->arguments[0], error);
}

const Command command_backup = {
    .name = "backup",
    .arguments = "FILE",
    .summary = "Copy the database to a new file, with or without a running daemon",
    .examples = "  cleopatra backup /var/backups/cleopatra-$(date +%F).db\n"
                "  cleopatra backup --db shop.db shop-before-upgrade.db\n",
    .run = run_backup,
};
