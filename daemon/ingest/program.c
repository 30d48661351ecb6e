#include "daemon/ingest/program.h"

#include <time.h>

#include "daemon/ingest/notation.h"
#include "daemon/ingest/scan.h"
#include "daemon/ingest/timestamp.h"

/* 2001-11-05 15:04:09 UTC, in which no part can pass for another. */
constexpr int SAMPLE_TIME = 1004972649;
#define SAMPLE_LOCAL "05/Nov/2001:15:04:09 +0000"
#define SAMPLE_ISO "2001-11-05T15:04:09+00:00"

/* The built-in formats need these, and no server's variable can have such a name. */
static const struct {
    const char *name;
    Shape shape;
    Field field;
} OWN_VARIABLES[] = {
    {":origin", SHAPE_ORIGIN, FIELD_CLIENT},
    {":site", SHAPE_SITE, FIELD_NONE},
    {":number", SHAPE_NUMBER, FIELD_NONE},
    {":cut_request", SHAPE_CUT_REQUEST, FIELD_REQUEST},
};

static const RejectReason REASONS[FIELD_COUNT] = {
    [FIELD_TIME] = REJECT_BAD_TIME,         [FIELD_DATE] = REJECT_BAD_TIME,
    [FIELD_REQUEST] = REJECT_BAD_REQUEST,   [FIELD_METHOD] = REJECT_BAD_REQUEST,
    [FIELD_TARGET] = REJECT_BAD_REQUEST,    [FIELD_QUERY] = REJECT_BAD_REQUEST,
    [FIELD_STATUS] = REJECT_BAD_STATUS,     [FIELD_BYTES] = REJECT_BAD_BYTES,
    [FIELD_REFERRER] = REJECT_BAD_REFERRER, [FIELD_AGENT] = REJECT_BAD_AGENT,
};

static const struct {
    Field field, alternative;
    const char *description;
} NEEDED[] = {
    {FIELD_CLIENT, FIELD_FORWARDED, "client address ($remote_addr or %h)"},
    {FIELD_TIME, FIELD_TIME, "full date and time ($time_local or %t)"},
    {FIELD_REQUEST, FIELD_TARGET, "request ($request or %r)"},
    {FIELD_STATUS, FIELD_STATUS, "status ($status or %>s)"},
};

static Piece *piece_at(const GPtrArray *pieces, guint index)
{
    return index < pieces->len ? pieces->pdata[index] : nullptr;
}

/* What the piece would be in a log, if it is a time. */
static void write_sample(const Piece *piece, char sample[TIMESTAMP_SIZE])
{
    time_t moment = SAMPLE_TIME;
    struct tm parts;
    gmtime_r(&moment, &parts);
    parts.tm_zone = "CET"; /* %Z is seldom one of the names that need no table */
    if (!piece->time_pattern)
        strcpy(sample, strcmp(piece->name, "time_local") == 0     ? SAMPLE_LOCAL
                       : strcmp(piece->name, "time_iso8601") == 0 ? SAMPLE_ISO
                                                                  : "");
    else if (piece->time_pattern->len >= TIMESTAMP_SIZE ||
             !strftime(sample, TIMESTAMP_SIZE, piece->time_pattern->str, &parts))
        *sample = '\0';
    g_strdelimit(sample, TIMESTAMP_FRACTION, '0');
}

static bool is_sample_time(const char *text)
{
    TimestampCache cache = {};
    int64_t time;
    return timestamp_parse(&cache, span_of(text), nullptr, &time) && time == SAMPLE_TIME;
}

/* Whether the piece is a whole time in a spelling that takes strptime to read. */
static bool needs_pattern(const Piece *piece)
{
    char sample[TIMESTAMP_SIZE + SCAN_WIDTH] = {}, respelt[TIMESTAMP_SIZE + SCAN_WIDTH] = {};
    write_sample(piece, sample);
    return piece->time_pattern && !is_sample_time(sample) &&
           timestamp_respell(piece->time_pattern->str, span_of(sample), respelt) &&
           is_sample_time(respelt);
}

static void settle_field(Piece *piece)
{
    for (size_t i = 0; i < G_N_ELEMENTS(OWN_VARIABLES); i++)
        if (strcmp(piece->name, OWN_VARIABLES[i].name) == 0)
            piece->variable.field = OWN_VARIABLES[i].field;
    char sample[TIMESTAMP_SIZE + SCAN_WIDTH] = {};
    write_sample(piece, sample);
    if (piece->time_pattern && !is_sample_time(sample) && !needs_pattern(piece))
        piece->variable.field = FIELD_NONE;
}

