#include "api/paths.h"

#include "api/runs.h"

const Column path_columns[] = {
    {"id", COLUMN_PATH_ID, "A hash of the pages: the same in every database."},
    {"path", COLUMN_PATH, "The pages, joined by \" > \"."},
    {"pages", COLUMN_PAGES, "The pages, first to last."},
    {"parent", COLUMN_PATH_ID, "The path without its last page; null for a one-page path.",
     .nullable = true},
    {"depth", COLUMN_INTEGER, "The number of pages."},
    {"starts", COLUMN_INTEGER, "Sessions of the window whose own tree has this path."},
    {"sessions", COLUMN_INTEGER, "Sessions of the window that saw the pages in this order."},
    {"degree_of_dynamic", COLUMN_REAL, "The share of days on which its support changed."},
    {"cluster", COLUMN_PATH_ID, "The cluster that it is in, or null.", .nullable = true},
    {},
};

void paths_add_row(Call *call, const ListedPath *path, const ClusterId *cluster)
{
    call_add(call, (Cell[]){
                       {.integer = (int64_t)path->id},
                       {.text = path->pages},
                       {.text = path->pages},
                       {.integer = (int64_t)path->parent, .null = path->parent == PATH_ROOT},
                       {.integer = path->depth},
                       {.integer = path->starts},
                       {.integer = path->sessions},
                       {.real = path->degree_of_dynamic},
                       {.integer = cluster ? (int64_t)*cluster : 0, .null = !cluster},
                   });
}

bool paths_refuse_unknown(const Call *call, GError **error)
{
    return call_refuse(error, HTTP_NOT_FOUND,
                       "no tracked path has the id '%.80s'; /v1/support counts any sequence",
                       call->key);
}

typedef struct {
    Call *call;
    const Memberships *memberships;
} Listing;

static void add_path(const ListedPath *path, void *context)
{
    const Listing *listing = context;
    paths_add_row(listing->call, path, memberships_find(listing->memberships, path->id));
}

static bool add_paths(Call *call, const PathFilter *filter, GError **error)
{
    int64_t run;
    if (!runs_choose(call, &run, error))
        return false;
    g_autoptr(Memberships) memberships = store_load_memberships(call->store, run, error);
    return memberships &&
           store_list_paths(call->store, filter, add_path, &(Listing){call, memberships}, error);
}

static bool list_paths(Call *call, GError **error)
{
    const Arguments *arguments = &call->arguments;
    PathFilter filter = {
        .parent = arguments->has_parent ? &arguments->parent : nullptr,
        .contains = arguments->contains,
        .limit = SIZE_MAX,
    };
    if (!arguments->list.sort || path_list_can_sort(arguments->list.sort->name)) {
        ListOptions page = list_delegate_paging(call->list);
        filter.sort = page.sort ? page.sort->name : nullptr;
        filter.descending = page.descending;
        filter.offset = page.offset;
        filter.limit = page.limit + 1;
    }
    return add_paths(call, &filter, error);
}

static bool show_path(Call *call, GError **error)
{
    PathId id;
    if (path_id_parse(call->key, &id) &&
        !add_paths(call, &(PathFilter){.id = &id, .limit = 1}, error))
        return false;
    return call->object || paths_refuse_unknown(call, error);
}

const Route route_paths = {
    .method = "GET",
    .path = "/v1/paths",
    .summary = "The tracked paths with their totals over the window, most sessions first.",
    .shape = SHAPE_LIST,
    .parameters = {&parameter_q, &parameter_parent, &parameter_run},
    .columns = path_columns,
    .handle = list_paths,
};

const Route route_path = {
    .method = "GET",
    .path = "/v1/paths/{id}",
    .summary = "One tracked path.",
    .parameters = {&parameter_run},
    .columns = path_columns,
    .handle = show_path,
};
