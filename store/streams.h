/* Streams, and the read positions in them. Their line counts are in store/sources.h. */
#pragma once

#include "store/bookmark.h"
#include "store/sources.h"

/* The Bookmarks of all content with this first line, by rising position. */
GArray *store_load_bookmarks(Store *store, uint64_t first_line_hash, GError **error);

/* The ParseOptions.fingerprint that the content was read under. The caller frees it. */
char *store_bookmark_settings(Store *store, int64_t bookmark, GError **error);

/* Whether later content has joined the bookmark's stream. */
bool store_bookmark_has_successor(Store *store, const Bookmark *bookmark, bool *has_successor,
                                  GError **error);

/* The source's newest stream if it has no hit later than `time`, else 0. */
bool store_stream_ending_by(Store *store, int64_t source, int64_t time, int64_t *stream,
                            GError **error);

/* The rest is for use within store_write. */

bool store_add_stream(Store *store, int64_t source, int64_t *stream, GError **error);

/* Adds or replaces a bookmark, and sets its id. */
bool store_save_bookmark(Store *store, Bookmark *bookmark, const char *parse_settings,
                         GError **error);

/* Call it when hits are added for `bookmark`. An open line of other content in the stream is then
 * no longer its last hit, and stays as it was counted. */
bool store_close_other_lines(Store *store, const Bookmark *bookmark, GError **error);

/* Takes back the stream's last hit. Add the hit that replaces it, or its day is not redone. */
bool store_drop_last_hit(Store *store, int64_t stream, GError **error);
