#include "daemon/history/cover.h"

#include "daemon/history/support.h"

struct Cover {
    SupportCounter *counter;
    const int32_t *groups;
    uint64_t sequence;      /* rises with each one that is visited */
    uint64_t *last_counted; /* per group: the sequence that was last added to it */
    uint32_t *counts;
};

Cover *cover_new(const PathSet *paths, const int32_t *groups, size_t group_count)
{
    Cover *cover = g_new0(Cover, 1);
    cover->counter = support_counter_new(paths);
    cover->groups = groups;
    cover->last_counted = g_new0(uint64_t, group_count);
    return cover;
}

void cover_free(Cover *cover)
{
    if (!cover)
        return;
    support_counter_free(cover->counter);
    g_free(cover->last_counted);
    g_free(cover);
}

static void count_sequence(uint32_t sessions, const uint32_t *paths, size_t path_count,
                           void *context)
{
    Cover *cover = context;
    cover->sequence++;
    for (size_t i = 0; i < path_count; i++) {
        int32_t group = cover->groups[paths[i]];
        if (group >= 0 && cover->last_counted[group] != cover->sequence) {
            cover->last_counted[group] = cover->sequence;
            cover->counts[group] += sessions;
        }
    }
}

void cover_count(Cover *cover, const Sequences *day, uint32_t *counts)
{
    cover->counts = counts;
    support_counter_match(cover->counter, day, count_sequence, cover);
}
