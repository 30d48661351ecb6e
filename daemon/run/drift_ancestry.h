/* Sets a new run's clusters beside the tracks that a stored run handed on. */
#pragma once

#include "daemon/cluster/lineage.h"
#include "store/runs.h"
#include "store/tracks.h"

typedef struct {
    Run run;
    GArray *tracks;   /* Track; the lineage's ancestors, in order */
    Lineage *lineage; /* its clusters are the records, in order */
} Ancestry;

/* Uses the run with these settings whose day is the latest up to `day`. Without one, run.id is 0
 * and there is no track. `records` are ClusterRecords, whose members are among `paths`. */
Ancestry *ancestry_load(Store *store, const char *settings, Day day, const PathSet *paths,
                        const GArray *records, GError **error);
void ancestry_free(Ancestry *ancestry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ancestry, ancestry_free)

/* nullptr for NO_KIN. */
const Track *ancestry_track(const Ancestry *ancestry, int32_t index);
