#include "daemon/classify/arff.h"

#include <math.h>
#include <string.h>

#include "daemon/classify/arff_date.h"
#include "daemon/classify/arff_header.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* Each function that reads starts on its first token, and stops on the one after its last. */
typedef struct {
    ArffScanner *scanner;
    const ArffAttribute *const *attributes;
    size_t width;   /* with the class */
    double *values; /* of the current row */
} Rows;

/* Java also takes a suffix that names the type, as in 1.5f. */
static bool parse_number(const char *text, double *number)
{
    char *rest;
    *number = g_ascii_strtod(text, &rest);
    if (rest == text)
        return false;
    rest += *rest && strchr("fFdD", *rest);
    return rest[strspn(rest, " \t")] == '\0';
}

/* nullptr, or what is wrong with the text. */
static const char *parse_value(const ArffAttribute *attribute, const char *text, double *value)
{
    if (attribute->values) {
        gpointer index;
        if (!g_hash_table_lookup_extended(attribute->indexes, text, nullptr, &index))
            return "is not one of the declared values";
        *value = GPOINTER_TO_UINT(index);
        return nullptr;
    }
    if (attribute->date_pattern)
        return arff_date_parse(attribute->date_pattern, text, value)
                   ? nullptr
                   : "cannot be read with the date pattern";
    if (!parse_number(text, value))
        return "is not a number, as needed for a value";
    return fabs(*value) > ARFF_MAX_NUMBER
               ? "is beyond " G_STRINGIFY(ARFF_MAX_NUMBER) ", the limit for a value"
               : nullptr;
}

static bool read_value(Rows *rows, size_t index, GError **error)
{
    ArffScanner *scanner = rows->scanner;
    const ArffAttribute *attribute = rows->attributes[index];
    double value = NAN;
    if (scanner->kind == TOKEN_WORD) {
        const char *fault = parse_value(attribute, scanner->text->str, &value);
        if (fault)
            return arff_refuse(scanner, error, "\"%.60s\" %s of \"%.60s\"", scanner->text->str,
                               fault, attribute->name);
    } else if (scanner->kind != TOKEN_MISSING) {
        g_autofree char *what = g_strdup_printf("value %zu of %zu, for \"%.60s\"", index + 1,
                                                rows->width, attribute->name);
        return arff_expected(scanner, what, error);
    }
    /* Patterns are compared by their bytes, so there must be only one zero and one NaN. */
    rows->values[index] = isnan(value) ? NAN : value + 0.0;
    return arff_scan(scanner, error);
}

static bool read_full_row(Rows *rows, GError **error)
{
    for (size_t index = 0; index < rows->width; index++)
        if (!read_value(rows, index, error))
            return false;
    return true;
}

/* What a sparse row leaves out is zero, or a nominal attribute's first value. */
static bool read_sparse_row(Rows *rows, GError **error)
{
    ArffScanner *scanner = rows->scanner;
    memset(rows->values, 0, rows->width * sizeof *rows->values);
    if (!arff_scan(scanner, error))
        return false;
    for (guint64 lowest = 0, index; scanner->kind != TOKEN_CLOSE; lowest = index + 1) {
        if (!g_ascii_string_to_unsigned(scanner->text->str, 10, 0, rows->width - 1, &index,
                                        nullptr)) {
            g_autofree char *what = g_strdup_printf("} or an index up to %zu", rows->width - 1);
            return arff_expected(scanner, what, error);
        }
        if (index < lowest)
            return arff_refuse(scanner, error, "the indexes of a sparse row must rise");
        if (!arff_scan(scanner, error) || !read_value(rows, index, error))
            return false;
    }
    return arff_scan(scanner, error);
}

static bool read_weight(ArffScanner *scanner, GError **error)
{
    double weight;
    if (!arff_scan(scanner, error))
        return false;
    if (!parse_number(scanner->text->str, &weight))
        return arff_expected(scanner, "the row's weight", error);
    if (weight != 1)
        return arff_refuse(scanner, error, "the row has a weight of %g, but only 1 is supported",
                           weight);
    if (!arff_scan(scanner, error))
        return false;
    return scanner->kind == TOKEN_CLOSE ? arff_scan(scanner, error)
                                        : arff_expected(scanner, "}", error);
}

static bool read_row(Rows *rows, GError **error)
{
    ArffScanner *scanner = rows->scanner;
    if (!(scanner->kind == TOKEN_OPEN ? read_sparse_row(rows, error) : read_full_row(rows, error)))
        return false;
    if (scanner->kind == TOKEN_OPEN && !read_weight(scanner, error))
        return false;
    return arff_at_line_end(scanner) ||
           arff_refuse(scanner, error, "the row has more than %zu values", rows->width);
}

static bool read_rows(Rows *rows, DatasetBuilder *builder, Arff *arff, GError **error)
{
    size_t most = ARFF_MAX_CELLS / (rows->width + g_strv_length(arff->classes));
    for (size_t row = 0; arff_scan_past_lines(rows->scanner, error); row++) {
        if (rows->scanner->kind == TOKEN_FILE_END)
            return true;
        if (row == most)
            return arff_refuse(rows->scanner, error,
                               "with these attributes and classes, the limit is %zu rows", most);
        if (!read_row(rows, error))
            break;
        double label = rows->values[rows->width - 1];
        if (isnan(label))
            arff->unlabelled++;
        else
            dataset_builder_add(builder, rows->values, (uint32_t)label, row - arff->unlabelled);
    }
    return false;
}

static char **name_classes(const ArffAttribute *class)
{
    g_assert(class->values);
    char **names = g_new0(char *, class->values->len + 1);
    for (size_t i = 0; i < class->values->len; i++)
        names[i] = g_utf8_make_valid(class->values->pdata[i], -1);
    return names;
}

static bool read_data(ArffScanner *scanner, const GPtrArray *header, Arff *arff, GError **error)
{
    g_autofree double *values = g_new0(double, header->len);
    Rows rows = {scanner, (const ArffAttribute *const *)header->pdata, header->len, values};
    g_autofree uint32_t *value_counts = g_new(uint32_t, rows.width);
    for (size_t i = 0; i < rows.width; i++)
        value_counts[i] = rows.attributes[i]->values ? rows.attributes[i]->values->len : 0;
    size_t class = rows.width - 1;
    arff->classes = name_classes(rows.attributes[class]);

    DatasetBuilder *builder = dataset_builder_new(value_counts, class, value_counts[class]);
    bool read = read_rows(&rows, builder, arff, error);
    arff->data = dataset_builder_finish(builder);
    return read;
}

Arff *arff_parse(const char *text, size_t length, GError **error)
{
    g_autoptr(GString) token = g_string_new(nullptr);
    ArffScanner scanner = {.next = text, .end = text + length, .line = 1, .text = token};
    if (memchr(text, '\0', MIN(length, 4))) {
        arff_refuse(&scanner, error, "the file is UTF-16 or not text; save it as UTF-8");
        return nullptr;
    }
    size_t mark = strlen(BYTE_ORDER_MARK);
    if (length >= mark && memcmp(text, BYTE_ORDER_MARK, mark) == 0)
        scanner.next += mark;

    g_autoptr(Arff) arff = g_new0(Arff, 1);
    g_autoptr(GPtrArray) header = arff_header_read(&scanner, &arff->relation, error);
    return header && read_data(&scanner, header, arff, error) ? g_steal_pointer(&arff) : nullptr;
}

void arff_free(Arff *arff)
{
    g_free(arff->relation);
    g_strfreev(arff->classes);
    g_clear_pointer(&arff->data, dataset_free);
    g_free(arff);
}
