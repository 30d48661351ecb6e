/* The clusters of a stored run. Every array returned here frees what its elements hold, and is
 * empty for a run or cluster that does not exist. */
#pragma once

#include "store/history.h"

/* Shown and parsed like a PathId, with path_id_format and path_id_parse. */
typedef uint64_t ClusterId;

typedef struct {
    ClusterId id;
    char *label;
    char *shape; /* its curve in words, or nullptr */
    int64_t size;
    int64_t sessions; /* over the window: those that support a member, each once */
    int64_t subtrees;
    Day first_seen;   /* the day of the first run that had this id */
    double bot_share; /* NaN when unknown */
} Cluster;

static inline bool bot_share_is_automated(double bot_share)
{
    return bot_share > 0.5;
}

/* A path as it was when the run was made. */
typedef struct {
    PathId id;
    PathId parent; /* PATH_ROOT for a one-page path */
    uint32_t depth;
    char *pages; /* joined by spaces */
    int64_t starts;
    int64_t sessions;
    double degree_of_dynamic;
} ClusterMember;

/* Definition 8: a part of the H-WAS tree in which nearly all nodes are in one cluster. Its nodes
 * are some of the cluster's members, and the foreign nodes between them. */
typedef struct {
    uint32_t root;   /* index into the cluster's members */
    uint32_t nodes;  /* foreign ones included; the intra similarity is members->len / nodes */
    GArray *members; /* uint32_t indexes into the cluster's members, rising; the root is first */
} ClusterSubtree;

/* A run's Clusters, most sessions first. */
GArray *store_load_clusters(Store *store, int64_t run, GError **error);

/* A cluster's ClusterMembers, most sessions first. */
GArray *store_load_cluster_members(Store *store, int64_t run, ClusterId cluster, GError **error);

/* A cluster's DaySupports on each day with sessions in the run's window, oldest first. */
GArray *store_load_cluster_curve(Store *store, int64_t run, ClusterId cluster, GError **error);

/* A cluster's ClusterSubtrees, largest first. */
GArray *store_load_cluster_subtrees(Store *store, int64_t run, ClusterId cluster, GError **error);

/* Which cluster of a run each path is in. */
typedef struct Memberships Memberships;

Memberships *store_load_memberships(Store *store, int64_t run, GError **error);
void memberships_free(Memberships *memberships);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Memberships, memberships_free)

/* nullptr when the path is in no cluster. */
const ClusterId *memberships_find(const Memberships *memberships, PathId path);

/* The rest is for making a run. */

typedef struct {
    Cluster cluster;  /* the store works out size and subtrees */
    GArray *members;  /* ClusterMember; the store works out parent and depth from the pages */
    GArray *curve;    /* DaySupport */
    GArray *subtrees; /* ClusterSubtree */
} ClusterRecord;

/* An array of `count` ClusterRecords, each with three empty arrays. */
GArray *cluster_records_new(size_t count);

/* For store_save_run. */
bool store_save_clusters(Store *store, int64_t run, const GArray *records, GError **error);
