#include "daemon/cluster/label.h"

#include <string.h>

constexpr int PLACES_NAMED = 3;
constexpr int DEEPEST_FOLDER = 4;

typedef struct {
    char *name;
    int64_t sessions;
    const char *only_page; /* nullptr once it has several */
} Place;

static GHashTable *places_new()
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static void places_add(GHashTable *places, const char *name, const PathEnd *end)
{
    Place *place = g_hash_table_lookup(places, name);
    if (!place) {
        place = g_new(Place, 1);
        *place = (Place){g_strdup(name), 0, end->page};
        g_hash_table_insert(places, place->name, place);
    }
    place->sessions += end->sessions;
    if (g_strcmp0(place->only_page, end->page) != 0)
        place->only_page = nullptr;
}

/* The globs of the folders that hold a page, from its section down. */
static GPtrArray *folders_of(const PathEnd *end)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    if (!g_str_has_suffix(end->section, "/*"))
        return folders;
    for (const char *slash = end->page + strlen(end->section) - 2;
         *slash == '/' && folders->len < DEEPEST_FOLDER; slash += 1 + strcspn(slash + 1, "/?"))
        g_ptr_array_add(folders, g_strdup_printf("%.*s/*", (int)(slash - end->page), end->page));
    return folders;
}

static void add_to_folders(GHashTable *places, const PathEnd *end)
{
    g_autoptr(GPtrArray) folders = folders_of(end);
    for (size_t i = 0; i < folders->len; i++)
        places_add(places, folders->pdata[i], end);
}

static const char *place_of(const PathEnd *end, GHashTable *in_cluster, GHashTable *in_site)
{
    g_autoptr(GPtrArray) folders = folders_of(end);
    for (size_t i = 0; i < folders->len; i++) {
        const Place *own = g_hash_table_lookup(in_cluster, folders->pdata[i]);
        const Place *whole = g_hash_table_lookup(in_site, folders->pdata[i]);
        if (!own->only_page && 2 * own->sessions > whole->sessions)
            return own->name;
    }
    return end->page;
}

static int busiest_first(const void *first, const void *second)
{
    const Place *a = first, *b = second;
    if (a->sessions != b->sessions)
        return a->sessions > b->sessions ? -1 : 1;
    return strcmp(a->name, b->name);
}

static char *name_busiest(GHashTable *places)
{
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_values(places), busiest_first);
    GString *label = g_string_new(nullptr);
    unsigned named = 0;
    for (const GList *link = sorted; link && named < PLACES_NAMED; link = link->next)
        g_string_append_printf(label, "%s%s", named++ ? ", " : "", ((Place *)link->data)->name);
    if (g_hash_table_size(places) > named)
        g_string_append_printf(label, " and %u more", g_hash_table_size(places) - named);
    return g_string_free(label, false);
}

static char *label_members(const PathEnd *ends, const uint32_t *members, size_t count,
                           GHashTable *in_site)
{
    g_autoptr(GHashTable) in_cluster = places_new(), places = places_new();
    for (size_t i = 0; i < count; i++)
        add_to_folders(in_cluster, &ends[members[i]]);
    for (size_t i = 0; i < count; i++)
        places_add(places, place_of(&ends[members[i]], in_cluster, in_site), &ends[members[i]]);
    return name_busiest(places);
}

char **label_clusters(const PathEnd *ends, const Partition *partition)
{
    g_autoptr(GHashTable) in_site = places_new();
    for (size_t i = 0; i < partition->count; i++)
        add_to_folders(in_site, &ends[i]);
    g_autoptr(Groups) groups = groups_new(partition);
    char **labels = g_new0(char *, partition->cluster_count + 1);
    for (size_t cluster = 0; cluster < partition->cluster_count; cluster++)
        labels[cluster] = label_members(ends, groups_points(groups, cluster),
                                        groups_size(groups, cluster), in_site);
    return labels;
}
