#include "daemon/ingest/json_line.h"

#include "daemon/ingest/field.h"
#include "daemon/ingest/json.h"
#include "daemon/ingest/json_keys.h"
#include "daemon/ingest/message.h"
#include "daemon/ingest/outline.h"
#include "daemon/ingest/record.h"

/* Added to the rank of a key whose value says nothing. */
constexpr int EMPTY_RANK = 1000;

struct JsonLineReader {
    JsonKeys *keys;
    RecordReader *records;
    char *scratch;
};

/* What was found in the line so far. Each read_ function takes the start of a value and returns
 * its end, or nullptr when it is malformed. */
typedef struct {
    JsonKeys *keys;
    const char *end;
    Record record;
    unsigned ranks[FIELD_COUNT];
    const char *format;
    bool has_level;
    Span message, logger; /* with nullptr data when there is none */
} Line;

JsonLineReader *json_line_reader_new(const ParseOptions *options, size_t line_limit)
{
    JsonLineReader *reader = g_new(JsonLineReader, 1);
    reader->keys = json_keys_new();
    reader->records = record_reader_new(options, line_limit);
    reader->scratch = g_malloc(FIELD_GROWTH * line_limit + SCAN_WIDTH);
    return reader;
}

void json_line_reader_free(JsonLineReader *reader)
{
    json_keys_free(reader->keys);
    record_reader_free(reader->records);
    g_free(reader->scratch);
    g_free(reader);
}

static inline const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && (unsigned char)*at <= ' ')
        at++;
    return at;
}

static inline void keep(Line *line, const JsonKey *key, Span value)
{
    Field field = key->variable.field;
    if (field == FIELD_NONE) {
        if (key->is_message)
            line->message = value;
        if (key->is_logger)
            line->logger = value;
        line->has_level |= key->is_level;
        return;
    }
    bool is_empty = value.length == 0 || (value.length == 1 && *value.data == '-');
    unsigned rank = key->variable.rank + (is_empty ? EMPTY_RANK : 0);
    /* Of repeated forwarding headers, the last is the one that the nearest proxy wrote. */
    if (!record_has(&line->record, field) || rank < line->ranks[field] ||
        (rank == line->ranks[field] && field == FIELD_FORWARDED)) {
        record_set(&line->record, field, value);
        line->ranks[field] = rank;
    }
}

static inline const char *read_string(Line *line, const JsonKey *key, const char *quote)
{
    const char *stop = json_find_quote(quote + 1, line->end);
    if (stop == line->end)
        return nullptr;
    keep(line, key, (Span){quote + 1, stop - (quote + 1)});
    return stop + 1;
}

/* nginx fills in an unquoted variable as it is: also nothing, a dash, or "0.01, 0.02". */
static inline const char *read_bare(Line *line, const JsonKey *key, const char *start)
{
    const char *after = scan_near(start, line->end, '"', '}', '{'), *stop = after;
    if (after == line->end || *after == '{')
        return nullptr;
    while (stop > start && (unsigned char)stop[-1] <= ' ')
        stop--;
    if (*after == '"' && (stop == start || *--stop != ','))
        return nullptr;
    while (stop > start && stop[-1] == ' ')
        stop--;
    Span value = {start, stop - start};
    keep(line, key, value.length == 4 && memcmp(start, "null", 4) == 0 ? (Span){start, 0} : value);
    return stop;
}

/* Headers come as arrays of strings. */
static inline const char *read_array(Line *line, const JsonKey *key, const char *at, int depth)
{
    do {
        at = skip_blanks(at + 1, line->end);
        if (at == line->end || *at != '"')
            break;
        at = read_string(line, key, at);
        if (!at || at == line->end)
            return nullptr;
    } while (*at == ',');
    return at < line->end && *at == ']' ? at + 1 : json_skip_nested(at, line->end, depth + 1);
}

static const char *read_object(Line *line, JsonKey *owner, const char *at, int depth);

static inline const char *read_value(Line *line, JsonKey *key, const char *at, int depth)
{
    if (G_UNLIKELY(key->format))
        line->format = key->format;
    at = skip_blanks(at, line->end);
    if (at == line->end)
        return nullptr;
    if (*at == '"')
        return read_string(line, key, at);
    if (*at == '[')
        return read_array(line, key, at, depth);
    if (*at != '{')
        return read_bare(line, key, at);
    return key->path.length ? read_object(line, key, at, depth + 1)
                            : json_skip_nested(at + 1, line->end, depth + 1);
}

static inline bool is_right(const JsonGuess *guess, Span path, const char *at, const char *end)
{
    return guess->key && json_common_start(guess->lead, at) >= guess->length &&
           guess->length <= (size_t)(end - at) && json_same_path(guess->parent, path);
}

/* Moves *at past the next key's colon, and makes that the guess. Where no key follows, it returns
 * nullptr, and *at is the end of the object, or nullptr when that is malformed. */
