/* The messages that wait for the webhook, and how their delivery goes. All that changes it is
 * called within store_write. */
#pragma once

#include "store/store.h"

typedef struct {
    bool open; /* the daemon that ran last had a webhook; the rest is 0 otherwise */
    int64_t pending;
    int64_t delivered;
    int64_t given_up;
    int64_t delivered_at; /* 0 before the first */
    char *failure;        /* a sentence, when the last attempt failed */

    int64_t next_id; /* this and the next two are of the message that has waited longest */
    int64_t next_added_at;
    char *next_body; /* nullptr when none waits */
} Outbox;

void outbox_clear(Outbox *outbox);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outbox, outbox_clear)

bool store_load_outbox(Store *store, Outbox *outbox, GError **error);

/* Opening forgets the last failure, which may be another URL's. Closing forgets everything. */
bool store_open_outbox(Store *store, GError **error);
bool store_close_outbox(Store *store, GError **error);

/* Whether a message with this key was added in the last week. */
bool store_outbox_knows(Store *store, const char *key, bool *known, GError **error);

/* Does nothing for a known key. With a nullptr body the key becomes known, and nothing is sent. */
bool store_add_to_outbox(Store *store, const char *key, const char *body, int64_t now,
                         GError **error);

typedef enum {
    ATTEMPT_DELIVERED,
    ATTEMPT_FAILED, /* the message goes on waiting */
    ATTEMPT_GIVEN_UP,
} AttemptResult;

typedef struct {
    int64_t message;
    int64_t time;
    AttemptResult result;
    char *failure; /* nullptr when it was delivered */
} Attempt;

bool store_save_attempt(Store *store, const Attempt *attempt, GError **error);
