#include "api/arguments.h"

#include "api/period.h"
#include "api/route.h"
#include "daemon/history/pages.h"
#include "daemon/history/sections.h"
#include "store/alerts.h"
#include "store/events.h"
#include "store/runs.h"

/* Bounds the work that one request for a sequence can ask for. */
#define MAX_REPEATS 100
#define MAX_SOURCE_LENGTH 253
#define PERIOD_SPELLINGS                                                                           \
    "a date such as 2026-01-31, an RFC 3339 time, or epoch seconds or milliseconds"

struct ArgumentReader {
    Arguments *arguments;
    const Column *columns;
    const HistoryOptions *history;
};

static bool parse_count(const char *text, size_t least, size_t most, size_t *count)
{
    guint64 number;
    if (!g_ascii_string_to_unsigned(text, 10, least, most, &number, nullptr))
        return false;
    *count = number;
    return true;
}

static bool read_limit(ArgumentReader *reader, const char *text)
{
    return parse_count(text, 1, LIST_MAX_LIMIT, &reader->arguments->list.limit);
}

static bool read_cursor(ArgumentReader *reader, const char *text)
{
    return parse_count(text, 0, INT32_MAX, &reader->arguments->list.offset);
}

static bool read_format(ArgumentReader *reader, const char *text)
{
    reader->arguments->list.csv = g_ascii_strcasecmp(text, "csv") == 0;
    return reader->arguments->list.csv || g_ascii_strcasecmp(text, "json") == 0;
}

static bool read_sort(ArgumentReader *reader, const char *text)
{
    ListOptions *list = &reader->arguments->list;
    list->descending = *text == '-';
    const char *name = strchr("-+ ", *text) ? text + 1 : text;
    for (const Column *column = reader->columns; column->name; column++)
        if (g_str_equal(column->name, name) && !column_holds_json(column))
            list->sort = column;
    return list->sort != nullptr;
}

static bool read_from(ArgumentReader *reader, const char *text)
{
    TimeRange period;
    if (!period_parse(reader->history->calendar, text, &period))
        return false;
    reader->arguments->range.first = period.first;
    reader->arguments->first_day = calendar_day_of(reader->history->calendar, period.first);
    return true;
}

static bool read_to(ArgumentReader *reader, const char *text)
{
    TimeRange period;
    if (!period_parse(reader->history->calendar, text, &period))
        return false;
    reader->arguments->range.last = period.last;
    reader->arguments->last_day = calendar_day_of(reader->history->calendar, period.last);
    return true;
}

/* Pages spell a space as %20, so a match never spans two pages of a path. */
static bool read_q(ArgumentReader *reader, const char *text)
{
    GString *spelled = g_string_new(text);
    g_string_replace(spelled, " ", "%20", 0);
    reader->arguments->contains = g_string_free(spelled, false);
    return g_utf8_validate(text, -1, nullptr);
}

static bool read_page(ArgumentReader *reader, const char *text)
{
    const Section *section = sections_find(reader->history, text);
    char *name = section ? g_strdup(section->name) : page_from_user(text);
    g_ptr_array_add(reader->arguments->page_names, name);
    g_ptr_array_add(reader->arguments->pages, g_strdup(section ? section->pages : name));
    return true;
}

static bool read_parent(ArgumentReader *reader, const char *text)
{
    reader->arguments->has_parent = true;
    return !*text || path_id_parse(text, &reader->arguments->parent);
}

bool arguments_parse_run(const char *text, int64_t *run)
{
    *run = RUN_LATEST;
    return g_str_equal(text, "latest") ||
           g_ascii_string_to_signed(text, 10, 1, INT64_MAX, run, nullptr);
}

static bool read_run(ArgumentReader *reader, const char *text)
{
    return arguments_parse_run(text, &reader->arguments->run);
}

static bool read_kind_among(ArgumentReader *reader, const char *text, const char *const *names)
{
    for (unsigned kind = 0; names[kind]; kind++) {
        if (g_ascii_strcasecmp(text, names[kind]) == 0) {
            reader->arguments->kinds |= 1U << kind;
            return true;
        }
    }
    return false;
}

static bool read_kind(ArgumentReader *reader, const char *text)
{
    return read_kind_among(reader, text, event_kind_names);
}

static bool read_alert_kind(ArgumentReader *reader, const char *text)
{
    return read_kind_among(reader, text, alert_kind_names);
}

static bool read_cluster(ArgumentReader *reader, const char *text)
{
    return path_id_parse(text, &reader->arguments->cluster) && reader->arguments->cluster;
}

