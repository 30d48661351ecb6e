#include "api/row.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "api/decimal.h"
#include "store/path.h"

constexpr int REPLACEMENT_CHARACTER = 0xFFFD;

const Column column_any_text = {.type = COLUMN_TEXT};

size_t columns_count(const Column *columns)
{
    size_t count = 0;
    while (columns[count].name)
        count++;
    return count;
}

bool column_holds_text(const Column *column)
{
    return column->type == COLUMN_TEXT || column->type == COLUMN_PAGES ||
           column->type == COLUMN_PATH;
}

bool column_holds_json(const Column *column)
{
    return column->type == COLUMN_ARRAY || column->type == COLUMN_OBJECT;
}

/* g_string_append_len, without the call and its checks while there is room. */
static inline void append(GString *out, const char *text, size_t length)
{
    if (out->len + length >= out->allocated_len) {
        g_string_append_len(out, text, (gssize)length);
        return;
    }
    *(char *)mempcpy(out->str + out->len, text, length) = '\0';
    out->len += length;
}

static void append_printable(GString *out, const char *text)
{
    const char *rest = text;
    while (*rest >= ' ' && *rest <= '~')
        rest++;
    append(out, text, rest - text);
    if (!*rest)
        return;
    g_autofree char *valid = g_utf8_make_valid(rest, -1);
    for (const char *next = valid; *next; next = g_utf8_next_char(next)) {
        gunichar character = g_utf8_get_char(next);
        g_string_append_unichar(out,
                                g_unichar_iscntrl(character) ? REPLACEMENT_CHARACTER : character);
    }
}

char *row_printable(const char *text)
{
    GString *out = g_string_new(nullptr);
    append_printable(out, text);
    return g_string_free(out, false);
}

static void append_path(GString *out, const char *pages)
{
    size_t start = out->len;
    append_printable(out, pages);
    for (char *space; (space = strchr(out->str + start, ' '));) {
        size_t position = (size_t)(space - out->str);
        g_string_insert(out, (gssize)position, " >");
        start = position + strlen(" > ");
    }
}

static const char *format_time(int64_t seconds, char *text, size_t size)
{
    struct tm parts;
    if (!gmtime_r(&(time_t){seconds}, &parts) || !strftime(text, size, "%FT%TZ", &parts))
        return "";
    return text;
}

bool cell_is_null(const Column *column, const Cell *cell)
{
    if (column_holds_text(column))
        return !cell->text;
    if (column_holds_json(column))
        return !cell->json;
    return cell->null || (column->type == COLUMN_REAL && !isfinite(cell->real));
}

void cell_append(GString *out, ColumnType type, const Cell *cell)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    switch (type) {
    case COLUMN_INTEGER:
    case COLUMN_SERIAL:
        append(out, text, decimal_of_integer(cell->integer, text));
        break;
    case COLUMN_BOOLEAN:
        g_string_append(out, cell->integer ? "true" : "false");
        break;
    case COLUMN_DAY:
        g_string_append(out, day_format((Day)cell->integer, text));
        break;
    case COLUMN_TIME:
        g_string_append(out, format_time(cell->integer, text, sizeof text));
        break;
    case COLUMN_PATH_ID:
        g_string_append(out, path_id_format((PathId)cell->integer, text));
        break;
    case COLUMN_REAL:
        append(out, text, decimal_of_real(cell->real, text));
        break;
    case COLUMN_TEXT:
    case COLUMN_PAGES:
        append_printable(out, cell->text);
        break;
    case COLUMN_PATH:
        append_path(out, cell->text);
        break;
    case COLUMN_ARRAY:
    case COLUMN_OBJECT:
        row_append_value(out, cell->json, JSON_COMPACT);
        break;
    }
}

static json_t *pages_to_json(const char *pages)
{
    json_t *array = json_array();
    while (*pages) {
        size_t length = strcspn(pages, " ");
        json_array_append_new(array, json_stringn_nocheck(pages, length));
        pages += length + (pages[length] == ' ');
    }
    return array;
}

static json_t *cell_to_json(const Column *column, const Cell *cell, GString *scratch)
{
    if (cell_is_null(column, cell))
        return json_null();
    ColumnType type = column->type;
    switch (type) {
    case COLUMN_INTEGER:
        return json_integer(cell->integer);
    case COLUMN_BOOLEAN:
        return json_boolean(cell->integer);
    case COLUMN_REAL:
        return json_real(cell->real);
    case COLUMN_ARRAY:
    case COLUMN_OBJECT:
        return json_incref(cell->json);
    default:
        cell_append(g_string_truncate(scratch, 0), type, cell);
        return type == COLUMN_PAGES ? pages_to_json(scratch->str)
                                    : json_stringn_nocheck(scratch->str, scratch->len);
    }
}

json_t *row_to_json(const Column *columns, const Cell *row)
{
    g_autoptr(GString) scratch = g_string_new(nullptr);
    json_t *object = json_object();
    for (size_t i = 0; columns[i].name; i++)
        json_object_set_new_nocheck(object, columns[i].name,
                                    cell_to_json(&columns[i], &row[i], scratch));
    return object;
}

