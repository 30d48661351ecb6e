#include "daemon/ingest/record.h"

#include "daemon/ingest/field.h"
#include "daemon/ingest/ordinary.h"
#include "daemon/ingest/proxy.h"
#include "daemon/ingest/scan.h"
#include "daemon/ingest/secret.h"
#include "daemon/ingest/timestamp.h"

constexpr int BYTES_DIGITS = 18; /* so that a size fits a signed 64-bit number */
constexpr int STAMP_LIMIT = 64;

struct RecordReader {
    const ParseOptions *options;
    Span default_host;
    GArray *kept_names; /* Spans, sorted and distinct */
    TimestampCache time_cache;
    char stamp[STAMP_LIMIT + SCAN_WIDTH];
    GString *logged_host; /* the text that `host` was made from */
    Span host;
    char host_bytes[FIELD_HOST_LIMIT];
    char *scratch;
};

static bool is_absent(Span text)
{
    return text.length == 0 || (text.length == 1 && *text.data == '-');
}

static Span text_or(const Record *record, Field field, const char *otherwise)
{
    return record_has(record, field) ? record->texts[field] : span_of(otherwise);
}

static bool read_stamp(RecordReader *reader, const Record *record, Span text, int64_t *time)
{
    const ParseOptions *options = reader->options;
    const Calendar *zone =
        options->calendar || record->is_utc ? options->calendar : options->server_calendar;
    return timestamp_parse(&reader->time_cache, text, zone, time);
}

[[gnu::noinline]]
static bool read_date_and_time(RecordReader *reader, const Record *record, int64_t *time)
{
    Span date = record->texts[FIELD_DATE];
    Span text = record_has(record, FIELD_TIME) ? record->texts[FIELD_TIME] : date;
    if (text.length <= 2 || text.data[2] != ':')
        return read_stamp(reader, record, text, time);
    Span both = {date.data, date.length + 1 + text.length};
    if (both.length > STAMP_LIMIT)
        return false;
    if (text.data != date.data + date.length + 1 || text.data[-1] != ' ') {
        char *blank = mempcpy(reader->stamp, date.data, date.length);
        *blank = ' ';
        memcpy(blank + 1, text.data, text.length);
        both.data = reader->stamp;
    }
    return read_stamp(reader, record, both, time);
}

bool record_read_time(RecordReader *reader, const Record *record, int64_t *time)
{
    if (G_UNLIKELY(record_has(record, FIELD_DATE)))
        return read_date_and_time(reader, record, time);
    return record_has(record, FIELD_TIME) &&
           read_stamp(reader, record, record->texts[FIELD_TIME], time);
}

/* Proxies write "-", "-1" or "0" when the client left before there was an answer. */
static bool read_status(Span text, uint16_t *status)
{
    const char *digits = text.data;
    if (G_LIKELY(text.length == 3 && scan_is_digit(digits[0]) && scan_is_digit(digits[1]) &&
                 scan_is_digit(digits[2]))) {
        *status = (digits[0] - '0') * 100 + (digits[1] - '0') * 10 + (digits[2] - '0');
        return true;
    }
    *status = 0;
    return span_equal(text, span_of("-")) || span_equal(text, span_of("-1")) ||
           span_equal(text, span_of("0"));
}

/* HAProxy puts a plus before the size of an answer that is still being sent. */
static bool read_bytes(Span text, uint64_t *bytes)
{
    if (G_LIKELY(text.length > 1 && text.length <= sizeof(uint64_t) &&
                 (size_t)__builtin_ctzll(~scan_digits(text.data)) >= text.length)) {
        *bytes = scan_number(text.data, text.length);
        return true;
    }
    uint64_t sum = 0;
    size_t i = text.length > 1 && *text.data == '+';
    for (; i < text.length && scan_is_digit(text.data[i]); i++)
        sum = sum * 10 + (text.data[i] - '0');
    *bytes = sum;
    return i == text.length ? i <= BYTES_DIGITS : is_absent(text);
}

static Span read_client(const RecordReader *reader, const Record *record)
{
    bool has_peer = record_has(record, FIELD_CLIENT);
    Span peer = record->texts[has_peer ? FIELD_CLIENT : FIELD_FORWARDED];
    Span forwarded = has_peer ? text_or(record, FIELD_FORWARDED, "") : span_of("");
    const char *end = peer.data + peer.length;
    if (G_LIKELY(is_absent(forwarded) && scan_near(peer.data, end, ':', ',', '%') == end))
        return peer;
    return proxy_find_client(reader->options->trusted_proxies,
                             is_absent(forwarded) ? span_of("") : forwarded, peer);
}

static Span read_host(RecordReader *reader, const Record *record)
{
    if (G_LIKELY(!record_has(record, FIELD_HOST) && !record->host_in_url))
        return reader->default_host;
    Span text =
        record_has(record, FIELD_HOST)
            ? record->texts[FIELD_HOST]
            : field_authority(
                  record->texts[record_has(record, FIELD_REQUEST) ? FIELD_REQUEST : FIELD_TARGET]);
    Span host;
    if (G_LIKELY(ordinary_host(text.data, &host) == text.data + text.length))
        return host;
    if (!span_equal(text, (Span){reader->logged_host->str, reader->logged_host->len})) {
        g_string_append_len(g_string_truncate(reader->logged_host, 0), text.data, text.length);
        reader->host = field_host(text, reader->host_bytes);
    }
    return reader->host.length ? reader->host : reader->default_host;
}

