/* One day's hits, taken out of their blocks and grouped by visitor. */
#pragma once

#include "daemon/history/names.h"
#include "store/block.h"
#include "store/id_map.h"

/* What one stream holds of the day. */
typedef struct {
    TimeRange whole; /* the stream's span over all days */
    uint32_t first_second, last_second;
    uint32_t first_position, end_position;
} DayStream;

typedef struct {
    Network network;
    uint32_t agent; /* in `names` */
    uint32_t end;   /* its hits begin where those of the visitor before it end */
} DayVisitor;

typedef struct {
    Names names;
    GArray *streams;  /* DayStream: of the whole day, whichever partition is loaded */
    IdMap hashes;     /* of the visitors */
    GArray *visitors; /* DayVisitor */
    SessionHit *hits; /* by visitor, then by second, then by position */

    size_t count;
    size_t capacity;
    uint32_t *owners;  /* the visitor of each hit, until they are grouped */
    SessionHit *spare; /* as large as `hits`, or nullptr */
    Census *crowd;
    GPtrArray *open_blocks;
} DayHits;

void day_hits_init(DayHits *day, const HistoryOptions *options);
void day_hits_destroy(DayHits *day);

/* Readies it for a day with these StoredBlocks, and says into how many partitions that must be cut
 * to fit in memory. */
bool day_hits_begin(DayHits *day, const GArray *blocks, TimeRange range, uint32_t *partitions,
                    GError **error);

/* Loads the hits in `range` of the visitors that fall in one partition. Numbers from an earlier
 * load mean nothing afterwards. */
bool day_hits_load(DayHits *day, const GArray *blocks, TimeRange range, uint32_t partition,
                   uint32_t partitions, GError **error);

/* One visitor's hits. */
SessionHit *day_hits_of(const DayHits *day, uint32_t visitor, size_t *count);
