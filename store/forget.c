#include "store/forget.h"

#include "store/blocks.h"
#include "store/connection.h"
#include "store/query.h"
#include "store/sources.h"

typedef struct {
    int64_t id;
    int64_t stream;
    char *source;
} Candidate;

static void clear_candidate(void *candidate)
{
    g_free(((Candidate *)candidate)->source);
}

/* The blocks that may hold selected hits, by the name of their source. */
static GArray *find_candidates(Store *store, const Selection *selection, GError **error)
{
    Query *query = query_open(
        store, "SELECT blocks.id, stream, name FROM blocks "
               "  JOIN streams ON streams.id = stream JOIN sources ON sources.id = source "
               "WHERE coalesce(name = ?, true) AND blocks.id IN ("
               "  SELECT block FROM block_ranges WHERE last_time >= ? AND first_time <= ?) "
               "ORDER BY name, blocks.id");
    query_bind_text(query, selection->source);
    query_bind_int(query, selection->range.first);
    query_bind_int(query, selection->range.last);
    GArray *candidates = g_array_new(false, false, sizeof(Candidate));
    g_array_set_clear_func(candidates, clear_candidate);
    while (query_next(query)) {
        Candidate found = {query_int(query, 0), query_int(query, 1),
                           g_strdup(query_text(query, 2))};
        g_array_append_val(candidates, found);
    }
    return query_finish_array(query, candidates, error);
}

/* The block without its hits in `range`, which `taken` then counts and spans. */
static Block *load_without(Store *store, int64_t id, TimeRange range, Selected *taken,
                           GError **error)
{
    Query *query = query_open(store, "SELECT data FROM blocks WHERE id = ?");
    query_bind_int(query, id);
    g_autoptr(GBytes) data = query_next(query) ? query_blob(query, 0) : nullptr;
    Block *block = query_finish(query, error) ? block_decode(data, error) : nullptr;
    if (!block)
        return nullptr;
    uint32_t kept = 0;
    for (uint32_t row = 0; row < block->hit_count; row++) {
        int64_t time = block->time[row];
        if (time < range.first || time > range.last) {
            block_move_hit(block, row, kept++);
            continue;
        }
        taken->span.first = taken->hits == 0 ? time : MIN(taken->span.first, time);
        taken->span.last = MAX(taken->span.last, time);
        taken->hits++;
    }
    block->hit_count = kept;
    return block;
}

static void clear_selected(void *selected)
{
    g_free(((Selected *)selected)->source);
}

GArray *store_find_selected(Store *store, const Selection *selection, GError **error)
{
    g_autoptr(GArray) candidates = find_candidates(store, selection, error);
    if (!candidates)
        return nullptr;
    g_autoptr(GArray) sources = g_array_new(false, false, sizeof(Selected));
    g_array_set_clear_func(sources, clear_selected);
    Selected taken = {};
    for (guint i = 0; i < candidates->len; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        g_autoptr(Block) rest = load_without(store, candidate->id, selection->range, &taken, error);
        if (!rest)
            return nullptr;
        bool last =
            i + 1 == candidates->len || !g_str_equal(candidate->source, candidate[1].source);
        if (last && taken.hits > 0) {
            taken.source = g_strdup(candidate->source);
            g_array_append_val(sources, taken);
            taken = (Selected){};
        }
    }
    return g_steal_pointer(&sources);
}

static bool run_on(Store *store, const char *sql, int64_t id, GError **error)
{
    Query *query = query_open(store, sql);
    query_bind_int(query, id);
    return query_execute(query, error);
}

/* Rewrites a block without its hits in `range`, and counts those. */
static bool cut_block(Store *store, int64_t id, int64_t stream, TimeRange range, int64_t *hits,
                      GError **error)
{
    Selected taken = {};
    g_autoptr(Block) rest = load_without(store, id, range, &taken, error);
    *hits = taken.hits;
    if (!rest || taken.hits == 0)
        return rest != nullptr;
    g_autoptr(EncodedBlock) encoded = rest->hit_count ? block_concatenate(&rest, 1) : nullptr;
    return store_replace_block(store, id, stream, encoded, error);
}

static bool forget_in_block(Store *store, const Candidate *candidate, TimeRange range,
                            GError **error)
{
    int64_t hits;
    return run_on(store,
                  "INSERT INTO stale_ranges SELECT first_time, last_time FROM block_ranges "
                  "WHERE block = ?",
                  candidate->id, error) &&
           cut_block(store, candidate->id, candidate->stream, range, &hits, error) &&
           (hits == 0 ||
            (store_count_lines(store, candidate->stream, OUTCOME_PARSED, -hits, nullptr, error) &&
             run_on(store,
                    "UPDATE bookmarks SET has_gaps = 1, open_outcome = NULL WHERE stream = ?",
                    candidate->stream, error)));
}