static bool read_of(ArgumentReader *reader, const char *text)
{
    static const char *const names[] = {
        [OF_CLUSTERS] = "clusters", [OF_SECTIONS] = "sections", [OF_PATHS] = "paths"};
    for (CurveOwner owner = 0; owner < G_N_ELEMENTS(names); owner++) {
        if (g_ascii_strcasecmp(text, names[owner]) == 0) {
            reader->arguments->of = owner;
            return true;
        }
    }
    return false;
}

static bool read_path(ArgumentReader *reader, const char *text)
{
    PathId id;
    if (!path_id_parse(text, &id))
        return false;
    g_array_append_val(reader->arguments->paths, id);
    return true;
}

static bool read_step(ArgumentReader *reader, const char *text)
{
    reader->arguments->daily = g_ascii_strcasecmp(text, "day") == 0;
    return reader->arguments->daily || g_ascii_strcasecmp(text, "hour") == 0;
}

/* Without a slash, it cannot be taken for the path of a log. */
static bool read_source(ArgumentReader *reader, const char *text)
{
    size_t length = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".-_:@");
    reader->arguments->source = g_strdup(text);
    return g_ascii_isalnum(*text) && !text[length] && length <= MAX_SOURCE_LENGTH;
}

static const Parameter list_parameters[] = {
    {"limit", "The most rows to give.", "a whole number from 1 to " G_STRINGIFY(LIST_MAX_LIMIT),
     .maximum = LIST_MAX_LIMIT, .read = read_limit},
    {"cursor", "Where to go on from.", "the \"next\" of an earlier answer", .read = read_cursor},
    {"sort", "The column to order by.",
     "the name of a column of numbers, text or days, with \"-\" before it for largest first",
     .names_column = true, .read = read_sort},
    {"format", "How to write the rows.", "json or csv",
     .values = (const char *const[]){"json", "csv", nullptr}, .read = read_format},
};

const Parameter parameter_from = {"from", "The start of the range.", PERIOD_SPELLINGS,
                                  .read = read_from};
const Parameter parameter_to = {"to", "The end of the range, included.", PERIOD_SPELLINGS,
                                .read = read_to};
const Parameter parameter_q = {"q", "Text that a page must contain.", "UTF-8 text", .read = read_q};
const Parameter parameter_page = {
    .name = "page",
    .description = "A page of the sequence, in order; * stands for any text.",
    .expected = "a page such as /docs/ or a glob such as /docs/*",
    .required = true,
    .repeats = true,
    .read = read_page,
};
const Parameter parameter_pages = {
    .name = "page",
    .description = "Pages to tell of; * stands for any text.",
    .expected = "a page such as /docs/, a glob such as /docs/* or a section's name",
    .repeats = true,
    .read = read_page,
};
const Parameter parameter_scope = {
    "page", "The page to tell of; * stands for any text.",
    "a page such as /docs/, a glob such as /docs/* or a section's name", .read = read_page};
const Parameter parameter_parent = {
    .name = "parent",
    .description = "The path whose children to give.",
    .expected = "a path's id, or empty for the one-page paths",
    .may_be_empty = true,
    .read = read_parent,
};
const Parameter parameter_of = {
    "of", "Whose curves to give.", "clusters, sections or paths",
    .values = (const char *const[]){"clusters", "sections", "paths", nullptr}, .read = read_of};
const Parameter parameter_path = {
    .name = "path",
    .description = "A tracked path whose curve to give.",
    .expected = "a path's id",
    .repeats = true,
    .read = read_path,
};
const Parameter parameter_step = {"step", "The time that a row covers.", "hour or day",
                                  .values = (const char *const[]){"hour", "day", nullptr},
                                  .read = read_step};
const Parameter parameter_run = {"run", "The clustering run to read.", "a run's id, or latest",
                                 .read = read_run};
const Parameter parameter_kind = {
    .name = "kind",
    .description = "A kind of event to give.",
    .expected = "born, died, split, merged, grew, shrank, surged or dropped",
    .repeats = true,
    .values = event_kind_names,
    .read = read_kind,
};
const Parameter parameter_alert_kind = {
    .name = "kind",
    .description = "A kind of alert to give.",
    .expected = "dropped, errors, recovered or source_silent",
    .repeats = true,
    .values = alert_kind_names,
    .read = read_alert_kind,
};
const Parameter parameter_cluster = {"cluster", "The cluster to tell of.", "a cluster's id",
                                     .read = read_cluster};
const Parameter parameter_source = {
    .name = "source",
    .description = "Whose log the lines are from.",
    .expected = "a name such as web-1: a letter or digit, then those or . - _ : @, "
                "at most " G_STRINGIFY(MAX_SOURCE_LENGTH) " in all",
    .required = true,
    .read = read_source,
};

