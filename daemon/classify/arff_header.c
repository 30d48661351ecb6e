#include "daemon/classify/arff_header.h"

#include "daemon/classify/arff.h"
#include "daemon/classify/arff_date.h"

static void free_attribute(gpointer pointer)
{
    ArffAttribute *attribute = pointer;
    g_free(attribute->name);
    g_clear_pointer(&attribute->indexes, g_hash_table_unref);
    g_clear_pointer(&attribute->values, g_ptr_array_unref);
    g_free(attribute->date_pattern);
    g_free(attribute);
}

static bool read_name(ArffScanner *scanner, char **name, GError **error)
{
    if (!arff_scan(scanner, error))
        return false;
    if (scanner->kind != TOKEN_WORD)
        return arff_expected(scanner, "a name", error);
    *name = g_strdup(scanner->text->str);
    return true;
}

static bool skip_line(ArffScanner *scanner, GError **error)
{
    while (!arff_at_line_end(scanner))
        if (!arff_scan(scanner, error))
            return false;
    return true;
}

static bool read_values(ArffScanner *scanner, ArffAttribute *attribute, GError **error)
{
    attribute->values = g_ptr_array_new_with_free_func(g_free);
    attribute->indexes = g_hash_table_new(g_str_hash, g_str_equal);
    while (arff_scan(scanner, error)) {
        if (scanner->kind == TOKEN_CLOSE)
            return true;
        if (scanner->kind != TOKEN_WORD && scanner->kind != TOKEN_MISSING)
            return arff_expected(scanner, "a value or }", error);
        if (g_hash_table_contains(attribute->indexes, scanner->text->str))
            return arff_refuse(scanner, error, "\"%.60s\" lists the value \"%.60s\" twice",
                               attribute->name, scanner->text->str);
        char *value = g_strdup(scanner->text->str);
        g_hash_table_insert(attribute->indexes, value, GUINT_TO_POINTER(attribute->values->len));
        g_ptr_array_add(attribute->values, value);
    }
    return false;
}

static bool read_date_pattern(ArffScanner *scanner, ArffAttribute *attribute, GError **error)
{
    if (!arff_scan(scanner, error))
        return false;
    attribute->date_pattern =
        g_strdup(scanner->kind == TOKEN_WORD ? scanner->text->str : ARFF_DEFAULT_DATE);
    return true;
}

static bool read_type(ArffScanner *scanner, ArffAttribute *attribute, GError **error)
{
    if (!arff_scan(scanner, error))
        return false;
    if (scanner->kind == TOKEN_OPEN)
        return read_values(scanner, attribute, error);
    if (arff_at_keyword(scanner, "date"))
        return read_date_pattern(scanner, attribute, error);
    if (arff_at_keyword(scanner, "string") || arff_at_keyword(scanner, "relational"))
        return arff_refuse(scanner, error,
                           "\"%.60s\" is a %s attribute, which the learners cannot use; remove it "
                           "or make it nominal",
                           attribute->name,
                           arff_at_keyword(scanner, "string") ? "string" : "relational");
    return arff_at_keyword(scanner, "numeric") || arff_at_keyword(scanner, "real") ||
           arff_at_keyword(scanner, "integer") ||
           arff_expected(scanner, "a type (numeric, real, integer, date or {values})", error);
}

/* What follows the type, such as a range, means nothing to Weka either. */
static bool read_attribute(ArffScanner *scanner, GPtrArray *attributes, GError **error)
{
    if (attributes->len == ARFF_MAX_ATTRIBUTES)
        return arff_refuse(scanner, error, "there are more than %d attributes",
                           ARFF_MAX_ATTRIBUTES);
    ArffAttribute *attribute = g_new0(ArffAttribute, 1);
    attribute->line = scanner->line;
    g_ptr_array_add(attributes, attribute);
    return read_name(scanner, &attribute->name, error) && read_type(scanner, attribute, error) &&
           skip_line(scanner, error);
}

static size_t count_values(const GPtrArray *attributes)
{
    size_t count = 0;
    for (size_t i = 0; i < attributes->len; i++) {
        const ArffAttribute *attribute = attributes->pdata[i];
        count += attribute->values ? attribute->values->len : 0;
    }
    return count;
}

static bool check_class(const ArffScanner *scanner, const GPtrArray *attributes, GError **error)
{
    if (attributes->len < 2)
        return arff_refuse(scanner, error, "a class and at least one other attribute are needed");
    const ArffAttribute *class = attributes->pdata[attributes->len - 1];
    const ArffScanner place = {.line = class->line};
    if (!class->values)
        return arff_refuse(&place, error,
                           "the class \"%.60s\" is %s, but the last attribute must be nominal",
                           class->name, class->date_pattern ? "a date" : "numeric");
    if (class->values->len == 0 || class->values->len > ARFF_MAX_CLASSES)
        return arff_refuse(&place, error, "the class \"%.60s\" has %u values, not 1 to %d",
                           class->name, class->values->len, ARFF_MAX_CLASSES);
    size_t most = ARFF_MAX_PAIRS / class->values->len;
    return count_values(attributes) <= most ||
           arff_refuse(&place, error, "with %u classes, the limit is %zu declared values in all",
                       class->values->len, most);
}

static bool read_relation(ArffScanner *scanner, char **relation, GError **error)
{
    if (!arff_scan_past_lines(scanner, error))
        return false;
    if (!arff_at_keyword(scanner, "@relation"))
        return arff_expected(scanner, "@relation, with which an ARFF file begins", error);
    return read_name(scanner, relation, error) && skip_line(scanner, error);
}

GPtrArray *arff_header_read(ArffScanner *scanner, char **relation, GError **error)
{
    g_autoptr(GPtrArray) attributes = g_ptr_array_new_with_free_func(free_attribute);
    if (!read_relation(scanner, relation, error))
        return nullptr;
    while (arff_scan_past_lines(scanner, error)) {
        if (arff_at_keyword(scanner, "@data"))
            return check_class(scanner, attributes, error) ? g_steal_pointer(&attributes) : nullptr;
        bool read = arff_at_keyword(scanner, "@attribute")
                        ? read_attribute(scanner, attributes, error)
                        : arff_expected(scanner, "@attribute or @data", error);
        if (!read)
            break;
    }
    return nullptr;
}
