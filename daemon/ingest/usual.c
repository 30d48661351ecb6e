/* Each step takes the start of its field, and returns the start of the next or nullptr. None passes
 * a newline. */
#include "daemon/ingest/usual.h"

#include "daemon/ingest/ordinary.h"
#include "daemon/ingest/secret.h"

constexpr size_t SHORTEST_ADDRESS = sizeof "0.0.0.0" - 1;
constexpr size_t STAMP_LENGTH = sizeof "10/Oct/2000:13:55:36 -0700" - 1;

UsualReader usual_reader(const ParseOptions *options)
{
    bool is_automatic = g_ascii_strcasecmp(options->format, "auto") == 0;
    bool is_combined = g_ascii_strcasecmp(options->format, "combined") == 0;
    bool keeps_query = options->keep_query && *options->keep_query;
    return (UsualReader){
        .takes_combined = !keeps_query && (is_automatic || is_combined),
        .takes_common = is_automatic,
        .zone = options->calendar ? options->calendar : options->server_calendar,
        .host = span_of(options->host ? options->host : ""),
    };
}

static bool is_at(const char *at, const char *text)
{
    return memcmp(at, text, strlen(text)) == 0;
}

static size_t count_within(const char *at, char first, char last)
{
    return __builtin_ctzll(~scan_bits(scan_within(scan_load(at), first, last)));
}

static const char *find_quote(const char *at, const char *end)
{
    return scan_any(at, end, '"', '\n', '\n');
}

static const char *read_host(const char *at, Hit *hit)
{
    const char *stop = ordinary_host(at, &hit->host);
    return stop && *stop == ' ' ? stop + 1 : nullptr;
}

static const char *read_client(const char *at, Hit *hit)
{
    hit->client = (Span){at, count_within(at, '.', '9')};
    const char *stop = at + hit->client.length;
    bool is_usual = scan_is_digit(*at) && hit->client.length >= SHORTEST_ADDRESS &&
                    is_at(stop, " - - [") && scan_is_digit(stop[6]);
    return is_usual ? stop + 6 : nullptr;
}

static const char *read_time(UsualReader *reader, const char *at, Hit *hit)
{
    bool is_usual =
        is_at(at + STAMP_LENGTH, "] \"") &&
        timestamp_parse(&reader->times, (Span){at, STAMP_LENGTH}, reader->zone, &hit->time);
    return is_usual ? at + STAMP_LENGTH + 3 : nullptr;
}

static const char *read_request(const char *at, const char *end, Hit *hit)
{
    hit->method = (Span){at, G_LIKELY(is_at(at, "GET ")) ? 3 : count_within(at, 'A', 'Z')};
    at += hit->method.length;
    if (hit->method.length == 0 || !is_at(at++, " /"))
        return nullptr;
    const char *stop = ordinary_end(at, end);
    hit->path = (Span){at, stop - at};
    if (is_at(stop, " HTTP/") && count_within(stop + 6, '.', '9') == 3)
        stop += strlen(" HTTP/1.1");
    else if (*stop == '?')
        stop = find_quote(stop, end);
    return stop < end && is_at(stop, "\" ") ? stop + 2 : nullptr;
}

/* The status and the size. It returns the end of the size. */
static const char *read_answer(const char *at, Hit *hit)
{
    uint64_t digits = scan_digits(at);
    size_t length = __builtin_ctzll(~(digits >> 4));
    if ((digits & 7) != 7 || at[3] != ' ' || length > sizeof(uint64_t))
        return nullptr;
    hit->status = (at[0] - '0') * 100 + (at[1] - '0') * 10 + (at[2] - '0');
    hit->bytes = length > 0 ? scan_number(at + 4, length) : 0;
    return length > 0 ? at + 4 + length : at[4] == '-' ? at + 5 : nullptr;
}

static const char *read_referrer(const char *at, const char *end, Hit *hit)
{
    const char *stop = ordinary_end(at, end);
    bool is_dash = is_at(at, "-\"");
    hit->referrer = (Span){at, stop - at - is_dash};
    if (*stop == '?')
        stop = find_quote(stop, end);
    return (is_dash | (*at == 'h')) && is_at(stop, "\" \"") ? stop + 3 : nullptr;
}

/* It returns the end of the line, which may have more fields, but no X-Forwarded-For. */
static const char *read_agent(const char *at, const char *end, Hit *hit)
{
    const char *stop = find_quote(at, end);
    if (stop <= at || stop == end || *stop != '"')
        return nullptr;
    hit->agent = (Span){at, stop++ - at};
    if (G_UNLIKELY(*at < 'A' || *at > 'Z') && secret_is_url(hit->agent))
        return nullptr;
    if (G_LIKELY(*stop != ' '))
        return stop;
    return stop[1] != '"' || is_at(stop, " \"-\"") ? scan_byte(stop, end, '\n') : nullptr;
}

[[gnu::flatten]]
const char *usual_read(UsualReader *reader, const char *start, const char *end, Hit *hit,
                       const char **format)
{
    if (!reader->takes_combined || end - start < SCAN_WIDTH)
        return nullptr;
    hit->host = reader->host;
    bool has_host = !scan_is_digit(*start);
    const char *at = G_UNLIKELY(has_host) ? read_host(start, hit) : start;
    at = at ? read_client(at, hit) : nullptr;
    at = at ? read_time(reader, at, hit) : nullptr;
    at = at ? read_request(at, end, hit) : nullptr;
    at = at ? read_answer(at, hit) : nullptr;
    if (!at)
        return nullptr;
    if (is_at(at, " \"")) {
        *format = has_host ? "vhost_combined" : "combined";
        at = read_referrer(at + 2, end, hit);
        at = at ? read_agent(at, end, hit) : nullptr;
    } else {
        *format = has_host ? "vhost_common" : "common";
        hit->referrer = hit->agent = span_of("");
        at = reader->takes_common ? at : nullptr;
    }
    if (at && G_UNLIKELY(*at == '\r'))
        at++;
    return at && at < end && *at == '\n' ? at : nullptr;
}