static Cell cell_of(const Column *column, json_t *value)
{
    if (column_holds_json(column))
        return (Cell){.json = json_is_array(value) || json_is_object(value) ? value : nullptr};
    if (column_holds_text(column))
        return (Cell){.text = json_string_value(value)};
    if (column->type == COLUMN_REAL)
        return (Cell){.real = json_number_value(value), .null = !json_is_number(value)};
    if (column->type == COLUMN_BOOLEAN)
        return (Cell){.integer = json_is_true(value), .null = !json_is_boolean(value)};
    return (Cell){.integer = json_integer_value(value), .null = !json_is_integer(value)};
}

void row_from_json(const Column *columns, const json_t *object, Cell *row)
{
    for (size_t i = 0; columns[i].name; i++)
        row[i] = cell_of(&columns[i], json_object_get(object, columns[i].name));
}

static int append_dumped(const char *text, size_t length, void *out)
{
    append(out, text, length);
    return 0;
}

void row_append_value(GString *out, const json_t *value, size_t flags)
{
    json_dump_callback(value, append_dumped, out, flags | JSON_REAL_PRECISION(DECIMAL_DIGITS));
}

/* Puts `escape` before each `special` character from `start` on, and adds the closing quote. */
static void close_quotes(GString *out, size_t start, const char *special, char escape)
{
    size_t plain = start + strcspn(out->str + start, special);
    if (plain < out->len) {
        g_autofree char *rest = g_strdup(out->str + plain);
        g_string_truncate(out, plain);
        for (const char *next = rest; *next; next++) {
            if (strchr(special, *next))
                g_string_append_c(out, escape);
            g_string_append_c(out, *next);
        }
    }
    g_string_append_c(out, '"');
}

/* Through jansson, which is slow. */
static void append_built(GString *out, const Column *column, const Cell *cell)
{
    g_autoptr(GString) scratch = g_string_new(nullptr);
    g_autoptr(json_t) value = cell_to_json(column, cell, scratch);
    row_append_value(out, value, JSON_COMPACT | JSON_ENCODE_ANY);
}

/* As jansson writes it: with a point or an exponent, and the latter in its own way. */
static void append_json_real(GString *out, const Column *column, const Cell *cell)
{
    char text[DECIMAL_TEXT_SIZE];
    size_t length = decimal_of_real(cell->real, text);
    if (memchr(text, 'e', length)) {
        append_built(out, column, cell);
        return;
    }
    append(out, text, length);
    if (!memchr(text, '.', length))
        append(out, ".0", 2);
}

static void append_json_cell(GString *out, const Column *column, const Cell *cell)
{
    ColumnType type = column->type;
    if (cell_is_null(column, cell)) {
        append(out, "null", 4);
    } else if (type == COLUMN_REAL) {
        append_json_real(out, column, cell);
    } else if (type == COLUMN_PAGES) {
        append_built(out, column, cell);
    } else if (type == COLUMN_INTEGER || type == COLUMN_BOOLEAN || column_holds_json(column)) {
        cell_append(out, type, cell);
    } else {
        size_t start = g_string_append_c(out, '"')->len;
        cell_append(out, type, cell);
        close_quotes(out, start, "\"\\", '\\');
    }
}

void row_append_json(GString *out, const Column *columns, const Cell *row)
{
    g_string_append_c(out, '{');
    for (size_t i = 0; columns[i].name; i++) {
        if (i > 0)
            g_string_append_c(out, ',');
        g_string_append_c(out, '"');
        append(out, columns[i].name, strlen(columns[i].name));
        append(out, "\":", 2);
        append_json_cell(out, &columns[i], &row[i]);
    }
    g_string_append_c(out, '}');
}

void row_append_csv_header(GString *out, const Column *columns)
{
    for (size_t i = 0; columns[i].name; i++)
        g_string_append_printf(out, "%s%c", columns[i].name, columns[i + 1].name ? ',' : '\n');
}

/* Makes the text from `start` on one harmless field. Spreadsheets in many locales split at ";". */
static void protect_field(GString *out, size_t start)
{
    const char *field = out->str + start;
    while (*field == ' ')
        field++;
    if (*field == '=' || *field == '+' || *field == '-' || *field == '@')
        g_string_insert_c(out, (gssize)start, '\'');
    if (!strpbrk(out->str + start, "\",;"))
        return;
    g_string_insert_c(out, (gssize)start, '"');
    close_quotes(out, start + 1, "\"", '"');
}

void row_append_csv(GString *out, const Column *columns, const Cell *row)
{
    for (size_t i = 0; columns[i].name; i++) {
        size_t start = out->len;
        if (!cell_is_null(&columns[i], &row[i]))
            cell_append(out, columns[i].type, &row[i]);
        if (column_holds_text(&columns[i]) || column_holds_json(&columns[i]))
            protect_field(out, start);
        g_string_append_c(out, columns[i + 1].name ? ',' : '\n');
    }
}
