#include "daemon/ingest/listing.h"

#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>

/* A log's name with a number (access.log.2) or a date (access.log-20270104) after it, or before its
 * extension (access.2.log, access-2027-01-04T10-00-00.000.log); then a compressor's suffix. */
#define COMPRESSOR "\\.(?:gz|bz2|xz|zst)$"
#define DATE "[-._]\\d{4}[-_.]?\\d\\d[-_.]?\\d\\d[-_.T\\d]*(?:size|time)?"
#define ROTATED_NAME                                                                               \
    "^(?<plain>(?<stem>.+?)(?:(?:\\.(?<number>\\d{1,3})|" DATE ")"                                 \
    "(?<extension>(?!" COMPRESSOR ")\\.[A-Za-z]+)?)?)(?:" COMPRESSOR "|$)"

constexpr long UNNUMBERED = LONG_MAX;

/* What a file's name says, if it is that of a rotated file. */
typedef struct {
    char *path;
    char *plain; /* the path without a compressor's suffix */
    char *log;   /* the path before rotation */
    long number;
    bool is_infix; /* the number or date precedes the extension */
} Rotation;

typedef struct {
    Listing *listing;
    GRegex *rotated_name;
    GPtrArray *rotations;     /* of all files beside the logs */
    GHashTable *infix_counts; /* a log's path to the number of its infix rotations */
} Search;

bool listing_is_archive(const char *path)
{
    return g_regex_match_simple(COMPRESSOR, path, G_REGEX_RAW, 0);
}

bool listing_is_glob(const char *pattern)
{
    return strpbrk(pattern, "*?[") && !g_file_test(pattern, G_FILE_TEST_EXISTS);
}

static char *name_part(const GMatchInfo *match, const char *name, const char *otherwise)
{
    char *text = g_match_info_matches(match) ? g_match_info_fetch_named(match, name) : nullptr;
    return text ? text : g_strdup(otherwise);
}

static Rotation *rotation_new(const GRegex *rotated_name, const char *path)
{
    g_autoptr(GMatchInfo) match = nullptr;
    g_regex_match(rotated_name, path, 0, &match);
    g_autofree char *stem = name_part(match, "stem", path);
    g_autofree char *number = name_part(match, "number", "");
    g_autofree char *extension = name_part(match, "extension", "");
    Rotation *rotation = g_new(Rotation, 1);
    *rotation = (Rotation){
        .path = g_strdup(path),
        .plain = name_part(match, "plain", path),
        .log = g_strconcat(stem, extension, nullptr),
        .number = number[0] != '\0' ? strtol(number, nullptr, 10) : UNNUMBERED,
        .is_infix = extension[0] != '\0',
    };
    return rotation;
}

static void rotation_free(Rotation *rotation)
{
    g_free(rotation->path);
    g_free(rotation->plain);
    g_free(rotation->log);
    g_free(rotation);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rotation, rotation_free)

static void free_log(void *element)
{
    ListedLog *log = element;
    g_ptr_array_unref(log->rotated);
    g_free(log->path);
    g_free(log);
}

static void add_directory(Search *search, const char *path)
{
    g_autofree char *directory = g_path_get_dirname(path);
    if (g_file_test(directory, G_FILE_TEST_IS_DIR))
        g_hash_table_add(search->listing->directories, g_steal_pointer(&directory));
}

static void add_log(Search *search, const char *name, bool expected)
{
    g_autofree char *path = g_canonicalize_filename(name, nullptr);
    ListedLog *log = g_hash_table_lookup(search->listing->logs, path);
    if (!log) {
        log = g_new(ListedLog, 1);
        *log = (ListedLog){g_strdup(path), false, g_ptr_array_new_with_free_func(g_free)};
        g_hash_table_insert(search->listing->logs, log->path, log);
        add_directory(search, path);
    }
    log->expected |= expected;
    g_autofree char *target =
        g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? realpath(path, nullptr) : nullptr;
    if (target)
        add_directory(search, target);
}

static void add_pattern(Search *search, const char *pattern)
{
    glob_t found = {};
    if (!listing_is_glob(pattern) || glob(pattern, GLOB_NOSORT, nullptr, &found) != 0)
        add_log(search, pattern, true);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        /* Between a rename and the new file, only the rotated names match. But web.1.log and
         * web.2.log are two logs, unless there is a web.log. */
        g_autoptr(Rotation) rotation = rotation_new(search->rotated_name, found.gl_pathv[i]);
        const char *log = rotation->is_infix ? rotation->plain : rotation->log;
        bool covers_log = fnmatch(pattern, log, FNM_PATHNAME) == 0;
        add_log(search, covers_log ? log : found.gl_pathv[i], false);
    }
    globfree(&found);
}

