#include "daemon/report/report.h"
#include "daemon/commands/command.h"
#include "store/history.h"

constexpr int DAYS_PER_WEEK = 7;

typedef struct {
    char *from, *to, *format;
} Options;

static void options_clear(Options *options)
{
    g_free(options->from);
    g_free(options->to);
    g_free(options->format);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static bool parse_options(Invocation *invocation, Options *options, Writer *writer, GError **error)
{
    const GOptionEntry entries[] = {
        {"from", 0, 0, G_OPTION_ARG_STRING, &options->from,
         "The first day (default: a week in all)", "DAY"},
        {"to", 0, 0, G_OPTION_ARG_STRING, &options->to,
         "The last day (default: the newest finished)", "DAY"},
        {"format", 0, 0, G_OPTION_ARG_STRING, &options->format, "How to lay it out",
         "text|markdown"},
        {},
    };
    if (!invocation_parse(invocation, entries, error))
        return false;
    if (invocation->argument_count > 0)
        return invocation_misused(error,
                                  "report takes no arguments; choose days with --from and --to");
    const char *format = options->format ? options->format : "text";
    writer->markdown = g_ascii_strcasecmp(format, "markdown") == 0;
    return writer->markdown || g_ascii_strcasecmp(format, "text") == 0 ||
           invocation_misused(error, "--format must be text or markdown, not \"%s\"", format);
}

static bool run_report(Invocation *invocation, GError **error)
{
    g_auto(Options) options = {};
    Writer writer = {.out = stdout};
    Day first = DAY_MIN, last = DAY_MAX;
    HistoryState state;
    if (!parse_options(invocation, &options, &writer, error) ||
        !invocation_day("--from", options.from, &first, error) ||
        !invocation_day("--to", options.to, &last, error))
        return false;
    if (first > last)
        return invocation_misused(error, "--from is after --to");
    if (!invocation_open(invocation, OPEN_TO_READ, error) ||
        !store_history_state(invocation->store, &state, error))
        return false;

    ApiContext context = invocation_api_context(invocation);
    if (!options.to)
        last =
            MAX(first, state.has_window ? state.last_day
                                        : calendar_day_of(context.history->calendar, context.now));
    if (!options.from)
        first = last - DAYS_PER_WEEK + 1;
    return report_write(&context, first, last, &writer, error);
}

const Command command_report = {
    .name = "report",
    .arguments = "[--from DAY] [--to DAY] [--format text|markdown]",
    .summary = "Print the last week on one screen: traffic, movers, drift, errors and suspects",
    .examples = "  cleopatra report | mail -s 'The site this week' root\n"
                "  cleopatra report --from 2026-01-01 --to 2026-01-31 --format markdown",
    .run = run_report,
};
