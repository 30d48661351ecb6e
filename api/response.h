/* Building answers, for the files of api/. */
#pragma once

#include <jansson.h>

#include "api/api.h"

typedef enum {
    HTTP_OK = 200,
    HTTP_ACCEPTED = 202,
    HTTP_NO_CONTENT = 204,
    HTTP_NOT_MODIFIED = 304,
    HTTP_BAD_REQUEST = 400,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_METHOD_NOT_ALLOWED = 405,
    HTTP_TOO_LARGE = 413,
    HTTP_UNSUPPORTED_TYPE = 415,
    HTTP_INTERNAL_ERROR = 500,
    HTTP_UNAVAILABLE = 503,
} HttpStatus;

#define CONTENT_TYPE_JSON "application/json"
#define CONTENT_TYPE_CSV "text/csv; charset=utf-8"

/* Takes `body`. */
ApiResponse *response_new(unsigned status, const char *content_type, GString *body);

/* The same, for bytes that need no copy. */
ApiResponse *response_new_bytes(unsigned status, const char *content_type, GBytes *body);

/* One indented JSON document. */
ApiResponse *response_new_document(unsigned status, const char *content_type, const json_t *value);

/* Takes `value`, which must hold no text from a request or a log. */
void response_add_header(ApiResponse *response, const char *name, char *value);
