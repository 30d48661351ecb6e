#include "api/scan.h"

#include "store/blocks.h"

bool scan_refuse_late(GError **error)
{
    return call_refuse(error, HTTP_UNAVAILABLE,
                       "the days could not be read within api.scan_seconds; choose fewer with "
                       "'from' and 'to', or use \"cleopatra get\", which has no deadline");
}

static bool is_in_time(const Call *call, GError **error)
{
    int64_t deadline = call->context->deadline;
    return !deadline || g_get_monotonic_time() < deadline || scan_refuse_late(error);
}

Sequences *scan_sequences(const Call *call, Day day, GError **error)
{
    return is_in_time(call, error) ? store_load_sequences(call->store, day, error) : nullptr;
}

static GArray *load_in_time(const BlockSource *source, TimeRange range, GError **error)
{
    const Call *call = source->store;
    BlockSource stored = store_block_source(call->store, source->through);
    return is_in_time(call, error) ? stored.load(&stored, range, error) : nullptr;
}

BlockSource scan_blocks(const Call *call, int64_t through)
{
    return (BlockSource){load_in_time, (void *)call, through};
}
