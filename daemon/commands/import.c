#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "daemon/commands/command.h"
#include "daemon/feed.h"
#include "daemon/rollup.h"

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
                g_strerror(errno));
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

static bool read_file(Feed *feed, const char *path, FeedResult *result, GError **error)
{
    bool piped = is_standard_input(path);
    g_autofree char *source = piped ? display_name(path) : g_canonicalize_filename(path, NULL);
    FeedRequest request = {
        .descriptor = piped ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC),
        .source = source,
        .role = FEED_IMPORTED,
        .finished = true,
        .now = time(NULL),
    };
    if (request.descriptor < 0)
        return fail_to_open(error);
    bool done = feed_file(feed, &request, result, error);
    if (!piped)
        close(request.descriptor);
    return done;
}

static void print_summary(const char *name, const FeedResult *result)
{
    int64_t lines = result->parsed + result->rejected;
    if (lines == 0) {
        g_printerr("%s: %s\n", name, result->known ? "already read, nothing new" : "empty");
        return;
    }
    g_printerr("%s: %" PRId64 " %sline%s, %" PRId64 " parsed, %" PRId64 " rejected%s\n", name,
               lines, result->known ? "new " : "", lines == 1 ? "" : "s", result->parsed,
               result->rejected, result->rejected ? " (`cleopatra get /v1/status` says why)" : "");
}

static bool import_file(Feed *feed, const char *path, GError **error)
{
    g_autofree char *name = display_name(path);
    g_autoptr(GError) failure = NULL;
    FeedResult result = {0};
    bool done = read_file(feed, path, &result, &failure);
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
static bool import_files(const Invocation *invocation, GError **bad_file, GError **error)
{
    g_autoptr(Feed) feed = feed_new(invocation->store, &invocation->settings->parse);
    for (char *const *path = invocation->arguments; *path; path++) {
        GError *failure = NULL;
        if (import_file(feed, *path, &failure))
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

static bool run_import(Invocation *invocation, GError **error)
{
    if (!invocation_parse(invocation, NULL, error))
        return false;
    if (invocation->argument_count == 0)
        return invocation_misused(error, "name at least one log file, or - for standard input");
    if (!check_files(invocation->arguments, error) ||
        !invocation_open(invocation, OPEN_OR_CREATE, error))
        return false;

    g_autoptr(GError) bad_file = NULL;
    if (!import_files(invocation, &bad_file, error) ||
        !rollup_run(invocation->store, invocation->settings, time(NULL), NULL, error) ||
        !store_sync(invocation->store, error))
        return false;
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
