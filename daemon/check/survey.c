#include "daemon/check/survey.h"

#include <inttypes.h>
#include <stdio.h>

#include "api/row.h"
#include "daemon/check/judge.h"
#include "daemon/history/crowd.h"
#include "daemon/ingest/mask.h"

constexpr int SHOWN_HITS = 4;
constexpr int SHOWN_WIDTH = 120;

/* Any zone would do that is not this machine's. */
#define FAR_ZONE "+13:37"

static const char *const kind_names[] = {
    [REQUEST_PAGE] = "page",
    [REQUEST_ASSET] = "asset",
    [REQUEST_IGNORED] = "ignored",
    [REQUEST_OTHER] = "no page",
};

typedef struct {
    Judge *judge;
    int64_t lines[ENTRY_REJECTED + 1];
    int64_t rejected[REJECT_REASON_COUNT];
    char *examples[REJECT_REASON_COUNT];
    Tally *formats;
    Tally *networks;
    GPtrArray *shown;     /* the lines that describe a few hits */
    uint32_t shown_sorts; /* a bit for each kind of request, and one for robots */
    int64_t without_agent;
    int64_t page_views;
    uint32_t visitors;
    uint64_t sum_of_times;
} Survey;

void survey_say(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *line = g_strdup_vprintf(format, values);
    va_end(values);
    g_autofree char *printable = row_printable(line);
    puts(printable);
}

static void show_field(Survey *survey, const char *name, Span text)
{
    if (text.length > 0)
        g_ptr_array_add(survey->shown,
                        g_strdup_printf("      %-9s %.*s%s", name,
                                        (int)MIN(text.length, SHOWN_WIDTH), text.data,
                                        text.length > SHOWN_WIDTH ? "..." : ""));
}

/* The first hit of each sort is shown: those differ most. */
static void show_hit(Survey *survey, const Hit *hit, const Verdict *verdict)
{
    uint32_t sort = verdict->robot ? 1 : 2u << verdict->kind;
    if (survey->shown_sorts & sort || __builtin_popcount(survey->shown_sorts) == SHOWN_HITS)
        return;
    survey->shown_sorts |= sort;
    char network[NETWORK_TEXT_SIZE];
    GString *line = g_string_new("    ");
    cell_append(line, COLUMN_TIME, &(Cell){.integer = hit->time});
    g_string_append_printf(line, "  from %s  status %u",
                           verdict->network ? network_format(verdict->network, network)
                                            : "a client without an address",
                           hit->status);
    g_ptr_array_add(survey->shown, g_string_free(line, false));
    show_field(survey, "method", hit->method);
    show_field(survey, kind_names[verdict->kind], span_of(verdict->page));
    show_field(survey, "referrer", hit->referrer);
    show_field(survey, "agent", hit->agent);
    if (verdict->robot)
        show_field(survey, "robot", span_of(verdict->robot->name));
}

static void take_hit(Survey *survey, const Entry *entry)
{
    g_autofree char *format = g_strjoin(" inside ", entry->format, entry->wrapper, nullptr);
    ++*tally_row(survey->formats, span_of(format));
    survey->without_agent += entry->hit.agent.length == 0;
    survey->sum_of_times += (uint64_t)entry->hit.time;
    Verdict verdict = judge_hit(survey->judge, &entry->hit);
    show_hit(survey, &entry->hit, &verdict);
    if (!verdict.is_visit)
        return;
    bool is_new = verdict.visitor == survey->visitors;
    survey->visitors += is_new;
    survey->page_views++;
    crowd_add(survey->networks, verdict.network, is_new, 1);
}

static void take_entry(const Entry *entry, Span line, void *context)
{
    Survey *survey = context;
    survey->lines[entry->kind]++;
    if (entry->kind == ENTRY_HIT)
        take_hit(survey, entry);
    else if (entry->kind == ENTRY_REJECTED && survey->rejected[entry->reason]++ == 0)
        survey->examples[entry->reason] = mask_line(line);
}

