/* What the keys of a JSON log line mean. */
#pragma once

#include "daemon/ingest/variable.h"

#define JSON_CADDY "caddy_json"

constexpr int JSON_LEAD_LIMIT = 32;

typedef struct JsonKey JsonKey;

/* A server writes its keys in one order, so the text up to the next value is most often what it was
 * in the line before. */
typedef struct {
    char lead[JSON_LEAD_LIMIT]; /* the brace or comma, the key and the colon */
    size_t length;
    Span parent;
    JsonKey *key; /* or nullptr */
} JsonGuess;

struct JsonKey {
    Variable variable;
    const char *format; /* the one format that has this key; or nullptr */
    bool is_level;      /* it holds a severity */
    bool is_message;
    bool is_logger;
    Span path; /* for an object here: the parent of its keys. Empty when none of them matters. */
    JsonGuess inside, next; /* the first key within its object, and the key after its value */
};

static inline bool json_same_path(Span a, Span b)
{
    return a.data == b.data && a.length == b.length;
}

/* It belongs to one thread. It remembers keys, in a fixed amount of memory. */
typedef struct JsonKeys JsonKeys;

JsonKeys *json_keys_new();
void json_keys_free(JsonKeys *keys);

/* What stands for the whole line. */
JsonKey *json_keys_root(JsonKeys *keys);

/* `parent` is empty or an earlier key's path. `name` is followed by SCAN_WIDTH readable bytes.
 * The next call may give the result's place to another key, and then clears every guess. */
JsonKey *json_keys_find(JsonKeys *keys, Span parent, Span name);
