#include "api/list.h"

#include <string.h>

struct List {
    const Column *columns;
    size_t column_count;
    ListOptions options;
    size_t position; /* of the next row, in the whole list */
    GString *body;

    /* Rows wait here only while they have to be sorted. */
    GArray *held;
    GStringChunk *held_text;
    json_t *held_json;
};

List *list_new(const Column *columns, ListOptions options)
{
    List *list = g_new0(List, 1);
    list->columns = columns;
    list->column_count = columns_count(columns);
    list->options = options;
    list->held = g_array_new(false, false, list->column_count * sizeof(Cell));
    list->held_text = g_string_chunk_new(4096);
    list->held_json = json_array();
    list->body = g_string_new(nullptr);
    if (options.csv)
        row_append_csv_header(list->body, columns);
    else
        g_string_append(list->body, "{\"items\":[");
    return list;
}

void list_free(List *list)
{
    if (!list)
        return;
    if (list->body)
        g_string_free(list->body, true);
    g_array_unref(list->held);
    g_string_chunk_free(list->held_text);
    json_decref(list->held_json);
    g_free(list);
}

ListOptions list_delegate_paging(List *list)
{
    ListOptions options = list->options;
    list->position = options.offset;
    list->options.sort = nullptr;
    return options;
}

/* JSON has a row to a line, which reads well in a terminal and suits grep. */
static void write_row(List *list, const Cell *row)
{
    size_t position = list->position++;
    if (position < list->options.offset || position - list->options.offset >= list->options.limit)
        return;
    if (list->options.csv) {
        row_append_csv(list->body, list->columns, row);
        return;
    }
    g_string_append(list->body, position > list->options.offset ? ",\n" : "\n");
    row_append_json(list->body, list->columns, row);
}

static Cell *held_row(const List *list, size_t index)
{
    return &g_array_index(list->held, Cell, index * list->column_count);
}

static void hold_row(List *list, const Cell *row)
{
    g_array_append_vals(list->held, row, 1);
    Cell *copy = held_row(list, list->held->len - 1);
    for (size_t i = 0; i < list->column_count; i++) {
        if (cell_is_null(&list->columns[i], &row[i]))
            continue;
        if (column_holds_text(&list->columns[i]))
            copy[i].text = g_string_chunk_insert(list->held_text, row[i].text);
        else if (column_holds_json(&list->columns[i]))
            json_array_append(list->held_json, row[i].json);
    }
}

void list_add(List *list, const Cell *row)
{
    if (list->options.sort)
        hold_row(list, row);
    else
        write_row(list, row);
}

void list_add_object(List *list, const json_t *object)
{
    g_autofree Cell *row = g_new(Cell, list->column_count);
    row_from_json(list->columns, object, row);
    list_add(list, row);
}

static int compare_values(const Column *column, const Cell *a, const Cell *b)
{
    if (column_holds_text(column))
        return strcmp(a->text, b->text);
    if (column->type == COLUMN_REAL)
        return (a->real > b->real) - (a->real < b->real);
    if (column->type == COLUMN_PATH_ID)
        return ((uint64_t)a->integer > (uint64_t)b->integer) -
               ((uint64_t)a->integer < (uint64_t)b->integer);
    return (a->integer > b->integer) - (a->integer < b->integer);
}

/* Nulls come last in either direction. */
static int compare_rows(const void *first, const void *second, void *context)
{
    const List *list = context;
    const Column *column = list->options.sort;
    const Cell *a = (const Cell *)first + (column - list->columns);
    const Cell *b = (const Cell *)second + (column - list->columns);
    if (cell_is_null(column, a) || cell_is_null(column, b))
        return cell_is_null(column, a) - cell_is_null(column, b);
    return list->options.descending ? compare_values(column, b, a) : compare_values(column, a, b);
}

GString *list_finish(List *list, size_t *next)
{
    /* The sort is stable, so ties keep the route's own order on every page. */
    g_array_sort_with_data(list->held, compare_rows, list);
    for (size_t i = 0; i < list->held->len; i++)
        write_row(list, held_row(list, i));

    size_t end = list->options.offset + list->options.limit;
    *next = list->position > end ? end : 0;
    if (!list->options.csv) {
        g_string_append(list->body, list->position > list->options.offset ? "\n]" : "]");
        if (*next)
            g_string_append_printf(list->body, ",\"next\":\"%zu\"}\n", *next);
        else
            g_string_append(list->body, ",\"next\":\"\"}\n");
    }
    return g_steal_pointer(&list->body);
}
