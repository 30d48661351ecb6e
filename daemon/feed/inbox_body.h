/* Stores the text of a posted body, without the part that its sender has posted before. */
#pragma once

#include "api/api.h"
#include "daemon/settings/settings.h"

/* One caller at a time. Both arguments must outlive it. */
typedef struct BodyWriter BodyWriter;

BodyWriter *body_writer_new(Store *store, const Settings *settings);
void body_writer_free(BodyWriter *writer);

/* Within store_write. Fills in the delivery's counts, and sets `added_hits` if it did. */
bool body_writer_add(BodyWriter *writer, ApiDelivery *delivery, GBytes *text, bool *added_hits,
                     GError **error);
