#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "api/decimal.h"
#include "api/row.h"
#include "daemon/math/random.h"

static void assert_written(ColumnType type, Cell cell, const char *csv, const char *json)
{
    const Column columns[] = {{"v", type, ""}, {}};
    g_autoptr(GString) out = g_string_new(nullptr);
    row_append_csv(out, columns, &cell);
    assert_string_equal(g_strchomp(out->str), csv);

    g_autofree char *object = g_strdup_printf("{\"v\":%s}", json);
    row_append_json(g_string_truncate(out, 0), columns, &cell);
    assert_string_equal(out->str, object);
    g_autoptr(json_t) built = row_to_json(columns, &cell);
    row_append_value(g_string_truncate(out, 0), built, JSON_COMPACT);
    assert_string_equal(out->str, object);
}

static void assert_text_written(const char *text, const char *csv, const char *json)
{
    assert_written(COLUMN_TEXT, (Cell){.text = text}, csv, json);
}

static void text_cannot_become_a_formula(void **)
{
    assert_text_written("=1+1", "'=1+1", "\"=1+1\"");
    assert_text_written("+1", "'+1", "\"+1\"");
    assert_text_written("@a", "'@a", "\"@a\"");
    assert_text_written("  -1", "'  -1", "\"  -1\"");
    assert_text_written("=f(\"a\",1)", "\"'=f(\"\"a\"\",1)\"", "\"=f(\\\"a\\\",1)\"");
    assert_text_written("/a;=1", "\"/a;=1\"", "\"/a;=1\"");
    assert_written(COLUMN_PATH, (Cell){.text = "-a/ /b"}, "'-a/ > /b", "\"-a/ > /b\"");
}

static void a_negative_number_stays_a_number(void **)
{
    assert_written(COLUMN_INTEGER, (Cell){.integer = -5000000000}, "-5000000000", "-5000000000");
    assert_written(COLUMN_REAL, (Cell){.real = -0.1 - 0.2}, "-0.3", "-0.3");
}

static void each_kind_of_cell_has_its_form(void **)
{
    assert_written(COLUMN_INTEGER, (Cell){.integer = INT64_MIN}, "-9223372036854775808",
                   "-9223372036854775808");
    assert_written(COLUMN_REAL, (Cell){.real = 200}, "200", "200.0");
    assert_written(COLUMN_REAL, (Cell){.real = 2.5e-7}, "2.5e-07", "2.5e-7");
    assert_written(COLUMN_BOOLEAN, (Cell){.integer = 1}, "true", "true");
    assert_written(COLUMN_SERIAL, (Cell){.integer = 0}, "0", "\"0\"");
    assert_written(COLUMN_PAGES, (Cell){.text = "/a /b"}, "/a /b", "[\"/a\",\"/b\"]");
    assert_text_written("\\a\\", "\\a\\", "\"\\\\a\\\\\"");
}

static void assert_as_printf(double value)
{
    char text[DECIMAL_TEXT_SIZE];
    text[decimal_of_real(value, text)] = '\0';
    g_autofree char *expected = g_strdup_printf("%.*g", DECIMAL_DIGITS, value);
    assert_string_equal(text, expected);
}

static void reals_are_written_as_by_printf(void **)
{
    Random random = {1};
    assert_as_printf(-0.0);
    for (int exponent = -20; exponent < 20; exponent++) {
        double power = pow(10, exponent);
        assert_as_printf(power);
        assert_as_printf(nextafter(power, 0));
        for (int i = 0; i < 500; i++) {
            double digits = (double)random_below(&random, 1'000'000'000'000);
            assert_as_printf((digits + 0.5) * power); /* on a tie, or next to it */
            assert_as_printf(-power * random_below(&random, 1000) / (1 + i));
        }
    }
}

static void control_characters_and_stray_bytes_are_replaced(void **)
{
    assert_text_written("\té\x1b\x7f\xc2\x9b\xff\n", "�é�����", "\"�é�����\"");
}

static void an_unknown_value_keeps_its_key(void **)
{
    assert_written(COLUMN_REAL, (Cell){.real = NAN}, "", "null");
    assert_written(COLUMN_REAL, (Cell){.real = INFINITY}, "", "null");
    assert_written(COLUMN_TIME, (Cell){.null = true}, "", "null");
    assert_text_written(nullptr, "", "null");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_cannot_become_a_formula),
        cmocka_unit_test(a_negative_number_stays_a_number),
        cmocka_unit_test(each_kind_of_cell_has_its_form),
        cmocka_unit_test(reals_are_written_as_by_printf),
        cmocka_unit_test(control_characters_and_stray_bytes_are_replaced),
        cmocka_unit_test(an_unknown_value_keeps_its_key),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
