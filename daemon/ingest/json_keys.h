/* What the keys of a JSON log line mean. */
#pragma once

#include "daemon/ingest/variable.h"

#define JSON_CADDY "caddy_json"

typedef struct {
    Variable variable;
    const char *format; /* the one format that has this key; or nullptr */
    bool is_level;      /* it holds a severity */
    bool is_message;
    bool is_logger;
    Span path; /* for an object here: the parent of its keys. Empty when none of them matters. */
} JsonKey;

/* It belongs to one thread. It remembers keys, in a fixed amount of memory. */
typedef struct JsonKeys JsonKeys;

JsonKeys *json_keys_new();
void json_keys_free(JsonKeys *keys);

/* `parent` is empty or an earlier key's path. `name` is followed by SCAN_WIDTH readable bytes.
 * The result lasts until the next call. */
const JsonKey *json_keys_find(JsonKeys *keys, Span parent, Span name);
