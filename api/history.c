#include "api/runs.h"
#include "api/scan.h"
#include "api/sections.h"
#include "daemon/history/sections.h"
#include "daemon/history/support.h"
#include "store/path_list.h"

constexpr int BUSIEST_SECTIONS = 10;

static const Column history_columns[] = {
    {"time", COLUMN_TIME, "The start of the day in the history's time zone."},
    {"day", COLUMN_DAY, "A day with sessions."},
    {"id", COLUMN_TEXT, "What the curve belongs to."},
    {"label", COLUMN_TEXT, "Its name."},
    {"sessions", COLUMN_INTEGER, "The day's sessions that support it, each once."},
    {"support", COLUMN_REAL, "Their share of all the day's sessions."},
    {},
};

static void add_point(Call *call, const char *id, const char *label, const DaySupport *point)
{
    if (point->day >= call->arguments.first_day && point->day <= call->arguments.last_day)
        call_add(call,
                 (Cell[]){
                     {.integer = calendar_day_start(call->context->history->calendar, point->day)},
                     {.integer = point->day},
                     {.text = id},
                     {.text = label},
                     {.integer = point->sessions},
                     {.real = (double)point->sessions / point->group_size},
                 });
}

/* The curves of one run all have the same days. */
static void add_by_day(Call *call, const GArray *clusters, const GPtrArray *curves)
{
    size_t days = curves->len > 0 ? ((const GArray *)curves->pdata[0])->len : 0;
    for (size_t day = 0; day < days; day++)
        for (size_t i = 0; i < clusters->len; i++) {
            const Cluster *cluster = &g_array_index(clusters, Cluster, i);
            const GArray *curve = curves->pdata[i];
            char id[PATH_ID_TEXT_SIZE];
            add_point(call, path_id_format(cluster->id, id), cluster->label,
                      &g_array_index(curve, DaySupport, day));
        }
}

static bool list_cluster_curves(Call *call, GError **error)
{
    int64_t run;
    if (!runs_choose(call, &run, error))
        return false;
    g_autoptr(GArray) clusters = store_load_clusters(call->store, run, error);
    if (!clusters)
        return false;
    g_autoptr(GPtrArray) curves = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < clusters->len; i++) {
        ClusterId id = g_array_index(clusters, Cluster, i).id;
        GArray *curve = store_load_cluster_curve(call->store, run, id, error);
        if (!curve)
            return false;
        g_ptr_array_add(curves, curve);
    }
    add_by_day(call, clusters, curves);
    return true;
}

static bool choose_busiest(const Call *call, const GArray *days, GPtrArray *names, GError **error)
{
    g_autoptr(Tally) sums = sections_sum(call, days, error);
    if (!sums)
        return false;
    g_autofree uint32_t *order = tally_rank(sums, SECTION_SESSIONS);
    for (size_t i = 0; i < MIN(sums->keys.count, BUSIEST_SECTIONS); i++)
        g_ptr_array_add(names, g_strdup(sums->keys.entries[order[i]].data));
    return true;
}

static const char *glob_of(const Call *call, const char *name)
{
    const Section *section = sections_find(call->context->history, name);
    return section ? section->pages : name;
}

static bool choose_asked(const Call *call, const GArray *days, GPtrArray *names, GError **error)
{
    for (size_t i = 0; i < call->arguments.pages->len; i++) {
        const char *name = call->arguments.page_names->pdata[i];
        bool known;
        if (!sections_is_known(call, glob_of(call, name), days, &known, error))
            return false;
        if (known && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, nullptr))
            g_ptr_array_add(names, g_strdup(name));
    }
    return true;
}

typedef struct {
    const Call *call;
    const GPtrArray *names;
    uint32_t *sessions; /* by day, then by name */
} SectionCurves;

static void count_section_points(const Sequences *day, size_t index, unsigned, void *context)
{
    const SectionCurves *curves = context;
    const Call *call = curves->call;
    bool asked = call->arguments.pages->len > 0;
    g_autoptr(Tally) counts = tally_new(SECTION_WIDTH);
    if (!asked)
        sections_count(call->context->history, day, counts);
    for (size_t i = 0; i < curves->names->len; i++) {
        const char *name = curves->names->pdata[i], *glob = glob_of(call, name);
        curves->sessions[index * curves->names->len + i] =
            asked ? support_of(day, &glob, 1)
                  : (uint32_t)tally_row(counts, span_of(name))[SECTION_SESSIONS];
    }
}

