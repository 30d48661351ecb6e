#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "daemon/classify/arff.h"
#include "daemon/classify/arff_date.h"

#define HEADER                                                                                     \
    "@relation r\n@attribute x numeric\n@attribute y {a,'b c'}\n@attribute z {p,q}\n@data\n"
#define ROWS "1.5,'b c',q\n?,a,p\n0,?,q\n"

static const char *const SPELLINGS[] = {
    HEADER ROWS,
    "\xEF\xBB\xBF" HEADER "1.5,'b c',q\r\n\r\n?,a,p\r0,?,q",
    HEADER "% it's a comment\n 15e-1\t\"b c\"  q % another\n?, a, 'p',\n,,\n-0,?,q\n",
    HEADER "+1.5f,'b\\040c',q,{1}\nNaN,a,'\\p'\n'0',?,q\n",
    HEADER "{0 1.5, 1 'b c', 2 q}\n{0 ?}, {1.0}\n{1 ?,2 q}\n",
    "%\n@RELATION 'a b'\n\n@Attribute 'x 1'\tREAL [0, 9.5)\n@ATTRIBUTE y{ a , \"b c\" }\n"
    "@attribute z {p q}\n@DATA\n" ROWS,
};

static void every_spelling_gives_the_same_rows(void **)
{
    const double expected[][2] = {{1.5, 1}, {NAN, 0}, {0, NAN}};
    for (size_t i = 0; i < G_N_ELEMENTS(SPELLINGS); i++) {
        g_autoptr(Arff) arff = arff_parse(SPELLINGS[i], strlen(SPELLINGS[i]), nullptr);
        assert_non_null(arff);
        const Dataset *data = arff->data;
        assert_int_equal(data->example_count, 3);
        assert_int_equal(data->attributes[1].value_count, 2);
        assert_string_equal(arff->classes[1], "q");
        assert_memory_equal(data->values, expected, sizeof expected);
        for (size_t row = 0; row < 3; row++)
            assert_int_equal(data->examples[row].label, row != 1);
    }
}

static void a_quoted_question_mark_is_a_value(void **)
{
    const char text[] = "@relation r\n@attribute x real\n@attribute z {'it\\'s\\t%','?',\xE9}\n"
                        "@data\n1,'?'\n1,?\n";
    g_autoptr(Arff) arff = arff_parse(text, strlen(text), nullptr);
    assert_string_equal(arff->classes[0], "it's\t%");
    assert_true(g_utf8_validate(arff->classes[2], -1, nullptr));
    assert_int_equal(arff->data->examples[0].label, 1);
    assert_int_equal(arff->unlabelled, 1);
}

static void assert_refused(const char *text, const char *message)
{
    g_autoptr(GError) error = nullptr;
    assert_null(arff_parse(text, strlen(text), &error));
    if (!g_str_has_prefix(error->message, message))
        fail_msg("'%s' does not begin with '%s'", error->message, message);
}

