/* Which drift events and alerts the webhook is told. Each is judged once, when it is first seen. */
#pragma once

#include "daemon/settings/settings.h"
#include "store/store.h"

/* Adds to the outbox what has not been seen before. It writes only if there is some. */
bool news_queue(Store *reader, Store *writer, const Settings *settings, int64_t now,
                GError **error);

/* Within store_write: marks all that is stored as seen, so that it is never sent. */
bool news_pass_over(Store *reader, Store *writer, const Settings *settings, int64_t now,
                    GError **error);
