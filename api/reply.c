#include "api/reply.h"

#define CONTENT_SECURITY_POLICY                                                                    \
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "                \
    "img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"

static const ApiHeader safety_headers[] = {
    {"Content-Security-Policy", CONTENT_SECURITY_POLICY},
    {"Referrer-Policy", "no-referrer"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
};

static void release_response(void *response)
{
    api_response_unref(response);
}

static void add_headers(struct MHD_Response *http, const ApiHeader *headers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        MHD_add_response_header(http, headers[i].name, headers[i].value);
}

static void describe_response(struct MHD_Response *http, const ApiResponse *response)
{
    MHD_add_response_header(http, MHD_HTTP_HEADER_CONTENT_TYPE, response->content_type);
    MHD_add_response_header(http, MHD_HTTP_HEADER_CACHE_CONTROL,
                            response->tag ? "private, no-cache" : "no-store");
    if (response->tag)
        MHD_add_response_header(http, MHD_HTTP_HEADER_ETAG, response->tag);
    add_headers(http, (const ApiHeader *)response->headers->data, response->headers->len);
    add_headers(http, safety_headers, G_N_ELEMENTS(safety_headers));
}

static void share_with_origin(struct MHD_Response *http, const char *origin)
{
    MHD_add_response_header(http, MHD_HTTP_HEADER_ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    MHD_add_response_header(http, "Access-Control-Expose-Headers",
                            "ETag, Location, Next-Cursor, Retry-After");
    MHD_add_response_header(http, MHD_HTTP_HEADER_VARY, "Origin");
}

struct MHD_Response *reply_new(ApiResponse *response, const char *origin)
{
    size_t size;
    const void *body = g_bytes_get_data(response->body, &size);
    struct MHD_Response *http = MHD_create_response_from_buffer_with_free_callback_cls(
        size, (void *)body, release_response, response);
    if (!http)
        return nullptr;
    api_response_ref(response);
    describe_response(http, response);
    if (origin)
        share_with_origin(http, origin);
    return http;
}
