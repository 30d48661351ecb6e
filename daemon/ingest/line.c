#include "daemon/ingest/line.h"

#include "daemon/ingest/field.h"
#include "daemon/ingest/scan.h"
#include "daemon/ingest/timestamp.h"

#define STATUS_DIGITS 3
#define BYTES_DIGITS 18 /* so that a size fits a signed 64-bit number */

struct LineParser {
    GArray *formats;
    const Format *last_fit;
    TimestampCache time_cache;
    char *scratch; /* for the fields that cannot be borrowed from the line */
};

/* The line that is being read. Each read_ function below takes the start of its field and returns
 * the end, or NULL when the text is no such field. */
typedef struct {
    const char *end;
    bool plain;
    char *scratch;
    Hit *hit;
} Line;

typedef struct {
    const char *at;
    RejectReason reason;
} Failure;

static bool has_literal(const char *at, const char *end, const Literal *literal)
{
    return (size_t)(end - at) >= literal->length &&
           (scan_word(at) & literal->mask) == literal->word;
}

/* A field ends where its literal begins, and the last one at a blank or with the line. */
static bool is_field_end(const char *at, const char *end, const Literal *after)
{
    return after->length ? has_literal(at, end, after) : at == end || *at == ' ' || *at == '\t';
}

static const char *read_client(const Line *line, const char *start)
{
    const char *stop = scan_near(start, line->end, ' ', ':', ',');
    Span client = {start, stop - start};
    if (stop < line->end && *stop != ' ') {
        stop = scan_byte(stop, line->end, ' ');
        while (stop < line->end && stop[-1] == ',')
            stop = scan_byte(stop + 1, line->end, ' ');
        client = field_client((Span){start, stop - start});
    }
    line->hit->client = client;
    return line->plain || !memchr(client.data, '\0', client.length) ? stop : NULL;
}

/* The " [" before the time. A user name may hold that too, but no bare quote. */
static const char *find_time(const char *start, const char *end)
{
    const char *request = memmem(start, end - start, "] \"", 3);
    const char *bracket = memrchr(start, '[', (request ? request : end) - start);
    if (!bracket || bracket == start || bracket[-1] != ' ')
        return NULL;
    return request || (bracket + 1 < end && scan_is_digit(bracket[1])) ? bracket - 1 : NULL;
}

/* A user name may have spaces only after the dash that stands for identd's answer. Otherwise a
 * line with a virtual host or a syslog header in front would pass, with that as its client. */
static const char *read_identity(const Line *line, const char *start)
{
    if (G_LIKELY(line->end - start > 5 && memcmp(start, "- - [", 5) == 0 &&
                 scan_is_digit(start[5])))
        return start + 3;
    const char *stop = find_time(start, line->end);
    if (!stop || memcmp(start, "- ", 2) == 0)
        return stop;
    const char *space = scan_byte(start, stop, ' ');
    return scan_byte(space + 1, stop, ' ') == stop ? stop : NULL;
}

static const char *read_time(const Line *line, const char *start, const Literal *after,
                             TimestampCache *cache)
{
    const char *stop = scan_byte(start, line->end, (char)after->word);
    return timestamp_parse(cache, (Span){start, stop - start}, NULL, &line->hit->time) ? stop : NULL;
}

static inline bool is_status(const char *at, const char *end)
{
    return end - at >= STATUS_DIGITS && scan_is_digit(at[0]) && scan_is_digit(at[1]) &&
           scan_is_digit(at[2]) && (at + STATUS_DIGITS == end || at[STATUS_DIGITS] == ' ');
}

static const char *read_status(const Line *line, const char *start)
{
    if (!is_status(start, line->end))
        return NULL;
    line->hit->status = (start[0] - '0') * 100 + (start[1] - '0') * 10 + (start[2] - '0');
    return start + STATUS_DIGITS;
}

static const char *read_bytes(const Line *line, const char *start)
{
    const char *at = start;
    uint64_t bytes = 0;
    for (; at < line->end && scan_is_digit(*at); at++)
        bytes = bytes * 10 + (*at - '0');
    line->hit->bytes = bytes;
    if (at == start)
        return at < line->end && *at == '-' ? at + 1 : NULL;
    return at - start <= BYTES_DIGITS ? at : NULL;
}

static const char *find_quote_among_escapes(const char *at, const char *end)
{
    while ((at = scan_any(at, end, '"', '\\', '\\')) < end && *at == '\\')
        at += 2;
    return at;
}

/* The next quote that is not escaped, or the end of the line. */
static inline const char *find_quote(const Line *line, const char *at)
{
    return G_LIKELY(line->plain) ? scan_byte(at, line->end, '"')
                                 : find_quote_among_escapes(at, line->end);
}

/* Such a quote within a field shows that the line broke off and another was written after it. */
static bool opens_request(const char *quote)
{
    return quote[-1] == ' ' && quote[-2] == ']';
}

static Span decode(Line *line, const char *start, const char *stop)
{
    Span text = {start, stop - start};
    return G_LIKELY(line->plain) ? text : field_unescape(text, &line->scratch);
}

/* Some servers leave quotes unescaped, so one closes the text only where the field can end. */
static inline const char *read_quoted(Line *line, const char *start, const Literal *after,
                                      Span *text)
{
    for (const char *at = start; (at = find_quote(line, at)) < line->end; at++) {
        if (G_LIKELY(is_field_end(at + 1, line->end, after))) {
            *text = decode(line, start, at);
            return at + 1;
        }
        if (opens_request(at))
            break;
    }
    return NULL;
}

