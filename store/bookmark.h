/* How far some content has been read, and how to know it again. */
#pragma once

#include <stdint.h>

constexpr int OUTCOME_SIZE = 32;

typedef struct {
    int64_t id; /* 0 until it is stored */
    int64_t stream;
    bool superseded; /* the stream has gone on from here, under another bookmark */

    bool has_gaps; /* some of its hits were forgotten */

    /* Of the decompressed bytes. Each line that starts before `position` has been counted. */
    int64_t position;
    uint64_t prefix_hash;
    uint64_t head_hash;
    uint64_t tail_hash;

    /* A last line that was counted without its newline, and may yet turn out to be longer. */
    int64_t open_line;
    char open_outcome[OUTCOME_SIZE]; /* empty when there is none */

    /* Hints; 0 for none. */
    uint64_t live_inode;    /* of the followed file that the server wrote this content to */
    uint64_t archive_stamp; /* of a compressed file that is known to end at `position` */
} Bookmark;
