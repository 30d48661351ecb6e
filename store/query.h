/* Prepared statements, for the files of store/ alone.
 *
 * A Query keeps its first error and then does nothing, so one check at query_finish covers every
 * step. It holds its Store until then: other threads wait. */
#pragma once

#include "store/store.h"

typedef struct Query Query;

/* The statement is compiled once per Store and kept, so `sql` must hold no values. */
Query *query_open(Store *store, const char *sql);

/* Each binds the next parameter. Text and blobs must last until the step. nullptr text, a nullptr
 * blob and NaN bind nullptr. */
void query_bind_int(Query *query, int64_t value);
void query_bind_real(Query *query, double value);
void query_bind_text(Query *query, const char *value);
void query_bind_blob(Query *query, GBytes *value);

/* Steps, and tells whether there is a row to read. */
bool query_next(Query *query);

/* Readies the query to be bound and run again. */
void query_rewind(Query *query);

/* Runs a statement that returns no rows, and rewinds it. */
void query_run(Query *query);

/* Columns count from 0. Text lasts until the next step. nullptr reads as 0, NaN, nullptr and
 * nullptr. */
int64_t query_int(Query *query, int column);
double query_real(Query *query, int column);
const char *query_text(Query *query, int column);
GBytes *query_blob(Query *query, int column);
bool query_is_null(Query *query, int column);

/* The row id that the last INSERT made. */
int64_t query_inserted_id(Query *query);

/* Frees the query. False if any call on it failed. */
bool query_finish(Query *query, GError **error);

/* query_run, then query_finish. */
bool query_execute(Query *query, GError **error);

/* query_finish for a query that filled `rows`: returns them, or frees them and returns nullptr. */
GArray *query_finish_array(Query *query, GArray *rows, GError **error);
