#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "daemon/ingest/scan.h"

static void the_portable_path_agrees_on_every_set_of_lanes(void **)
{
    for (unsigned bits = 0; bits <= UINT16_MAX; bits++) {
        ScanVector lanes = {};
        for (int lane = 0; lane < 16; lane++)
            lanes[lane] = (char)(bits >> lane & 1 ? 0xff : 0);
        assert_int_equal(scan_bits_portable(lanes), bits);
        assert_int_equal(scan_bits(lanes), bits);
    }
}

static void a_byte_is_found_anywhere_but_past_the_end(void **)
{
    for (size_t length = 0; length < 3 * SCAN_WIDTH; length++) {
        g_autofree char *text = g_malloc(length + SCAN_WIDTH);
        for (size_t place = 0; place < length + SCAN_WIDTH; place++) {
            memset(text, 0xe9, length + SCAN_WIDTH);
            text[place] = "abc"[place % 3];
            const char *expected = text + MIN(place, length);
            assert_ptr_equal(scan_any(text, text + length, 'a', 'b', 'c'), expected);
            assert_ptr_equal(scan_near(text, text + length, 'a', 'b', 'c'), expected);
        }
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_portable_path_agrees_on_every_set_of_lanes),
        cmocka_unit_test(a_byte_is_found_anywhere_but_past_the_end),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
