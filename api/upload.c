#include "api/upload.h"

#include "api/response.h"

static ApiResponse *check_length(const UploadBudget *budget, size_t length)
{
    if (length <= budget->body_limit)
        return nullptr;
    return api_problem(HTTP_TOO_LARGE, "the body may have at most %zu bytes", budget->body_limit);
}

ApiResponse *upload_begin(Upload *upload, UploadBudget *budget, size_t declared)
{
    *upload = (Upload){.budget = budget, .declared = declared};
    return check_length(budget, declared);
}

static ApiResponse *reserve(Upload *upload, size_t length)
{
    UploadBudget *budget = upload->budget;
    ApiResponse *refusal = check_length(budget, length);
    if (refusal || length <= upload->reserved)
        return refusal;

    size_t most = upload->declared >= length ? upload->declared : budget->body_limit;
    size_t size = CLAMP(2 * upload->reserved, length, most);
    size_t more = size - upload->reserved;
    bool fits = atomic_fetch_add(&budget->held, more) + more <= budget->total_limit;
    char *data = fits ? g_try_realloc(upload->data, size + API_BODY_PADDING) : nullptr;
    if (!data) {
        budget->held -= more;
        return api_problem(HTTP_UNAVAILABLE, "too many bodies are under way; send this one again");
    }
    upload->data = data;
    upload->reserved = size;
    return nullptr;
}

ApiResponse *upload_append(Upload *upload, const char *piece, size_t length)
{
    ApiResponse *refusal = reserve(upload, upload->length + length);
    if (refusal)
        return refusal;
    memcpy(upload->data + upload->length, piece, length);
    upload->length += length;
    return nullptr;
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
        upload->budget->held -= upload->reserved;
    g_clear_pointer(&upload->data, g_free);
    upload->length = upload->reserved = 0;
}
