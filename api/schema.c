#include "api/schema.h"

#include "api/posted.h"

static const struct {
    const char *type;
    const char *format;
    const char *pattern;
} json_types[] = {
    [COLUMN_INTEGER] = {"integer", .format = "int64"},
    [COLUMN_BOOLEAN] = {"boolean"},
    [COLUMN_DAY] = {"string", .format = "date"},
    [COLUMN_TIME] = {"string", .format = "date-time"},
    [COLUMN_SERIAL] = {"string", .pattern = "^[0-9]+$"},
    [COLUMN_PATH_ID] = {"string", .pattern = "^[0-9a-f]{16}$"},
    [COLUMN_REAL] = {"number", .format = "double"},
    [COLUMN_TEXT] = {"string"},
    [COLUMN_PAGES] = {"array"},
    [COLUMN_PATH] = {"string"},
    [COLUMN_ARRAY] = {"array"},
    [COLUMN_OBJECT] = {"object"},
};

/* nullptr for nullptr. */
static json_t *list_words(const char *const *words)
{
    json_t *array = words ? json_array() : nullptr;
    for (; words && *words; words++)
        json_array_append_new(array, json_string(*words));
    return array;
}

static json_t *schema_of_column(const Column *column)
{
    const char *type = json_types[column->type].type;
    json_t *schema = json_pack(
        "{s:o, s:s*, s:s*, s:o*, s:s*}", "type",
        column->nullable ? json_pack("[s, s]", type, "null") : json_string(type), "format",
        json_types[column->type].format, "pattern", json_types[column->type].pattern, "enum",
        list_words(column->values), "description", column->description);
    const Column *element = column->type == COLUMN_PAGES ? &column_any_text : column->element;
    bool is_object = column->type == COLUMN_OBJECT;
    if (element)
        json_object_set_new(schema, is_object ? "additionalProperties" : "items",
                            schema_of_column(element));
    else if (column->members && is_object)
        json_object_update_missing_new(schema, schema_of_row(column->members));
    else if (column->members)
        json_object_set_new(schema, "items", schema_of_row(column->members));
    return schema;
}

/* Takes `properties`. */
static json_t *closed_object(json_t *properties)
{
    json_t *names = json_array();
    for (void *at = json_object_iter(properties); at; at = json_object_iter_next(properties, at))
        json_array_append_new(names, json_string(json_object_iter_key(at)));
    return json_pack("{s:s, s:o, s:o, s:b}", "type", "object", "properties", properties, "required",
                     names, "additionalProperties", false);
}

static json_t *describe_columns(const Column *columns)
{
    json_t *properties = json_object();
    for (const Column *column = columns; column->name; column++)
        json_object_set_new(properties, column->name, schema_of_column(column));
    return properties;
}

json_t *schema_of_row(const Column *columns)
{
    return closed_object(describe_columns(columns));
}

json_t *schema_of_list(json_t *row)
{
    return closed_object(json_pack("{s:{s:s, s:o}, s:{s:s, s:s}}", "items", "type", "array",
                                   "items", row, "next", "type", "string", "description",
                                   "The next page's cursor; empty on the last."));
}

static json_t *list_orders(const Column *columns)
{
    json_t *orders = json_array();
    for (const Column *column = columns; column->name; column++) {
        if (column_holds_json(column))
            continue;
        json_array_append_new(orders, json_string(column->name));
        json_array_append_new(orders, json_sprintf("-%s", column->name));
    }
    return orders;
}

json_t *schema_of_parameter(const Parameter *parameter, const Column *columns)
{
    if (parameter->maximum)
        return json_pack("{s:s, s:i, s:i}", "type", "integer", "minimum", 1, "maximum",
                         parameter->maximum);
    json_t *value =
        json_pack("{s:s, s:o*}", "type", "string", "enum",
                  parameter->names_column ? list_orders(columns) : list_words(parameter->values));
    return parameter->repeats ? json_pack("{s:s, s:o}", "type", "array", "items", value) : value;
}

static json_t *describe_hit_fields()
{
    static const Column fields[] = {
        {"path", COLUMN_TEXT, "A path or a URL; its query is dropped."},
        {"time", COLUMN_TEXT, "RFC 3339, a log's time stamp, or epoch seconds or milliseconds."},
        {"method", COLUMN_TEXT, "GET when left out."},
        {"status", COLUMN_INTEGER, "From 100 to 999; 200 when left out."},
        {"bytes", COLUMN_INTEGER, "The size of the answer."},
        {"referrer", COLUMN_TEXT, "The Referer header."},
        {"host", COLUMN_TEXT, "That of the busiest page when left out."},
        {"agent", COLUMN_TEXT, "The User-Agent header."},
        {},
    };
    json_t *properties = describe_columns(fields);
    json_object_set_new(json_object_get(properties, "time"), "type",
                        json_pack("[s, s]", "string", "number"));
    return properties;
}

json_t *schema_of_session()
{
    json_t *hits = json_pack("{s:s, s:i, s:i, s:{s:[s, s], s:s, s:o, s:[s]}}", "type", "array",
                             "minItems", 1, "maxItems", POSTED_MAX_HITS, "items", "type", "object",
                             "string", "description", "A hit, or just its path.", "properties",
                             describe_hit_fields(), "required", "path");
    json_t *properties = describe_hit_fields();
    json_object_del(properties, "path");
    json_object_set(properties, "hits", hits);
    return json_pack("{s:[{s:s, s:s, s:o, s:[s]}, o]}", "oneOf", "type", "object", "description",
                     "A field beside hits holds for every hit, but referrer only for the first.",
                     "properties", properties, "required", "hits", hits);
}
