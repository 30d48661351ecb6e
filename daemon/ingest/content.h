/* Knows a log by its content: the head, and the bytes before a position. */
#pragma once

#include "daemon/ingest/input.h"
#include "store/bookmark.h"

/* How many bytes each of the two hashes covers. */
constexpr unsigned CONTENT_SAMPLE = 64 << 10;

typedef struct {
    Input *input;
    uint64_t prefix_hash; /* to look bookmarks up by */
    size_t head_length;
    char head[CONTENT_SAMPLE];
} Content;

/* Borrows the descriptor. Refuses what is plainly no log text, such as a tar file or UTF-16. */
Content *content_open(int descriptor, GError **error);
void content_free(Content *content);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Content, content_free)

typedef struct {
    const Bookmark *bookmark; /* the furthest that the content is seen to reach; or nullptr */
    bool may_be_partial;      /* it ends before another bookmark, whose start it may be */
    const Bookmark *longer;   /* that one, if the whole head is the same; or nullptr */
} Recognition;

/* Compares the content with Bookmarks, given by rising position. One that has `archive_stamp` is
 * believed on its head alone. Afterwards the input can be read from the bookmark, or from 0. */
bool content_recognise(Content *content, const GArray *bookmarks, uint64_t archive_stamp,
                       Recognition *recognition, GError **error);

/* Moves a bookmark to `position`. Fails if the file no longer holds what was read. */
bool content_mark(Content *content, int64_t position, Bookmark *bookmark, GError **error);
