#include "api/guard.h"

#include "api/assets.h"
#include "api/listener.h"
#include "api/route.h"
#include "api/token.h"

#define AUTHORITY "(?:[a-z0-9._-]+|\\[[0-9a-f:.]+\\])(?::[0-9]+)?"

struct Guard {
    Token *token; /* nullptr when none is configured */
    Token *read_token;
    GPtrArray *origins; /* spelt as a browser does */
    GPtrArray *hosts;
    int64_t scan_time;
};

typedef struct {
    const char *setting;
    const char *pattern; /* its group is the entry, less what browsers omit */
    const char *example;
} EntryForm;

static const EntryForm origin_form = {
    "api.cors_origin",
    "^(?=https?://" AUTHORITY "/?$)(?|(http:.*):80|(https:.*):443|(.*?))/?$",
    "an origin such as https://grafana.example.com",
};

static const EntryForm host_form = {
    "api.hosts",
    "^(?=" AUTHORITY "$)(.*?)(?::80|:443)?$",
    "a host such as stats.example.com",
};

static bool read_entries(const EntryForm *form, char **texts, GPtrArray *entries, GError **error)
{
    g_autoptr(GRegex) regex = g_regex_new(form->pattern, 0, 0, nullptr);
    for (char **text = texts; *text; text++) {
        g_autofree char *lower = g_ascii_strdown(*text, -1);
        g_autoptr(GMatchInfo) match = nullptr;
        if (!g_regex_match(regex, lower, 0, &match)) {
            g_set_error(error, G_KEY_FILE_ERROR, G_KEY_FILE_ERROR_INVALID_VALUE,
                        "%s: \"%s\" is not %s", form->setting, *text, form->example);
            return false;
        }
        g_ptr_array_add(entries, g_match_info_fetch(match, 1));
    }
    return true;
}

static bool read_token(const char *setting, const char *path, Token **token, GError **error)
{
    *token = *path ? token_load(setting, path, error) : nullptr;
    return *token || !*path;
}

static bool check_tokens_differ(const Guard *guard, GError **error)
{
    if (!guard->token || !guard->read_token || !token_equals(guard->token, guard->read_token))
        return true;
    g_set_error(error, G_KEY_FILE_ERROR, G_KEY_FILE_ERROR_INVALID_VALUE,
                "api.read_token_file holds the token of api.token_file, so its readers could "
                "write; give it a token of its own");
    return false;
}

Guard *guard_new(const GuardOptions *options, GError **error)
{
    g_autoptr(Guard) guard = g_new0(Guard, 1);
    guard->origins = g_ptr_array_new_with_free_func(g_free);
    guard->hosts = g_ptr_array_new_with_free_func(g_free);
    guard->scan_time = (int64_t)(options->scan_seconds * G_USEC_PER_SEC);
    bool is_read =
        read_token("api.token_file", options->token_file, &guard->token, error) &&
        read_token("api.read_token_file", options->read_token_file, &guard->read_token, error) &&
        check_tokens_differ(guard, error) &&
        read_entries(&origin_form, options->cors_origins, guard->origins, error) &&
        read_entries(&host_form, options->hosts, guard->hosts, error);
    return is_read ? g_steal_pointer(&guard) : nullptr;
}

void guard_free(Guard *guard)
{
    token_free(guard->token);
    token_free(guard->read_token);
    g_ptr_array_unref(guard->origins);
    g_ptr_array_unref(guard->hosts);
    g_free(guard);
}

bool guard_has_token(const Guard *guard)
{
    return guard->token || guard->read_token;
}

int64_t guard_scan_time(const Guard *guard)
{
    return guard->scan_time;
}

static const char *find_entry(const GPtrArray *entries, const char *text)
{
    for (size_t i = 0; text && i < entries->len; i++)
        if (g_ascii_strcasecmp(entries->pdata[i], text) == 0)
            return entries->pdata[i];
    return nullptr;
}