/* As in %U%q, $uri$is_args$args and %{sec}t%{msec_frac}t. */
static bool swallows(const Piece *piece, const Piece *next)
{
    Field field = piece->variable.field, next_field = next->variable.field;
    if (field == FIELD_TARGET)
        return next_field == FIELD_QUERY || strcmp(next->name, "is_args") == 0;
    return next_field == FIELD_NONE && (field == FIELD_NONE || next->time_pattern);
}

static void join_neighbours(GPtrArray *pieces)
{
    for (guint i = pieces->len - 1; i > 1; i--) {
        Piece *piece = piece_at(pieces, i - 1), *next = piece_at(pieces, i);
        if (strcmp(piece->name, "is_args") == 0 && next->variable.field == FIELD_QUERY)
            piece->variable = next->variable;
        else if (piece->after->len || !swallows(piece, next))
            continue;
        g_string_append(piece->after, next->after->str);
        g_ptr_array_remove_index(pieces, i);
    }
}

static void choose_best(const GPtrArray *pieces, const Piece *best[FIELD_COUNT])
{
    for (guint i = 1; i < pieces->len; i++) {
        const Piece *piece = piece_at(pieces, i), **rival = &best[piece->variable.field];
        if (!*rival || piece->variable.rank < (*rival)->variable.rank)
            *rival = piece;
    }
}

static bool check_fields(const Piece *const best[FIELD_COUNT], bool needs_status, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(NEEDED); i++) {
        if (best[NEEDED[i].field] || best[NEEDED[i].alternative] ||
            (NEEDED[i].field == FIELD_STATUS && !needs_status))
            continue;
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "the format has no %s",
                    NEEDED[i].description);
        return false;
    }
    return true;
}

static bool is_quoted(const Piece *before, const Piece *piece, const Piece *next)
{
    return g_str_has_suffix(before->after->str, "\"") && *piece->after->str == '"' &&
           (piece->after->len > 1 || !next);
}

static Shape shape_of(const Piece *before, const Piece *piece, const Piece *next)
{
    for (size_t i = 0; i < G_N_ELEMENTS(OWN_VARIABLES); i++)
        if (strcmp(piece->name, OWN_VARIABLES[i].name) == 0)
            return OWN_VARIABLES[i].shape;
    Field field = piece->variable.field, next_field = next ? next->variable.field : FIELD_NONE;
    const char *after = piece->after->str;
    if (needs_pattern(piece))
        return SHAPE_TIME_PATTERN;
    if (is_quoted(before, piece, next))
        return field == FIELD_REQUEST && next_field == FIELD_STATUS && strcmp(after, "\" ") == 0
                   ? SHAPE_REQUEST
                   : SHAPE_QUOTED;
    if (!*after && next_field == FIELD_TARGET && (field == FIELD_HOST || field == FIELD_NONE))
        return SHAPE_BEFORE_PATH;
    if (field == FIELD_CLIENT && strcmp(after, ":") == 0 && next && next_field == FIELD_NONE)
        return SHAPE_ENDPOINT;
    if (field == FIELD_CLIENT || field == FIELD_FORWARDED ||
        g_str_has_prefix(piece->name, "upstream_"))
        return SHAPE_LIST;
    if (field == FIELD_STATUS || field == FIELD_BYTES)
        return field == FIELD_STATUS ? SHAPE_STATUS : SHAPE_NUMBER;
    if (!*after && (field == FIELD_AGENT || field == FIELD_REQUEST || field == FIELD_TIME))
        return field == FIELD_TIME ? SHAPE_PLAIN : SHAPE_REST;
    return field == FIELD_REQUEST && *after == ' ' ? SHAPE_BARE_REQUEST : SHAPE_PLAIN;
}

static bool check_apart(const Piece *piece, const Piece *next, Shape shape, GError **error)
{
    const char *problem = nullptr;
    if (strchr(piece->after->str, '\n'))
        problem = "a line break follows %s, and an entry must be one line";
    else if (next && !piece->after->len && shape != SHAPE_BEFORE_PATH && shape != SHAPE_NOTHING)
        problem = "nothing parts %s from the variable after it";
    else if (next && shape == SHAPE_PLAIN && piece->variable.field == FIELD_AGENT &&
             strcmp(piece->after->str, " ") == 0)
        problem = "%s holds blanks, so it must be quoted or come last";
    if (problem)
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, problem, piece->name);
    return !problem;
}

