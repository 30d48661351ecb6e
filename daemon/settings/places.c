#include "daemon/settings/places.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define PLAIN_SERVICE "cleopatra"

/* Where the units keep a file of each instance. */
typedef struct {
    const char *folder;
    const char *suffix;
} Shelf;

static const Shelf CONFIGS = {"/etc/cleopatra", ".conf"};
static const Shelf DATABASES = {"/var/lib/cleopatra", ".db"};

static char *file_of(const Shelf *shelf, const char *instance)
{
    const char *root = g_getenv("CLEOPATRA_ROOT");
    g_autofree char *path =
        g_strconcat(root ? root : "", shelf->folder, "/", instance, shelf->suffix, nullptr);
    return g_canonicalize_filename(path, nullptr);
}

/* The instance whose file `path` is, or nullptr. */
static char *instance_of(const Shelf *shelf, const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, nullptr);
    g_autofree char *name = g_path_get_basename(absolute);
    if (!g_str_has_suffix(name, shelf->suffix))
        return nullptr;
    name[strlen(name) - strlen(shelf->suffix)] = '\0';
    g_autofree char *expected = file_of(shelf, name);
    return g_str_equal(expected, absolute) ? g_steal_pointer(&name) : nullptr;
}

/* A database that the service has yet to create counts for those who can create it. */
static Place judge_database(const char *path)
{
    if (access(path, R_OK) == 0)
        return PLACE_SERVICE;
    if (errno == EACCES)
        return PLACE_SERVICE_DENIED;
    g_autofree char *folder = g_path_get_dirname(path);
    return access(folder, W_OK) == 0 ? PLACE_SERVICE : PLACE_OWN;
}

/* A config of the user's own must not reshape a service's history, so it rules that one out. */
static Place choose_database(char **database, const char *config)
{
    g_autofree char *instance = nullptr;
    if (config)
        instance = instance_of(&CONFIGS, config);
    else if (!g_file_test(DEFAULT_DATABASE, G_FILE_TEST_EXISTS))
        instance = g_strdup(PLAIN_SERVICE);
    g_autofree char *path = instance ? file_of(&DATABASES, instance) : nullptr;
    Place place = path ? judge_database(path) : PLACE_OWN;
    *database = g_strdup(place == PLACE_SERVICE ? path : DEFAULT_DATABASE);
    return place;
}

static char *config_of(const char *database)
{
    g_autofree char *instance = instance_of(&DATABASES, database);
    g_autofree char *path = instance ? file_of(&CONFIGS, instance) : nullptr;
    return path && g_file_test(path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&path) : nullptr;
}

Place places_complete(char **database, char **config)
{
    Place place = *database ? PLACE_OWN : choose_database(database, *config);
    if (!*config)
        *config = config_of(*database);
    return place;
}