const char *guard_listed_origin(const Guard *guard, const char *origin)
{
    return find_entry(guard->origins, origin);
}

/* A proxy may pass on its own Host, so a page from one of api.hosts is the dashboard too. */
static bool is_own_origin(const Guard *guard, const ApiRequest *request)
{
    const char *scheme_end = strstr(request->origin, "://");
    if (!scheme_end)
        return false;
    const char *authority = scheme_end + strlen("://");
    return (request->host && g_ascii_strcasecmp(authority, request->host) == 0) ||
           find_entry(guard->hosts, authority);
}

/* An image or a script is fetched with no Origin, but the browser still says who wants it. A link
 * from another site may be followed. */
static bool comes_from_stranger(const Guard *guard, const ApiRequest *request)
{
    if (request->origin)
        return !guard_listed_origin(guard, request->origin) && !is_own_origin(guard, request);
    return request->fetch_site && g_str_has_suffix(request->fetch_site, "-site") &&
           g_strcmp0(request->fetch_destination, "document") != 0;
}

/* Any site can point its own name at 127.0.0.1, and would then count as the same origin. */
static bool is_local(const ApiRequest *request)
{
    const char *host = request->host ? request->host : "localhost";
    const char *colon = strrchr(host, ':');
    g_autofree char *name =
        colon && !strchr(colon, ']') ? g_strndup(host, colon - host) : g_strdup(host);
    return request->is_direct && listener_is_loopback(name);
}

static bool bears(const ApiRequest *request, const Token *token)
{
    return token && token_matches(token, request->authorization);
}

static ApiResponse *check_full_token(const Guard *guard, const ApiRequest *request,
                                     const Route *route)
{
    if (!guard->token)
        return api_problem(HTTP_FORBIDDEN,
                           "%s is closed until the daemon is started with api.token_file set",
                           route->path);
    if (bears(request, guard->token))
        return nullptr;
    return api_problem(bears(request, guard->read_token) ? HTTP_FORBIDDEN : HTTP_UNAUTHORIZED,
                       "%s needs the header Authorization: Bearer with the token of api.token_file",
                       route->path);
}

static ApiResponse *check_access(const Guard *guard, const ApiRequest *request)
{
    const Route *route = api_route_of(request);
    bool is_open = !guard->read_token && is_local(request);
    if (route && (route->needs_token || (!is_open && !api_request_reads(request))))
        return check_full_token(guard, request, route);
    if (is_open || bears(request, guard->token) || bears(request, guard->read_token))
        return nullptr;
    if (!guard_has_token(guard))
        return api_problem(HTTP_FORBIDDEN,
                           "with no token, the daemon answers only for a loopback host and not "
                           "through a proxy; set api.token_file or api.read_token_file");
    if (route == &route_health || assets_cover(request->path))
        return nullptr;
    return api_problem(HTTP_UNAUTHORIZED,
                       "reading needs the header Authorization: Bearer with the token of %s",
                       guard->read_token ? "api.read_token_file" : "api.token_file");
}

static ApiResponse *answer_preflight()
{
    ApiResponse *response = response_new(HTTP_NO_CONTENT, "text/plain", g_string_new(nullptr));
    response_add_header(response, "Access-Control-Allow-Methods", g_strdup("GET, HEAD, POST"));
    response_add_header(response, "Access-Control-Allow-Headers",
                        g_strdup("Authorization, Content-Encoding, Content-Type, If-None-Match"));
    response_add_header(response, "Access-Control-Max-Age", g_strdup("600"));
    return response;
}

ApiResponse *guard_intercept(const Guard *guard, const ApiRequest *request)
{
    if (comes_from_stranger(guard, request))
        return api_problem(HTTP_FORBIDDEN,
                           "a page of another site may ask only if api.cors_origin lists it; "
                           "a proxy's own name belongs in api.hosts");
    if (g_str_equal(request->method, "OPTIONS") && guard_listed_origin(guard, request->origin))
        return answer_preflight();
    return check_access(guard, request);
}
