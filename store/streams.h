/* Streams, and the read positions in them. Their line counts are in store/sources.h. */
#pragma once

#include "store/bookmark.h"
#include "store/sources.h"

/* The Bookmarks of all content that begins alike, by rising position. */
GArray *store_load_bookmarks(Store *store, uint64_t prefix_hash, GError **error);

/* The ParseOptions.fingerprint that the content was read under. The caller frees it. */
char *store_bookmark_settings(Store *store, int64_t bookmark, GError **error);

/* The Batch.header that the lines after the bookmark are parsed with. The caller frees it. */
char *store_bookmark_header(Store *store, int64_t bookmark, GError **error);

typedef struct {
    int64_t id;
    bool joined; /* it holds more than one file */
    int64_t newest_hit;
} Stream;

bool store_load_stream(Store *store, int64_t id, Stream *stream, GError **error);

/* The id is 0 when the source has none. */
bool store_load_newest_stream(Store *store, int64_t source, Stream *stream, GError **error);

/* The rest is for use within store_write. */

bool store_add_stream(Store *store, int64_t source, int64_t *stream, GError **error);
bool store_mark_joined(Store *store, int64_t stream, GError **error);

/* Adds or replaces a bookmark, and sets its id. */
bool store_save_bookmark(Store *store, Bookmark *bookmark, const char *parse_settings,
                         const char *header, GError **error);

/* Call it when hits are added for `bookmark`. An open line of other content in the stream is then
 * no longer its last hit, and stays as it was counted. */
bool store_close_other_lines(Store *store, const Bookmark *bookmark, GError **error);

/* Takes back the stream's last hit. Add the hit that replaces it, or its day is not redone. */
bool store_drop_last_hit(Store *store, int64_t stream, GError **error);
