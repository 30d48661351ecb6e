/* Finds the logs that files and globs name, each with the files that it was rotated to. */
#pragma once

#include <glib.h>

typedef struct {
    char *path;         /* absolute; the file need not exist */
    bool expected;      /* its absence is a problem: it was named, or is a glob without a match */
    GPtrArray *rotated; /* paths, oldest first */
} ListedLog;

typedef struct {
    GHashTable *logs;        /* path to ListedLog */
    GHashTable *directories; /* the set of those in which the logs change */
    size_t file_count;       /* in those directories */
} Listing;

/* `patterns` are ended by nullptr. A rotated file is listed with its log even if a pattern names
 * it.
 */
Listing *listing_new(char *const *patterns);
void listing_free(Listing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, listing_free)

bool listing_is_glob(const char *pattern);

/* Whether the name ends as a compressor's do. */
bool listing_is_archive(const char *path);

/* Whether one of the patterns names this file, or the log that it was rotated from. */
bool listing_covers(char *const *patterns, const char *path);
