#include "daemon/ingest/origin.h"

#include "daemon/ingest/field.h"
#include "daemon/ingest/scan.h"
#include "store/address.h"

/* The " [" before the time. A user name may hold that too, but no bare quote. */
static const char *find_time(const char *start, const char *end)
{
    const char *close = scan_byte(start, end, ']');
    while (close < end && (end - close < 3 || memcmp(close, "] \"", 3) != 0))
        close = scan_byte(close + 1, end, ']');
    const char *bracket = memrchr(start, '[', close - start);
    if (!bracket || bracket == start || bracket[-1] != ' ')
        return nullptr;
    return close < end || (bracket + 1 < end && scan_is_digit(bracket[1])) ? bracket - 1 : nullptr;
}

/* A word, or several that commas join. *at moves past it and its blank. */
static Span take_word(const char **at, const char *end)
{
    const char *start = *at, *stop = scan_near(start, end, ' ', ' ', ' ');
    while (stop < end && stop > start && stop[-1] == ',')
        stop = scan_near(stop + 1, end, ' ', ' ', ' ');
    *at = MIN(stop + 1, end);
    return (Span){start, stop - start};
}

static bool is_dash(Span word)
{
    return word.length == 1 && *word.data == '-';
}

static bool is_address(Span word)
{
    Address address;
    return address_parse(field_client(word), &address);
}

/* Where the port begins, or the end; nullptr if the word is not a name with or without a port. */
static const char *find_name_end(Span word)
{
    const char *at = word.data, *end = at + word.length;
    while (at < end &&
           (g_ascii_isalnum(*at) || *at == '.' || *at == '-' || *at == '_' || *at == '*'))
        at++;
    const char *name_end = at;
    if (end - at > 1 && *at == ':')
        for (at++; at < end && scan_is_digit(*at);)
            at++;
    return at == end && name_end > word.data ? name_end : nullptr;
}

bool origin_is_site(Span word)
{
    const char *end = find_name_end(word), *at = end;
    if (!end)
        return false;
    while (at > word.data && g_ascii_isalpha(at[-1]))
        at--;
    return end - at >= 2 && at - word.data >= 2 && at[-1] == '.';
}

/* What the word before the client is. A bare address is taken for a forwarded one. */
static Field field_before_client(Span word)
{
    const char *name_end = find_name_end(word);
    bool has_port = name_end && name_end < word.data + word.length;
    if (name_end && (has_port || !scan_is_digit(name_end[-1]) || !is_address(word)))
        return FIELD_HOST;
    if (word.length && *word.data == '[' && is_address(word))
        return FIELD_HOST;
    return memchr(word.data, ',', word.length) || is_address(word) ? FIELD_FORWARDED : FIELD_NONE;
}

/* `rest` is what follows the second word. A user name may have blanks only after a dash or a
 * client's address; otherwise a line with a syslog header in front would pass. */
static bool read_words(Span first, Span second, Span rest, Record *record)
{
    bool has_blank = memchr(rest.data, ' ', rest.length);
    bool second_is_client = has_blank ? memcmp(rest.data, "- ", 2) == 0 || is_address(second)
                                      : origin_is_site(first) && is_address(second);
    if (!second_is_client) {
        record_set(record, FIELD_CLIENT, first);
        /* A dash among the rest is the identd answer of a line that follows a broken one. */
        if (origin_is_site(second) && rest.length && !memmem(rest.data, rest.length, " - ", 3))
            record_set(record, FIELD_HOST, second);
        return !has_blank || record_has(record, FIELD_HOST);
    }
    Field field = field_before_client(first);
    record_set(record, field, first);
    record_set(record, FIELD_CLIENT, second);
    return field != FIELD_NONE && second.length &&
           (g_ascii_isalnum(*second.data) || *second.data == ':' || *second.data == '[');
}

const char *origin_read(const char *start, const char *end, Record *record)
{
    const char *at = start;
    if (*at == '"') {
        const char *quote = scan_byte(at + 1, end, '"');
        if (end - quote < 3 || quote[1] != ' ')
            return nullptr;
        record_set(record, FIELD_FORWARDED, (Span){at + 1, quote - at - 1});
        at = quote + 2;
    }
    Span first = take_word(&at, end);
    const char *stop = find_time(at, end);
    if (!stop || memchr(first.data, '\0', first.length))
        return nullptr;
    Span second = take_word(&at, stop);
    if (!is_dash(second))
        return read_words(first, second, (Span){at, stop - at}, record) ? stop : nullptr;
    record_set(record, FIELD_CLIENT, first);
    return stop;
}
