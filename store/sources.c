#include "store/sources.h"

#include "store/query.h"

constexpr int RECENT_LINES = 1000;

static void clear_reject_count(void *element)
{
    RejectCount *count = element;
    g_free(count->reason);
    g_free(count->example);
}

static void clear_source_status(void *element)
{
    SourceStatus *source = element;
    g_free(source->name);
    g_free(source->format);
    g_free(source->earlier_format);
    g_free(source->problem);
}

void reading_status_free(ReadingStatus *status)
{
    if (!status)
        return;
    g_array_unref(status->rejects);
    g_array_unref(status->sources);
    g_free(status);
}

static char *copy_text(Query *query, int column)
{
    const char *text = query_text(query, column);
    return text ? g_utf8_make_valid(text, -1) : nullptr;
}

static bool load_line_counts(Store *store, ReadingStatus *status, GError **error)
{
    Query *query = query_open(store, "SELECT outcome, sum(lines), min(example) FROM line_counts"
                                     " WHERE lines > 0 GROUP BY outcome ORDER BY 2 DESC, 1");
    while (query_next(query)) {
        int64_t lines = query_int(query, 1);
        status->read += lines;
        if (g_str_equal(query_text(query, 0), OUTCOME_PARSED)) {
            status->parsed = lines;
        } else if (g_str_equal(query_text(query, 0), OUTCOME_SKIPPED)) {
            status->skipped = lines;
        } else {
            RejectCount count = {copy_text(query, 0), lines, copy_text(query, 2)};
            g_array_append_val(status->rejects, count);
            status->rejected += lines;
        }
    }
    return query_finish(query, error);
}

static bool load_sources(Store *store, size_t limit, ReadingStatus *status, GError **error)
{
    Query *query = query_open(
        store, "SELECT name, followed, format, newest_hit, read_at, unread_bytes, problem,"
               " parsed, rejected, lines - parsed - rejected, lines - older_lines,"
               " rejected - older_rejected, earlier_format, format_changed_at"
               " FROM sources LEFT JOIN line_totals ON source = id"
               " ORDER BY problem IS NULL, followed DESC, newest_hit DESC, name LIMIT ?");
    query_bind_int(query, (int64_t)limit);
    while (query_next(query)) {
        SourceStatus source = {
            .name = copy_text(query, 0),
            .followed = query_int(query, 1),
            .format = copy_text(query, 2),
            .newest_hit = query_int(query, 3),
            .read_at = query_int(query, 4),
            .unread_bytes = query_int(query, 5),
            .problem = copy_text(query, 6),
            .parsed = query_int(query, 7),
            .rejected = query_int(query, 8),
            .skipped = query_int(query, 9),
            .recent_lines = query_int(query, 10),
            .recent_rejected = query_int(query, 11),
            .earlier_format = copy_text(query, 12),
            .format_changed_at = query_int(query, 13),
        };
        g_array_append_val(status->sources, source);
    }
    return query_finish(query, error);
}

static bool count_sources(Store *store, ReadingStatus *status, GError **error)
{
    Query *query = query_open(store, "SELECT count(*) FROM sources");
    if (query_next(query))
        status->source_count = query_int(query, 0);
    return query_finish(query, error);
}

ReadingStatus *store_reading_status(Store *store, size_t source_limit, GError **error)
{
    g_autoptr(ReadingStatus) status = g_new0(ReadingStatus, 1);
    status->rejects = g_array_new(false, false, sizeof(RejectCount));
    status->sources = g_array_new(false, false, sizeof(SourceStatus));
    g_array_set_clear_func(status->rejects, clear_reject_count);
    g_array_set_clear_func(status->sources, clear_source_status);
    if (!load_line_counts(store, status, error) || !count_sources(store, status, error) ||
        !load_sources(store, source_limit, status, error))
        return nullptr;
    return g_steal_pointer(&status);
}

