#include "api/sections.h"

#include "api/scan.h"
#include "daemon/history/sections.h"
#include "daemon/history/summaries.h"
#include "daemon/history/support.h"
#include "store/history.h"
#include "store/tallies.h"

static const Column section_columns[] = {
    {"section", COLUMN_TEXT, "Its glob, or the name that the settings give it."},
    {"pages", COLUMN_TEXT, "The globs of its pages, with spaces between them."},
    {"sessions", COLUMN_INTEGER, "People's sessions that viewed any of its pages, each once."},
    {"page_views", COLUMN_INTEGER, "People's views of its pages, with repeats."},
    {},
};

GArray *sections_load_days(const Call *call, GError **error)
{
    Day first = call->arguments.first_day, last = call->arguments.last_day;
    HistoryState state;
    if (!store_history_state(call->store, &state, error))
        return nullptr;
    if (first == DAY_MIN && last == DAY_MAX && state.has_window) {
        first = state.first_day;
        last = state.last_day;
    }
    return store_load_observed_days(call->store, first, MIN(last, call->today), error);
}

static void count_sections(const Sequences *day, Tally *sums, void *options)
{
    sections_count(options, day, sums);
}

Tally *sections_sum(const Call *call, const GArray *days, GError **error)
{
    return scan_sum_days(call, days, SECTION_WIDTH, count_sections, (void *)call->context->history,
                         error);
}

bool sections_is_known(const Call *call, const char *glob, const GArray *days, bool *known,
                       GError **error)
{
    HistoryState state;
    if (!store_history_state(call->store, &state, error))
        return false;
    Day first = state.has_window ? state.first_day : call->today;
    if (days->len > 0)
        first = MIN(first, g_array_index(days, DayTotals, 0).day);
    g_autoptr(GArray) searched = store_load_observed_days(call->store, first, call->today, error);
    *known = false;
    for (size_t i = 0; searched && i < searched->len && !*known; i++) {
        g_autoptr(Sequences) sequences =
            scan_sequences(call, g_array_index(searched, DayTotals, i).day, error);
        if (!sequences)
            return false;
        *known = support_of(sequences, &glob, 1) > 0;
    }
    return searched != nullptr;
}

typedef struct {
    const HistoryOptions *options;
    Tally *sums;
} Summing;

static void add_repeats([[maybe_unused]] Day day, Span page, const uint64_t *views, void *context)
{
    const Summing *summing = context;
    sections_add_views(summing->options, page.data, *views, summing->sums);
}

static void add_rows(Call *call, const Tally *sums)
{
    g_autofree uint32_t *order = tally_rank(sums, SECTION_SESSIONS);
    for (size_t i = 0; i < sums->keys.count; i++) {
        const char *name = sums->keys.entries[order[i]].data;
        const Section *named = sections_find(call->context->history, name);
        const char *pages = named ? named->pages : name;
        const uint64_t *sum = tally_row_at(sums, order[i]);
        if (arguments_admit(&call->arguments, name) || arguments_admit(&call->arguments, pages))
            call_add(call, (Cell[]){
                               {.text = name},
                               {.text = pages},
                               {.integer = (int64_t)sum[SECTION_SESSIONS]},
                               {.integer = (int64_t)sum[SECTION_PAGE_VIEWS]},
                           });
    }
}

static bool list_sections(Call *call, GError **error)
{
    g_autoptr(GArray) days = sections_load_days(call, error);
    if (!days || days->len == 0)
        return days != nullptr;
    g_autoptr(Tally) sums = sections_sum(call, days, error);
    if (!sums || !store_read_tallies(call->store, summary_name(SUMMARY_REPEATS), 1,
                                     g_array_index(days, DayTotals, 0).day,
                                     g_array_index(days, DayTotals, days->len - 1).day, add_repeats,
                                     &(Summing){call->context->history, sums}, error))
        return false;
    add_rows(call, sums);
    return true;
}

const Route route_sections = {
    .method = "GET",
    .path = "/v1/sections",
    .summary = "The sections of the site over the window or a range, most sessions first.",
    .shape = SHAPE_LIST,
    .parameters = {&parameter_from, &parameter_to, &parameter_q},
    .columns = section_columns,
    .scans = true,
    .handle = list_sections,
};
