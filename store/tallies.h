/* The tallies that the roll-up keeps for each day, by name. */
#pragma once

#include "store/day.h"
#include "store/store.h"
#include "store/tally.h"

/* Within store_write, after the day itself. */
bool store_add_tally(Store *store, const char *name, Day day, GBytes *data, GError **error);

/* Calls `visit` for each row of each day from `first` to `last`, oldest day first. */
typedef void DayTallyVisitor(Day day, Span key, const uint64_t *row, void *context);
bool store_read_tallies(Store *store, const char *name, size_t width, Day first, Day last,
                        DayTallyVisitor *visit, void *context, GError **error);
