#include <stdio.h>
#include <sys/stat.h>

#include "api/guard.h"
#include "api/listener.h"
#include "daemon/check/rules.h"
#include "daemon/check/survey.h"
#include "daemon/commands/command.h"
#include "daemon/ingest/input.h"
#include "daemon/ingest/listing.h"
#include "daemon/webhook/post.h"
#include "store/remembered.h"

constexpr int RULES_PER_KEY = 5;

#define TEST_MESSAGE                                                                               \
    "{\"topic\":\"test\",\"kind\":\"test\",\"text\":\"This is a test from cleopatra. Its drift "   \
    "events and alerts will arrive here.\"}"

/* The keys of a section follow each other. */
static const struct {
    const char *section;
    const char *key;
    const char *separator;
    const char *reason;
    RuleFinder *find;
} suggestions[] = {
    {"log", "keep_query", ", ",
     "The query names the page. This acts on lines that are read from now on.", rules_for_queries},
    {"pages", "ignore", ", ", "The list as it is now, and at its end the pages that are polled.",
     rules_for_polling},
    {"pages", "rewrite", "; ", "Pages that differ only by an id, each too rare to be tracked.",
     rules_for_ids},
};

constexpr size_t SUGGESTION_COUNT = G_N_ELEMENTS(suggestions);

