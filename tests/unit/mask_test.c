#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <glib.h>

#include "daemon/ingest/mask.h"

static void check(const char *line, const char *expected)
{
    g_autofree char *masked = mask_line(span_of(line));
    assert_string_equal(masked, expected);
}

static void only_the_harmless_parts_of_a_log_line_stay(void **)
{
    check("192.0.2.7 - ann [10/Oct/2000:13:55:36 -0700] \"GET /u/ann?pin=12 \\\"3 HTTP/1.1\" 200 5",
          "#.#.#.# - x [10/Oct/2000:13:55:36 -0700] \"GET /x/x?x HTTP/1.1\" 200 #");
}

static void a_line_of_any_other_kind_keeps_only_its_shape(void **)
{
    check("{\"ip\":\"2001:db8::1\",\"user\":\"GET\",\"url\":\"/?a=b\"}",
          "{\"x\":\"#:x::#\",\"x\":\"x\",\"x\":\"/?x\"}");
    check("pc7.example.net\tann@example.org \x1b[2J caf\xe9 <b>", "x.x.x x.x x[x x x");
}

static void any_bytes_give_short_printable_text(void **)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t length = 1; length < 3000; length += 7) {
        g_autofree char *line = g_malloc(length);
        for (size_t i = 0; i < length; i++)
            line[i] = (char)g_rand_int(random);
        g_autofree char *masked = mask_line((Span){line, length});
        assert_in_range(strlen(masked), 1, MASK_LIMIT);
        assert_int_equal(strspn(masked, "x#? \"[]{}()/:.,;=|+-"), strlen(masked));
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_harmless_parts_of_a_log_line_stay),
        cmocka_unit_test(a_line_of_any_other_kind_keeps_only_its_shape),
        cmocka_unit_test(any_bytes_give_short_printable_text),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