bool store_find_source(Store *store, const char *name, int64_t *source, GError **error)
{
    Query *query = query_open(store, "INSERT OR IGNORE INTO sources (name) VALUES (?)");
    query_bind_text(query, name);
    if (!query_execute(query, error))
        return false;
    query = query_open(store, "SELECT id FROM sources WHERE name = ?");
    query_bind_text(query, name);
    *source = query_next(query) ? query_int(query, 0) : 0;
    return query_finish(query, error);
}

static bool note_format_change(Store *store, int64_t source, const SourceProgress *progress,
                               GError **error)
{
    Query *query = query_open(store, "UPDATE sources SET earlier_format = coalesce(?1, format),"
                                     " format_changed_at = ?2"
                                     " WHERE id = ?3 AND coalesce(?1, format) <> ?4");
    query_bind_text(query, progress->other_format);
    query_bind_int(query, progress->read_at);
    query_bind_int(query, source);
    query_bind_text(query, progress->format);
    return query_execute(query, error);
}

static bool move_recent_lines(Store *store, int64_t source, GError **error)
{
    Query *query = query_open(store, "UPDATE sources SET older_lines = newer_lines,"
                                     " older_rejected = newer_rejected,"
                                     " newer_lines = lines, newer_rejected = rejected"
                                     " FROM (SELECT * FROM line_totals WHERE source = ?1)"
                                     " WHERE id = ?1 AND lines - newer_lines >= ?2");
    query_bind_int(query, source);
    query_bind_int(query, RECENT_LINES);
    return query_execute(query, error);
}

bool store_note_progress(Store *store, int64_t source, const SourceProgress *progress,
                         GError **error)
{
    if (!note_format_change(store, source, progress, error) ||
        !move_recent_lines(store, source, error))
        return false;
    Query *query = query_open(store, "UPDATE sources SET format = coalesce(?, format),"
                                     " newest_hit = max(?, coalesce(newest_hit, 0)),"
                                     " read_at = ?, unread_bytes = ? WHERE id = ?");
    query_bind_text(query, progress->format);
    query_bind_int(query, progress->newest_hit);
    query_bind_int(query, progress->read_at);
    query_bind_int(query, progress->unread_bytes);
    query_bind_int(query, source);
    return query_execute(query, error);
}

bool store_count_lines(Store *store, int64_t stream, const char *outcome, int64_t lines,
                       const char *example, GError **error)
{
    if (lines == 0)
        return true;
    Query *query = query_open(store, "INSERT INTO line_counts (source, outcome, lines, example)"
                                     " SELECT source, ?, ?, ? FROM streams WHERE id = ?"
                                     " ON CONFLICT DO UPDATE SET lines = lines + excluded.lines,"
                                     " example = iif(lines > 0, example, excluded.example)");
    query_bind_text(query, outcome);
    query_bind_int(query, lines);
    query_bind_text(query, example);
    query_bind_int(query, stream);
    return query_execute(query, error);
}

bool store_follow_source(Store *store, const char *name, const char *problem, GError **error)
{
    Query *query =
        query_open(store, "INSERT INTO sources (name, followed, problem) VALUES (?, 1, ?)"
                          " ON CONFLICT DO UPDATE SET followed = 1, problem = excluded.problem");
    query_bind_text(query, name);
    query_bind_text(query, problem);
    return query_execute(query, error);
}

bool store_unfollow_source(Store *store, const char *name, GError **error)
{
    Query *query = query_open(store, "DELETE FROM sources WHERE name = coalesce(?, name)"
                                     " AND followed AND id NOT IN (SELECT source FROM streams)");
    query_bind_text(query, name);
    if (!query_execute(query, error))
        return false;
    query = query_open(store, "UPDATE sources SET followed = 0, problem = NULL"
                              " WHERE name = coalesce(?, name) AND followed");
    query_bind_text(query, name);
    return query_execute(query, error);
}
