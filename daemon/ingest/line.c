#include "daemon/ingest/line.h"

#include "daemon/ingest/field.h"
#include "daemon/ingest/origin.h"
#include "daemon/ingest/shape.h"
#include "daemon/ingest/timestamp.h"

/* HAProxy cuts a line at 1024 bytes, of which a syslog header takes some. */
constexpr int CUT_LINE_LENGTH = 900;

/* The program of the combined format, as constants: its loop is unrolled and folded. */
static const Step USUAL_STEPS[] = {
    {SHAPE_ORIGIN, FIELD_CLIENT, .after = {' ' | '[' << 8, 0xffff, 2, false}},
    {SHAPE_PLAIN, FIELD_TIME, .after = {']' | ' ' << 8 | '"' << 16, 0xffffff, 3, false},
     .completes_time = true},
    {SHAPE_REQUEST, FIELD_REQUEST, .after = {' ', 0xff, 1, false}},
    {SHAPE_STATUS, FIELD_STATUS, .after = {' ', 0xff, 1, false}},
    {SHAPE_NUMBER, FIELD_BYTES, .after = {' ' | '"' << 8, 0xffff, 2, false}},
    {SHAPE_QUOTED, FIELD_REFERRER, .after = {' ' | '"' << 8, 0xffff, 2, false}},
    {SHAPE_QUOTED, FIELD_AGENT, .after = {.is_end = true}},
};

/* How things stood before one of the USUAL_STEPS, so that a later format can go on from there. */
typedef struct {
    const char *at;
    unsigned present;
} Checkpoint;

struct LineParser {
    GPtrArray *formats;
    const Format *usual; /* the first format, if it has the USUAL_STEPS */
    RecordReader *reader;
    Record record;
    Checkpoint checkpoints[G_N_ELEMENTS(USUAL_STEPS)];
    char stamp[TIMESTAMP_SIZE + SCAN_WIDTH];
    char *scratch; /* for the fields that cannot be borrowed from the line */
};

typedef struct {
    const char *start;
    const char *end;
    bool plain;
} Line;

typedef struct {
    size_t step;
    const char *at;
    RejectReason reason;
} Failure;

static const char *read_origin(Record *record, const Line *line, const char *start, Span *text)
{
    const char *stop = scan_near(start, line->end, ' ', '\0', '\0');
    if (G_LIKELY(line->end - stop > 6 && memcmp(stop, " - - [", 6) == 0 &&
                 scan_is_digit(stop[6]))) {
        *text = (Span){start, stop - start};
        return stop + 4;
    }
    stop = start < line->end ? origin_read(start, line->end, record) : nullptr;
    *text = record->texts[FIELD_CLIENT];
    return stop;
}

static const char *read_site(Record *record, const Line *line, const char *start)
{
    const char *stop = scan_near(start, line->end, ' ', '"', '"');
    if (origin_is_site((Span){start, stop - start}))
        record_set(record, FIELD_HOST, (Span){start, stop - start});
    return stop;
}

static const char *read_time_pattern(LineParser *parser, const Line *line, const char *start,
                                     const Step *step, Span *text)
{
    size_t length =
        timestamp_respell(step->time_pattern, (Span){start, line->end - start}, parser->stamp);
    *text = (Span){parser->stamp, length ? strlen(parser->stamp) : 0};
    return length ? start + length : nullptr;
}

