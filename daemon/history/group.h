/* Sums up a day's sessions: its totals, and its group G as distinct web access sequences. */
#pragma once

#include <glib.h>

#include "store/session.h"

/* It belongs to one thread, and is meant to be reused. */
typedef struct GroupBuilder GroupBuilder;

GroupBuilder *group_builder_new();
void group_builder_free(GroupBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GroupBuilder, group_builder_free)

void group_builder_add(GroupBuilder *builder, const Session *session);

/* Sets the totals, all but their day, and empties the builder. Returns the encoded Sequences, or
 * nullptr when the group is empty. */
GBytes *group_builder_finish(GroupBuilder *builder, DayTotals *totals);
