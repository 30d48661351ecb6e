/* Turns a day's stored hits into sessions, with hits that were read twice counted once. */
#pragma once

#include "daemon/history/options.h"
#include "store/block.h"
#include "store/session.h"

/* It belongs to one thread. Reading neighbouring days with one reader is the fastest way, since
 * it keeps the blocks and names that it has seen. */
typedef struct SessionReader SessionReader;

/* `options` must outlive the reader. */
SessionReader *session_reader_new(const HistoryOptions *options);
void session_reader_free(SessionReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SessionReader, session_reader_free)

/* The seconds of a day, to ask store_load_blocks for. */
TimeRange session_reader_day_range(const SessionReader *reader, Day day);

/* Calls `visit` for each session of `day`, robots included. `blocks` holds the StoredBlocks that
 * touch the day, by stream and then in order. Fails only on a damaged block. */
bool session_reader_read(SessionReader *reader, Day day, const GArray *blocks,
                         SessionVisitor *visit, void *context, GError **error);
