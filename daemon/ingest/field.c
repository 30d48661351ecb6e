#include "daemon/ingest/field.h"

#include "daemon/ingest/scan.h"

constexpr int METHOD_LIMIT = 32;
#define PROTOCOL " HTTP/"
constexpr size_t PROTOCOL_LENGTH = sizeof PROTOCOL - 1;

static const char ESCAPE_LETTERS[] = "\"\\bfnrtv";
static const char ESCAPED_BYTES[] = "\"\\\b\f\n\r\t\v";

static Span between(const char *start, const char *end)
{
    return (Span){start, end - start};
}

static char hexadecimal_byte(const char *digits)
{
    return (char)(g_ascii_xdigit_value(digits[0]) << 4 | g_ascii_xdigit_value(digits[1]));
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
        return hexadecimal_byte(text + 2);
    }
    const char *letter = memchr(ESCAPE_LETTERS, text[1], sizeof ESCAPE_LETTERS - 1);
    if (!letter)
        return *text;
    *at = text + 2;
    return ESCAPED_BYTES[letter - ESCAPE_LETTERS];
}

static Span copy_text(Span text, bool has_escapes, char **scratch)
{
    const char *start = *scratch;
    char *out = *scratch;
    for (const char *at = text.data, *end = at + text.length; at < end;) {
        char byte = has_escapes ? take_unescaped(&at, end) : *at++;
        if (byte)
            *out++ = byte;
        else
            out = mempcpy(out, "%00", FIELD_GROWTH);
    }
    *scratch = out;
    return between(start, out);
}

Span field_unescape(Span text, char **scratch)
{
    return copy_text(text, true, scratch);
}

Span field_without_nuls(Span text, char **scratch)
{
    return copy_text(text, false, scratch);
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
    if (start < end && *start == '[')
        start++;
    end = scan_near(start, end, ']', '%', '%');
    return between(start, find_port(start, end));
}

Span field_host(Span text, char out[FIELD_HOST_LIMIT])
{
    const char *end = text.data + text.length;
    bool is_ipv6 = text.length && *text.data == '[';
    end = is_ipv6 ? MIN(scan_byte(text.data, end, ']') + 1, end) : find_port(text.data, end);
    size_t length = end - text.data;
    length -= length && end[-1] == '.';
    if (length > FIELD_HOST_LIMIT)
        return span_of("");
    bool has_name = false; /* "-" and nginx's "_" stand for none */
    for (size_t i = 0; i < length; i++) {
        out[i] = g_ascii_tolower(text.data[i]);
        if (g_ascii_isalnum(out[i]))
            has_name = true;
        else if (!strchr(is_ipv6 ? "[:.]" : ".-_*", out[i]))
            return span_of("");
    }
    return (Span){out, has_name ? length : 0};
}

/* The host part of a URL, with its user name and port. nullptr data when there is no scheme. */
static Span find_authority(Span url)
{
    const char *end = url.data + url.length;
    const char *slash = scan_near(url.data, end, '/', '/', '/');
    if (end - slash < 2 || slash[1] != '/' || (slash > url.data && slash[-1] != ':'))
        return (Span){nullptr, 0};
    return between(slash + 2, scan_byte(slash + 2, end, '/'));
}

