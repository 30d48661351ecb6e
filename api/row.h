/* Rows of typed cells, and how they are written as JSON and CSV. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdint.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

typedef enum {
    /* From Cell.integer. */
    COLUMN_INTEGER,
    COLUMN_BOOLEAN,
    COLUMN_DAY,
    COLUMN_TIME,   /* seconds since 1970, shown as RFC 3339 in UTC */
    COLUMN_SERIAL, /* an id that counts up, shown as a string */
    COLUMN_PATH_ID,

    /* From Cell.real. */
    COLUMN_REAL,

    /* From Cell.text: any bytes. The last two take pages that are joined by spaces. */
    COLUMN_TEXT,
    COLUMN_PAGES, /* shown as an array */
    COLUMN_PATH,  /* shown as "/a > /b" */

    /* From Cell.json. */
    COLUMN_ARRAY,
    COLUMN_OBJECT,
} ColumnType;

/* Most rows of a table of columns stop after the description. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/* A table of columns ends with one that has no name. What follows the description is a promise
 * that /openapi.json makes to clients. */
typedef struct Column Column;
struct Column {
    const char *name;
    ColumnType type;
    const char *description;
    bool nullable;
    const char *const *values; /* all that a text can be, ending with nullptr */
    const Column *members;     /* the table of an object, or of each object in an array */
    const Column *element;     /* otherwise, what each value in the array or object is like */
};

extern const Column column_any_text;

/* A row is an array with a cell per column. It borrows what it points to. */
typedef struct {
    union {
        int64_t integer;
        double real;
        const char *text;
        json_t *json;
    };
    bool null; /* for a number */
} Cell;

size_t columns_count(const Column *columns);
bool column_holds_text(const Column *column);
bool column_holds_json(const Column *column);

/* A nullptr pointer and a real that is not finite are null too. */
bool cell_is_null(const Column *column, const Cell *cell);

/* Appends a cell that is not null as plain text, with no quoting. */
void cell_append(GString *out, ColumnType type, const Cell *cell);

/* A new object. */
json_t *row_to_json(const Column *columns, const Cell *row);

/* Fills `row` from the members that are named like the columns. */
void row_from_json(const Column *columns, const json_t *object, Cell *row);

/* Appends the row as an object, with no line break. */
void row_append_json(GString *out, const Column *columns, const Cell *row);

/* Each appends a line. No cell can become a formula in a spreadsheet. */
void row_append_csv_header(GString *out, const Column *columns);
void row_append_csv(GString *out, const Column *columns, const Cell *row);

/* Appends `value` with jansson's `flags`, and with reals as short as they are in rows. */
void row_append_value(GString *out, const json_t *value, size_t flags);

/* A copy that is valid UTF-8 and has no control character. The caller frees it. */
char *row_printable(const char *text);
