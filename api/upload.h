/* The body of a request as it arrives, within a limit of its own and one for all bodies held. */
#pragma once

#include <stdatomic.h>

#include "api/api.h"

/* Each kind of body has its own, so those that need no token cannot keep out log lines. */
typedef struct {
    size_t body_limit;
    size_t total_limit;
    atomic_size_t held; /* the bytes that all its uploads have reserved */
} UploadBudget;

typedef struct {
    UploadBudget *budget;
    size_t declared; /* the length that the headers gave, or 0 */
    char *data;      /* followed by API_BODY_PADDING zeros, once it is finished */
    size_t length;
    size_t reserved;
} Upload;

/* These two return nullptr, or the answer that refuses the request. Room is taken as the bytes
 * come, so a length that is only declared costs nothing. */
ApiResponse *upload_begin(Upload *upload, UploadBudget *budget, size_t declared);
ApiResponse *upload_append(Upload *upload, const char *piece, size_t length);

/* The bytes last until upload_clear, which may be called more than once. */
GBytes *upload_finish(Upload *upload);
void upload_clear(Upload *upload);
