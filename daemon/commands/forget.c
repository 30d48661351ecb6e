#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "api/row.h"
#include "daemon/commands/command.h"
#include "daemon/rollup.h"
#include "store/forget.h"

typedef struct {
    Day first_day, last_day;
    char *source;
    gboolean confirmed;
    Selection selection;
} Forgetting;

static void forgetting_clear(Forgetting *forgetting)
{
    g_free(forgetting->source);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Forgetting, forgetting_clear)

static bool parse_options(Invocation *invocation, Forgetting *forgetting, GError **error)
{
    g_autofree char *from = nullptr, *to = nullptr;
    const GOptionEntry options[] = {
        {"from", 0, 0, G_OPTION_ARG_STRING, &from, "The first day to forget", "DAY"},
        {"to", 0, 0, G_OPTION_ARG_STRING, &to, "The last day to forget", "DAY"},
        {"source", 0, 0, G_OPTION_ARG_FILENAME, &forgetting->source,
         "Only this file or sender, as /v1/status names it", "NAME"},
        {"yes", 0, 0, G_OPTION_ARG_NONE, &forgetting->confirmed, "Do it, and not only list it",
         nullptr},
        {},
    };
    if (!invocation_parse(invocation, options, error))
        return false;
    if (invocation->argument_count > 0)
        return invocation_misused(error, "forget takes no arguments; name a file with --source");
    return invocation_day("--from", from, &forgetting->first_day, error) &&
           invocation_day("--to", to, &forgetting->last_day, error) &&
           (forgetting->first_day <= forgetting->last_day ||
            invocation_misused(error, "--from is after --to"));
}

/* A file's source is its whole path, which the user need not type. */
static GArray *find_selected(Store *store, Forgetting *forgetting, GError **error)
{
    forgetting->selection.source = forgetting->source;
    GArray *selected = store_find_selected(store, &forgetting->selection, error);
    if (!selected || selected->len > 0 || !forgetting->source)
        return selected;
    g_array_unref(selected);
    g_autofree char *typed = forgetting->source;
    forgetting->source = g_str_equal(typed, "-") ? g_strdup("standard input")
                                                 : g_canonicalize_filename(typed, nullptr);
    forgetting->selection.source = forgetting->source;
    return store_find_selected(store, &forgetting->selection, error);
}

/* Prints a line per source, and narrows the days to those that have selected hits. */
static int64_t list_selected(const GArray *selected, const Calendar *calendar,
                             Forgetting *forgetting)
{
    int64_t hits = 0;
    forgetting->first_day = DAY_MAX;
    forgetting->last_day = DAY_MIN;
    for (guint i = 0; i < selected->len; i++) {
        const Selected *source = &g_array_index(selected, Selected, i);
        Day first = calendar_day_of(calendar, source->span.first);
        Day last = calendar_day_of(calendar, source->span.last);
        g_autofree char *name = row_printable(source->source);
        printf("%10" PRId64 " hits  %s to %s  %s\n", source->hits,
               day_format(first, (char[DAY_TEXT_SIZE]){}),
               day_format(last, (char[DAY_TEXT_SIZE]){}), name);
        hits += source->hits;
        forgetting->first_day = MIN(forgetting->first_day, first);
        forgetting->last_day = MAX(forgetting->last_day, last);
    }
    return hits;
}

static bool forget(Store *store, void *context, GError **error)
{
    const Forgetting *forgetting = context;
    return store_forget_hits(store, &forgetting->selection, error) &&
           store_forget_results(store, forgetting->first_day, forgetting->last_day, error);
}

static bool run_forget(Invocation *invocation, GError **error)
{
    g_auto(Forgetting) forgetting = {.first_day = DAY_MIN, .last_day = DAY_MAX};
    if (!parse_options(invocation, &forgetting, error) ||
        !invocation_open(invocation, forgetting.confirmed ? OPEN_TO_WRITE : OPEN_TO_READ, error))
        return false;
    Store *store = invocation->store;
    const Calendar *calendar = invocation->settings->history.calendar;
    forgetting.selection.range =
        (TimeRange){calendar_day_start(calendar, forgetting.first_day),
                    calendar_day_start(calendar, forgetting.last_day + 1) - 1};
    g_autoptr(GArray) selected = find_selected(store, &forgetting, error);
    if (!selected)
        return false;
    if (selected->len == 0 && forgetting.source) {
        g_set_error(error, STORE_ERROR, STORE_ERROR_FAILED,
                    "no hits of %s match; `cleopatra forget` alone lists the sources",
                    forgetting.source);
        return false;
    }
    int64_t hits = list_selected(selected, calendar, &forgetting);
    if (hits == 0 || !forgetting.confirmed) {
        printf(hits ? "Nothing was changed. Add --yes to forget these %" PRId64 " hits.\n"
                    : "There are %" PRId64 " hits on those days; nothing was changed.\n",
               hits);
        return true;
    }
    if (!store_write(store, STORE_LAZY, forget, &forgetting, error) ||
        !rollup_run(store, invocation->settings, time(nullptr), nullptr, error) ||
        !store_sync(store, error))
        return false;
    printf("Forgot %" PRId64 " hits, and the runs and models that saw them.\n", hits);
    return true;
}

const Command command_forget = {
    .name = "forget",
    .arguments = "[--from DAY] [--to DAY] [--source NAME] [--yes]",
    .summary = "Undo a wrong import; without --yes, only list what would go",
    .examples = "  cleopatra forget --source staging.log\n"
                "  cleopatra forget --from 2026-01-05 --to 2026-01-06 --yes",
    .run = run_forget,
};
