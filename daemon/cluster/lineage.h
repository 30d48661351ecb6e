/* Which of today's clusters continue which earlier ones, judged by their members. */
#pragma once

#include <glib.h>
#include <stdint.h>

constexpr int NO_KIN = -1;

typedef struct {
    GArray *paths; /* uint32_t indexes: those of its members that are still tracked */
    bool absent;   /* the last run did not find it, so it may share paths with the others */
} Ancestor;

typedef struct {
    size_t path_count;
    const int64_t *sessions; /* per path: its weight */
    const bool *was_tracked; /* per path: by the last run */
    const int32_t *clusters; /* per path: today's cluster, or NO_KIN */
    size_t cluster_count;
    const Ancestor *ancestors;
    size_t ancestor_count;
} LineageInput;

/* Some paths, and the sum of their sessions. */
typedef struct {
    int64_t paths;
    int64_t sessions;
} Mass;

/* A cluster's ties to the ancestors, or an ancestor's to the clusters. */
typedef struct {
    int32_t match; /* the one that it is, on the other side */
    int32_t host;  /* another, which holds most of it: what it split from, or merged into */
    Mass whole;
    Mass kept;    /* shared with its match */
    Mass changed; /* joined or left it, but for splits, merges and newly tracked paths */
} Kin;

typedef struct {
    Kin *clusters;
    Kin *ancestors;
    double drift; /* from 0, when every cluster kept its members, to 1 when none kept any */
} Lineage;

Lineage *lineage_trace(const LineageInput *input);
void lineage_free(Lineage *lineage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lineage, lineage_free)
