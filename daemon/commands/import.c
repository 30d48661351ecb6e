#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "daemon/commands/command.h"
#include "daemon/feed/feed.h"
#include "daemon/print/progress_bar.h"
#include "daemon/rollup.h"
#include "store/remembered.h"

typedef struct {
    const Settings *settings;
    Feed *feed;
    ProgressBar bar;
    int64_t lines;    /* of the files that are finished */
    FeedResult shown; /* what the bar has been told of the current file */
} Import;

static bool is_standard_input(const char *path)
{
    return g_str_equal(path, "-");
}

static char *display_name(const char *path)
{
    return is_standard_input(path) ? g_strdup("standard input") : g_filename_display_name(path);
}

static bool fail_to_open(GError **error)
{
    g_set_error(error, INPUT_ERROR, INPUT_ERROR_UNREADABLE, "cannot be opened: %s",
                input_explain(errno));
    return false;
}

/* It does not open the file: that would use up a named pipe's writer. */
static bool check_file(const char *path, GError **error)
{
    struct stat status;
    if (is_standard_input(path))
        return true;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return fail_to_open(error);
    if (S_ISDIR(status.st_mode)) {
        g_set_error_literal(error, INPUT_ERROR, INPUT_ERROR_REFUSED,
                            "is a directory; name the log files in it");
        return false;
    }
    return true;
}

static bool check_files(char *const *paths, GError **error)
{
    for (; *paths; paths++) {
        g_autofree char *name = display_name(*paths);
        if (!check_file(*paths, error)) {
            g_prefix_error(error, "%s ", name);
            return false;
        }
    }
    return true;
}

/* -1 for a pipe. */
static int64_t file_size(const char *path)
{
    struct stat status;
    int failed = is_standard_input(path) ? fstat(STDIN_FILENO, &status) : stat(path, &status);
    return !failed && S_ISREG(status.st_mode) ? status.st_size : -1;
}

static int64_t total_size(char *const *paths)
{
    int64_t total = 0;
    for (; *paths && total >= 0; paths++) {
        int64_t size = file_size(*paths);
        total = size < 0 ? -1 : total + size;
    }
    return total;
}

static int64_t count_lines(const FeedResult *result)
{
    return result->parsed + result->skipped + result->rejected;
}

static void show_progress(const FeedResult *so_far, void *context)
{
    Import *import = context;
    progress_bar_skip(&import->bar, so_far->known_bytes - import->shown.known_bytes);
    progress_bar_advance(&import->bar, so_far->read_bytes - import->shown.read_bytes,
                         import->lines + count_lines(so_far));
    import->shown = *so_far;
}

static void finish_progress(Import *import, const char *path, const FeedResult *result)
{
    progress_bar_skip(&import->bar,
                      file_size(path) - import->shown.known_bytes - import->shown.read_bytes);
    progress_bar_clear(&import->bar);
    import->lines += count_lines(result);
    import->shown = (FeedResult){};
}

static bool read_file(Import *import, const char *path, FeedResult *result, GError **error)
{
    bool piped = is_standard_input(path);
    g_autofree char *source = piped ? display_name(path) : g_canonicalize_filename(path, nullptr);
    FeedRequest request = {
        .descriptor = piped ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC),
        .source = source,
        .options = settings_parse_options(import->settings, path),
        .role = FEED_IMPORTED,
        .finished = true,
        .now = time(nullptr),
        .on_progress = show_progress,
        .context = import,
    };
    if (request.descriptor < 0)
        return fail_to_open(error);
    bool done = feed_file(import->feed, &request, result, error);
    if (!piped)
        close(request.descriptor);
    return done;
}

static void print_summary(const char *name, const FeedResult *result)
{
    int64_t lines = count_lines(result);
    if (lines == 0) {
        g_printerr("%s: %s\n", name, result->known ? "already read, nothing new" : "empty");
        return;
    }
    if (result->parsed == 0 && !result->known) {
        g_printerr("%s: only a header, no access line\n", name);
        return;
    }
    g_autofree char *skipped = g_strdup_printf(", %" PRId64 " skipped", result->skipped);
    g_printerr("%s: %" PRId64 " %sline%s, %" PRId64 " parsed%s, %" PRId64 " rejected%s\n", name,
               lines, result->known ? "new " : "", lines == 1 ? "" : "s", result->parsed,
               result->skipped ? skipped : "", result->rejected,
               result->rejected ? " (`cleopatra get /v1/status` says why)" : "");
}

