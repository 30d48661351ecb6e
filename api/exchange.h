/* The course of one request, as libmicrohttpd's callbacks. Their `context` is the Server. */
#pragma once

#include <microhttpd.h>

/* Returns the exchange, which the other two find in `*state`. */
void *exchange_begin(void *context, const char *url, struct MHD_Connection *connection);

/* Waits while the server is held. */
enum MHD_Result exchange_advance(void *context, struct MHD_Connection *connection, const char *path,
                                 const char *method, const char *version, const char *piece,
                                 size_t *piece_size, void **state);

void exchange_end(void *context, struct MHD_Connection *connection, void **state,
                  enum MHD_RequestTerminationCode why);

/* Runs on a scanner's thread. Here `context` is the exchange that was handed to it. */
void exchange_scan(void *context);
