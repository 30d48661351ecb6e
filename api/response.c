#include "api/response.h"

#include "api/row.h"

#define RETRY_SECONDS "2"

static const struct {
    unsigned status;
    const char *title;
} titles[] = {
    {HTTP_BAD_REQUEST, "Bad Request"},
    {HTTP_UNAUTHORIZED, "Unauthorized"},
    {HTTP_FORBIDDEN, "Forbidden"},
    {HTTP_NOT_FOUND, "Not Found"},
    {HTTP_METHOD_NOT_ALLOWED, "Method Not Allowed"},
    {HTTP_TOO_LARGE, "Content Too Large"},
    {HTTP_UNSUPPORTED_TYPE, "Unsupported Media Type"},
    {HTTP_INTERNAL_ERROR, "Internal Server Error"},
    {HTTP_UNAVAILABLE, "Service Unavailable"},
};

static const char *title_of(unsigned status)
{
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        if (titles[i].status == status)
            return titles[i].title;
    return "Request Refused";
}

static void clear_header(void *header)
{
    g_free(((ApiHeader *)header)->value);
}

ApiResponse *response_new_bytes(unsigned status, const char *content_type, GBytes *body)
{
    ApiResponse *response = g_new0(ApiResponse, 1);
    atomic_init(&response->references, 1);
    response->status = status;
    response->content_type = content_type;
    response->body = body;
    response->headers = g_array_new(false, false, sizeof(ApiHeader));
    g_array_set_clear_func(response->headers, clear_header);
    return response;
}

ApiResponse *response_new(unsigned status, const char *content_type, GString *body)
{
    return response_new_bytes(status, content_type, g_string_free_to_bytes(body));
}

ApiResponse *response_new_document(unsigned status, const char *content_type, const json_t *value)
{
    GString *body = g_string_new(nullptr);
    row_append_value(body, value, JSON_INDENT(2));
    return response_new(status, content_type, g_string_append_c(body, '\n'));
}

void response_add_header(ApiResponse *response, const char *name, char *value)
{
    g_array_append_vals(response->headers, &(ApiHeader){name, value}, 1);
}

ApiResponse *api_problem(unsigned status, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *sentence = g_strdup_vprintf(format, values);
    va_end(values);

    char *detail = row_printable(sentence);
    g_autoptr(json_t) problem =
        json_pack("{ss ss si ss}", "type", "about:blank", "title", title_of(status), "status",
                  (int)status, "detail", detail);
    ApiResponse *response = response_new_document(status, "application/problem+json", problem);
    response->detail = detail;
    if (status == HTTP_UNAUTHORIZED)
        response_add_header(response, "WWW-Authenticate", g_strdup("Bearer realm=\"cleopatra\""));
    if (status == HTTP_UNAVAILABLE)
        response_add_header(response, "Retry-After", g_strdup(RETRY_SECONDS));
    return response;
}

ApiResponse *api_response_ref(ApiResponse *response)
{
    atomic_fetch_add(&response->references, 1);
    return response;
}

void api_response_unref(ApiResponse *response)
{
    if (!response || atomic_fetch_sub(&response->references, 1) > 1)
        return;
    g_bytes_unref(response->body);
    g_array_unref(response->headers);
    g_free(response->detail);
    g_free(response->tag);
    g_free(response);
}