/* NCSA httpd left out the closing quote at times: the status and size then end the line. */
static const char *read_unclosed_request(Line *line, const char *start)
{
    const char *size = memrchr(start, ' ', line->end - start);
    const char *status = size ? memrchr(start, ' ', size - start) : NULL;
    if (!status || !is_status(status + 1, line->end))
        return NULL;
    field_request(decode(line, start, status), &line->hit->method, &line->hit->path);
    return status;
}

/* The quote before the status, or failing that the first, so that the status takes the blame.
 * The search stops at the quotes between a referrer and an agent. */
static const char *find_request_end(const Line *line, const char *first, bool *spliced)
{
    for (const char *at = first; line->end - at > 2; at = find_quote(line, at + 1)) {
        if (at[1] == ' ' && is_status(at + 2, line->end))
            return at;
        if (at[1] == ' ' && at[2] == '"')
            break;
        *spliced |= opens_request(at);
    }
    return first;
}

static const char *read_request(Line *line, const char *start)
{
    const char *first = find_quote(line, start);
    if (G_UNLIKELY(first == line->end))
        return read_unclosed_request(line, start);
    /* A spliced request holds another line's client and user name, and so gives no path. */
    bool spliced = false;
    const char *quote = find_request_end(line, first, &spliced);
    field_request(decode(line, start, spliced ? start : quote), &line->hit->method,
                  &line->hit->path);
    return quote + 1;
}

static const char *read_referrer(Line *line, const char *start, const Literal *after)
{
    Span text;
    const char *stop = read_quoted(line, start, after, &text);
    if (stop)
        line->hit->referrer = field_referrer(text, &line->scratch);
    return stop;
}

static const char *read_agent(Line *line, const char *start, const Literal *after)
{
    Span text;
    const char *stop = read_quoted(line, start, after, &text);
    if (stop)
        line->hit->agent = text.length ? text : span_of("-");
    return stop;
}

static const char *read_field(LineParser *parser, Line *line, const char *start, const Step *step)
{
    switch (step->field) {
    case FIELD_CLIENT:
        return read_client(line, start);
    case FIELD_IDENTITY:
        return read_identity(line, start);
    case FIELD_TIME:
        return read_time(line, start, &step->after, &parser->time_cache);
    case FIELD_REQUEST:
        return read_request(line, start);
    case FIELD_STATUS:
        return read_status(line, start);
    case FIELD_BYTES:
        return read_bytes(line, start);
    case FIELD_REFERRER:
        return read_referrer(line, start, &step->after);
    case FIELD_AGENT:
        return read_agent(line, start, &step->after);
    }
    g_assert_not_reached();
}

/* When a field is whole and only the rest of its literal is wrong, the next field is at fault. */
static Failure blame(const Step *step, const char *start, const char *stop, const char *end)
{
    if (stop && step->after.length && (stop == end || *stop == (char)step->after.word))
        return (Failure){stop, step[1].reason};
    return (Failure){start, step->reason};
}

static bool run_program(LineParser *parser, const Format *format, Span text, bool plain, Hit *hit,
                        Failure *failure)
{
    Line line = {text.data + text.length, plain, parser->scratch, hit};
    hit->host = span_of("");
    hit->referrer = span_of("");
    hit->agent = span_of("");
    const char *at = text.data;
    for (const Step *step = format->steps, *last = step + format->step_count; step < last; step++) {
        const char *stop = read_field(parser, &line, at, step);
        if (G_UNLIKELY(!stop || !is_field_end(stop, line.end, &step->after))) {
            *failure = blame(step, at, stop, line.end);
            return false;
        }
        at = stop + step->after.length;
    }
    *failure = (Failure){at, REJECT_EXTRA_FIELDS};
    return format->quoted_extras || scan_byte(at, line.end, '"') == line.end;
}

/* Flattened, so that the state of the line stays in registers. */
__attribute__((flatten)) const Format *line_parse(LineParser *parser, Span text, bool plain,
                                                  Hit *hit, RejectReason *reason)
{
    const Format *first = (const Format *)parser->formats->data;
    const Format *format = parser->last_fit;
    const Format *closest = NULL;
    const char *furthest = text.data;
    do {
        Failure failure;
        if (G_LIKELY(run_program(parser, format, text, plain, hit, &failure)))
            return parser->last_fit = format;
        /* A tie goes to the earlier format in the table, whichever was tried first. */
        if (!closest || failure.at > furthest || (failure.at == furthest && format < closest)) {
            closest = format;
            furthest = failure.at;
            *reason = failure.reason;
        }
        format = first + (format - first + 1) % parser->formats->len;
    } while (format != parser->last_fit);
    return NULL;
}

LineParser *line_parser_new(const char *format, size_t line_limit)
{
    LineParser *parser = g_new0(LineParser, 1);
    parser->formats = format_compile(format);
    parser->last_fit = &g_array_index(parser->formats, Format, 0);
    /* A referrer may be copied twice. Pages that are never used cost no memory. */
    parser->scratch = g_malloc(2 * FIELD_GROWTH * line_limit + SCAN_WIDTH);
    return parser;
}

void line_parser_free(LineParser *parser)
{
    if (!parser)
        return;
    g_array_unref(parser->formats);
    g_free(parser->scratch);
    g_free(parser);
}
