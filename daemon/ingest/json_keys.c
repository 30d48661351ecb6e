#include "daemon/ingest/json_keys.h"

#include "daemon/ingest/json.h"

constexpr int NAME_LIMIT = 32;
constexpr int PATH_LIMIT = 128;
constexpr int SLOT_BITS = 10;
constexpr unsigned SLOT_COUNT = 1u << SLOT_BITS;
constexpr uint64_t HASH_FACTOR = 0x9e3779b97f4a7c15;

typedef struct {
    const char *path;
    const char *variable; /* the name that variable_find knows it by */
    const char *format;
} Alias;

/* Keys at the top that variable_find knows need a row only to name their format. A dot stands for
 * a nested object, or for a dot, dash, underscore or change of case within one key. */
static const Alias ALIASES[] = {
    {"request.client.ip", "client_ip", nullptr},
    {"request.remote.ip", "remote_ip", nullptr},
    {"request.remote.addr", "remote_ip", nullptr},
    {"request.method", "request_method", nullptr},
    {"request.host", "host", nullptr},
    {"request.uri", "request_uri", nullptr},
    {"request.url", "url", nullptr},
    {"request.query", "query", nullptr},
    {"request.headers.user.agent", "user_agent", nullptr},
    {"request.headers.referer", "referer", nullptr},
    {"request.headers.x.forwarded.for", "x_forwarded_for", nullptr},
    {"resp.headers", "", JSON_CADDY},

    {"downstream.status", "status", "traefik_json"},
    {"request.x.forwarded.for", "x_forwarded_for", nullptr},
    {"request.addr", "server_name", nullptr},

    {"edge.response.status", "status", "cloudflare_json"},
    {"edge.end.timestamp", "time", nullptr},

    /* Elastic Common Schema and OpenTelemetry */
    {"client.ip", "client_ip", nullptr},
    {"client.address", "remote_ip", nullptr},
    {"source.ip", "client", nullptr},
    {"source.address", "ip", nullptr},
    {"url.domain", "host", nullptr},
    {"url.original", "uri", nullptr},
    {"url.full", "url", nullptr},
    {"url.path", "path", nullptr},
    {"url.query", "query", nullptr},
    {"http.request.method", "method", nullptr},
    {"http.request.referrer", "referrer", nullptr},
    {"http.response.status.code", "status_code", nullptr},
    {"http.response.body.bytes", "size", nullptr},
    {"http.response.body.size", "size", nullptr},
    {"http.response.bytes", "bytes", nullptr},
    {"user.agent.original", "user_agent", nullptr},

    /* Google Cloud's structured logs */
    {"http.request.remote.ip", "remote_ip", nullptr},
    {"http.request.request.method", "method", nullptr},
    {"http.request.request.url", "url", nullptr},
    {"http.request.status", "status_code", nullptr},
    {"http.request.response.size", "bytes", nullptr},
    {"http.request.referer", "referer", nullptr},
    {"http.request.user.agent", "user_agent", nullptr},

    /* What people call nginx's variables */
    {"remote.address", "remote_ip", nullptr},
    {"x.forward.for", "xff", nullptr},
    {"datetime", "time", nullptr},
    {"http.method", "method", nullptr},
    {"verb", "method", nullptr},
    {"request.line", "request", nullptr},
    {"http.status", "response_status", nullptr},
    {"response", "response_status", nullptr},
    {"response.status", "response_status", nullptr},
    {"response.code", "response_status", nullptr},
    {"response.size", "bytes", nullptr},
    {"body.bytes", "bytes", nullptr},
    {"length", "bytes", nullptr},
    {"domain", "server_name", nullptr},
    {"ua", "agent", nullptr},
};

static const char *const LEVEL_PATHS[] = {"level", "severity", "log.level", nullptr};
static const char *const MESSAGE_PATHS[] = {"msg", "message", nullptr};

typedef struct {
    Span parent;
    size_t length; /* 0 in a free slot */
    char name[NAME_LIMIT];
    JsonKey key;
} Slot;

struct JsonKeys {
    size_t used;
    JsonKey root, unknown;
    Slot slots[SLOT_COUNT];
};

JsonKeys *json_keys_new()
{
    return g_new0(JsonKeys, 1);
}

void json_keys_free(JsonKeys *keys)
{
    g_free(keys);
}

/* In lower case, with a dot between its words. */
static void spell_path(Span parent, Span name, char path[PATH_LIMIT])
{
    if (parent.length) {
        path = mempcpy(path, parent.data, parent.length);
        *path++ = '.';
    }
    for (size_t i = 0; i < name.length; i++) {
        char byte = name.data[i];
        if (i > 0 && g_ascii_isupper(byte) && g_ascii_islower(name.data[i - 1]))
            *path++ = '.';
        *path++ = byte == '_' || byte == '-' ? '.' : g_ascii_tolower(byte);
    }
    *path = '\0';
}

static JsonKey look_up(Span parent, Span name)
{
    char path[PATH_LIMIT];
    spell_path(parent, name, path);
    size_t length = strlen(path);
    JsonKey key = {
        .is_level = g_strv_contains(LEVEL_PATHS, path),
        .is_message = g_strv_contains(MESSAGE_PATHS, path),
        .is_logger = strcmp(path, "logger") == 0,
    };
    for (const Alias *alias = ALIASES; alias < ALIASES + G_N_ELEMENTS(ALIASES); alias++) {
        if (strncmp(alias->path, path, length) != 0)
            continue;
        if (alias->path[length] == '.') {
            key.path = (Span){alias->path, length};
        } else if (alias->path[length] == '\0') {
            key.variable = variable_find(span_of(alias->variable));
            key.format = alias->format;
        }
    }
    if (key.variable.field == FIELD_NONE && parent.length == 0)
        key.variable = variable_find(name);
    if (key.variable.field == FIELD_NONE && parent.length == 0)
        key.variable = variable_find(span_of(g_strdelimit(path, ".", '_')));
    return key;
}

static bool holds(const Slot *slot, Span parent, Span name)
{
    return slot->length == name.length && json_common_start(slot->name, name.data) >= name.length &&
           json_same_path(slot->parent, parent);
}

static size_t first_slot(Span parent, Span name)
{
    uint64_t start = scan_word(name.data) << (64 - 8 * MIN(name.length, 8));
    uint64_t last = (unsigned char)name.data[name.length - 1];
    return (start + (name.length << 8 | last) + (parent.length << 16)) * HASH_FACTOR >>
           (64 - SLOT_BITS);
}

/* `place` is the free slot at which the search ended. */
[[gnu::noinline]]
static JsonKey *remember(JsonKeys *keys, size_t place, Span parent, Span name)
{
    if (keys->used == SLOT_COUNT / 2) {
        memset(keys, 0, sizeof *keys);
        place = first_slot(parent, name);
    }
    keys->used++;
    Slot *slot = &keys->slots[place];
    *slot = (Slot){.parent = parent, .length = name.length, .key = look_up(parent, name)};
    memcpy(slot->name, name.data, name.length);
    return &slot->key;
}

JsonKey *json_keys_root(JsonKeys *keys)
{
    return &keys->root;
}

JsonKey *json_keys_find(JsonKeys *keys, Span parent, Span name)
{
    if (name.length == 0 || name.length > NAME_LIMIT)
        return &keys->unknown;
    size_t place = first_slot(parent, name);
    for (; keys->slots[place].length; place = (place + 1) % SLOT_COUNT)
        if (G_LIKELY(holds(&keys->slots[place], parent, name)))
            return &keys->slots[place].key;
    return remember(keys, place, parent, name);
}