typedef struct {
    const Parameter *parameter;
    size_t uses;
} Accepted;

typedef struct {
    Accepted entries[ROUTE_MAX_PARAMETERS + G_N_ELEMENTS(list_parameters)];
    size_t count;
} AcceptedSet;

static AcceptedSet accepted_by(const Route *route)
{
    AcceptedSet set = {};
    for (size_t i = 0; i < ROUTE_MAX_PARAMETERS && route->parameters[i]; i++)
        set.entries[set.count++].parameter = route->parameters[i];
    for (size_t i = 0; route_is_list(route) && i < G_N_ELEMENTS(list_parameters); i++)
        set.entries[set.count++].parameter = &list_parameters[i];
    return set;
}

const Parameter *arguments_parameter(const Route *route, size_t index)
{
    AcceptedSet set = accepted_by(route);
    return index < set.count ? set.entries[index].parameter : nullptr;
}

static bool refuse_unknown(const AcceptedSet *set, const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(set->count ? "" : "none");
    for (size_t i = 0; i < set->count; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", set->entries[i].parameter->name);
    return call_refuse(error, HTTP_BAD_REQUEST, "unknown parameter '%.80s'; this route takes %s",
                       name, names->str);
}

static bool read_value(ArgumentReader *reader, Accepted *accepted, const ApiArgument *argument,
                       GError **error)
{
    const Parameter *parameter = accepted->parameter;
    if (argument->length == 0 && !parameter->may_be_empty)
        return true;
    if (++accepted->uses > (parameter->repeats ? MAX_REPEATS : 1))
        return call_refuse(error, HTTP_BAD_REQUEST, "'%s' is given more than %s", parameter->name,
                           parameter->repeats ? G_STRINGIFY(MAX_REPEATS) " times" : "once");
    if (strlen(argument->value) < argument->length)
        return call_refuse(error, HTTP_BAD_REQUEST, "'%s' holds a NUL byte", parameter->name);
    return parameter->read(reader, argument->value) ||
           call_refuse(error, HTTP_BAD_REQUEST, "'%s' must be %s, not '%.80s'", parameter->name,
                       parameter->expected, argument->value);
}

static bool read_argument(ArgumentReader *reader, AcceptedSet *set, const ApiArgument *argument,
                          GError **error)
{
    for (size_t i = 0; i < set->count; i++)
        if (g_str_equal(set->entries[i].parameter->name, argument->name))
            return read_value(reader, &set->entries[i], argument, error);
    return refuse_unknown(set, argument->name, error);
}

static bool check_whole(const Arguments *arguments, const AcceptedSet *set, GError **error)
{
    for (size_t i = 0; i < set->count; i++) {
        const Parameter *parameter = set->entries[i].parameter;
        if (parameter->required && set->entries[i].uses == 0)
            return call_refuse(error, HTTP_BAD_REQUEST, "'%s' is missing; it must be %s",
                               parameter->name, parameter->expected);
    }
    return arguments->range.first <= arguments->range.last ||
           call_refuse(error, HTTP_BAD_REQUEST, "'from' is later than 'to'");
}

bool arguments_read(Arguments *arguments, const Route *route, const ApiRequest *request,
                    const HistoryOptions *history, GError **error)
{
    *arguments = (Arguments){
        .list.limit = route->shape == SHAPE_SERIES ? LIST_MAX_LIMIT : LIST_DEFAULT_LIMIT,
        .range = {INT64_MIN, INT64_MAX},
        .first_day = DAY_MIN,
        .last_day = DAY_MAX,
        .pages = g_ptr_array_new_with_free_func(g_free),
        .page_names = g_ptr_array_new_with_free_func(g_free),
        .paths = g_array_new(false, false, sizeof(PathId)),
        .parent = PATH_ROOT,
        .run = RUN_LATEST,
    };
    ArgumentReader reader = {arguments, route->columns, history};
    AcceptedSet set = accepted_by(route);
    for (size_t i = 0; i < request->arguments->len; i++)
        if (!read_argument(&reader, &set, &g_array_index(request->arguments, ApiArgument, i),
                           error))
            return false;
    return check_whole(arguments, &set, error);
}

void arguments_clear(Arguments *arguments)
{
    g_clear_pointer(&arguments->pages, g_ptr_array_unref);
    g_clear_pointer(&arguments->page_names, g_ptr_array_unref);
    g_clear_pointer(&arguments->paths, g_array_unref);
    g_clear_pointer(&arguments->contains, g_free);
    g_clear_pointer(&arguments->source, g_free);
}

bool arguments_admit(const Arguments *arguments, const char *text)
{
    return !arguments->contains || strstr(text, arguments->contains);
}
