#include "store/report_text.h"

char *report_text_of(const json_t *report)
{
    /* Enough digits for any count, and few enough to read. */
    return json_dumps(report, JSON_COMPACT | JSON_REAL_PRECISION(15));
}

json_t *report_text_read(Query *query, GError **error)
{
    json_auto_t *rows = json_loads(query_next(query) ? query_text(query, 0) : "[]", 0, nullptr);
    if (!query_finish(query, error))
        return nullptr;
    if (!json_is_array(rows)) {
        g_set_error(error, STORE_ERROR, STORE_ERROR_DAMAGED, "a stored report is damaged");
        return nullptr;
    }
    return json_incref(rows);
}