static bool tidy_stream(Store *store, int64_t stream, GError **error)
{
    return run_on(store,
                  "DELETE FROM sources WHERE id = (SELECT source FROM streams WHERE id = ?) "
                  "AND NOT EXISTS (SELECT * FROM streams JOIN blocks ON stream = streams.id "
                  "                WHERE source = sources.id)",
                  stream, error) &&
           run_on(store,
                  "DELETE FROM streams WHERE id = ? "
                  "AND NOT EXISTS (SELECT * FROM blocks WHERE stream = streams.id)",
                  stream, error) &&
           run_on(store,
                  "UPDATE stream_spans SET (first_time, last_time) = ("
                  "  SELECT min(first_time), max(last_time) FROM blocks "
                  "  JOIN block_ranges ON block = id WHERE stream = ?1) WHERE stream = ?1",
                  stream, error);
}

bool store_forget_hits(Store *store, const Selection *selection, GError **error)
{
    g_autoptr(GArray) candidates = find_candidates(store, selection, error);
    if (!candidates)
        return false;
    const Candidate *candidate = (const Candidate *)candidates->data;
    for (guint i = 0; i < candidates->len; i++)
        if (!forget_in_block(store, &candidate[i], selection->range, error))
            return false;
    for (guint i = 0; i < candidates->len; i++)
        if ((i == 0 || candidate[i].stream != candidate[i - 1].stream) &&
            !tidy_stream(store, candidate[i].stream, error))
            return false;
    return true;
}

bool store_forget_results(Store *store, Day first, Day last, GError **error)
{
    Query *query = query_open(store, "DELETE FROM runs WHERE day >= ? AND first_day <= ?");
    query_bind_int(query, first);
    query_bind_int(query, last);
    return query_execute(query, error) &&
           connection_run(store,
                          "DELETE FROM model_reports; DELETE FROM screening; "
                          "DELETE FROM screened_days",
                          error);
}

bool store_load_frozen(Store *store, Frozen *frozen, GError **error)
{
    Query *query = query_open(store, "SELECT last_day, kept_from FROM frozen");
    *frozen = query_next(query) ? (Frozen){(Day)query_int(query, 0), query_int(query, 1)}
                                : (Frozen){DAY_MIN - 1, 0};
    return query_finish(query, error);
}

static bool save_frozen(Store *store, const Frozen *frozen, GError **error)
{
    Query *query =
        query_open(store, "REPLACE INTO frozen (rowid, last_day, kept_from) VALUES (1, ?, ?)");
    query_bind_int(query, frozen->last_day);
    query_bind_int(query, frozen->kept_from);
    return query_execute(query, error);
}

bool store_freeze(Store *store, const Frozen *frozen, int64_t rolled_through, GError **error)
{
    Selection selection = {.range = {0, frozen->kept_from - 1}};
    g_autoptr(GArray) candidates = find_candidates(store, &selection, error);
    if (!candidates)
        return false;
    const Candidate *candidate = (const Candidate *)candidates->data;
    for (guint i = 0; i < candidates->len; i++)
        if (candidate[i].id > rolled_through)
            return true;
    int64_t hits;
    for (guint i = 0; i < candidates->len; i++)
        if (!cut_block(store, candidate[i].id, candidate[i].stream, selection.range, &hits, error))
            return false;
    /* A last line without its newline can no longer be taken back once its hit is gone. */
    return run_on(store,
                  "UPDATE bookmarks SET open_outcome = NULL WHERE stream IN ("
                  "  SELECT stream FROM stream_spans WHERE last_time < ?)",
                  frozen->kept_from, error) &&
           save_frozen(store, frozen, error) &&
           connection_run(store, "PRAGMA incremental_vacuum", error);
}

bool store_reject_expired(Store *store, int64_t stream, const EncodedBlock *added, GError **error)
{
    Frozen frozen;
    if (!store_load_frozen(store, &frozen, error))
        return false;
    if (g_array_index(added->ranges, TimeRange, 0).first >= frozen.kept_from)
        return true;
    int64_t id, hits;
    return store_newest_block(store, &id, error) &&
           cut_block(store, id, stream, (TimeRange){0, frozen.kept_from - 1}, &hits, error) &&
           store_count_lines(store, stream, OUTCOME_PARSED, -hits, nullptr, error) &&
           store_count_lines(store, stream, OUTCOME_EXPIRED, hits, nullptr, error) &&
           run_on(store, "UPDATE bookmarks SET open_outcome = NULL WHERE stream = ?", stream,
                  error);
}
