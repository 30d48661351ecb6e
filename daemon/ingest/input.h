/* The bytes of a log, by offset: a plain file, a pipe, or either with gzip, bzip2, xz or zstd. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Messages are clauses that follow a file's name. */
#define INPUT_ERROR (input_error_quark())
GQuark input_error_quark();

typedef enum {
    INPUT_ERROR_UNREADABLE,
    INPUT_ERROR_DAMAGED, /* compressed data that is cut off or corrupt */
    INPUT_ERROR_CHANGED, /* truncated or rewritten while it was read */
    INPUT_ERROR_REFUSED, /* no access log, or read before under other settings */
} InputError;

/* What an errno of opening or reading a file means, and what to do about it. */
const char *input_explain(int code);

/* Pipes and compressed files can only be read forwards. A read may start this far behind the
 * furthest byte that was asked for. */
constexpr unsigned INPUT_WINDOW = 26 << 20;

typedef struct Input Input;

/* Borrows the descriptor. A plain file ends where it ended at this call. */
Input *input_open(int descriptor, GError **error);
void input_free(Input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_free)

/* The size of a plain file, which can be read at any offset; else -1. */
int64_t input_size(const Input *input);

/* How many bytes of the file or pipe it took to come to `offset`, roughly. For any thread. */
int64_t input_consumed(const Input *input, int64_t offset);

/* Any thread may call these three. A read is short at the end, and after a failure. */
size_t input_read(Input *input, int64_t offset, char *buffer, size_t length);
void input_read_ahead(Input *input, int64_t end);
bool input_check(Input *input, GError **error);

/* Makes input_seek possible on a pipe, by moving its content to a temporary file. Call it before
 * the window has moved. */
bool input_make_seekable(Input *input, GError **error);

/* Brings `offset` back within the window. No other thread may read meanwhile. */
void input_seek(Input *input, int64_t offset);
