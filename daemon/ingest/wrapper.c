#include "daemon/ingest/wrapper.h"

#include "daemon/ingest/outline.h"

/* Before the program's name may come the host, and BusyBox's facility.severity. */
constexpr int TAG_POSITIONS = 3;

/* RFC 5424 has the stamp, host, program, process and message type before the structured data. */
constexpr int RFC5424_WORDS = 5;

/* Each skip_ function returns the end of what it names, or nullptr when that is not there. */

static const char *skip_spaces(const char *at, const char *end)
{
    while (at < end && *at == ' ')
        at++;
    return at;
}

static const char *find_space(const char *at, const char *end)
{
    return scan_near(at, end, ' ', ' ', ' ');
}

static const char *skip_word(const char *at, const char *end)
{
    return skip_spaces(find_space(at, end), end);
}

const char *wrapper_skip_colours(const char *at, const char *end)
{
    while (end - at > 2 && at[0] == WRAPPER_ESCAPE && at[1] == '[') {
        at += 2;
        while (at < end && !g_ascii_isalpha(*at++))
            continue;
    }
    return at;
}

const char *wrapper_skip_stamp(const char *at, const char *end)
{
    if (end - at < 20 || at[4] != '-' || at[7] != '-' || at[10] != 'T' || at[13] != ':' ||
        !scan_is_digit(*at))
        return nullptr;
    return skip_word(at + 19, end);
}

static const char *skip_priority(const char *at, const char *end)
{
    const char *stop = at + 1;
    while (stop < end && scan_is_digit(*stop))
        stop++;
    return stop > at + 1 && stop < end && *stop == '>' ? stop + 1 : nullptr;
}

/* RFC 3164's stamp as its writers vary it, and journalctl's short-full. */
static const char *skip_calendar_stamp(const char *at, const char *end)
{
    static const char *const OUTLINES[] = {
        "aaa 99 99:99:99",      "aaa  9 99:99:99",          "aaa 9 99:99:99",
        "aaa 99 9999 99:99:99", "aaa 9999-99-99 99:99:99 ",
    };
    if (end - at < 4 || at[3] != ' ')
        return nullptr;
#pragma GCC unroll 5
    for (size_t i = 0; i < G_N_ELEMENTS(OUTLINES); i++) {
        const char *stop = outline_skip(at, end, OUTLINES[i]);
        if (stop)
            return skip_word(stop, end);
    }
    return nullptr;
}

/* Up to "nginx: " or "haproxy[71]: ". An IPv6 address can end in colons too, but in two. */
static const char *skip_tag(const char *at, const char *end)
{
    for (int word = 0; word < TAG_POSITIONS && at < end && *at != '-' && *at != '{'; word++) {
        const char *stop = find_space(at, end);
        if (stop - at > 1 && stop[-1] == ':' && stop[-2] != ':')
            return stop;
        at = skip_spaces(stop, end);
    }
    return nullptr;
}

static const char *skip_structured_data(const char *at, const char *end)
{
    if (at < end && *at == '-')
        return at + 1;
    bool quoted = false;
    for (; at < end; at++) {
        if (*at == '\\')
            at += at + 1 < end;
        else if (*at == '"')
            quoted = !quoted;
        else if (*at == ']' && !quoted && (at + 1 == end || at[1] != '['))
            return at + 1;
    }
    return nullptr;
}

static const char *skip_rfc5424(const char *at, const char *end)
{
    at = outline_skip(at, end, "1 ");
    if (!at || !(wrapper_skip_stamp(at, end) || outline_skip(at, end, "- ")))
        return nullptr;
    for (int word = 0; word < RFC5424_WORDS; word++)
        at = skip_word(at, end);
    return at < end && (*at == '-' || *at == '[') ? skip_structured_data(at, end) : nullptr;
}

static const char *skip_syslog(const char *start, const char *end)
{
    const char *at = *start == '<' ? skip_priority(start, end) : start;
    if (!at)
        return nullptr;
    const char *stop = skip_rfc5424(at, end);
    if (stop)
        return stop;
    stop = wrapper_skip_stamp(at, end);
    if (!stop)
        stop = skip_calendar_stamp(at, end);
    if (stop)
        return skip_tag(stop, end);
    return at > start ? at : nullptr;
}

/* What `docker logs -t` and `kubectl logs --timestamps` add. The stamp that begins a line of
 * Amazon's classic balancer is followed by a name and an address with its port. */
static const char *skip_added_stamp(const char *start, const char *end)
{
    const char *stop = wrapper_skip_stamp(start, end);
    if (!stop || !outline_skip(start, end, "9999-99-99T99:99:99.999999Z "))
        return stop;
    const char *client = skip_word(stop, end);
    const char *client_end = find_space(client, end);
    bool has_port = scan_byte(client, client_end, ':') < client_end && scan_is_digit(*client);
    return has_port ? nullptr : stop;
}

static const char *skip_compose(const char *start, const char *end)
{
    const char *at = *start == '{' ? end : skip_word(start, end);
    if (G_LIKELY(at == end || *at != '|'))
        return nullptr;
    return wrapper_skip_colours(skip_spaces(at + 1, end), end);
}

/* What `kubectl logs --prefix` adds: "[pod/web-1/nginx] ". */
static const char *skip_pod(const char *start, const char *end)
{
    return outline_skip(start, end, "[pod/") ? find_space(start, end) : nullptr;
}

static const struct {
    const char *name;
    const char *(*skip)(const char *start, const char *end);
} WRAPPERS[] = {
    {"syslog", skip_syslog},
    {"timestamps", skip_added_stamp},
    {"compose", skip_compose},
    {"kubectl", skip_pod},
};

[[gnu::flatten]]
const char *wrapper_peel(Span line, Span *inside)
{
    const char *end = line.data + line.length;
#pragma GCC unroll 4
    for (size_t i = 0; i < G_N_ELEMENTS(WRAPPERS); i++) {
        const char *start = WRAPPERS[i].skip(line.data, end);
        if (start) {
            *inside = (Span){start, end - start};
            return WRAPPERS[i].name;
        }
    }
    return nullptr;
}
