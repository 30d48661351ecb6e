#include "daemon/report/report.h"

#include <math.h>

#include "api/row.h"
#include "store/history.h"

constexpr int FIGURE_SIZE = 48;

/* A cause is named when it makes up this much of the change. */
constexpr double LEADING_SHARE = 0.4;

typedef struct {
    const ApiContext *context;
    const Writer *writer;
    Day first, last;
    char *range; /* from and to, as a query */
    GError *error;
} Report;

/* The rows of a list. nullptr after any error, which the report keeps. */
G_GNUC_PRINTF(2, 3) static json_t *ask(Report *report, const char *format, ...)
{
    if (report->error)
        return nullptr;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *url = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(ApiRequest) request = api_request_parse("GET", url);
    g_autoptr(ApiResponse) response = api_answer(report->context, request);
    if (response->detail) {
        g_set_error_literal(&report->error, STORE_ERROR, STORE_ERROR_FAILED, response->detail);
        return nullptr;
    }
    size_t size;
    const char *body = g_bytes_get_data(response->body, &size);
    g_autoptr(json_t) answer = json_loadb(body, size, 0, nullptr);
    return json_incref(json_object_get(answer, "items"));
}

static const char *text_of(const json_t *row, const char *name)
{
    const char *text = json_string_value(json_object_get(row, name));
    return text ? text : "";
}

static double number_of(const json_t *row, const char *name)
{
    return json_number_value(json_object_get(row, name));
}

static int decimals_for(double number)
{
    return fabs(number) < 10 && number != round(number);
}

/* What most of a change came from, as a clause; nullptr when no one thing stands out. */
static char *find_cause(Report *report, const char *filter, double change)
{
    static const struct {
        const char *dimension, *words;
    } causes[] = {{"referrer", "from"}, {"agent", "with"}, {"assets", "with assets"}};
    g_autoptr(json_t) rows = ask(report, "/v1/explain?%s%s", report->range, filter);
    g_autoptr(GString) clause = g_string_new(nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++) {
        const json_t *row = nullptr;
        for (size_t at = 0; (row = json_array_get(rows, at)); at++)
            if (g_str_equal(text_of(row, "dimension"), causes[i].dimension))
                break;
        double own = number_of(row, "change");
        if (row && change != 0 && own / change >= LEADING_SHARE)
            g_string_append_printf(clause, "%s%+.*f %s %s", clause->len ? ", " : "",
                                   decimals_for(own), own, causes[i].words, text_of(row, "value"));
    }
    return clause->len ? g_strdup(clause->str) : nullptr;
}

static const struct {
    const char *name;
    size_t offset; /* in DayTotals */
} measures[] = {
    {"sessions", offsetof(DayTotals, sessions)},
    {"robot sessions", offsetof(DayTotals, bot_sessions)},
    {"page views, with robots'", offsetof(DayTotals, page_views)},
    {"answers of 4xx", offsetof(DayTotals, errors_4xx)},
    {"answers of 5xx", offsetof(DayTotals, errors_5xx)},
};

/* NaN with no days. */
static double daily_mean(const GArray *days, size_t offset)
{
    double sum = 0;
    for (guint i = 0; i < days->len; i++)
        sum += (double)G_STRUCT_MEMBER(int64_t, &g_array_index(days, DayTotals, i), offset);
    return days->len ? sum / days->len : NAN;
}

static void write_measure(Report *report, size_t measure, double before, double after)
{
    g_autoptr(GString) note = g_string_new(measures[measure].name);
    if (before > 0)
        g_string_append_printf(note, ": %+.0f%%", round(100 * (after / before - 1)) + 0.0);
    g_autofree char *cause =
        measure == 0 && before > 0 ? find_cause(report, "", after - before) : nullptr;
    if (cause)
        g_string_append_printf(note, " (%s)", cause);
    char figure[FIGURE_SIZE];
    g_snprintf(figure, sizeof figure, "%.*f", decimals_for(after), after);
    writer_entry(report->writer, figure, nullptr, note->str);
}

/* False when those days have no hits. */
static bool write_traffic(Report *report)
{
    Store *store = report->context->store;
    Day length = report->last - report->first + 1;
    g_autoptr(GArray) days = store_load_days(store, report->first, report->last, &report->error);
    g_autoptr(GArray) earlier =
        days ? store_load_days(store, report->first - length, report->first - 1, &report->error)
             : nullptr;
    if (!earlier)
        return false;
    g_autofree char *heading = g_strdup_printf("Traffic a day, against the %d day%s before", length,
                                               length == 1 ? "" : "s");
    writer_heading(report->writer, earlier->len && days->len ? heading : "Traffic a day");
    if (days->len == 0)
        writer_entry(report->writer, "", nullptr, "There are no hits on these days.");
    for (size_t i = 0; i < G_N_ELEMENTS(measures) && days->len > 0; i++)
        write_measure(report, i, daily_mean(earlier, measures[i].offset),
                      daily_mean(days, measures[i].offset));
    return days->len > 0;
}