static Literal take_literal(const char **text)
{
    char bytes[sizeof(uint64_t)] = {}, mask[sizeof(uint64_t)] = {};
    size_t length = strnlen(*text, sizeof bytes);
    memcpy(bytes, *text, length);
    memset(mask, 0xff, length);
    *text += length;
    return (Literal){scan_word(bytes), scan_word(mask), length, false};
}

static unsigned count_inner_literals(const Piece *piece)
{
    char sample[TIMESTAMP_SIZE];
    write_sample(piece, sample);
    const char *literal = piece->after->len ? piece->after->str : " ";
    unsigned count = 0;
    for (const char *at = sample; (at = strstr(at, literal)); at++)
        count++;
    return count;
}

static void add_steps(GArray *steps, const Piece *piece, Shape shape, Field field, bool is_last)
{
    const char *text = piece->after->str;
    if (shape == SHAPE_NOTHING && !*text)
        return;
    text +=
        *text && (shape == SHAPE_QUOTED || shape == SHAPE_REQUEST || shape == SHAPE_CUT_REQUEST);
    Step step = {shape, field, take_literal(&text), count_inner_literals(piece),
                 .reason = REASONS[piece->variable.field]};
    step.after.is_end = is_last && step.after.length == 0;
    if (shape == SHAPE_TIME_PATTERN)
        step.time_pattern = g_strdup(piece->time_pattern->str);
    g_array_append_val(steps, step);
    while (*text) {
        Step rest = {SHAPE_NOTHING, FIELD_NONE, take_literal(&text), .reason = step.reason};
        g_array_append_val(steps, rest);
    }
}

static bool is_word(const Step *step)
{
    return (step->shape == SHAPE_PLAIN || step->shape == SHAPE_COLUMN) && step->after.length == 1 &&
           !step->inner_literals && !step->completes_time;
}

/* Notes in each step what depends on those after it. The last is never among a run of words. */
static void link_steps(GArray *steps)
{
    bool time_follows = false;
    RejectReason next_reason = REJECT_UNKNOWN_FORMAT;
    for (guint i = steps->len; i-- > 0;) {
        Step *step = &g_array_index(steps, Step, i);
        step->completes_time =
            !time_follows && (step->field == FIELD_TIME || step->field == FIELD_DATE);
        time_follows |= step->completes_time;
        if (i + 1 < steps->len && is_word(step))
            step->words = 1 + (step[1].after.word == step->after.word ? step[1].words : 0);
        step->next_reason = next_reason;
        next_reason = step->reason;
    }
}

static void clear_step(void *step)
{
    g_free(((Step *)step)->time_pattern);
}

GArray *program_compile(GPtrArray *pieces, char separator, bool needs_status, GError **error)
{
    for (guint i = 1; i < pieces->len; i++)
        settle_field(piece_at(pieces, i));
    join_neighbours(pieces);
    const Piece *best[FIELD_COUNT] = {};
    choose_best(pieces, best);
    if (!check_fields(best, needs_status, error))
        return nullptr;

    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(Step));
    g_array_set_clear_func(steps, clear_step);
    for (guint i = 0; i < pieces->len; i++) {
        const Piece *piece = piece_at(pieces, i), *next = piece_at(pieces, i + 1);
        Shape shape = i == 0      ? SHAPE_NOTHING
                      : separator ? SHAPE_COLUMN
                                  : shape_of(piece_at(pieces, i - 1), piece, next);
        if (!check_apart(piece, next, shape, error))
            return nullptr;
        Field field = piece->variable.field;
        add_steps(steps, piece, shape, best[field] == piece ? field : FIELD_NONE, !next);
    }
    link_steps(steps);
    return g_steal_pointer(&steps);
}

bool program_same_step(const Step *a, const Step *b)
{
    return a->shape == b->shape && a->field == b->field && a->after.word == b->after.word &&
           a->inner_literals == b->inner_literals;
}

size_t program_shared_steps(const GArray *a, const GArray *b)
{
    size_t count = 0;
    while (count + 1 < MIN(a->len, b->len) &&
           program_same_step(&g_array_index(a, Step, count), &g_array_index(b, Step, count)))
        count++;
    return count;
}
