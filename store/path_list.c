#include "store/path_list.h"

#include "store/query.h"

static const struct {
    const char *name;
    const char *column;
} orders[] = {
    {"path", "pages"},    {"pages", "pages"},       {"depth", "depth"},
    {"starts", "starts"}, {"sessions", "sessions"}, {"degree_of_dynamic", "degree_of_dynamic"},
};

static const char *column_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        if (g_str_equal(orders[i].name, name))
            return orders[i].column;
    return nullptr;
}

bool path_list_can_sort(const char *name)
{
    return column_named(name) != nullptr;
}

static char *order_of(const PathFilter *filter)
{
    /* Slots are in order of sessions already, which spares the commonest sort. */
    if (!filter->sort || (filter->descending && g_str_equal(filter->sort, "sessions")))
        return g_strdup("slot");
    return g_strconcat(column_named(filter->sort), filter->descending ? " DESC" : "", ", slot",
                       nullptr);
}

/* Only the conditions in use go into the text, so that SQLite can plan for them. */
static char *statement_for(const PathFilter *filter)
{
    g_autofree char *order = order_of(filter);
    return g_strdup_printf(
        "SELECT id, (SELECT id FROM paths AS parent WHERE parent.slot = page.parent_slot), depth, "
        "  pages, starts, sessions, degree_of_dynamic "
        "FROM (SELECT * FROM paths WHERE true %s %s %s ORDER BY %s LIMIT ? OFFSET ?) AS page "
        "ORDER BY %s",
        filter->id ? "AND id = ?" : "",
        !filter->parent                ? ""
        : *filter->parent == PATH_ROOT ? "AND parent_slot IS NULL"
                                       : "AND parent_slot = (SELECT slot FROM paths WHERE id = ?)",
        filter->contains ? "AND instr(pages, ?)" : "", order, order);
}

static void bind_filter(Query *query, const PathFilter *filter)
{
    if (filter->id)
        query_bind_int(query, (int64_t)*filter->id);
    if (filter->parent && *filter->parent != PATH_ROOT)
        query_bind_int(query, (int64_t)*filter->parent);
    if (filter->contains)
        query_bind_text(query, filter->contains);
    query_bind_int(query, (int64_t)MIN(filter->limit, INT64_MAX));
    query_bind_int(query, (int64_t)filter->offset);
}

bool store_list_paths(Store *store, const PathFilter *filter, PathVisitor *visit, void *context,
                      GError **error)
{
    g_autofree char *sql = statement_for(filter);
    Query *query = query_open(store, sql);
    bind_filter(query, filter);
    while (query_next(query)) {
        ListedPath path = {
            .id = (PathId)query_int(query, 0),
            .parent = (PathId)query_int(query, 1),
            .depth = (uint32_t)query_int(query, 2),
            .pages = query_text(query, 3),
            .starts = query_int(query, 4),
            .sessions = query_int(query, 5),
            .degree_of_dynamic = query_real(query, 6),
        };
        visit(&path, context);
    }
    return query_finish(query, error);
}

bool store_find_path_slot(Store *store, PathId id, int64_t *slot, GError **error)
{
    Query *query = query_open(store, "SELECT slot FROM paths WHERE id = ?");
    query_bind_int(query, (int64_t)id);
    *slot = query_next(query) ? query_int(query, 0) : -1;
    return query_finish(query, error);
}
