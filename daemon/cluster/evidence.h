/* Tests whole clusters for significance, so that a steady site gives none. */
#pragma once

#include "daemon/cluster/pools.h"

/* Makes noise of the clusters that chance could have made. */
void evidence_drop_doubtful(Pools *pools);
