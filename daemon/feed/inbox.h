/* Stores posted bodies in the order of their arrival, on a thread of its own. Those that arrive
 * during one commit share the next, and its sync. */
#pragma once

#include "api/api.h"
#include "daemon/settings/settings.h"

typedef struct Inbox Inbox;

/* Called on the inbox's thread after each commit, before any of its senders is answered. `error`
 * says why it failed, or is nullptr. */
typedef void InboxCommitted(void *context, bool added_hits, const GError *error);

/* `writer` and `settings` must outlive the inbox. */
Inbox *inbox_start(Store *writer, const Settings *settings, InboxCommitted *committed,
                   void *context, GError **error);

/* Returns at once. From any thread. */
void inbox_add(Inbox *inbox, ApiDelivery *delivery);

/* Finishes the deliveries that wait, and frees the inbox. */
void inbox_stop(Inbox *inbox);