/* Returns the end of the field. *text is left alone if it is just what lies before that. */
static const char *read_field(LineParser *parser, const Format *format, const Line *line,
                              const char *start, const Step *step, Span *text)
{
    const char *end = line->end, *stop;
    bool has_escapes = !line->plain && format->has_escapes;
    switch (step->shape) {
    case SHAPE_NOTHING:
        return start;
    case SHAPE_PLAIN:
        return shape_repeated(start, end, step);
    case SHAPE_LIST:
        return shape_list(start, end, &step->after);
    case SHAPE_COLUMN:
        return shape_column(start, end, format->separator, text);
    case SHAPE_QUOTED:
        return shape_quoted(start, end, has_escapes, &step->after, text);
    case SHAPE_REST:
        return end;
    case SHAPE_ENDPOINT:
        return shape_endpoint(start, end);
    case SHAPE_BEFORE_PATH:
        return scan_near(start, end, '/', ' ', '"');
    case SHAPE_STATUS:
        return shape_status(start, end);
    case SHAPE_NUMBER:
        return shape_number(start, end);
    case SHAPE_TIME_PATTERN:
        return read_time_pattern(parser, line, start, step, text);
    case SHAPE_REQUEST:
        return shape_request(start, end, has_escapes, text);
    case SHAPE_BARE_REQUEST:
        return shape_bare_request(start, end, &step->after);
    case SHAPE_CUT_REQUEST:
        stop = shape_quoted(start, end, false, &step->after, text);
        return stop || end - line->start < CUT_LINE_LENGTH ? stop : end;
    case SHAPE_ORIGIN:
        return read_origin(&parser->record, line, start, text);
    case SHAPE_SITE:
        return read_site(&parser->record, line, start);
    }
    g_assert_not_reached();
}

static bool read_extras(Record *record, const Format *format, const char *at, const char *end)
{
    if (G_LIKELY(at == end))
        return true;
    if (format->extras == EXTRAS_FORWARDED && end - at > 2 && at[1] == '"' &&
        !record_has(record, FIELD_FORWARDED))
        record_set(record, FIELD_FORWARDED,
                   (Span){at + 2, scan_near(at + 2, end, '"', '"', '"') - (at + 2)});
    return format->extras == EXTRAS_UNQUOTED ? scan_byte(at, end, '"') == end
                                             : format->extras != EXTRAS_NONE;
}

/* Reads one field and its literal, and returns where the next begins, or nullptr. */
static const char *run_step(LineParser *parser, const Format *format, const Line *line,
                            const char *at, const Step *step, size_t index, Hit *hit,
                            Failure *failure)
{
    Span text = {nullptr, 0};
    const char *stop = read_field(parser, format, line, at, step, &text);
    if (G_LIKELY(stop))
        record_set(&parser->record, step->field, text.data ? text : (Span){at, stop - at});
    bool is_whole = stop && (!step->completes_time ||
                             record_read_time(parser->reader, &parser->record, &hit->time));
    if (G_LIKELY(is_whole && is_field_end(stop, line->end, &step->after)))
        return stop + step->after.length;
    /* When only the rest of the literal is wrong, the next field is at fault. */
    is_whole = is_whole && (stop == line->end || *stop == (char)step->after.word);
    const Step *own = &g_array_index(format->steps, Step, index);
    *failure = (Failure){index, is_whole ? stop : at, is_whole ? own->next_reason : own->reason};
    return nullptr;
}

/* A shortcut through a run of words, whose ends one scan finds. It returns how many it has read,
 * and leaves a quoted or an unfinished one to run_step. */
static size_t run_words(Record *record, const Line *line, const char **at, const Step *steps)
{
    char separator = (char)steps->after.word;
    const char *start = *at, *block = start, *end = line->end;
    uint64_t ends = scan_wide(block, separator, separator, separator);
    size_t done = 0;
    for (; done < steps->words && *start != '"'; done++, ends &= ends - 1) {
        while (!ends && (block += SCAN_WIDTH) < end)
            ends = scan_wide(block, separator, separator, separator);
        const char *stop = ends ? block + __builtin_ctzll(ends) : end;
        if (G_UNLIKELY(stop >= end))
            break;
        if (steps[done].field != FIELD_NONE)
            record_set(record, steps[done].field, (Span){start, stop - start});
        start = stop + 1;
    }
    *at = start;
    return done;
}

/* Fills the record and the hit's time, from the checkpoint of the step `first` on. */
static bool run_program(LineParser *parser, const Format *format, const Line *line, size_t first,
                        Hit *hit, Failure *failure)
{
    Record *record = &parser->record;
    const char *at = parser->checkpoints[first].at;
    record->present = parser->checkpoints[first].present;
    record->is_utc = format->is_utc;
    const Step *steps = (const Step *)format->steps->data;
    size_t count = format->steps->len;
    size_t i = first;
    if (G_LIKELY(format == parser->usual)) {
#pragma GCC unroll 8
        for (i = 0; i < G_N_ELEMENTS(USUAL_STEPS); i++) {
            parser->checkpoints[i] = (Checkpoint){at, record->present};
            if (!(at = run_step(parser, format, line, at, &USUAL_STEPS[i], i, hit, failure)))
                return false;
        }
    }
    for (; i < count; i++) {
        if (steps[i].words)
            i += run_words(record, line, &at, &steps[i]);
        if (!(at = run_step(parser, format, line, at, &steps[i], i, hit, failure)))
            return false;
    }
    *failure = (Failure){count - 1, at, REJECT_EXTRA_FIELDS};
    return read_extras(record, format, at, line->end);
}

