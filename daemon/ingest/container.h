/* The files of container runtimes: Docker's json-file and Kubernetes' CRI. They store a long or
 * slowly written line as several pieces, which are joined here. */
#pragma once

#include "store/span.h"

/* The most that the pieces of one line may take up in the file. */
constexpr unsigned CONTAINER_PIECES_LIMIT = 128 << 10;

typedef enum {
    CONTAINER_NONE,     /* the line is of neither kind */
    CONTAINER_LINE,     /* it holds or completes a line */
    CONTAINER_PIECE,    /* it holds a piece, which is kept until the line is complete */
    CONTAINER_TOO_LONG, /* it holds a piece of a line that is past the limit */
    CONTAINER_DAMAGED,
} ContainerResult;

/* It belongs to one thread. */
typedef struct ContainerReader ContainerReader;

ContainerReader *container_reader_new(size_t line_limit);
void container_reader_free(ContainerReader *reader);

/* Drops the pieces that it holds. */
void container_reader_reset(ContainerReader *reader);

/* Unless it finds neither kind, it gives the runtime's name. With CONTAINER_LINE, `inside` is the
 * line, which lasts until the next call. Both are followed by SCAN_WIDTH readable bytes. */
ContainerResult container_read(ContainerReader *reader, Span line, const char **name, Span *inside);

/* Whether text that begins so may come from a runtime, also within a wrapper. */
bool container_is_likely(Span start);