static bool import_file(Import *import, const char *path, GError **error)
{
    g_autofree char *name = display_name(path);
    g_autoptr(GError) failure = nullptr;
    FeedResult result = {};
    bool done = read_file(import, path, &result, &failure);
    finish_progress(import, path, &result);
    if (done || result.parsed > 0)
        print_summary(name, &result);
    if (done)
        return true;
    if (failure->domain != INPUT_ERROR)
        g_propagate_error(error, g_steal_pointer(&failure));
    else
        g_set_error(error, INPUT_ERROR, failure->code, "%s %s%s", name, failure->message,
                    result.parsed > 0 ? "; the lines before that point are kept" : "");
    return false;
}

/* A bad file does not stop the others. `*bad_file` is the last one's error; earlier ones are
 * logged. False when the database fails. */
static bool import_files(Import *import, char *const *paths, GError **bad_file, GError **error)
{
    for (char *const *path = paths; *path; path++) {
        GError *failure = nullptr;
        if (import_file(import, *path, &failure))
            continue;
        if (*bad_file)
            g_warning("%s", (*bad_file)->message);
        g_clear_error(bad_file);
        if (failure->domain != INPUT_ERROR) {
            g_propagate_error(error, failure);
            return false;
        }
        *bad_file = failure;
    }
    return true;
}

static gboolean is_log_key(void *key, [[maybe_unused]] void *value, [[maybe_unused]] void *context)
{
    return g_str_has_prefix(key, "log.");
}

/* The roll-up remembers its settings, and a failed import must not change how logs are read. */
static bool restore_log_settings(Invocation *invocation, GError **error)
{
    g_autoptr(GHashTable) stored = store_load_settings(invocation->store, error);
    if (!stored)
        return false;
    g_hash_table_foreach_remove(invocation->asked, is_log_key, nullptr);
    settings_free(invocation->settings);
    invocation->settings = settings_resolve(invocation->asked, stored, error);
    return invocation->settings != nullptr;
}

static bool read_files(const Invocation *invocation, GError **bad_file, GError **error)
{
    g_autoptr(Feed) feed = feed_new(invocation->store);
    Import import = {.settings = invocation->settings,
                     .feed = feed,
                     .bar = progress_bar_start(total_size(invocation->arguments))};
    return import_files(&import, invocation->arguments, bad_file, error);
}

static bool roll_up(const Invocation *invocation, GError **error)
{
    ProgressBar bar = progress_bar_start(-1);
    progress_bar_say(&bar, "counting sessions and paths");
    store_settle(invocation->store);
    bool done =
        rollup_run(invocation->store, invocation->settings, time(nullptr), nullptr, error) &&
        store_sync(invocation->store, error);
    progress_bar_clear(&bar);
    return done;
}

static bool run_import(Invocation *invocation, GError **error)
{
    if (!invocation_parse(invocation, nullptr, error))
        return false;
    if (invocation->argument_count == 0)
        return invocation_misused(error, "name at least one log file, or - for standard input");
    if (!check_files(invocation->arguments, error) ||
        !invocation_open(invocation, OPEN_OR_CREATE, error))
        return false;

    g_autoptr(GError) bad_file = nullptr;
    if (!read_files(invocation, &bad_file, error) ||
        (bad_file && !restore_log_settings(invocation, error)) || !roll_up(invocation, error)) {
        g_prefix_error(error, "the import stopped, and goes on from there when it is run again: ");
        return false;
    }
    if (!bad_file)
        return true;
    g_propagate_error(error, g_steal_pointer(&bad_file));
    return false;
}

const Command command_import = {
    .name = "import",
    .arguments = "FILE...",
    .summary = "Read access logs, plain or compressed, into the history; - is standard input",
    .examples = "  cleopatra import /var/log/nginx/access.log*\n"
                "  ssh web1 cat /var/log/nginx/access.log.2.gz | cleopatra import -",
    .run = run_import,
};
