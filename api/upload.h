/* The body of a request as it arrives, within a limit of its own and one for all bodies held. */
#pragma once

#include <stdatomic.h>

#include "api/api.h"

#define UPLOADS_MAX_MIB 128

typedef struct {
    atomic_size_t *held; /* the bytes that all uploads have reserved */
    size_t limit;
    char *data; /* followed by API_BODY_PADDING zeros, once it is finished */
    size_t length;
    size_t reserved;
} Upload;

/* These two return NULL, or the answer that refuses the request. */
ApiResponse *upload_reserve(Upload *upload, size_t length);
ApiResponse *upload_append(Upload *upload, const char *piece, size_t length);

/* The bytes last until upload_clear, which may be called more than once. */
GBytes *upload_finish(Upload *upload);
void upload_clear(Upload *upload);