static void decode_fields(LineParser *parser, const Format *format, const Line *line)
{
    Record *record = &parser->record;
    char *scratch = parser->scratch;
    for (Field field = FIELD_NONE + 1; !line->plain && field < FIELD_COUNT; field++)
        if (record_has(record, field) && field != FIELD_TIME)
            record->texts[field] = (format->has_escapes ? field_unescape : field_without_nuls)(
                record->texts[field], &scratch);
    if (format->separator && record_has(record, FIELD_AGENT))
        record->texts[FIELD_AGENT] =
            field_decode_agent(record->texts[FIELD_AGENT], format->separator == ' ', &scratch);
}

static const Format *finish(LineParser *parser, const Format *format, const Line *line, Hit *hit,
                            RejectReason *reason)
{
    if (G_UNLIKELY(!line->plain || format->separator))
        decode_fields(parser, format, line);
    parser->record.host_in_url = format->host_in_url;
    if (!record_read_rest(parser->reader, &parser->record, hit, reason))
        return nullptr;
    return record_has(&parser->record, FIELD_HOST) && format->with_host ? format->with_host
                                                                        : format;
}

/* Flattened, so that the state of the line stays in registers. */
[[gnu::flatten]]
static const Format *parse(LineParser *parser, const Format *const *formats, size_t count,
                           Line line, Hit *hit, RejectReason *reason)
{
    parser->checkpoints[0] = (Checkpoint){line.start, 0};
    Failure failure = {}, furthest = {0, line.start, REJECT_UNKNOWN_FORMAT};
    for (size_t i = 0; i < count; i++) {
        const Format *format = formats[i];
        if (failure.step < format->shared_steps)
            continue;
        size_t first = parser->usual ? format->opening_steps : 0;
        if (G_LIKELY(run_program(parser, format, &line, first, hit, &failure)))
            return finish(parser, format, &line, hit, reason);
        if (i == 0 || (failure.step >= format->telling_step && failure.at > furthest.at))
            furthest = failure;
    }
    *reason = furthest.reason;
    return nullptr;
}

const Format *line_parse(LineParser *parser, Span text, bool plain, Hit *hit, RejectReason *reason)
{
    return parse(parser, (const Format *const *)parser->formats->pdata, parser->formats->len,
                 (Line){text.data, text.data + text.length, plain}, hit, reason);
}

bool line_parse_as(LineParser *parser, const Format *format, Span text, bool plain, Hit *hit,
                   RejectReason *reason)
{
    return parse(parser, &format, 1, (Line){text.data, text.data + text.length, plain}, hit,
                 reason);
}

static bool is_usual(const Format *format)
{
    if (format->steps->len != G_N_ELEMENTS(USUAL_STEPS))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(USUAL_STEPS); i++)
        if (!program_same_step(&g_array_index(format->steps, Step, i), &USUAL_STEPS[i]))
            return false;
    return true;
}

LineParser *line_parser_new(const ParseOptions *options, size_t line_limit)
{
    LineParser *parser = g_new0(LineParser, 1);
    parser->formats = format_compile(options->format);
    parser->usual = is_usual(parser->formats->pdata[0]) ? parser->formats->pdata[0] : nullptr;
    parser->reader = record_reader_new(options, line_limit);
    /* An agent may be copied twice. Pages that are never used cost no memory. */
    parser->scratch = g_malloc(2 * FIELD_GROWTH * line_limit + SCAN_WIDTH);
    return parser;
}

void line_parser_free(LineParser *parser)
{
    if (!parser)
        return;
    g_ptr_array_unref(parser->formats);
    record_reader_free(parser->reader);
    g_free(parser->scratch);
    g_free(parser);
}
