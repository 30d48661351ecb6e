#include "daemon/ingest/message.h"

#include "daemon/ingest/outline.h"
#include "daemon/ingest/wrapper.h"

/* Apache writes a time of five words before the severity. */
constexpr int SEVERITY_POSITIONS = 7;

static const char *const SEVERITIES[] = {
    "emerg",  "alert", "crit",  "critical", "fatal", "panic", "error", "err", "warning", "warn",
    "notice", "info",  "debug", "trace",    "ftl",   "wrn",   "inf",   "dbg", "trc",     nullptr,
};

/* Caddy's console output, lines of key=value and the common format: whatever severity or tag comes
 * with them, these are access lines. */
static const char *const ACCESS_PHRASES[] = {"handled request", " status=", " - - [", nullptr};

static const char *const METHODS[] = {"GET",   "HEAD",   "POST",    "PUT",
                                      "PATCH", "DELETE", "OPTIONS", nullptr};

static const char *const REQUEST_OUTLINES[] = {"HTTP/9", "[99/aaa/9999:", nullptr};

/* Outlines of a line's start that show a message without any severity. */
static const char *const MESSAGE_OUTLINES[] = {
    "#",     "9999/99/99 99:99:99 ", /* the standard logger of Go */
    "-- ",                           /* journalctl */
    "==> ",                          /* tail */
    nullptr,
};

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

/* Moves *at past the word and the blanks after it. */
static Span take_word(const char **at, const char *end)
{
    const char *start = wrapper_skip_colours(*at, end), *stop = start;
    while (stop < end && !is_blank(*stop) && wrapper_skip_colours(stop, end) == stop)
        stop++;
    for (*at = wrapper_skip_colours(stop, end); *at < end && is_blank(**at);)
        ++*at;
    return (Span){start, stop - start};
}

static bool is_listed(const char *start, const char *end, const char *const *words)
{
    size_t length = end - start;
    for (; *words; words++)
        if (strlen(*words) == length && g_ascii_strncasecmp(start, *words, length) == 0)
            return true;
    return false;
}

static bool fits_any(const char *at, const char *end, const char *const *outlines)
{
    for (; *outlines; outlines++)
        if (outline_skip(at, end, *outlines))
            return true;
    return false;
}

static bool is_one_of(char byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

/* [error], [ssl:trace3], level=warn, info: or ERROR, but not the same words in a sentence. */
static bool is_severity(Span word)
{
    const char *end = word.data + word.length, *stop = end;
    while (stop > word.data && (is_one_of(stop[-1], "]:\"") || scan_is_digit(stop[-1])))
        stop--;
    const char *start = stop;
    while (start > word.data && g_ascii_isalpha(start[-1]))
        start--;
    if (!is_listed(start, stop, SEVERITIES))
        return false;
    if (start == word.data)
        return end[-1] == ':' || g_ascii_isupper(stop[-1]);
    return (*word.data == '[' && stop < end) || outline_skip(word.data, end, "level=");
}

static bool is_tag(Span word)
{
    return word.length > 1 && memchr(word.data, ':', word.length) == word.data + word.length - 1 &&
           !memchr(word.data, '"', word.length);
}

/* Also one that is cut short, or has a port. */
static bool is_address(Span word)
{
    size_t dots = 0, colons = 0;
    for (size_t i = 0; i < word.length; i++) {
        dots += word.data[i] == '.';
        colons += word.data[i] == ':';
        if (!g_ascii_isxdigit(word.data[i]) && !is_one_of(word.data[i], ".:,[]"))
            return false;
    }
    return dots + colons >= 2 && !outline_skip(word.data, word.data + word.length, "99:99:99");
}

/* HAProxy tells of a failed connection as: client [time] frontend/listener: cause. */
static bool is_connection_error(const char *after_client, const char *end)
{
    const char *at = after_client;
    if (!outline_skip(at, end, "[99/aaa/9999:99:99:99.999] "))
        return false;
    take_word(&at, end);
    Span listener = take_word(&at, end);
    return listener.length && listener.data[listener.length - 1] == ':';
}

static bool has_access_phrase(Span line)
{
    for (const char *const *phrase = ACCESS_PHRASES; *phrase; phrase++)
        if (memmem(line.data, line.length, *phrase, strlen(*phrase)))
            return true;
    return false;
}

static bool has_severity(const char *at, const char *end)
{
    for (int i = 0; i < SEVERITY_POSITIONS && at < end && !is_one_of(*at, "\"{-"); i++)
        if (is_severity(take_word(&at, end)))
            return true;
    return false;
}

bool message_is_marked(Span line)
{
    const char *rest = line.data, *end = line.data + line.length;
    Span first = take_word(&rest, end);
    if (is_address(first))
        return is_connection_error(rest, end);
    if (has_access_phrase(line))
        return false;
    if (has_severity(line.data, end))
        return true;
    bool is_introduced = is_tag(first) || fits_any(line.data, end, MESSAGE_OUTLINES);
    return is_introduced && (*line.data == '#' || !message_tells_of_request(line));
}

bool message_tells_of_request(Span line)
{
    const char *at = line.data, *end = line.data + line.length;
    for (bool is_first = true; at < end; is_first = false) {
        Span word = take_word(&at, end);
        const char *start = word.data + (word.length && *word.data == '"');
        const char *stop = word.data + word.length;
        if ((is_first && is_address(word)) || fits_any(start, stop, REQUEST_OUTLINES) ||
            (at < end && *at == '/' && is_listed(start, stop, METHODS)))
            return true;
    }
    return has_access_phrase(line);
}
