#include "daemon/ingest/field.h"

#include "daemon/ingest/scan.h"

#define METHOD_LIMIT 32
#define PROTOCOL " HTTP/"
#define PROTOCOL_LENGTH (sizeof PROTOCOL - 1)

static const char ESCAPE_LETTERS[] = "\"\\bfnrtv";
static const char ESCAPED_BYTES[] = "\"\\\b\f\n\r\t\v";

static Span between(const char *start, const char *end)
{
    return (Span){start, end - start};
}

/* The byte that the text at *at stands for. A backslash that starts no escape is itself. */
static char take_unescaped(const char **at, const char *end)
{
    const char *text = (*at)++;
    if (*text != '\\' || end - text < 2)
        return *text;
    if (text[1] == 'x' && end - text >= 4 && g_ascii_isxdigit(text[2]) &&
        g_ascii_isxdigit(text[3])) {
        *at = text + 4;
        return (char)(g_ascii_xdigit_value(text[2]) << 4 | g_ascii_xdigit_value(text[3]));
    }
    const char *letter = memchr(ESCAPE_LETTERS, text[1], sizeof ESCAPE_LETTERS - 1);
    if (!letter)
        return *text;
    *at = text + 2;
    return ESCAPED_BYTES[letter - ESCAPE_LETTERS];
}

Span field_unescape(Span text, char **scratch)
{
    const char *start = *scratch;
    char *out = *scratch;
    for (const char *at = text.data, *end = at + text.length; at < end;) {
        char byte = take_unescaped(&at, end);
        if (byte)
            *out++ = byte;
        else
            out = mempcpy(out, "%00", FIELD_GROWTH);
    }
    *scratch = out;
    return between(start, out);
}

/* A second colon would make it an IPv6 address, which has a port only after brackets. */
static const char *find_port(const char *start, const char *end)
{
    const char *colon = scan_byte(start, end, ':');
    for (const char *at = colon + 1; at < end; at++)
        if (!scan_is_digit(*at))
            return end;
    return colon;
}

Span field_client(Span text)
{
    const char *start = text.data, *end = start + text.length;
    const char *comma = memrchr(start, ',', text.length);
    if (comma)
        start = comma + 1;
    while (start < end && *start == ' ')
        start++;
    if (start < end && *start == '[')
        start++;
    end = scan_any(start, end, ']', '%', '%');
    return between(start, find_port(start, end));
}

/* The host part of a URL, with its user name and port. NULL data when there is no scheme. */
static Span find_authority(Span url)
{
    const char *end = url.data + url.length;
    const char *slash = scan_near(url.data, end, '/', '/', '/');
    if (end - slash < 2 || slash[1] != '/' || (slash > url.data && slash[-1] != ':'))
        return (Span){NULL, 0};
    return between(slash + 2, scan_byte(slash + 2, end, '/'));
}

/* For a target that is not a plain path. The host in it is the client's claim, and is dropped. */
static Span path_of_url(Span method, Span target)
{
    if (span_equal(method, span_of("CONNECT")))
        return span_of("");
    Span authority = find_authority(target);
    if (!authority.data)
        return target;
    Span path = between(authority.data + authority.length, target.data + target.length);
    return path.length ? path : span_of("/");
}

/* The space after the method, or NULL. */
static const char *find_method_end(const char *start, const char *end)
{
    if (G_LIKELY(end - start >= 4 && memcmp(start, "GET ", 4) == 0))
        return start + 3;
    const char *at = start;
    while (at < end && (g_ascii_isalpha(*at) || (at > start && (*at == '-' || *at == '_'))))
        at++;
    return at > start && at - start <= METHOD_LIMIT && at < end && *at == ' ' ? at : NULL;
}

static inline bool is_protocol(const char *at, const char *end)
{
    return (size_t)(end - at) >= PROTOCOL_LENGTH &&
           (memcmp(at, PROTOCOL, PROTOCOL_LENGTH) == 0 ||
            g_ascii_strncasecmp(at, PROTOCOL, PROTOCOL_LENGTH) == 0);
}

/* What lies between the method and the query, fragment or protocol. It may hold spaces. */
static Span find_target(const char *method_end, const char *end)
{
    const char *start = method_end;
    while (start < end && *start == ' ')
        start++;
    if (*start != '/' && is_protocol(start - 1, end))
        return between(start, start);
    const char *stop = scan_any(start, end, ' ', '?', '#');
    while (stop < end && *stop == ' ' && !is_protocol(stop, end))
        stop = scan_near(stop + 1, end, ' ', '?', '#');
    while (stop > start && stop[-1] == ' ')
        stop--;
    return between(start, stop);
}

void field_request(Span text, Span *method, Span *path)
{
    const char *end = text.data + text.length;
    const char *method_end = find_method_end(text.data, end);
    if (!method_end) {
        *method = *path = span_of("");
        return;
    }
    *method = between(text.data, method_end);
    Span target = find_target(method_end, end);
    *path = G_LIKELY(*target.data == '/') ? target : path_of_url(*method, target);
}

static Span without_user(Span url, char **scratch)
{
    const char *end = url.data + url.length;
    Span authority = find_authority(url);
    if (!authority.data)
        authority = between(url.data, scan_byte(url.data, end, '/'));
    const char *sign = memrchr(authority.data, '@', authority.length);
    if (!sign)
        return url;
    char *start = *scratch;
    char *host = mempcpy(start, url.data, authority.data - url.data);
    *scratch = mempcpy(host, sign + 1, end - (sign + 1));
    return between(start, *scratch);
}

Span field_referrer(Span text, char **scratch)
{
    const char *end = text.data + text.length;
    const char *stop = scan_any(text.data, end, '?', '#', '@');
    if (G_UNLIKELY(stop < end && *stop == '@'))
        return without_user(between(text.data, scan_any(stop, end, '?', '#', '#')), scratch);
    bool is_dash = (stop - text.data == 1) & (*text.data == '-');
    return between(text.data, stop - is_dash);
}
