/* What is remembered of the sources that post their lines. All of it is for use in store_write. */
#pragma once

#include "store/store.h"

/* For each sender; older ones are dropped. */
constexpr int RECEIPTS_KEPT = 20000;

typedef struct {
    int64_t source;
    int64_t stream; /* where its next body goes, or 0 */
    int64_t bodies; /* stored so far */
    char *header;   /* the W3C header that its next body is read under, or nullptr */
} Sender;

/* Adds the source if it is new. */
Sender *store_load_sender(Store *store, const char *name, GError **error);
void sender_free(Sender *sender);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sender, sender_free)

typedef struct {
    int64_t parsed;
    int64_t rejected;
    int64_t skipped;
} ReceiptLines;

/* Stands for the text of one stored body. */
typedef struct {
    uint64_t head_hash; /* of its first log line */
    size_t length;
    uint64_t text_hash;
    uint64_t settings_hash; /* of those that it was parsed under */
    ReceiptLines lines;
} Receipt;

/* The sender's Receipts with that head, by rising length. */
GArray *store_load_receipts(Store *store, const Sender *sender, uint64_t head_hash, GError **error);

/* Counts one more body, and saves `sender` with it. */
bool store_add_receipt(Store *store, Sender *sender, const Receipt *receipt, GError **error);
