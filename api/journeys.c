#include "api/scan.h"
#include "api/sections.h"
#include "daemon/history/support.h"
#include "daemon/history/transitions.h"
#include "store/history.h"

constexpr int MAX_STEPS = 20;

static const Column funnel_columns[] = {
    {"step", COLUMN_INTEGER, "Its place in the funnel, from 1."},
    {"page", COLUMN_TEXT, "Its page, glob or section."},
    {"sessions", COLUMN_INTEGER, "The sessions that took every step up to it, in order."},
    {"conversion", COLUMN_REAL, "Their share of the first step's.", .nullable = true},
    {"lost", COLUMN_INTEGER, "The sessions that took the step before and not this one."},
    {},
};

static const char *const direction_names[DIRECTION_COUNT + 1] = {
    [DIRECTION_ENTRY] = "entry",
    [DIRECTION_PREVIOUS] = "previous",
    [DIRECTION_NEXT] = "next",
    [DIRECTION_EXIT] = "exit",
};

static const Column transition_columns[] = {
    {"direction", COLUMN_TEXT, "How the page relates to the one in question.",
     .values = direction_names},
    {"page", COLUMN_TEXT, "The page before or after, or the one at which they entered or left."},
    {"sessions", COLUMN_INTEGER, "The sessions that did so, each once."},
    {"share", COLUMN_REAL, "Their share of the sessions that saw the page in question."},
    {},
};

typedef struct {
    const GPtrArray *pages;
    _Atomic uint64_t sessions[MAX_STEPS];
} Funnel;

static void count_funnel(const Sequences *day, size_t, unsigned, void *context)
{
    Funnel *funnel = context;
    uint64_t sessions[MAX_STEPS] = {};
    support_add_steps(day, (const char *const *)funnel->pages->pdata, funnel->pages->len, sessions);
    for (guint step = 0; step < funnel->pages->len; step++)
        funnel->sessions[step] += sessions[step];
}

static void add_steps(Call *call, const _Atomic uint64_t *sessions)
{
    const GPtrArray *names = call->arguments.page_names;
    for (size_t i = 0; i < names->len; i++)
        call_add(call, (Cell[]){
                           {.integer = (int64_t)i + 1},
                           {.text = names->pdata[i]},
                           {.integer = (int64_t)sessions[i]},
                           {.real = (double)sessions[i] / (double)sessions[0]},
                           {.integer = i ? (int64_t)(sessions[i - 1] - sessions[i]) : 0},
                       });
}

static bool list_funnel(Call *call, GError **error)
{
    const GPtrArray *pages = call->arguments.pages;
    if (pages->len > MAX_STEPS)
        return call_refuse(error, HTTP_BAD_REQUEST,
                           "'page' is given %u times, and a funnel has at most %d steps",
                           pages->len, MAX_STEPS);
    Funnel funnel = {.pages = pages};
    g_autoptr(GArray) days = sections_load_days(call, error);
    if (!days || !scan_each_day(call, days, count_funnel, &funnel, error))
        return false;
    /* A later step that no one took is shown at 0, unless the site has no such page. */
    bool known = funnel.sessions[0] > 0;
    for (guint i = 1; known && i < pages->len; i++)
        if (funnel.sessions[i] == 0 &&
            !sections_is_known(call, pages->pdata[i], days, &known, error))
            return false;
    if (known)
        add_steps(call, funnel.sessions);
    return true;
}

typedef struct {
    const char *glob;
    _Atomic uint64_t sessions;
} Transitions;

typedef struct {
    Direction direction;
    const char *page;
    uint64_t sessions;
} Transition;

static void count_transitions(const Sequences *day, Tally *sums, void *context)
{
    Transitions *transitions = context;
    transitions->sessions += transitions_count(day, transitions->glob, sums);
}

static int busiest_first(const void *a, const void *b)
{
    const Transition *left = a, *right = b;
    if (left->sessions != right->sessions)
        return left->sessions < right->sessions ? 1 : -1;
    return left->direction != right->direction ? (int)left->direction - (int)right->direction
                                               : strcmp(left->page, right->page);
}

static GArray *rank_transitions(const Tally *sums)
{
    GArray *rows = g_array_new(false, false, sizeof(Transition));
    for (uint32_t i = 0; i < sums->keys.count; i++) {
        for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
            Transition row = {direction, sums->keys.entries[i].data,
                              tally_row_at(sums, i)[direction]};
            if (row.sessions > 0)
                g_array_append_val(rows, row);
        }
    }
    g_array_sort(rows, busiest_first);
    return rows;
}

static bool list_transitions(Call *call, GError **error)
{
    if (call->arguments.pages->len > 1)
        return call_refuse(error, HTTP_BAD_REQUEST, "'page' is given more than once");
    Transitions transitions = {.glob = call->arguments.pages->pdata[0]};
    g_autoptr(GArray) days = sections_load_days(call, error);
    g_autoptr(Tally) sums =
        days ? scan_sum_days(call, days, DIRECTION_COUNT, count_transitions, &transitions, error)
             : nullptr;
    if (!sums)
        return false;
    g_autoptr(GArray) rows = rank_transitions(sums);
    for (guint i = 0; i < rows->len; i++) {
        const Transition *row = &g_array_index(rows, Transition, i);
        if (arguments_admit(&call->arguments, row->page))
            call_add(call, (Cell[]){
                               {.text = direction_names[row->direction]},
                               {.text = row->page},
                               {.integer = (int64_t)row->sessions},
                               {.real = (double)row->sessions / (double)transitions.sessions},
                           });
    }
    return true;
}

const Route route_funnel = {
    .method = "GET",
    .path = "/v1/funnel",
    .summary = "How many sessions took each step of a sequence of pages, with gaps allowed.",
    .shape = SHAPE_LIST,
    .parameters = {&parameter_page, &parameter_from, &parameter_to},
    .columns = funnel_columns,
    .scans = true,
    .handle = list_funnel,
};

const Route route_transitions = {
    .method = "GET",
    .path = "/v1/transitions",
    .summary = "The pages before and after a page, and its entries and exits, most sessions first.",
    .shape = SHAPE_LIST,
    .parameters = {&parameter_page, &parameter_from, &parameter_to, &parameter_q},
    .columns = transition_columns,
    .scans = true,
    .handle = list_transitions,
};
