#include <errno.h>
#include <stdio.h>
#include <time.h>

#include "api/row.h"
#include "daemon/commands/command.h"
#include "store/history.h"

/* These two keep memory the same however long the history is. */
#define DAYS_PER_LOAD 32
#define FLUSH_BYTES (64u << 10)

static const Column history_columns[] = {
    {"day", COLUMN_DAY, "A day with sessions, today at the latest."},
    {"path_id", COLUMN_PATH_ID, "The path's id in /v1/paths."},
    {"path", COLUMN_PATH, "Its pages, joined by \" > \"."},
    {"sessions", COLUMN_INTEGER, "The day's sessions that support it."},
    {"support", COLUMN_REAL, "Their share of all the day's sessions."},
    {0},
};

typedef struct {
    bool csv;
    GString *pending;
} Output;

static bool flush_output(Output *output, GError **error)
{
    GString *pending = output->pending;
    if (fwrite(pending->str, 1, pending->len, stdout) != pending->len || fflush(stdout) != 0) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_IO, "cannot write the export: %s",
                    g_strerror(errno));
        return false;
    }
    g_string_truncate(pending, 0);
    return true;
}

static bool write_row(Output *output, const Cell *row, GError **error)
{
    if (output->csv) {
        row_append_csv(output->pending, history_columns, row);
    } else {
        row_append_json(output->pending, history_columns, row);
        g_string_append_c(output->pending, '\n');
    }
    return output->pending->len < FLUSH_BYTES || flush_output(output, error);
}

static bool write_history(Output *output, const History *history, GError **error)
{
    const PathSet *set = history->paths;
    g_autoptr(GPtrArray) pages = g_ptr_array_new_with_free_func(g_free);
    for (size_t path = 0; path < set->count; path++)
        g_ptr_array_add(pages, path_set_pages(set, path));

    for (size_t day = 0; day < history->day_count; day++) {
        for (size_t path = 0; path < set->count; path++) {
            uint32_t sessions = history->counts[path * history->day_count + day];
            Cell row[] = {
                {.integer = history->days[day]},
                {.integer = (int64_t)set->paths[path].id},
                {.text = pages->pdata[path]},
                {.integer = sessions},
                {.real = (double)sessions / history->group_sizes[day]},
            };
            if (!write_row(output, row, error))
                return false;
        }
    }
    return true;
}

static bool export_history(Store *store, Day today, Output *output, GError **error)
{
    g_autoptr(GArray) days = store_load_observed_days(store, DAY_MIN, today, error);
    if (!days)
        return false;
    if (output->csv)
        row_append_csv_header(output->pending, history_columns);
    for (size_t i = 0; i < days->len; i += DAYS_PER_LOAD) {
        Day first = g_array_index(days, DayTotals, i).day;
        Day last = g_array_index(days, DayTotals, MIN(i + DAYS_PER_LOAD, days->len) - 1).day;
        g_autoptr(History) history = store_load_history(store, first, last, error);
        if (!history || !write_history(output, history, error))
            return false;
    }
    return flush_output(output, error);
}

static bool parse_options(Invocation *invocation, bool *csv, GError **error)
{
    g_autofree char *format = NULL;
    const GOptionEntry options[] = {
        {"format", 0, 0, G_OPTION_ARG_STRING, &format, "csv (the default) or jsonl", "FORMAT"},
        {0},
    };
    if (!invocation_parse(invocation, options, error))
        return false;
    if (invocation->argument_count != 1 || !g_str_equal(invocation->arguments[0], "history"))
        return invocation_misused(error, "name what to export: history");
    *csv = !format || g_ascii_strcasecmp(format, "csv") == 0;
    return *csv || g_ascii_strcasecmp(format, "jsonl") == 0 ||
           invocation_misused(error, "--format must be csv or jsonl");
}

static bool run_export(Invocation *invocation, GError **error)
{
    g_autoptr(GString) pending = g_string_new(NULL);
    Output output = {.pending = pending};
    if (!parse_options(invocation, &output.csv, error) ||
        !invocation_open(invocation, OPEN_TO_READ, error) ||
        !store_begin_snapshot(invocation->store, error))
        return false;
    Day today = calendar_day_of(invocation->settings->history.calendar, time(NULL));
    bool exported = export_history(invocation->store, today, &output, error);
    store_end_snapshot(invocation->store);
    return exported;
}

const Command command_export = {
    .name = "export",
    .arguments = "history",
    .summary = "Write every tracked path's support on every day",
    .examples = "  cleopatra export history > history.csv\n"
                "  cleopatra export history --format jsonl\n",
    .run = run_export,
};