static JsonKey *read_key(Line *line, Span path, char opener, const char **at, JsonGuess *guess)
{
    const char *lead = *at, *end = line->end, *next = skip_blanks(lead, end);
    bool is_opened = next < end && *next == opener;
    next = skip_blanks(next + is_opened, end);
    *at = next < end && *next == '}' ? next + 1 : nullptr;
    if (!is_opened || next == end || *next != '"')
        return nullptr;
    const char *quote = json_find_quote(next + 1, end), *colon = skip_blanks(quote + 1, end);
    if (colon >= end || *colon != ':')
        return nullptr;

    JsonKey *key = json_keys_find(line->keys, path, (Span){next + 1, quote - (next + 1)});
    *at = colon + 1;
    *guess = (JsonGuess){.length = *at - lead, .parent = path, .key = key};
    memcpy(guess->lead, lead, sizeof guess->lead);
    return key;
}

/* It recurses no deeper than the longest known key path. */
static const char *read_object(Line *line, JsonKey *owner, const char *at, int depth)
{
    Span path = owner->path;
    JsonGuess *guess = &owner->inside;
    for (char opener = '{'; at; opener = ',') {
        JsonKey *key = guess->key;
        if (G_LIKELY(is_right(guess, path, at, line->end)))
            at += guess->length;
        else if (!(key = read_key(line, path, opener, &at, guess)))
            break;
        at = read_value(line, key, at, depth);
        guess = &key->next;
    }
    return at;
}

/* Caddy's HTTP modules attach the request and a status to their errors and traces. */
static bool is_caddy_message(Span logger)
{
    const char *end = logger.data + logger.length;
    return outline_skip(logger.data, end, "http.") &&
           !outline_contains(logger.data, end, ".access");
}

static bool is_message(const Line *line)
{
    const Record *record = &line->record;
    bool has_request = record_has(record, FIELD_REQUEST) || record_has(record, FIELD_TARGET);
    if (line->logger.data && is_caddy_message(line->logger))
        return true;
    if (has_request && record_has(record, FIELD_STATUS))
        return false;
    if (line->message.data)
        return message_is_marked(line->message) || !message_tells_of_request(line->message);
    return line->has_level && !has_request;
}

static void forget_if_empty(Line *line, Field field, Field replacement)
{
    if (record_has(&line->record, field) && line->ranks[field] >= EMPTY_RANK &&
        record_has(&line->record, replacement))
        line->record.present &= ~(1u << field);
}

static void complete(Line *line)
{
    Record *record = &line->record;
    forget_if_empty(line, FIELD_CLIENT, FIELD_FORWARDED);
    forget_if_empty(line, FIELD_REQUEST, FIELD_TARGET);
    if (record_has(record, FIELD_REQUEST) && *record->texts[FIELD_REQUEST].data == '/') {
        record_set(record, FIELD_TARGET, record->texts[FIELD_REQUEST]);
        record->present &= ~(1u << FIELD_REQUEST);
    }
    /* Caddy logs every header, so the client sent none; and its clock is UTC unless told. */
    record->is_utc = strcmp(line->format, JSON_CADDY) == 0;
    if (record->is_utc && !record_has(record, FIELD_AGENT))
        record_set(record, FIELD_AGENT, (Span){line->end, 0});
}

static void unescape(Record *record, char *scratch)
{
    for (Field field = FIELD_NONE + 1; field < FIELD_COUNT; field++)
        if (record_has(record, field))
            record->texts[field] = json_unescape(record->texts[field], &scratch);
}

static bool make_hit(JsonLineReader *reader, Line *line, bool plain, Entry *entry)
{
    Record *record = &line->record;
    if (!record_has(record, FIELD_STATUS)) {
        bool has_request = record_has(record, FIELD_REQUEST) || record_has(record, FIELD_TARGET);
        entry->reason = has_request ? REJECT_BAD_STATUS : REJECT_UNKNOWN_FORMAT;
        return false;
    }
    if (!plain)
        unescape(record, reader->scratch);
    complete(line);
    entry->format = line->format;
    return record_finish(reader->records, record, &entry->hit, &entry->reason);
}

void json_line_read(JsonLineReader *reader, Span text, bool plain, Entry *entry)
{
    Line line = {.keys = reader->keys, .end = text.data + text.length, .format = "json"};
    const char *stop = read_object(&line, json_keys_root(reader->keys), text.data, 1);
    /* Some formats end each object with a comma, as in an array. */
    if (!stop || stop + (stop < line.end && *stop == ',') != line.end) {
        entry->kind = ENTRY_REJECTED;
        entry->reason = REJECT_BAD_JSON;
    } else if (is_message(&line)) {
        entry->kind = ENTRY_SKIPPED;
    } else {
        entry->kind = make_hit(reader, &line, plain, entry) ? ENTRY_HIT : ENTRY_REJECTED;
    }
}
