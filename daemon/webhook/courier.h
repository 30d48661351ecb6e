/* Tells the webhook the news, in order, from a thread of its own. All that it must remember is in
 * the outbox, so it goes on after a restart where it stopped. */
#pragma once

#include "daemon/settings/settings.h"
#include "store/store.h"

typedef struct Courier Courier;

/* Call it before this process makes a run or an alert: when the webhook is new, what is stored at
 * that moment is no news. Without a webhook it empties the outbox, and starts no thread. */
Courier *courier_start(Store *writer, const Settings *settings, GError **error);

/* Returns in a moment, whatever the webhook does. */
void courier_stop(Courier *courier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Courier, courier_stop)
