/* What a route that `scans` reads day by day. Past the call's deadline, each read refuses it. */
#pragma once

#include "api/route.h"
#include "store/block_source.h"
#include "store/history.h"

/* Sets the error of a scan that took too long, and returns false. */
bool scan_refuse_late(GError **error);

Sequences *scan_sequences(const Call *call, Day day, GError **error);

/* The blocks with id <= `through`. It lasts as long as the call. */
BlockSource scan_blocks(const Call *call, int64_t through);
