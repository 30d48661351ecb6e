/* The row of a path, which the members of a cluster have too. */
#pragma once

#include "api/route.h"
#include "store/clusters.h"
#include "store/path_list.h"

extern const Column path_columns[];

/* `cluster` is nullptr for a path that is in none. */
void paths_add_row(Call *call, const ListedPath *path, const ClusterId *cluster);

/* A 404 for the path that the call names. Returns false. */
bool paths_refuse_unknown(const Call *call, GError **error);
