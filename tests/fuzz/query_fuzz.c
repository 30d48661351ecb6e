/* The input is a URL, and with more lines after it a POST of those. FUZZ_DATABASE answers. */
#include "api/response.h"
#include "api/served.h"
#include "tests/fuzz/fuzz.h"

static const ApiContext *open_context()
{
    static Settings *settings;
    static ApiContext context;
    if (settings)
        return &context;
    settings = fuzz_settings("history.timezone=America/New_York");
    g_autoptr(GError) error = nullptr;
    context = (ApiContext){
        .store = store_open_reader(g_getenv("FUZZ_DATABASE"), &error),
        .history = &settings->history,
        .now = 1800000000,
        .served = served_models_new(),
    };
    g_assert_no_error(error);
    return &context;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Span rest = {(const char *)data, size};
    g_autofree char *url = fuzz_take_line(&rest);
    g_autoptr(ApiRequest) request = api_request_parse(rest.length ? "POST" : "GET", url);
    if (rest.length > 0)
        request->body = g_bytes_new(rest.data, rest.length);
    g_autoptr(ApiResponse) response = api_answer(open_context(), request);
    g_assert(response->status != HTTP_INTERNAL_ERROR);

    size_t length;
    const char *body = g_bytes_get_data(response->body, &length);
    g_assert(length > 0 && g_utf8_validate_len(body, length, nullptr));
    if (strstr(response->content_type, "json")) {
        json_auto_t *document = json_loadb(body, length, JSON_REJECT_DUPLICATES, nullptr);
        g_assert(json_is_object(document));
    }
    return 0;
}
