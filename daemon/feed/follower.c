#include "daemon/feed/follower.h"

#include <errno.h>

#include "daemon/feed/follower_log.h"
#include "store/sources.h"

/* The directories are listed anew when one has changed, and in any case this often, with a second
 * more for each so many files in them. */
constexpr int LISTING_SECONDS = 2;
constexpr int FILES_PER_SECOND = 50;

/* Logs at rest take turns, so that thousands of them cost no more than this many. */
constexpr int RESTING_LOGS_PER_POLL = 100;

struct Follower {
    Store *store;
    const Settings *settings;
    char **patterns;
    Feed *feed;
    GTree *logs; /* path to FollowedLog */
    char **directories;
    int64_t listed_at;
    int64_t listing_interval;
    size_t polls;
    bool has_begun;
};

bool follower_check_patterns(char *const *patterns, GError **error)
{
    for (; *patterns; patterns++) {
        struct stat status;
        if (listing_is_glob(*patterns))
            continue;
        bool exists = stat(*patterns, &status) == 0;
        if (exists && S_ISREG(status.st_mode))
            continue;
        const char *cause = !exists                   ? input_explain(errno)
                            : S_ISDIR(status.st_mode) ? "it is a directory; name the logs in it"
                                                      : "it is not a regular file";
        g_autofree char *name = g_filename_display_name(*patterns);
        g_set_error(error, INPUT_ERROR, INPUT_ERROR_UNREADABLE, "%s cannot be followed: %s", name,
                    cause);
        return false;
    }
    return true;
}

static int compare_paths(const void *a, const void *b, void *)
{
    return strcmp(a, b);
}

static int compare_path_elements(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

Follower *follower_new(Store *writer, char *const *patterns, const Settings *settings)
{
    Follower *follower = g_new0(Follower, 1);
    follower->store = writer;
    follower->settings = settings;
    follower->patterns = g_strdupv((char **)patterns);
    follower->feed = feed_new(writer);
    follower->logs =
        g_tree_new_full(compare_paths, nullptr, g_free, (GDestroyNotify)followed_log_free);
    follower->directories = g_new0(char *, 1);
    return follower;
}

void follower_free(Follower *follower)
{
    if (!follower)
        return;
    g_tree_unref(follower->logs);
    feed_free(follower->feed);
    g_strfreev(follower->patterns);
    g_strfreev(follower->directories);
    g_free(follower);
}

char **follower_directories(const Follower *follower)
{
    return g_strdupv(follower->directories);
}

/* A change in the second of the last listing, or by a coarse clock in the one before, may have
 * come after it. */
static bool listing_is_stale(const Follower *follower, int64_t now)
{
    if (ABS(now - follower->listed_at) >= follower->listing_interval)
        return true;
    for (char **directory = follower->directories; *directory; directory++) {
        struct stat status;
        if (stat(*directory, &status) != 0 || status.st_mtim.tv_sec >= follower->listed_at - 1)
            return true;
    }
    return false;
}

static void list_logs(Follower *follower, int64_t now)
{
    g_autoptr(Listing) listing = listing_new(follower->patterns);
    g_autofree char **paths = (char **)g_hash_table_get_keys_as_array(listing->logs, nullptr);
    for (char **path = paths; *path; path++)
        if (!g_tree_lookup(follower->logs, *path))
            g_tree_insert(follower->logs, g_strdup(*path),
                          followed_log_new(follower->store, *path,
                                           settings_parse_options(follower->settings, *path)));
    for (GTreeNode *node = g_tree_node_first(follower->logs); node; node = g_tree_node_next(node))
        followed_log_list(g_tree_node_value(node),
                          g_hash_table_lookup(listing->logs, g_tree_node_key(node)), now);

    unsigned count;
    g_autofree char **directories =
        (char **)g_hash_table_get_keys_as_array(listing->directories, &count);
    qsort(directories, count, sizeof *directories, compare_path_elements);
    g_strfreev(follower->directories);
    follower->directories = g_strdupv(directories);
    follower->listed_at = now;
    follower->listing_interval = LISTING_SECONDS + (int64_t)listing->file_count / FILES_PER_SECOND;
}

static void poll_logs(Follower *follower, Poll *poll)
{
    GTree *logs = follower->logs;
    for (GTreeNode *node = g_tree_node_first(logs); node; node = g_tree_node_next(node))
        poll->open_files += followed_log_open_files(g_tree_node_value(node));

    g_autoptr(GPtrArray) ended = g_ptr_array_new();
    size_t turns = 1 + (size_t)g_tree_nnodes(logs) / RESTING_LOGS_PER_POLL;
    size_t turn = follower->polls++;
    for (GTreeNode *node = g_tree_node_first(logs); node; node = g_tree_node_next(node)) {
        FollowedLog *log = g_tree_node_value(node);
        if (turn++ % turns != 0 && followed_log_is_resting(log, poll->now))
            continue;
        if (!followed_log_poll(log, poll))
            g_ptr_array_add(ended, g_tree_node_key(node));
    }
    for (unsigned i = 0; i < ended->len; i++)
        g_tree_remove(logs, ended->pdata[i]);
}

static bool forget_last_daemon(Store *store, void *, GError **error)
{
    return store_unfollow_source(store, nullptr, error);
}

FollowerProgress follower_poll(Follower *follower, int64_t now, const atomic_bool *stop,
                               GError **error)
{
    /* If this fails, the status goes on calling some sources followed; no count depends on it. */
    if (!follower->has_begun)
        store_write(follower->store, STORE_LAZY, forget_last_daemon, nullptr, nullptr);
    if (!follower->has_begun || listing_is_stale(follower, now))
        list_logs(follower, now);
    follower->has_begun = true;

    Poll poll = {.feed = follower->feed, .now = now, .stop = stop, .progress.at_end = true};
    poll_logs(follower, &poll);
    if (poll.failure)
        g_propagate_prefixed_error(error, poll.failure,
                                   "reading waits until lines can be stored: ");
    return poll.progress;
}