static void print_counts(const Survey *survey, const Excerpt *excerpt)
{
    g_autofree uint32_t *order = tally_rank(survey->formats, 0);
    for (size_t i = 0; i < survey->formats->keys.count; i++) {
        uint64_t lines = *tally_row_at(survey->formats, order[i]);
        survey_say("  format: %s (%" PRIu64 " line%s)",
                   survey->formats->keys.entries[order[i]].data, lines, lines == 1 ? "" : "s");
    }
    const int64_t *lines = survey->lines;
    survey_say("  lines%s: %" PRId64 " parsed, %" PRId64 " skipped, %" PRId64 " rejected",
               excerpt->is_whole  ? ""
               : excerpt->has_end ? " at its start and end"
                                  : " at its start",
               lines[ENTRY_HIT], lines[ENTRY_SKIPPED], lines[ENTRY_REJECTED]);
    if (lines[ENTRY_HIT] > 0)
        survey_say("  page views, without declared robots: %" PRId64, survey->page_views);
}

static void print_rejects(const Survey *survey)
{
    for (RejectReason reason = 0; reason < REJECT_REASON_COUNT; reason++) {
        if (survey->rejected[reason] == 0)
            continue;
        survey_say("  %" PRId64 " rejected as %s: %s", survey->rejected[reason],
                   reject_name(reason), reject_description(reason));
        survey_say("    such as (masked): %s", survey->examples[reason]);
    }
    if (survey->lines[ENTRY_REJECTED] > survey->lines[ENTRY_HIT])
        survey_say("  note: if this is an access log, set log.format to the log_format or "
                   "LogFormat text of the server's config");
}

static void add_time(const Entry *entry, [[maybe_unused]] Span line, void *sum)
{
    if (entry->kind == ENTRY_HIT)
        *(uint64_t *)sum += (uint64_t)entry->hit.time;
}

static bool times_depend_on_machine(const Survey *survey, const Excerpt *excerpt,
                                    const ParseOptions *parse)
{
    g_autoptr(Calendar) far = calendar_new(FAR_ZONE);
    ParseOptions elsewhere = *parse;
    elsewhere.server_calendar = far;
    uint64_t sum = 0;
    excerpt_parse(excerpt, &elsewhere, add_time, &sum);
    return sum != survey->sum_of_times;
}

static void print_gaps(const Survey *survey, const Excerpt *excerpt, const ParseOptions *parse)
{
    if (excerpt->damage)
        survey_say("  note: it %s", excerpt->damage->message);
    if (2 * survey->without_agent > survey->lines[ENTRY_HIT])
        survey_say("  note: no user agent is logged, so robots pass as visitors and all visitors "
                   "at one address count as one; log the User-Agent header");
    if (times_depend_on_machine(survey, excerpt, parse))
        survey_say("  note: times are logged with no offset; set log.timezone if the times above, "
                   "in UTC, are wrong");
    g_autofree char *crowd = crowd_warning(survey->networks);
    if (crowd)
        survey_say("  note: %s", crowd);
}

bool survey_print(const Excerpt *excerpt, const ParseOptions *parse, const HistoryOptions *history)
{
    g_autoptr(Judge) judge = judge_new(history);
    g_autoptr(Tally) formats = tally_new(1);
    g_autoptr(Tally) networks = tally_new(CROWD_WIDTH);
    g_autoptr(GPtrArray) shown = g_ptr_array_new_with_free_func(g_free);
    Survey survey = {.judge = judge, .formats = formats, .networks = networks, .shown = shown};
    excerpt_parse(excerpt, parse, take_entry, &survey);

    print_counts(&survey, excerpt);
    if (shown->len > 0)
        survey_say("  samples:");
    for (size_t i = 0; i < shown->len; i++)
        survey_say("%s", (const char *)shown->pdata[i]);
    print_rejects(&survey);
    print_gaps(&survey, excerpt, parse);
    for (RejectReason reason = 0; reason < REJECT_REASON_COUNT; reason++)
        g_free(survey.examples[reason]);
    return survey.lines[ENTRY_HIT] > 0;
}
