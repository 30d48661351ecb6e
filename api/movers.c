#include "daemon/history/movers.h"

#include "api/comparison.h"
#include "api/scan.h"
#include "daemon/cluster/baseline.h"
#include "daemon/cluster/drift.h"
#include "store/history.h"

/* The days ahead of the two periods that help to tell how noisy each series is. */
constexpr int EARLIER_DAYS = 21;

static const char *const kind_names[SUBJECT_KIND_COUNT + 1] = {
    [SUBJECT_SECTION] = "section", [SUBJECT_PAGE] = "page", [SUBJECT_PATH] = "path"};

static const Column mover_columns[] = {
    {"path", COLUMN_TEXT, "A section, a page, or a path's pages joined by \" > \"."},
    {"kind", COLUMN_TEXT, "What moved.", .values = kind_names},
    {"before", COLUMN_REAL, "Its sessions a day in the period before."},
    {"after", COLUMN_REAL, "Its sessions a day in the period."},
    {"share_before", COLUMN_REAL, "Its share of all sessions in the period before."},
    {"share_after", COLUMN_REAL, "Its share of all sessions in the period."},
    {"score", COLUMN_REAL, "How sure and how large the change is; below 1 for a repeat."},
    {"status", COLUMN_TEXT, "One of new, gone, up and down."},
    {"repeats", COLUMN_TEXT, "The wider row that tells the same, or empty."},
    {"pages", COLUMN_PAGES, "What to give as page= to ask another route about it."},
    {"first_day", COLUMN_DAY, "The period's first day."},
    {"last_day", COLUMN_DAY, "Its last day."},
    {"previous_first_day", COLUMN_DAY, "The first day of the period before."},
    {"previous_last_day", COLUMN_DAY, "Its last day."},
    {},
};

static const char *status_of(const Mover *mover)
{
    if (mover->rose)
        return mover->sessions[STRETCH_BEFORE] == 0 ? "new" : "up";
    return mover->sessions[STRETCH_AFTER] == 0 ? "gone" : "down";
}

static char *title_of(const Subjects *subjects, uint32_t subject)
{
    if (subject == ID_MAP_ABSENT)
        return g_strdup("");
    g_autofree char *name = subjects_spell(subjects, subject);
    bool is_path = g_array_index(subjects->list, Subject, subject).kind == SUBJECT_PATH;
    GString *title = g_string_new(nullptr);
    cell_append(title, is_path ? COLUMN_PATH : COLUMN_TEXT, &(Cell){.text = name});
    return g_string_free(title, false);
}

static void add_mover(Call *call, const Comparison *period, const Subjects *subjects,
                      const Mover *mover)
{
    g_autofree char *title = title_of(subjects, mover->subject);
    g_autofree char *repeats = title_of(subjects, mover->repeats);
    call_add(call, (Cell[]){
                       {.text = title},
                       {.text = kind_names[mover->kind]},
                       {.real = mover->sessions[STRETCH_BEFORE]},
                       {.real = mover->sessions[STRETCH_AFTER]},
                       {.real = mover->shares[STRETCH_BEFORE]},
                       {.real = mover->shares[STRETCH_AFTER]},
                       {.real = mover->score},
                       {.text = status_of(mover)},
                       {.text = repeats},
                       {.text = mover->name},
                       {.integer = period->first_day},
                       {.integer = period->last_day},
                       {.integer = period->previous_first_day},
                       {.integer = period->first_day - 1},
                   });
}

static Subjects *load_subjects(const Call *call, const History *history, GError **error)
{
    g_autoptr(Subjects) subjects = subjects_new(call->context->history, history);
    for (size_t i = 0; i < history->day_count; i++) {
        g_autoptr(Sequences) sequences = scan_sequences(call, history->days[i], error);
        if (!sequences)
            return nullptr;
        subjects_add_day(subjects, i, sequences);
    }
    return g_steal_pointer(&subjects);
}

static DriftDays *find_ordinary_traffic(const History *history)
{
    g_autofree int32_t *parents = g_new(int32_t, history->paths->count);
    for (size_t i = 0; i < history->paths->count; i++)
        parents[i] = history->paths->paths[i].parent;
    g_autofree double *baseline = baseline_find(&(ClusterInput){
        .path_count = history->paths->count,
        .day_count = history->day_count,
        .counts = history->counts,
        .group_sizes = history->group_sizes,
        .parents = parents,
    });
    return drift_days_new(history->days, baseline, history->day_count);
}

static GArray *find_movers(const Subjects *subjects, const Comparison *period, Day today)
{
    g_autoptr(DriftDays) traffic = find_ordinary_traffic(subjects->history);
    g_autofree Stretch *stretches = g_new(Stretch, traffic->count);
    for (size_t i = 0; i < traffic->count; i++) {
        Day day = traffic->days[i];
        stretches[i] = day >= period->first_day            ? STRETCH_AFTER
                       : day >= period->previous_first_day ? STRETCH_BEFORE
                                                           : STRETCH_EARLIER;
        traffic->partial[i] |= day == today;
    }
    ChangeDays days = {traffic->count, stretches, traffic->partial};
    return movers_find(subjects, &days, traffic->baseline);
}

static bool list_movers(Call *call, GError **error)
{
    Comparison period;
    if (!comparison_of_call(call, &period, error))
        return false;
    g_autoptr(History) history =
        store_load_history(call->store, period.previous_first_day - EARLIER_DAYS,
                           MIN(period.last_day, call->today), error);
    if (!history || history->day_count == 0)
        return history != nullptr;
    g_autoptr(Subjects) subjects = load_subjects(call, history, error);
    if (!subjects)
        return false;
    g_autoptr(GArray) movers = find_movers(subjects, &period, call->today);
    for (guint i = 0; i < movers->len; i++) {
        const Mover *mover = &g_array_index(movers, Mover, i);
        if (arguments_admit(&call->arguments, mover->name))
            add_mover(call, &period, subjects, mover);
    }
    return true;
}

const Route route_movers = {
    .method = "GET",
    .path = "/v1/movers",
    .summary = "The sections, pages and paths that moved since the period before, strongest first.",
    .shape = SHAPE_LIST,
    .parameters = {&parameter_from, &parameter_to, &parameter_q},
    .columns = mover_columns,
    .scans = true,
    .handle = list_movers,
};