static void write_mover(Report *report, const json_t *row)
{
    g_autoptr(GString) filter = g_string_new(nullptr);
    const json_t *pages = json_object_get(row, "pages");
    for (size_t i = 0; i < json_array_size(pages); i++)
        g_string_append_uri_escaped(g_string_append(filter, "&page="),
                                    json_string_value(json_array_get(pages, i)), nullptr, false);
    double before = number_of(row, "before"), after = number_of(row, "after");
    g_autofree char *cause = find_cause(report, filter->str, after - before);
    char figure[FIGURE_SIZE];
    g_snprintf(figure, sizeof figure, "%.*f to %.*f", decimals_for(before), before,
               decimals_for(after), after);
    writer_entry(report->writer, figure, text_of(row, "path"), cause);
}

static void write_event(Report *report, const json_t *row)
{
    writer_entry(report->writer, text_of(row, "day"), nullptr, text_of(row, "text"));
}

static void write_error(Report *report, const json_t *row)
{
    char figure[FIGURE_SIZE];
    g_snprintf(figure, sizeof figure, "%.0f met %.0f", number_of(row, "sessions"),
               number_of(row, "status"));
    writer_entry(report->writer, figure, text_of(row, "page"), nullptr);
}

static void write_suspect(Report *report, const json_t *row)
{
    char figure[FIGURE_SIZE];
    g_snprintf(figure, sizeof figure, "%.0f requests", number_of(row, "hits"));
    g_autofree char *who = g_strjoin(" ", text_of(row, "network"), text_of(row, "agent"), nullptr);
    writer_entry(report->writer, figure, g_strchug(who), nullptr);
}

static bool leads(const json_t *mover)
{
    return !*text_of(mover, "repeats");
}

static bool was_met_by_people(const json_t *error)
{
    return number_of(error, "sessions") > 0;
}

typedef struct {
    const char *heading;
    const char *route; /* ends so that the range can follow */
    bool has_range;
    bool (*is_worth_showing)(
        const json_t *row); /* nullptr for all; the first that is not ends it */
    size_t shown;
    void (*write)(Report *report, const json_t *row);
    const char *when_none; /* nullptr leaves the part out */
} Part;

static const Part parts[] = {
    {"Movers, in sessions a day", "/v1/movers?", true, leads, 5, write_mover,
     "Nothing moved by more than its usual noise."},
    {"Alerts", "/v1/alerts?sort=-time&", true, nullptr, 3, write_event, nullptr},
    {"Drift", "/v1/drift?sort=-score&", true, nullptr, 3, write_event, "No cluster changed."},
    {"Errors to fix, by the sessions that met them", "/v1/errors?", true, was_met_by_people, 5,
     write_error, "No visitor met an error."},
    {"Suspected robots, over the whole window", "/v1/suspects?", false, nullptr, 3, write_suspect,
     "None."},
};

static void write_part(Report *report, const Part *part)
{
    g_autoptr(json_t) rows = ask(report, "%s%s", part->route, part->has_range ? report->range : "");
    size_t count = 0;
    while (count < json_array_size(rows) && count < part->shown &&
           (!part->is_worth_showing || part->is_worth_showing(json_array_get(rows, count))))
        count++;
    if (!rows || (count == 0 && !part->when_none))
        return;
    writer_heading(report->writer, part->heading);
    if (count == 0)
        writer_entry(report->writer, "", nullptr, part->when_none);
    for (size_t i = 0; i < count; i++)
        part->write(report, json_array_get(rows, i));
}

bool report_write(const ApiContext *context, Day first, Day last, const Writer *writer,
                  GError **error)
{
    char from[DAY_TEXT_SIZE], to[DAY_TEXT_SIZE];
    g_autofree char *range =
        g_strdup_printf("from=%s&to=%s", day_format(first, from), day_format(last, to));
    g_autofree char *title = g_strdup_printf("The site from %s to %s", from, to);
    Report report = {context, writer, first, last, range, nullptr};
    writer_title(writer, title);
    bool has_hits = write_traffic(&report);
    for (size_t i = 0; i < G_N_ELEMENTS(parts) && has_hits; i++)
        write_part(&report, &parts[i]);
    if (report.error)
        g_propagate_error(error, report.error);
    return !report.error;
}
