#include "api/paths.h"
#include "api/runs.h"
#include "api/supports.h"

static const Column cluster_columns[] = {
    {"id", COLUMN_PATH_ID, "What the routes of one cluster take."},
    {"label", COLUMN_TEXT, "A name, made from its paths."},
    {"shape", COLUMN_TEXT, "Its curve in words, or null.", .nullable = true},
    {"size", COLUMN_INTEGER, "The paths in it."},
    {"sessions", COLUMN_INTEGER, "Sessions of the window that support one of them, each once."},
    {"subtrees", COLUMN_INTEGER, "Its cluster subtrees."},
    {"first_seen", COLUMN_DAY, "The day of the earliest run that has it."},
    {"bot_share", COLUMN_REAL, "The share of its sessions that look automated; null if unknown.",
     .nullable = true},
    {"automated", COLUMN_BOOLEAN, "Whether that share is above a half."},
    {"run", COLUMN_SERIAL, "The run that this row is from."},
    {},
};

static void add_cluster(Call *call, int64_t run, const Cluster *cluster)
{
    call_add(call, (Cell[]){
                       {.integer = (int64_t)cluster->id},
                       {.text = cluster->label},
                       {.text = cluster->shape},
                       {.integer = cluster->size},
                       {.integer = cluster->sessions},
                       {.integer = cluster->subtrees},
                       {.integer = cluster->first_seen},
                       {.real = cluster->bot_share},
                       {.integer = bot_share_is_automated(cluster->bot_share)},
                       {.integer = run},
                   });
}

/* A cluster passes the filter q when one of its members does. */
static bool admit_cluster(const Call *call, int64_t run, ClusterId id, bool *admitted,
                          GError **error)
{
    *admitted = !call->arguments.contains;
    if (*admitted)
        return true;
    g_autoptr(GArray) members = store_load_cluster_members(call->store, run, id, error);
    for (size_t i = 0; members && i < members->len && !*admitted; i++)
        *admitted =
            arguments_admit(&call->arguments, g_array_index(members, ClusterMember, i).pages);
    return members != nullptr;
}

/* The clusters of the run that a call asks for, and the one that its path names. */
typedef struct {
    int64_t run;
    GArray *clusters;
    const Cluster *named;
} Selection;

