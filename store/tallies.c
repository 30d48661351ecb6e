#include "store/tallies.h"

#include "store/query.h"

bool store_add_tally(Store *store, const char *name, Day day, GBytes *data, GError **error)
{
    Query *query = query_open(store, "INSERT INTO day_tallies VALUES (?, ?, ?)");
    query_bind_int(query, day);
    query_bind_text(query, name);
    query_bind_blob(query, data);
    return query_execute(query, error);
}

typedef struct {
    Day day;
    DayTallyVisitor *visit;
    void *context;
} Reading;

static void visit_row(Span key, const uint64_t *row, void *context)
{
    const Reading *reading = context;
    reading->visit(reading->day, key, row, reading->context);
}

bool store_read_tallies(Store *store, const char *name, size_t width, Day first, Day last,
                        DayTallyVisitor *visit, void *context, GError **error)
{
    Query *query = query_open(store, "SELECT day, data FROM day_tallies "
                                     "WHERE day BETWEEN ? AND ? AND name = ? ORDER BY day");
    query_bind_int(query, first);
    query_bind_int(query, last);
    query_bind_text(query, name);
    bool ok = true;
    while (ok && query_next(query)) {
        g_autoptr(GBytes) data = query_blob(query, 1);
        Reading reading = {(Day)query_int(query, 0), visit, context};
        ok = tally_decode(data, width, visit_row, &reading, error);
    }
    return query_finish(query, ok ? error : nullptr) && ok;
}
