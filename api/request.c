#include "api/api.h"

/* Unlike GLib's decoder this keeps a stray "%" as it is, as browsers do, so "q=100%" works. */
static GString *unescape(const char *text, size_t length, char plus)
{
    GString *plain = g_string_sized_new(length);
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '%' && i + 2 < length && g_ascii_isxdigit(text[i + 1]) &&
            g_ascii_isxdigit(text[i + 2])) {
            int byte = g_ascii_xdigit_value(text[i + 1]) * 16 + g_ascii_xdigit_value(text[i + 2]);
            g_string_append_c(plain, (char)byte);
            i += 2;
        } else {
            g_string_append_c(plain, text[i] == '+' ? plus : text[i]);
        }
    }
    return plain;
}

/* A NUL must not cut a name short and so turn it into another. */
static char *unescape_name(const char *text, size_t length, char plus)
{
    g_autoptr(GString) plain = unescape(text, length, plus);
    return g_utf8_make_valid(plain->str, (gssize)plain->len);
}

static void add_argument(GArray *arguments, const char *pair, size_t length)
{
    size_t name_length = strcspn(pair, "=&#");
    size_t value_start = MIN(name_length + 1, length);
    GString *value = unescape(pair + value_start, length - value_start, ' ');
    ApiArgument argument = {.name = unescape_name(pair, name_length, ' '), .length = value->len};
    argument.value = g_string_free(value, false);
    g_array_append_val(arguments, argument);
}

static void clear_argument(void *data)
{
    ApiArgument *argument = data;
    g_free(argument->name);
    g_free(argument->value);
}

/* With no scheme, a first segment is a host when it looks like one: no route's does. */
static const char *skip_origin(const char *url)
{
    size_t length = strcspn(url, "/?#");
    if (length > 1 && g_str_has_prefix(url + length - 1, "://")) {
        const char *host = url + length + 2;
        return host + strcspn(host, "/?#");
    }
    bool is_host = strcspn(url, ".:") < length || g_str_has_prefix(url, "localhost/");
    return is_host && url[length] == '/' ? url + length : url;
}

ApiRequest *api_request_parse(const char *method, const char *url)
{
    ApiRequest *request = g_new0(ApiRequest, 1);
    request->method = g_strdup(method);
    request->arguments = g_array_new(false, false, sizeof(ApiArgument));
    g_array_set_clear_func(request->arguments, clear_argument);

    const char *rest = skip_origin(url);
    rest += strspn(rest, "/");
    size_t length = strcspn(rest, "?#");
    g_autofree char *path = unescape_name(rest, length, '+');
    request->path = g_strconcat("/", path, nullptr);

    for (rest += length; *rest == '?' || *rest == '&'; rest += length) {
        length = strcspn(++rest, "&#");
        if (length > 0)
            add_argument(request->arguments, rest, length);
    }
    return request;
}

bool api_request_reads(const ApiRequest *request)
{
    return g_str_equal(request->method, "GET") || g_str_equal(request->method, "HEAD");
}

static void free_delivery(ApiDelivery *delivery)
{
    g_free(delivery->source);
    g_clear_error(&delivery->error);
    g_free(delivery);
}

void api_request_free(ApiRequest *request)
{
    if (!request)
        return;
    g_free(request->method);
    g_free(request->path);
    g_array_unref(request->arguments);
    g_bytes_unref(request->body);
    g_clear_pointer(&request->delivery, free_delivery);
    g_free(request);
}
