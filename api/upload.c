#include "api/upload.h"

#include "api/response.h"

ApiResponse *upload_reserve(Upload *upload, size_t length)
{
    if (length > upload->limit)
        return api_problem(HTTP_TOO_LARGE, "the body may have at most %zu bytes", upload->limit);
    if (length <= upload->reserved)
        return NULL;

    size_t size = CLAMP(2 * upload->reserved, length, upload->limit);
    size_t more = size - upload->reserved;
    bool fits = atomic_fetch_add(upload->held, more) + more <= (size_t)UPLOADS_MAX_MIB << 20;
    char *data = fits ? g_try_realloc(upload->data, size + API_BODY_PADDING) : NULL;
    if (!data) {
        *upload->held -= more;
        return api_problem(HTTP_UNAVAILABLE, "too many bodies are under way; send this one again");
    }
    upload->data = data;
    upload->reserved = size;
    return NULL;
}

ApiResponse *upload_append(Upload *upload, const char *piece, size_t length)
{
    ApiResponse *refusal = upload_reserve(upload, upload->length + length);
    if (refusal)
        return refusal;
    memcpy(upload->data + upload->length, piece, length);
    upload->length += length;
    return NULL;
}

GBytes *upload_finish(Upload *upload)
{
    if (!upload->data)
        upload->data = g_malloc(API_BODY_PADDING);
    memset(upload->data + upload->length, 0, API_BODY_PADDING);
    return g_bytes_new_static(upload->data, upload->length);
}

void upload_clear(Upload *upload)
{
    if (upload->reserved > 0)
        *upload->held -= upload->reserved;
    g_clear_pointer(&upload->data, g_free);
    upload->length = upload->reserved = 0;
}