static bool is_glob_in_absent_folder(const char *pattern)
{
    g_autofree char *folder = g_path_get_dirname(pattern);
    struct stat status;
    return listing_is_glob(pattern) && !listing_is_glob(folder) && stat(folder, &status) != 0 &&
           errno == ENOENT;
}

/* One config may name the folders of several web servers, of which only one is installed. */
static void add_patterns(Search *search, char *const *patterns)
{
    for (char *const *pattern = patterns; *pattern; pattern++)
        if (!is_glob_in_absent_folder(*pattern))
            add_pattern(search, *pattern);
    if (g_hash_table_size(search->listing->logs) == 0)
        for (; *patterns; patterns++)
            add_pattern(search, *patterns);
}

static long count_infixes(const Search *search, const char *log)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(search->infix_counts, log));
}

static void find_rotations(Search *search, const char *directory)
{
    g_autoptr(GDir) entries = g_dir_open(directory, 0, nullptr);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(directory, name, nullptr);
        Rotation *rotation = rotation_new(search->rotated_name, path);
        g_ptr_array_add(search->rotations, rotation);
        if (rotation->is_infix)
            g_hash_table_insert(search->infix_counts, rotation->log,
                                GINT_TO_POINTER(count_infixes(search, rotation->log) + 1));
    }
}

/* Numbers fall towards the present, and dates rise. A file precedes its compressed form. Infixes
 * come last, because they are judged by the others. */
static int compare_age(const void *first, const void *second)
{
    const Rotation *a = *(Rotation *const *)first;
    const Rotation *b = *(Rotation *const *)second;
    if (a->is_infix != b->is_infix)
        return a->is_infix ? 1 : -1;
    if (a->number != b->number)
        return a->number > b->number ? -1 : 1;
    return strcmp(a->path, b->path);
}

/* The number in access.443.log is a port, as the 442 files before it are missing; and a web.1.log
 * that has rotations is a log. */
static bool is_log_of_its_own(const Search *search, const Rotation *rotation)
{
    const ListedLog *own = g_hash_table_lookup(search->listing->logs, rotation->plain);
    return !g_hash_table_contains(search->listing->logs, rotation->log) ||
           (own && own->rotated->len > 0) ||
           (rotation->number != UNNUMBERED &&
            rotation->number > count_infixes(search, rotation->log) + 1);
}

static void attach_to_log(Search *search, const Rotation *rotation)
{
    GHashTable *logs = search->listing->logs;
    const char *owner =
        rotation->is_infix && is_log_of_its_own(search, rotation) ? rotation->plain : rotation->log;
    ListedLog *log = g_hash_table_lookup(logs, owner);
    if (!log || g_str_equal(rotation->path, owner))
        return;
    g_hash_table_remove(logs, rotation->path);
    if (!g_str_equal(rotation->plain, owner))
        g_hash_table_remove(logs, rotation->plain);
    g_ptr_array_add(log->rotated, g_strdup(rotation->path));
}

Listing *listing_new(char *const *patterns)
{
    Listing *listing = g_new(Listing, 1);
    listing->logs = g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, free_log);
    listing->directories = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(GRegex) rotated_name = g_regex_new(ROTATED_NAME, G_REGEX_RAW, 0, nullptr);
    g_autoptr(GPtrArray) rotations = g_ptr_array_new_with_free_func((GDestroyNotify)rotation_free);
    g_autoptr(GHashTable) infix_counts = g_hash_table_new(g_str_hash, g_str_equal);
    Search search = {listing, rotated_name, rotations, infix_counts};
    add_patterns(&search, patterns);

    GHashTableIter each;
    void *directory;
    g_hash_table_iter_init(&each, listing->directories);
    while (g_hash_table_iter_next(&each, &directory, nullptr))
        find_rotations(&search, directory);
    g_ptr_array_sort(rotations, compare_age);
    for (unsigned i = 0; i < rotations->len; i++)
        attach_to_log(&search, rotations->pdata[i]);
    listing->file_count = rotations->len;
    return listing;
}

void listing_free(Listing *listing)
{
    if (!listing)
        return;
    g_hash_table_unref(listing->logs);
    g_hash_table_unref(listing->directories);
    g_free(listing);
}

bool listing_covers(char *const *patterns, const char *path)
{
    g_autoptr(GRegex) rotated_name = g_regex_new(ROTATED_NAME, G_REGEX_RAW, 0, nullptr);
    g_autofree char *file = g_canonicalize_filename(path, nullptr);
    g_autoptr(Rotation) rotation = rotation_new(rotated_name, file);
    const char *log = rotation->log;
    for (; *patterns; patterns++) {
        g_autofree char *pattern = g_canonicalize_filename(*patterns, nullptr);
        if (g_str_equal(pattern, file) || g_str_equal(pattern, log) ||
            fnmatch(pattern, file, FNM_PATHNAME) == 0 || fnmatch(pattern, log, FNM_PATHNAME) == 0)
            return true;
    }
    return false;
}
