#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <glib.h>

#include "daemon/webhook/chat.h"

static void an_ordinary_sentence_stays_as_it_is(void **)
{
    const char *text = "At 14:30, /caf\u00e9_a_b/* (weekends) had 2.5 times the 40%: see it.";
    g_autofree char *defused = chat_defuse(text);
    assert_string_equal(defused, text);
}

static void nothing_that_a_chat_acts_on_is_left(void **)
{
    static const char *const cases[][2] = {
        {"/<!channel>", "<"},
        {"/@here", "@"},
        {"/&#64;all", "&"},
        {"<http://a|x>", ">"},
        {"[x](y)", "]("},
        {"see https://a/b", "://"},
        {"from spam.example", ".e"},
        {"from 1.\u0440\u0444", "."},
        {"mailto:a", ":"},
        {":tada:", ":t"},
        {"`a`", "`"},
        {"/a/* and /b/*", "*"},
        {"/_a_/", "_"},
        {"~town-square", "~"},
        {"#general", "#"},
        {"$x$", "$"},
        {"a\n- b", "\n"},
        {"a\u202eb", "\u202e"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *defused = chat_defuse(cases[i][0]);
        assert_null(strstr(defused, cases[i][1]));
        assert_int_equal(g_utf8_strlen(defused, -1), g_utf8_strlen(cases[i][0], -1));
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_ordinary_sentence_stays_as_it_is),
        cmocka_unit_test(nothing_that_a_chat_acts_on_is_left),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
