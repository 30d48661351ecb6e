#include "daemon/history/cluster_paths.h"

#include <string.h>

#include "store/id_map.h"

static void add_member(ClusterPaths *paths, IdMap *numbers, const char *joined, int32_t cluster)
{
    PathSet *set = paths->set;
    g_auto(GStrv) pages = g_strsplit(joined, " ", -1);
    PathId id = PATH_ROOT;
    int32_t parent = -1;
    for (uint32_t i = 0; pages[i]; i++) {
        id = path_id_extend(id, page_hash(pages[i]));
        uint32_t number = id_map_intern(numbers, id);
        if (number == set->count) {
            set->paths[set->count++] = (Path){.id = id,
                                              .parent = parent,
                                              .depth = i + 1,
                                              .page = g_string_chunk_insert(set->text, pages[i])};
            g_array_append_vals(paths->clusters, &(int32_t){IN_NO_CLUSTER}, 1);
        }
        if (!pages[i + 1])
            g_array_index(paths->clusters, int32_t, number) = cluster;
        parent = (int32_t)number;
    }
}

/* A member has no depth until it is stored. */
static size_t count_pages(const GPtrArray *members)
{
    size_t pages = 0;
    for (guint cluster = 0; cluster < members->len; cluster++) {
        const GArray *own = members->pdata[cluster];
        for (guint i = 0; i < own->len; i++)
            for (const char *at = g_array_index(own, ClusterMember, i).pages; at;
                 at = strchr(at + 1, ' '))
                pages++;
    }
    return pages;
}

ClusterPaths *cluster_paths_new(const GPtrArray *members)
{
    ClusterPaths *paths = g_new(ClusterPaths, 1);
    paths->set = path_set_new(count_pages(members));
    paths->set->count = 0;
    paths->clusters = g_array_new(false, false, sizeof(int32_t));
    IdMap numbers;
    id_map_init(&numbers);
    for (guint cluster = 0; cluster < members->len; cluster++) {
        const GArray *own = members->pdata[cluster];
        for (guint i = 0; i < own->len; i++)
            add_member(paths, &numbers, g_array_index(own, ClusterMember, i).pages,
                       (int32_t)cluster);
    }
    id_map_destroy(&numbers);
    return paths;
}

void cluster_paths_free(ClusterPaths *paths)
{
    path_set_free(paths->set);
    g_array_unref(paths->clusters);
    g_free(paths);
}