static Span find_query(const Record *record)
{
    Span query = field_query(
        record->texts[record_has(record, FIELD_REQUEST) ? FIELD_REQUEST : FIELD_TARGET]);
    if (query.length || !record_has(record, FIELD_QUERY))
        return query;
    query = record->texts[FIELD_QUERY];
    return query.length && *query.data == '?' ? field_query(query) : query;
}

[[gnu::noinline]]
static void read_request(const RecordReader *reader, const Record *record, Hit *hit, char **scratch)
{
    if (record_has(record, FIELD_REQUEST)) {
        field_request(record->texts[FIELD_REQUEST], &hit->method, &hit->path);
    } else {
        Span method = text_or(record, FIELD_METHOD, "GET"), target = record->texts[FIELD_TARGET];
        hit->method = field_is_method(method) ? method : span_of("");
        hit->path =
            hit->method.length && !is_absent(target) ? field_path(method, target) : span_of("");
    }
    hit->path = secret_cut_parameters(hit->path);
    if (G_UNLIKELY(reader->kept_names->len) && hit->path.length)
        hit->path = field_keep_query(hit->path, find_query(record), reader->kept_names, scratch);
}

static Span read_referrer(const Record *record, char **scratch)
{
    if (!record_has(record, FIELD_REFERRER))
        return span_of("");
    Span text = record->texts[FIELD_REFERRER], referrer;
    return G_LIKELY(ordinary_referrer(text, &referrer)) ? referrer
                                                        : secret_free_referrer(text, scratch);
}

static Span read_agent(const Record *record, char **scratch)
{
    if (!record_has(record, FIELD_AGENT))
        return span_of("");
    Span text = record->texts[FIELD_AGENT];
    if (G_LIKELY(text.length > 0 && *text.data >= 'A' && *text.data <= 'Z'))
        return text;
    text = secret_free_agent(text, scratch);
    return text.length > 0 ? text : span_of("-");
}

static bool refuse(RejectReason *reason, RejectReason why)
{
    *reason = why;
    return false;
}

[[gnu::flatten]]
bool record_read_rest(RecordReader *reader, const Record *record, Hit *hit, RejectReason *reason)
{
    if (!record_has(record, FIELD_CLIENT) && !record_has(record, FIELD_FORWARDED))
        return refuse(reason, REJECT_UNKNOWN_FORMAT);
    if (!record_has(record, FIELD_REQUEST) && !record_has(record, FIELD_TARGET))
        return refuse(reason, REJECT_BAD_REQUEST);
    if (!read_status(text_or(record, FIELD_STATUS, "-"), &hit->status))
        return refuse(reason, REJECT_BAD_STATUS);
    if (!read_bytes(text_or(record, FIELD_BYTES, "-"), &hit->bytes))
        return refuse(reason, REJECT_BAD_BYTES);

    char *scratch = reader->scratch;
    hit->client = read_client(reader, record);
    hit->host = read_host(reader, record);
    if (G_UNLIKELY(!record_has(record, FIELD_REQUEST) || reader->kept_names->len > 0 ||
                   !ordinary_request(record->texts[FIELD_REQUEST], &hit->method, &hit->path)))
        read_request(reader, record, hit, &scratch);
    hit->referrer = read_referrer(record, &scratch);
    hit->agent = read_agent(record, &scratch);
    return true;
}

bool record_finish(RecordReader *reader, const Record *record, Hit *hit, RejectReason *reason)
{
    return record_read_time(reader, record, &hit->time)
               ? record_read_rest(reader, record, hit, reason)
               : refuse(reason, REJECT_BAD_TIME);
}

static GArray *sort_names(char *const *names)
{
    GArray *sorted = g_array_new(false, false, sizeof(Span));
    for (; names && *names; names++) {
        guint place = 0;
        int order = 1;
        while (place < sorted->len &&
               (order = strcmp(*names, g_array_index(sorted, Span, place).data)) > 0)
            place++;
        Span name = span_of(*names);
        if (order != 0)
            g_array_insert_val(sorted, place, name);
    }
    return sorted;
}

RecordReader *record_reader_new(const ParseOptions *options, size_t line_limit)
{
    RecordReader *reader = g_new0(RecordReader, 1);
    reader->options = options;
    reader->default_host = span_of(options->host ? options->host : "");
    reader->kept_names = sort_names(options->keep_query);
    reader->logged_host = g_string_new(nullptr);
    /* Pages that are never used cost no memory. */
    reader->scratch = g_malloc(FIELD_GROWTH * line_limit + SCAN_WIDTH);
    return reader;
}

void record_reader_free(RecordReader *reader)
{
    if (!reader)
        return;
    g_array_unref(reader->kept_names);
    g_string_free(reader->logged_host, true);
    g_free(reader->scratch);
    g_free(reader);
}