static void a_refusal_names_line_and_cause(void **)
{
    static const char *const CASES[][2] = {
        {"", "line 1: expected @relation"},
        {"x,y\n1,2\n", "line 1: expected @relation"},
        {"@relation r\n@attribute x real\n", "line 2: expected @attribute or @data"},
        {"@relation r\n@attribute x text\n", "line 2: expected a type"},
        {"@relation r\r\n\r\n@attribute x STRING\n", "line 3: \"x\" is a string attribute"},
        {"@relation r\n@attribute x {a,a}\n", "line 2: \"x\" lists the value \"a\" twice"},
        {"@relation r\n@attribute x {a\n", "line 2: expected a value or }"},
        {"@relation r\n@attribute x {a}\n@data\n", "line 3: a class and at least one other"},
        {"@relation r\n@attribute x {a}\n@attribute y real\n@data\n",
         "line 3: the class \"y\" is numeric"},
        {HEADER "1,a\n", "line 6: expected value 3 of 3, for \"z\""},
        {HEADER "1,5,a,p\n", "line 6: \"5\" is not one of the declared values of \"y\""},
        {HEADER ROWS "1,a,p,p\n", "line 9: the row has more than 3 values"},
        {HEADER "1kg,a,p\n", "line 6: \"1kg\" is not a number"},
        {HEADER "-Infinity,a,p\n", "line 6: \"-Infinity\" is beyond 1e100"},
        {HEADER "1,'b c,p\n", "line 6: the quote ' is not closed"},
        {HEADER "1,a,p,{2}\n", "line 6: the row has a weight of 2"},
        {HEADER "{1 a,0 1}\n", "line 6: the indexes of a sparse row must rise"},
        {HEADER "{3 a}\n", "line 6: expected } or an index up to 2"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++)
        assert_refused(CASES[i][0], CASES[i][1]);
}

static void too_many_classes_are_refused(void **)
{
    g_autoptr(GString) text = g_string_new("@relation r\n@attribute x real\n@attribute z {");
    for (int i = 0; i <= ARFF_MAX_CLASSES; i++)
        g_string_append_printf(text, "%d,", i);
    assert_refused(g_string_append(text, "}\n@data\n")->str, "line 3: the class \"z\" has 257");
}

static void a_small_file_cannot_ask_for_a_huge_table(void **)
{
    g_autoptr(GString) text = g_string_new("@relation r\n@attribute x {");
    for (int i = 0; i < 20250; i++)
        g_string_append_printf(text, i == 20000 ? "}\n@attribute z {%d," : "%d,", i);
    assert_refused(g_string_append(text, "}\n@data\n")->str, "line 3: with 250 classes, the limit");
}

static void a_date_attribute_is_a_number(void **)
{
    const char text[] = "@relation r\n@attribute x date\n@attribute y DATE \"HH mm\"\n"
                        "@attribute z {p}\n@data\n1970-01-01T00:00:02,'00 01',p\n";
    g_autoptr(Arff) arff = arff_parse(text, strlen(text), nullptr);
    const double expected[] = {2000, 60000};
    assert_memory_equal(arff->data->values, expected, sizeof expected);
}

static void dates_follow_their_pattern(void **)
{
    static const char *const SAME[][2] = {
        {ARFF_DEFAULT_DATE, "2001-09-09T13:46:40"},
        {"yyyyMMddHHmmss", "20010909134640"},
        {"EEE, d MMM yy h 'o''clock' mm:ss a", "Sun, 9 Sep 01 1 o'clock 46:40 pm"},
        {"dd/MM/yyyy HH:mm:ss.SSS Z", "09/09/2001 15:46:40.000 +0200"},
        {"yyyy-MM-dd HH:mm:ss z", "2001-09-09 13:46:40 UTC"},
    };
    double milliseconds;
    for (size_t i = 0; i < G_N_ELEMENTS(SAME); i++) {
        assert_true(arff_date_parse(SAME[i][0], SAME[i][1], &milliseconds));
        assert_int_equal((int64_t)milliseconds, 1000043200000);
    }
    assert_false(arff_date_parse("yyyy-MM-dd", "2001-02-30", &milliseconds));
    assert_false(arff_date_parse("yyyy-MM-dd", "09/09/2001", &milliseconds));
}

static void damaged_text_gives_rows_or_an_error(void **)
{
    static const char DAMAGE[] = "{}'\"\\?%,\r\n 09\xFF";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t round = 0; round < 20000; round++) {
        const char *whole = SPELLINGS[round % G_N_ELEMENTS(SPELLINGS)];
        int length = (int)strlen(whole) - g_rand_int_range(random, 0, 20);
        g_autofree char *text = g_memdup2(whole, length);
        text[g_rand_int_range(random, 0, length)] =
            DAMAGE[g_rand_int_range(random, 0, sizeof DAMAGE)];
        g_autoptr(GError) error = nullptr;
        g_autoptr(Arff) arff = arff_parse(text, length, &error);
        assert_true(arff ? !error : g_str_has_prefix(error->message, "line "));
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_gives_the_same_rows),
        cmocka_unit_test(a_quoted_question_mark_is_a_value),
        cmocka_unit_test(a_refusal_names_line_and_cause),
        cmocka_unit_test(too_many_classes_are_refused),
        cmocka_unit_test(a_small_file_cannot_ask_for_a_huge_table),
        cmocka_unit_test(a_date_attribute_is_a_number),
        cmocka_unit_test(dates_follow_their_pattern),
        cmocka_unit_test(damaged_text_gives_rows_or_an_error),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