static bool list_section_curves(Call *call, GError **error)
{
    g_autoptr(GArray) days = sections_load_days(call, error);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (!days || !(call->arguments.pages->len > 0 ? choose_asked(call, days, names, error)
                                                  : choose_busiest(call, days, names, error)))
        return false;
    size_t points = (size_t)days->len * names->len;
    g_autofree uint32_t *sessions = g_new(uint32_t, points);
    if (points > 0 && !scan_each_day(call, days, count_section_points,
                                     &(SectionCurves){call, names, sessions}, error))
        return false;
    for (size_t i = 0; i < points; i++) {
        const DayTotals *totals = &g_array_index(days, DayTotals, i / names->len);
        const char *name = names->pdata[i % names->len];
        add_point(call, name, name,
                  &(DaySupport){totals->day, sessions[i], (uint32_t)totals->sessions});
    }
    return true;
}

typedef struct {
    GArray *slots;
    GPtrArray *ids;
    GPtrArray *labels;
} ChosenPaths;

static void add_label(const ListedPath *path, void *labels)
{
    GString *label = g_string_new(path->pages);
    g_string_replace(label, " ", " > ", 0);
    g_ptr_array_add(labels, g_string_free(label, false));
}

/* An id that is not tracked is passed over: the set can change between a list and its curves. */
static bool choose_path(Store *store, PathId id, const ChosenPaths *chosen, GError **error)
{
    char text[PATH_ID_TEXT_SIZE];
    int64_t slot;
    if (!store_find_path_slot(store, id, &slot, error))
        return false;
    if (slot < 0 || g_ptr_array_find_with_equal_func(chosen->ids, path_id_format(id, text),
                                                     g_str_equal, nullptr))
        return true;
    g_array_append_vals(chosen->slots, &(size_t){(size_t)slot}, 1);
    g_ptr_array_add(chosen->ids, g_strdup(text));
    return store_list_paths(store, &(PathFilter){.id = &id, .limit = 1}, add_label, chosen->labels,
                            error);
}

static bool list_path_curves(Call *call, GError **error)
{
    const Arguments *arguments = &call->arguments;
    if (arguments->paths->len == 0)
        return call_refuse(error, HTTP_BAD_REQUEST, "of=paths needs a 'path' for each curve");
    g_autoptr(GArray) slots = g_array_new(false, false, sizeof(size_t));
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    ChosenPaths chosen = {slots, ids, labels};
    for (size_t i = 0; i < arguments->paths->len; i++)
        if (!choose_path(call->store, g_array_index(arguments->paths, PathId, i), &chosen, error))
            return false;
    g_autoptr(GArray) points = store_load_path_histories(
        call->store, (size_t *)slots->data, slots->len, arguments->first_day,
        MIN(arguments->last_day, call->today), error);
    for (size_t i = 0; points && i < points->len; i++)
        add_point(call, ids->pdata[i % ids->len], labels->pdata[i % ids->len],
                  &g_array_index(points, DaySupport, i));
    return points != nullptr;
}

static bool list_curves(Call *call, GError **error)
{
    CurveOwner owner = call->arguments.of;
    if (call->arguments.pages->len > 0 && owner != OF_SECTIONS)
        return call_refuse(error, HTTP_BAD_REQUEST, "'page' needs of=sections");
    if (call->arguments.paths->len > 0 && owner != OF_PATHS)
        return call_refuse(error, HTTP_BAD_REQUEST, "'path' needs of=paths");
    return owner == OF_SECTIONS ? list_section_curves(call, error)
           : owner == OF_PATHS  ? list_path_curves(call, error)
                                : list_cluster_curves(call, error);
}

const Route route_history = {
    .method = "GET",
    .path = "/v1/history",
    .summary = "The daily curves of a run's clusters, of sections or of paths, oldest day first.",
    .shape = SHAPE_SERIES,
    .parameters = {&parameter_of, &parameter_from, &parameter_to, &parameter_run, &parameter_pages,
                   &parameter_path},
    .columns = history_columns,
    .scans = true,
    .handle = list_curves,
};
