/* Who may ask the daemon: the tokens, the origins that a browser may come by, and for how long. */
#pragma once

#include "api/api.h"

typedef struct {
    char *token_file; /* "" for none */
    char *read_token_file;
    char **cors_origins;
    char **hosts;
    double scan_seconds;
} GuardOptions;

/* Reads the token files. An error names the setting. */
Guard *guard_new(const GuardOptions *options, GError **error);
void guard_free(Guard *guard);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Guard, guard_free)

bool guard_has_token(const Guard *guard);

/* How long a request may scan, in microseconds. */
int64_t guard_scan_time(const Guard *guard);

/* The answer to a request that goes no further, which is a refusal or a preflight's; else nullptr.
 */
ApiResponse *guard_intercept(const Guard *guard, const ApiRequest *request);

/* The entry of api.cors_origin that `origin` is, or nullptr. `origin` may be nullptr. */
const char *guard_listed_origin(const Guard *guard, const char *origin);
