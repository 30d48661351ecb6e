/* The OpenAPI 3.1 document, made from the same tables that check requests and write rows. */
#include "api/route.h"
#include "api/schema.h"
#include "daemon/version.h"

#define SCHEMAS "#/components/schemas/"
#define VERSION_PREFIX "/v1/"

static const Column problem_columns[] = {
    {"type", COLUMN_TEXT, "Always about:blank."},
    {"title", COLUMN_TEXT, "The status in words."},
    {"status", COLUMN_INTEGER, "The HTTP status."},
    {"detail", COLUMN_TEXT, "A sentence that names the cause."},
    {},
};

static bool is_post(const Route *route)
{
    return g_str_equal(route->method, "POST");
}

static bool names_something(const Route *route)
{
    for (size_t i = 0; arguments_parameter(route, i); i++)
        if (arguments_parameter(route, i) == &parameter_run)
            return true;
    return strchr(route->path, '{') != nullptr;
}

static bool takes_lines(const Route *route)
{
    return route->takes_lines;
}

static const struct {
    const char *status;
    const char *description;
    bool (*applies)(const Route *route); /* nullptr for all */
} problems[] = {
    {"400", "A parameter or the body is unknown, repeated, missing or bad.", nullptr},
    {"401", "The daemon wants a token, and the request lacks it.", nullptr},
    {"403", "The daemon's settings do not allow this request.", nullptr},
    {"404", "What the request names does not exist.", names_something},
    {"413", "The body is too large.", is_post},
    {"415", "The body is neither plain nor gzip.", takes_lines},
    {"500", "The database could not be read.", nullptr},
    {"503", "The daemon cannot take it now; try again after Retry-After seconds.", nullptr},
};

/* Appends the words of a path, as in "ClustersIdMembers", and frees `name` to its text. */
static char *append_words(GString *name, const char *path)
{
    if (g_str_has_prefix(path, VERSION_PREFIX))
        path += strlen(VERSION_PREFIX) - 1;
    for (const char *next = path + 1; *next; next++)
        if (g_ascii_isalnum(*next))
            g_string_append_c(name, g_ascii_isalnum(next[-1]) ? *next : g_ascii_toupper(*next));
    return g_string_free(name, false);
}

/* Rows are named after the first route that gives them. */
static json_t *refer_to_row(const Column *columns, json_t *schemas)
{
    size_t first = 0;
    while (api_route_at(first)->columns != columns)
        first++;
    const Route *route = api_route_at(first);
    g_autofree char *stem = append_words(g_string_new(nullptr), route->path);
    g_autofree char *name = g_strconcat(stem, is_post(route) ? "Answer" : "Row", nullptr);
    json_object_set_new(schemas, name, schema_of_row(columns));
    return json_pack("{s:s+}", "$ref", SCHEMAS, name);
}

static json_t *describe_header(const char *name, const char *description)
{
    return json_pack("{s:{s:s, s:{s:s}}}", name, "description", description, "schema", "type",
                     "string");
}

/* Takes `schema`. */
static json_t *describe_content(const char *type, json_t *schema)
{
    return json_pack("{s:{s:o}}", type, "schema", schema);
}

static json_t *describe_text(const char *type)
{
    bool is_json = g_str_equal(type, CONTENT_TYPE_JSON);
    return describe_content(type, json_pack("{s:s}", "type", is_json ? "object" : "string"));
}

static json_t *describe_list(json_t *row)
{
    json_t *content = describe_content(CONTENT_TYPE_JSON, schema_of_list(row));
    json_object_update_new(content, describe_text(CONTENT_TYPE_CSV));
    return json_pack("{s:s, s:o, s:o}", "description",
                     "A page of rows. With format=csv, the first line names the same columns.",
                     "content", content, "headers",
                     describe_header("Next-Cursor", "The next page's cursor, if there is one."));
}

static json_t *describe_success(const Route *route, json_t *schemas)
{
    if (route->shape == SHAPE_TEXT)
        return json_pack("{s:s, s:o}", "description", "The document.", "content",
                         describe_text(route->content_type));
    json_t *row = refer_to_row(route->columns, schemas);
    if (route_is_list(route))
        return describe_list(row);
    return json_pack("{s:s, s:o, s:o*}", "description", "The answer.", "content",
                     describe_content(CONTENT_TYPE_JSON, row), "headers",
                     route->location ? describe_header("Location", "Where the result will be.")
                                     : nullptr);
}

static json_t *describe_responses(const Route *route, json_t *schemas)
{
    json_t *responses =
        json_pack("{s:o}", route->location ? "202" : "200", describe_success(route, schemas));
    if (!is_post(route))
        json_object_set_new(
            responses, "304",
            json_pack("{s:s}", "description", "The ETag in If-None-Match is still current."));
    for (size_t i = 0; i < G_N_ELEMENTS(problems); i++)
        if (!problems[i].applies || problems[i].applies(route))
            json_object_set_new(
                responses, problems[i].status,
                json_pack("{s:s+}", "$ref", "#/components/responses/Problem", problems[i].status));
    return responses;
}

