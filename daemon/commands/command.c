#include "daemon/commands/command.h"

#include <time.h>

#include "daemon/settings/config.h"
#include "store/remembered.h"

bool invocation_misused(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error,
                      g_error_new_valist(G_OPTION_ERROR, G_OPTION_ERROR_FAILED, format, arguments));
    va_end(arguments);
    return false;
}

bool invocation_day(const char *option, const char *text, Day *day, GError **error)
{
    return !text || day_parse(text, day) ||
           invocation_misused(error, "%s must be a date such as 2026-01-31, not \"%s\"", option,
                              text);
}

GHashTable *invocation_read_asked(const Invocation *invocation, GError **error)
{
    g_autoptr(GHashTable) asked = config_new();
    if (invocation->config && !config_read_file(asked, invocation->config, error))
        return nullptr;
    for (char **assignment = invocation->assignments; assignment && *assignment; assignment++) {
        g_autoptr(GError) cause = nullptr;
        if (!config_assign(asked, *assignment, &cause)) {
            invocation_misused(error, "--set: %s", cause->message);
            return nullptr;
        }
    }
    return g_steal_pointer(&asked);
}

bool invocation_parse(Invocation *invocation, const GOptionEntry *own, GError **error)
{
    const Command *command = invocation->command;
    /* File names are taken as bytes, so that no locale can refuse or change them. */
    const GOptionEntry common[] = {
        {"db", 0, 0, G_OPTION_ARG_FILENAME, &invocation->database,
         "The database (default " DEFAULT_DATABASE ", or the installed service's)", "FILE"},
        {"config", 0, 0, G_OPTION_ARG_FILENAME, &invocation->config, "Read settings from this file",
         "FILE"},
        {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &invocation->assignments,
         "Change one setting; may be repeated", "SECTION.KEY=VALUE"},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &invocation->arguments, nullptr,
         nullptr},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new(command->arguments);
    g_option_context_set_summary(context, command->summary);
    g_autofree char *examples = g_strconcat("Examples:\n", command->examples, nullptr);
    g_option_context_set_description(context, examples);
    if (own)
        g_option_context_add_main_entries(context, own, nullptr);
    g_option_context_add_main_entries(context, common, nullptr);
    if (!g_option_context_parse_strv(context, &invocation->argv, error))
        return false;

    if (!invocation->arguments)
        invocation->arguments = g_new0(char *, 1);
    invocation->argument_count = g_strv_length(invocation->arguments);
    invocation->place = places_complete(&invocation->database, &invocation->config);
    invocation->asked = invocation_read_asked(invocation, error);
    if (invocation->asked)
        invocation->settings = settings_resolve(invocation->asked, nullptr, error);
    return invocation->settings != nullptr;
}

/* A reader cannot re-derive the history, so it takes the settings that the history was made with.
 */
static void defer_to_stored(GHashTable *asked, GHashTable *stored)
{
    GHashTableIter iterator;
    void *key, *value;
    g_hash_table_iter_init(&iterator, stored);
    while (g_hash_table_iter_next(&iterator, &key, &value)) {
        const char *wanted = g_hash_table_lookup(asked, key);
        if (wanted && strcmp(wanted, value) != 0)
            g_warning("the history was derived with %s = %s; analyze, import or serve would derive "
                      "it again with %s",
                      (char *)key, (char *)value, wanted);
        g_hash_table_remove(asked, key);
    }
}

static bool check_place(const Invocation *invocation, OpenMode mode, GError **error)
{
    if (invocation->place == PLACE_SERVICE && mode != OPEN_TO_READ)
        g_message("using the service's database, %s", invocation->database);
    if (invocation->place != PLACE_SERVICE_DENIED || mode == OPEN_OR_CREATE ||
        g_file_test(invocation->database, G_FILE_TEST_EXISTS))
        return true;
    g_set_error(error, STORE_ERROR, STORE_ERROR_FAILED,
                "there is no " DEFAULT_DATABASE " here, and you may not read the service's "
                "database; use sudo, or name another with --db");
    return false;
}

bool invocation_open(Invocation *invocation, OpenMode mode, GError **error)
{
    if (!check_place(invocation, mode, error))
        return false;
    invocation->store = mode == OPEN_TO_READ
                            ? store_open_reader(invocation->database, error)
                            : store_open_writer(invocation->database, g_get_prgname(),
                                                mode == OPEN_OR_CREATE, error);
    g_autoptr(GHashTable) stored =
        invocation->store ? store_load_settings(invocation->store, error) : nullptr;
    if (!stored)
        return false;
    if (g_hash_table_size(stored) == 0)
        return true;
    if (mode == OPEN_TO_READ)
        defer_to_stored(invocation->asked, stored);
    settings_free(invocation->settings);
    invocation->settings = settings_resolve(invocation->asked, stored, error);
    return invocation->settings != nullptr;
}

ApiContext invocation_api_context(const Invocation *invocation)
{
    return (ApiContext){
        .store = invocation->store,
        .history = &invocation->settings->history,
        .now = time(nullptr),
    };
}
