#include "daemon/ingest/listing.h"

#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>

/* A log's name, then a number (access.log.2) or a date (access.log-20270104, .2027-01-04), then
 * the suffix of a compressor. */
#define ROTATED_NAME                                                                               \
    "^(.+?)(?:\\.(\\d{1,3})|[-._]\\d{4}[-_.]?\\d\\d[-_.]?\\d\\d[-_.T\\d]*)?"                       \
    "(?:\\.(?:gz|bz2|xz|zst))?$"

typedef struct {
    Listing *listing;
    GRegex *rotated_name;
} Search;

bool listing_is_glob(const char *pattern)
{
    return strpbrk(pattern, "*?[") && !g_file_test(pattern, G_FILE_TEST_EXISTS);
}

/* Part 1 is the path of the log before rotation; part 2 is the number, or empty. */
static char *name_part(const Search *search, const char *path, int part)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(search->rotated_name, path, 0, &match))
        return g_strdup(part == 1 ? path : "");
    char *text = g_match_info_fetch(match, part);
    return text ? text : g_strdup("");
}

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
    g_autofree char *path = g_canonicalize_filename(name, NULL);
    ListedLog *log = g_hash_table_lookup(search->listing->logs, path);
    if (!log) {
        log = g_new(ListedLog, 1);
        *log = (ListedLog){g_strdup(path), false, g_ptr_array_new_with_free_func(g_free)};
        g_hash_table_insert(search->listing->logs, log->path, log);
        add_directory(search, path);
    }
    log->expected |= expected;
    g_autofree char *target =
        g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? realpath(path, NULL) : NULL;
    if (target)
        add_directory(search, target);
}

static void add_pattern(Search *search, const char *pattern)
{
    glob_t found = {0};
    if (!listing_is_glob(pattern) || glob(pattern, GLOB_NOSORT, NULL, &found) != 0)
        add_log(search, pattern, true);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        /* Between a rename and the new file, only the rotated names match. */
        g_autofree char *log = name_part(search, found.gl_pathv[i], 1);
        bool covers_log = fnmatch(pattern, log, FNM_PATHNAME) == 0;
        add_log(search, covers_log ? log : found.gl_pathv[i], false);
    }
    globfree(&found);
}

static void add_rotated_files(Search *search, const char *directory)
{
    GHashTable *logs = search->listing->logs;
    g_autoptr(GDir) entries = g_dir_open(directory, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        g_autofree char *log_path = name_part(search, path, 1);
        ListedLog *log = g_hash_table_lookup(logs, log_path);
        if (log && !g_str_equal(path, log_path)) {
            g_hash_table_remove(logs, path);
            g_ptr_array_add(log->rotated, g_steal_pointer(&path));
        }
    }
}

static long rotation_number(const Search *search, const char *path)
{
    g_autofree char *digits = name_part(search, path, 2);
    return digits[0] != '\0' ? strtol(digits, NULL, 10) : LONG_MAX;
}

/* Numbers fall towards the present, and dates rise. A file precedes its compressed form. */
static int compare_age(const void *first, const void *second, void *search)
{
    const char *a = *(char *const *)first;
    const char *b = *(char *const *)second;
    long number_a = rotation_number(search, a);
    long number_b = rotation_number(search, b);
    if (number_a != number_b)
        return number_a > number_b ? -1 : 1;
    return strcmp(a, b);
}

Listing *listing_new(char *const *patterns)
{
    Listing *listing = g_new(Listing, 1);
    listing->logs = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_log);
    listing->directories = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GRegex) rotated_name = g_regex_new(ROTATED_NAME, G_REGEX_RAW, 0, NULL);
    Search search = {listing, rotated_name};
    for (; *patterns; patterns++)
        add_pattern(&search, *patterns);

    GHashTableIter each;
    void *item;
    g_hash_table_iter_init(&each, listing->directories);
    while (g_hash_table_iter_next(&each, &item, NULL))
        add_rotated_files(&search, item);
    g_hash_table_iter_init(&each, listing->logs);
    while (g_hash_table_iter_next(&each, NULL, &item))
        g_ptr_array_sort_with_data(((ListedLog *)item)->rotated, compare_age, &search);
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
    g_autoptr(GRegex) rotated_name = g_regex_new(ROTATED_NAME, G_REGEX_RAW, 0, NULL);
    g_autofree char *file = g_canonicalize_filename(path, NULL);
    g_autofree char *log = name_part(&(Search){.rotated_name = rotated_name}, file, 1);
    for (; *patterns; patterns++) {
        g_autofree char *pattern = g_canonicalize_filename(*patterns, NULL);
        if (g_str_equal(pattern, file) || g_str_equal(pattern, log) ||
            fnmatch(pattern, file, FNM_PATHNAME) == 0 || fnmatch(pattern, log, FNM_PATHNAME) == 0)
            return true;
    }
    return false;
}