static json_t *describe_problems()
{
    json_t *responses = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(problems); i++) {
        g_autofree char *name = g_strconcat("Problem", problems[i].status, nullptr);
        json_t *content = describe_content("application/problem+json",
                                           json_pack("{s:s}", "$ref", SCHEMAS "Problem"));
        json_object_set_new(
            responses, name,
            json_pack("{s:s, s:o}", "description", problems[i].description, "content", content));
    }
    return responses;
}

/* `brace` is where "{...}" begins in `path`. */
static json_t *describe_key(const char *path, const char *brace)
{
    g_autofree char *name = g_strndup(brace + 1, strcspn(brace + 1, "}"));
    return json_pack("{s:s, s:s, s:b, s:o, s:{s:s}}", "name", name, "in", "path", "required", true,
                     "description",
                     json_sprintf("The %s of a row of %.*s.", name, (int)(brace - path - 1), path),
                     "schema", "type", "string");
}

static json_t *describe_parameters(const Route *route)
{
    json_t *list = json_array();
    const char *brace = strchr(route->path, '{');
    if (brace)
        json_array_append_new(list, describe_key(route->path, brace));
    const Parameter *parameter;
    for (size_t i = 0; (parameter = arguments_parameter(route, i)); i++)
        json_array_append_new(list,
                              json_pack("{s:s, s:s, s:b, s:o, s:o}", "name", parameter->name, "in",
                                        "query", "required", parameter->required, "description",
                                        json_sprintf("%s It must be %s.", parameter->description,
                                                     parameter->expected),
                                        "schema", schema_of_parameter(parameter, route->columns)));
    return list;
}

/* nullptr when it takes none. */
static json_t *describe_body(const Route *route)
{
    if (route->takes_lines)
        return json_pack("{s:s, s:o}", "description",
                         "Log lines, plain or with Content-Encoding: gzip.", "content",
                         describe_text("text/plain"));
    if (route == &route_classify)
        return json_pack("{s:s, s:b, s:o}", "description",
                         "All the hits of one session, assets too.", "required", true, "content",
                         describe_content(CONTENT_TYPE_JSON, schema_of_session()));
    return nullptr;
}

static json_t *describe_operation(const Route *route, json_t *schemas)
{
    g_autofree char *name =
        append_words(g_string_ascii_down(g_string_new(route->method)), route->path);
    return json_pack("{s:s, s:s, s:o, s:o*, s:o, s:o*}", "operationId", name, "summary",
                     route->summary, "parameters", describe_parameters(route), "requestBody",
                     describe_body(route), "responses", describe_responses(route, schemas),
                     "security", route->needs_token ? json_pack("[{s:[]}]", "bearer") : nullptr);
}

static json_t *describe_paths(json_t *schemas)
{
    json_t *paths = json_object();
    const Route *route;
    for (size_t i = 0; (route = api_route_at(i)); i++) {
        if (!json_object_get(paths, route->path))
            json_object_set_new(paths, route->path, json_object());
        g_autofree char *method = g_ascii_strdown(route->method, -1);
        json_object_set_new(json_object_get(paths, route->path), method,
                            describe_operation(route, schemas));
    }
    return paths;
}

static bool write_document(Call *call, [[maybe_unused]] GError **error)
{
    json_t *info = json_pack("{s:s, s:s, s:s}", "title", "cleopatra", "version", CLEOPATRA_VERSION,
                             "description",
                             "Which paths of a site's visitors rise and fall together, and why.");
    json_t *schemas = json_pack("{s:o}", "Problem", schema_of_row(problem_columns));
    json_t *paths = describe_paths(schemas);
    json_t *components = json_pack("{s:o, s:o, s:{s:{s:s, s:s}}}", "schemas", schemas, "responses",
                                   describe_problems(), "securitySchemes", "bearer", "type", "http",
                                   "scheme", "bearer");
    /* "." keeps the prefix of a proxy. The empty requirement says that the token is optional. */
    g_autoptr(json_t) document = json_pack(
        "{s:s, s:o, s:[{s:s}], s:[{}, {s:[]}], s:o, s:o}", "openapi", "3.1.0", "info", info,
        "servers", "url", ".", "security", "bearer", "paths", paths, "components", components);
    row_append_value(call->text, document, JSON_INDENT(2));
    g_string_append_c(call->text, '\n');
    return true;
}

const Route route_openapi = {
    .method = "GET",
    .path = "/openapi.json",
    .summary = "This description of the API, in OpenAPI 3.1.",
    .shape = SHAPE_TEXT,
    .content_type = CONTENT_TYPE_JSON,
    .handle = write_document,
};