/* Unlike other readers it puts what is asked first, since it is there to try settings out. */
static bool add_remembered_settings(Invocation *invocation, GError **error)
{
    if (!g_file_test(invocation->database, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(Store) store = store_open_reader(invocation->database, error);
    g_autoptr(GHashTable) stored = store ? store_load_settings(store, error) : nullptr;
    if (!stored)
        return false;
    settings_free(invocation->settings);
    invocation->settings = settings_resolve(invocation->asked, stored, error);
    return invocation->settings != nullptr;
}

static bool check_access(const Settings *settings, GError **error)
{
    g_autoptr(Guard) guard = guard_new(&settings->guard, error);
    return guard && listener_check(settings->api_listen, guard_has_token(guard), error);
}

/* A log that was just rotated has nothing to show yet. */
static const char *file_to_check(const ListedLog *log)
{
    struct stat status;
    bool has_lines = stat(log->path, &status) == 0 && status.st_size > 0;
    return has_lines || log->rotated->len == 0 ? log->path
                                               : log->rotated->pdata[log->rotated->len - 1];
}

static void add_listed_logs(GPtrArray *paths, char *const *patterns)
{
    g_autoptr(Listing) listing = listing_new(patterns);
    g_autoptr(GList) names =
        g_list_sort(g_hash_table_get_keys(listing->logs), (GCompareFunc)strcmp);
    for (const GList *name = names; name; name = name->next) {
        const char *path = file_to_check(g_hash_table_lookup(listing->logs, name->data));
        if (!g_ptr_array_find_with_equal_func(paths, path, g_str_equal, nullptr))
            g_ptr_array_add(paths, g_strdup(path));
    }
}

static GPtrArray *list_logs(const Invocation *invocation)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (char **argument = invocation->arguments; *argument; argument++) {
        if (listing_is_glob(*argument))
            add_listed_logs(paths, (char *[]){*argument, nullptr});
        else
            g_ptr_array_add(paths, g_strdup(*argument));
    }
    if (invocation->argument_count > 0)
        return paths;
    const Settings *settings = invocation->settings;
    add_listed_logs(paths, settings->log_paths);
    for (size_t i = 0; i < settings->sites->len; i++)
        add_listed_logs(paths, ((const Site *)settings->sites->pdata[i])->paths);
    return paths;
}

static bool check_log(const Settings *settings, const char *path, Tally *const *rules,
                      GError **error)
{
    bool piped = g_str_equal(path, "-");
    const char *name = piped ? "standard input" : path;
    putchar('\n');
    survey_say("%s", name);
    g_autoptr(GError) cause = nullptr;
    g_autoptr(Excerpt) excerpt = excerpt_read(path, &cause);
    if (!excerpt) {
        survey_say("  %s", cause->message);
        g_propagate_prefixed_error(error, g_steal_pointer(&cause), "%s ", name);
        return false;
    }
    const ParseOptions *parse = piped ? &settings->parse : settings_parse_options(settings, path);
    if (!survey_print(excerpt, parse, &settings->history)) {
        g_set_error(error, INPUT_ERROR, INPUT_ERROR_REFUSED, "no line of %s could be parsed", name);
        return false;
    }
    for (size_t i = 0; i < SUGGESTION_COUNT; i++)
        suggestions[i].find(excerpt, parse, &settings->history, rules[i]);
    return true;
}

/* A key takes one line, so the value in force is repeated. */
static void print_suggestion(const Settings *settings, size_t index, const Tally *rules)
{
    g_autofree char *key =
        g_strjoin(".", suggestions[index].section, suggestions[index].key, nullptr);
    const char *current = g_hash_table_lookup(settings->values, key);
    g_autofree uint32_t *order = tally_rank(rules, 0);
    const char *items[RULES_PER_KEY + 2] = {};
    size_t count = current && *current ? 1 : 0;
    items[0] = current;
    for (size_t i = 0; i < MIN(rules->keys.count, RULES_PER_KEY); i++)
        items[count++] = rules->keys.entries[order[i]].data;
    g_autofree char *value = g_strjoinv(suggestions[index].separator, (char **)items);
    survey_say("# %s", suggestions[index].reason);
    survey_say("%s = %s", suggestions[index].key, value);
}

static void print_suggestions(const Settings *settings, Tally *const *rules)
{
    const char *section = nullptr;
    for (size_t i = 0; i < SUGGESTION_COUNT; i++) {
        if (rules[i]->keys.count == 0)
            continue;
        if (!section)
            puts("\n# Suggested settings. Each line takes the place of that key in the config "
                 "file.");
        if (g_strcmp0(section, suggestions[i].section) != 0)
            survey_say("[%s]", suggestions[i].section);
        section = suggestions[i].section;
        print_suggestion(settings, i, rules[i]);
    }
}

static bool check_webhook(const char *url, GError **error)
{
    if (!url) {
        g_set_error(error, SETTINGS_ERROR, 0, "alert.webhook is not set, so no test was sent");
        return false;
    }
    PostOutcome outcome = post_json(url, TEST_MESSAGE, nullptr);
    if (outcome.accepted)
        printf("The test was sent to alert.webhook, and %s.\n", outcome.account);
    else
        g_set_error(error, SETTINGS_ERROR, 0, "the test of alert.webhook failed: %s",
                    outcome.account);
    return outcome.accepted;
}

static bool run_check(Invocation *invocation, GError **error)
{
    gboolean alert = false;
    const GOptionEntry options[] = {
        {"alert", 0, 0, G_OPTION_ARG_NONE, &alert, "Post a test message to alert.webhook", nullptr},
        G_OPTION_ENTRY_NULL,
    };
    if (!invocation_parse(invocation, options, error) ||
        !add_remembered_settings(invocation, error) || !check_access(invocation->settings, error) ||
        (alert && !check_webhook(invocation->settings->webhook.url, error)))
        return false;
    g_autoptr(GPtrArray) paths = list_logs(invocation);
    printf("The settings are valid.%s\n",
           paths->len ? "" : " Name a log, or set log.paths, to check it too.");

    Tally *rules[SUGGESTION_COUNT];
    for (size_t i = 0; i < SUGGESTION_COUNT; i++)
        rules[i] = tally_new(1);
    bool ok = true;
    for (size_t i = 0; i < paths->len; i++)
        ok &= check_log(invocation->settings, paths->pdata[i], rules, ok ? error : nullptr);
    print_suggestions(invocation->settings, rules);
    for (size_t i = 0; i < SUGGESTION_COUNT; i++)
        tally_free(rules[i]);

    fflush(stdout); /* before the error */
    return ok;
}

const Command command_check = {
    .name = "check",
    .arguments = "[LOG...]",
    .summary = "Validate the settings, and show what is understood of each log; changes nothing",
    .examples = "  cleopatra check /var/log/nginx/access.log\n"
                "  cleopatra check --config /etc/cleopatra/cleopatra.conf --alert\n"
                "  docker logs web 2>&1 | cleopatra check -",
    .run = run_check,
};