Span field_authority(Span url)
{
    Span authority = find_authority(url);
    return authority.data ? authority : (Span){url.data, 0};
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

Span field_path(Span method, Span target)
{
    Span path =
        between(target.data, scan_any(target.data, target.data + target.length, '?', '#', '#'));
    return *path.data == '/' || path.length == 0 ? path : path_of_url(method, path);
}

static const char *skip_method(const char *start, const char *end)
{
    const char *at = start;
    while (at < end && (g_ascii_isalpha(*at) || (at > start && (*at == '-' || *at == '_'))))
        at++;
    return at - start <= METHOD_LIMIT ? at : start;
}

bool field_is_method(Span text)
{
    const char *end = text.data + text.length;
    return text.length && skip_method(text.data, end) == end;
}

/* The space after the method, or nullptr. */
static const char *find_method_end(const char *start, const char *end)
{
    if (G_LIKELY(end - start >= 4 && memcmp(start, "GET ", 4) == 0))
        return start + 3;
    const char *at = skip_method(start, end);
    return at > start && at < end && *at == ' ' ? at : nullptr;
}

static inline bool is_protocol(const char *at, const char *end)
{
    return (size_t)(end - at) >= PROTOCOL_LENGTH && at[PROTOCOL_LENGTH - 1] == '/' &&
           (memcmp(at, PROTOCOL, PROTOCOL_LENGTH) == 0 ||
            g_ascii_strncasecmp(at, PROTOCOL, PROTOCOL_LENGTH) == 0);
}

/* The ` "GET ` of another line, which was written after this one broke off. */
static bool opens_next_request(const char *blank, const char *end)
{
    return end - blank > 4 && blank[1] == '"' && g_ascii_isupper(blank[2]) &&
           g_ascii_isupper(blank[3]) && find_method_end(blank + 2, end);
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
    while (stop < end && *stop == ' ' && !is_protocol(stop, end)) {
        if (opens_next_request(stop, end))
            return between(start, start);
        stop = scan_near(stop + 1, end, ' ', '?', '#');
    }
    while (stop > start && stop[-1] == ' ')
        stop--;
    return between(start, stop);
}

[[gnu::flatten]]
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

Span field_query(Span text)
{
    const char *end = scan_byte(text.data, text.data + text.length, '#');
    const char *start = MIN(scan_byte(text.data, end, '?') + 1, end);
    const char *blank = memrchr(start, ' ', end - start);
    return between(start, blank && is_protocol(blank, end) ? blank : end);
}

Span field_keep_query(Span path, Span query, const GArray *names, char **scratch)
{
    const char *start = *scratch, *end = query.data + query.length;
    char *out = mempcpy(*scratch, path.data, path.length);
    char separator = '?';
    for (guint i = 0; i < names->len; i++) {
        for (const char *at = query.data, *stop; at < end; at = stop + 1) {
            stop = scan_near(at, end, '&', '&', '&');
            Span name = between(at, scan_near(at, stop, '=', '=', '='));
            if (!span_equal(name, g_array_index(names, Span, i)))
                continue;
            *out++ = separator;
            out = mempcpy(out, at, stop - at);
            separator = '&';
        }
    }
    *scratch = out;
    return between(start, out);
}

/* CloudFront long encoded a blank twice, as %2520. */
static char take_percent_decoded(const char **at, const char *end)
{
    const char *text = (*at)++;
    if (G_LIKELY(end - text >= 3 && memcmp(text, "%20", 3) == 0)) {
        *at = text + 3;
        return ' ';
    }
    if (end - text < 3 || !g_ascii_isxdigit(text[1]) || !g_ascii_isxdigit(text[2]) ||
        memcmp(text, "%00", 3) == 0)
        return *text;
    bool is_twice = end - text >= 5 && memcmp(text, "%2520", 5) == 0;
    *at = text + (is_twice ? 5 : 3);
    return is_twice ? ' ' : hexadecimal_byte(text + 1);
}

Span field_decode_agent(Span text, bool has_pluses, char **scratch)
{
    const char *end = text.data + text.length;
    char *start = *scratch, *out = start;
    if (has_pluses) {
        for (size_t i = 0; i < text.length; i += sizeof(ScanVector)) {
            ScanVector bytes = scan_load(text.data + i);
            bytes ^= (ScanVector)(bytes == '+') & ('+' ^ ' ');
            memcpy(out + i, &bytes, sizeof bytes);
        }
        out += text.length;
    } else {
        for (const char *at = text.data; (at = scan_copy(at, end, '%', '%', &out)) < end;)
            *out++ = take_percent_decoded(&at, end);
    }
    *scratch = out;
    return between(start, out);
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
