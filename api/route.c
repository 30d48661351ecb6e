#include "api/route.h"

GQuark api_error_quark()
{
    return g_quark_from_static_string("api-error");
}

bool route_is_list(const Route *route)
{
    return route->shape == SHAPE_LIST || route->shape == SHAPE_SERIES;
}

bool call_is_caught_up(const Call *call, int64_t rolled_through, int64_t newest_block)
{
    return call->context->daemon ? call->live.caught_up : rolled_through >= newest_block;
}

void call_add(Call *call, const Cell *row)
{
    if (call->list)
        list_add(call->list, row);
    else
        call->object = row_to_json(call->columns, row);
}

bool call_refuse(GError **error, HttpStatus status, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_propagate_error(error, g_error_new_valist(API_ERROR, (int)status, format, values));
    va_end(values);
    return false;
}