static void selection_clear(Selection *selection)
{
    g_clear_pointer(&selection->clusters, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Selection, selection_clear)

static bool select_run(const Call *call, Selection *selection, GError **error)
{
    if (runs_choose(call, &selection->run, error))
        selection->clusters = store_load_clusters(call->store, selection->run, error);
    return selection->clusters != nullptr;
}

static bool select_cluster(const Call *call, Selection *selection, GError **error)
{
    if (!select_run(call, selection, error))
        return false;
    ClusterId id;
    bool is_id = path_id_parse(call->key, &id);
    for (size_t i = 0; is_id && i < selection->clusters->len; i++) {
        selection->named = &g_array_index(selection->clusters, Cluster, i);
        if (selection->named->id == id)
            return true;
    }
    call_refuse(error, HTTP_NOT_FOUND, "there is no cluster '%.80s' in %s run", call->key,
                call->arguments.run == RUN_LATEST ? "the latest" : "that");
    return false;
}

static bool list_clusters(Call *call, GError **error)
{
    g_auto(Selection) selection = {};
    if (!select_run(call, &selection, error))
        return false;
    for (size_t i = 0; i < selection.clusters->len; i++) {
        const Cluster *cluster = &g_array_index(selection.clusters, Cluster, i);
        bool admitted;
        if (!admit_cluster(call, selection.run, cluster->id, &admitted, error))
            return false;
        if (admitted)
            add_cluster(call, selection.run, cluster);
    }
    return true;
}

static bool show_cluster(Call *call, GError **error)
{
    g_auto(Selection) selection = {};
    if (!select_cluster(call, &selection, error))
        return false;
    add_cluster(call, selection.run, selection.named);
    return true;
}

static bool list_members(Call *call, GError **error)
{
    g_auto(Selection) selection = {};
    if (!select_cluster(call, &selection, error))
        return false;
    g_autoptr(GArray) members =
        store_load_cluster_members(call->store, selection.run, selection.named->id, error);
    for (size_t i = 0; members && i < members->len; i++) {
        const ClusterMember *member = &g_array_index(members, ClusterMember, i);
        ListedPath path = {member->id,
                           member->parent,
                           member->depth,
                           member->pages,
                           member->starts,
                           member->sessions,
                           member->degree_of_dynamic};
        if (arguments_admit(&call->arguments, path.pages))
            paths_add_row(call, &path, &selection.named->id);
    }
    return members != nullptr;
}

static bool list_history(Call *call, GError **error)
{
    g_auto(Selection) selection = {};
    if (!select_cluster(call, &selection, error))
        return false;
    g_autoptr(GArray) curve =
        store_load_cluster_curve(call->store, selection.run, selection.named->id, error);
    if (curve)
        supports_add_rows(call, curve);
    return curve != nullptr;
}

static const Column subtree_columns[] = {
    {"root", COLUMN_PATH_ID, "The id of the path at its top."},
    {"path", COLUMN_PATH, "That path's pages, joined by \" > \"."},
    {"pages", COLUMN_PAGES, "That path's pages, first to last."},
    {"sessions", COLUMN_INTEGER, "Sessions of the window that support that path."},
    {"size", COLUMN_INTEGER, "The cluster's paths in the subtree."},
    {"nodes", COLUMN_INTEGER, "Its paths, with those in between that are not the cluster's."},
    {"intra_similarity", COLUMN_REAL, "Size over nodes: at least the run's beta."},
    {"members", COLUMN_ARRAY, "The ids of the cluster's paths in it, the root first.",
     .element = &(const Column){.type = COLUMN_PATH_ID}},
    {},
};

static void add_subtree(Call *call, const ClusterSubtree *subtree, const ClusterMember *members)
{
    g_autoptr(json_t) ids = json_array();
    bool admitted = false;
    for (size_t i = 0; i < subtree->members->len; i++) {
        const ClusterMember *member = &members[g_array_index(subtree->members, uint32_t, i)];
        char id[PATH_ID_TEXT_SIZE];
        json_array_append_new(ids, json_string(path_id_format(member->id, id)));
        admitted = admitted || arguments_admit(&call->arguments, member->pages);
    }
    const ClusterMember *root = &members[subtree->root];
    if (admitted)
        call_add(call, (Cell[]){
                           {.integer = (int64_t)root->id},
                           {.text = root->pages},
                           {.text = root->pages},
                           {.integer = root->sessions},
                           {.integer = subtree->members->len},
                           {.integer = subtree->nodes},
                           {.real = (double)subtree->members->len / subtree->nodes},
                           {.json = ids},
                       });
}

static bool list_subtrees(Call *call, GError **error)
{
    g_auto(Selection) selection = {};
    if (!select_cluster(call, &selection, error))
        return false;
    ClusterId id = selection.named->id;
    g_autoptr(GArray) members = store_load_cluster_members(call->store, selection.run, id, error);
    g_autoptr(GArray) subtrees =
        members ? store_load_cluster_subtrees(call->store, selection.run, id, error) : nullptr;
    for (size_t i = 0; subtrees && i < subtrees->len; i++)
        add_subtree(call, &g_array_index(subtrees, ClusterSubtree, i),
                    &g_array_index(members, ClusterMember, 0));
    return subtrees != nullptr;
}

const Route route_clusters = {
    .method = "GET",
    .path = "/v1/clusters",
    .summary = "The clusters of a run, most sessions first.",
    .shape = SHAPE_LIST,
    .parameters = {&parameter_q, &parameter_run},
    .columns = cluster_columns,
    .handle = list_clusters,
};

const Route route_cluster = {
    .method = "GET",
    .path = "/v1/clusters/{id}",
    .summary = "One cluster.",
    .parameters = {&parameter_run},
    .columns = cluster_columns,
    .handle = show_cluster,
};

const Route route_cluster_members = {
    .method = "GET",
    .path = "/v1/clusters/{id}/members",
    .summary = "A cluster's paths as the run saw them, most sessions first.",
    .shape = SHAPE_LIST,
    .parameters = {&parameter_q, &parameter_run},
    .columns = path_columns,
    .handle = list_members,
};

const Route route_cluster_history = {
    .method = "GET",
    .path = "/v1/clusters/{id}/history",
    .summary = "A cluster's support on each day of the run's window, oldest first.",
    .shape = SHAPE_SERIES,
    .parameters = {&parameter_from, &parameter_to, &parameter_run},
    .columns = support_columns,
    .handle = list_history,
};

const Route route_cluster_subtrees = {
    .method = "GET",
    .path = "/v1/clusters/{id}/subtrees",
    .summary = "The parts of the path tree that a cluster all but fills, largest first.",
    .shape = SHAPE_LIST,
    .parameters = {&parameter_q, &parameter_run},
    .columns = subtree_columns,
    .handle = list_subtrees,
};
