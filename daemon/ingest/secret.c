#include "daemon/ingest/secret.h"

#include "daemon/ingest/field.h"
#include "daemon/ingest/scan.h"
#include "store/address.h"

constexpr int ESCAPE_LENGTH = 3;

static bool starts_with(const char *at, const char *end, const char *word)
{
    return (size_t)(end - at) >= strlen(word) && g_ascii_strncasecmp(at, word, strlen(word)) == 0;
}

/* The name of the parameter at `start`; empty if no equals sign follows it. */
static Span find_name(const char *start, const char *end)
{
    const char *at = start;
    while (at < end && (g_ascii_isalnum(*at) || *at == '_' || *at == '-' || *at == '.'))
        at++;
    return (Span){start, starts_with(at, end, "=") || starts_with(at, end, "%3d") ? at - start : 0};
}

static bool names_session(Span name)
{
    const char *end = name.data + name.length;
    for (const char *at = name.data; at < end; at++)
        if (starts_with(at, end, "sess") || (starts_with(at, end, "sid") && at + 3 == end))
            return true;
    return false;
}

static bool starts_secret(const char *at, const char *end)
{
    if (*at == ';')
        return names_session(find_name(at + 1, end));
    if (end - at <= ESCAPE_LENGTH || at[1] != '3')
        return false;
    Span name = find_name(at + ESCAPE_LENGTH, end);
    return starts_with(at, end, "%3f") ? name.length > 0
                                       : starts_with(at, end, "%3b") && names_session(name);
}

Span secret_cut_parameters(Span url)
{
    if (url.length <= ESCAPE_LENGTH) /* which may be a constant, with no bytes after it */
        return url;
    const char *at = url.data, *end = at + url.length;
    while (G_UNLIKELY((at = scan_any(at, end, ';', '%', '%')) < end) && !starts_secret(at, end))
        at++;
    return (Span){url.data, at - url.data};
}

static bool starts_with_address(Span text)
{
    const char *end = scan_any(text.data, text.data + text.length, ',', ' ', ' ');
    Address address;
    return address_parse(field_client((Span){text.data, end - text.data}), &address);
}

Span secret_free_referrer(Span text, char **scratch)
{
    if (G_UNLIKELY(text.length > 1 && *text.data != 'h') && starts_with_address(text))
        return span_of("");
    return secret_cut_parameters(field_referrer(text, scratch));
}

bool secret_is_url(Span text)
{
    const char *at = text.data, *end = at + text.length;
    while (at < end && (g_ascii_islower(*at) || *at == '-'))
        at++;
    return at > text.data && starts_with(at, end, "://");
}

Span secret_free_agent(Span text, char **scratch)
{
    return G_UNLIKELY(secret_is_url(text)) ? secret_free_referrer(text, scratch) : text;
}
