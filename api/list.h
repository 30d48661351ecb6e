/* Turns a route's rows into one page of a list: order, cursor, limit, and JSON or CSV. */
#pragma once

#include "api/row.h"

constexpr int LIST_DEFAULT_LIMIT = 100;
#define LIST_MAX_LIMIT 100000

typedef struct {
    size_t offset; /* the rows before the page */
    size_t limit;
    const Column *sort; /* one of the list's columns; nullptr keeps the order in which rows come */
    bool descending;
    bool csv;
} ListOptions;

typedef struct List List;

List *list_new(const Column *columns, ListOptions options);
void list_free(List *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(List, list_free)

/* For a source that sorts and skips faster by itself. It must then add the rows from the offset on,
 * in order, and one more than the limit if there is one. */
ListOptions list_delegate_paging(List *list);

/* Copies what it needs. */
void list_add(List *list, const Cell *row);

/* Adds the row that has each column's value under its name in `object`. */
void list_add_object(List *list, const json_t *object);

/* Gives the body, once. `next` is the offset of the following page, or 0 when this is the last. */
GString *list_finish(List *list, size_t *next);
