#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "store/counts.h"
#include "store/store.h"

/* Around the ends of strips. */
static const size_t PATH_COUNTS[] = {1, 4095, 4096, 4097, 8192, 10000};

static uint32_t count_at(size_t slot)
{
    return (uint32_t)(3000000 / (slot + 1) + slot % 7);
}

static GBytes *encode_day(size_t path_count)
{
    g_autofree uint32_t *counts = g_new(uint32_t, path_count + 1);
    for (size_t slot = 0; slot < path_count; slot++)
        counts[slot] = count_at(slot);
    return counts_encode(counts, path_count);
}

static void all_counts_come_back(void **)
{
    for (size_t i = 0; i < G_N_ELEMENTS(PATH_COUNTS); i++) {
        g_autoptr(GBytes) data = encode_day(PATH_COUNTS[i]);
        g_autofree uint32_t *counts = g_new(uint32_t, PATH_COUNTS[i]);
        assert_true(counts_decode(data, PATH_COUNTS[i], counts, nullptr));
        for (size_t slot = 0; slot < PATH_COUNTS[i]; slot++)
            assert_int_equal(counts[slot], count_at(slot));
    }
}

static void slots_are_picked_in_any_order(void **)
{
    g_autoptr(GBytes) data = encode_day(14000);
    const size_t slots[] = {13999, 0, 4096, 4095, 12288, 0};
    uint32_t counts[G_N_ELEMENTS(slots)];
    assert_true(counts_pick(data, slots, G_N_ELEMENTS(slots), counts, nullptr));
    for (size_t i = 0; i < G_N_ELEMENTS(slots); i++)
        assert_int_equal(counts[i], count_at(slots[i]));
}

static void assert_lacks(GBytes *data, size_t slot)
{
    g_autofree uint32_t *counts = g_new(uint32_t, slot + 1);
    g_autoptr(GError) picking = nullptr;
    g_autoptr(GError) decoding = nullptr;
    assert_false(counts_pick(data, &slot, 1, counts, &picking));
    assert_true(g_error_matches(picking, STORE_ERROR, STORE_ERROR_DAMAGED));
    assert_false(counts_decode(data, slot + 1, counts, &decoding));
    assert_true(g_error_matches(decoding, STORE_ERROR, STORE_ERROR_DAMAGED));
}

static void a_missing_slot_is_damage(void **)
{
    g_autoptr(GBytes) empty = encode_day(0);
    assert_lacks(empty, 0);
    assert_lacks(nullptr, 5000);
    for (size_t i = 0; i < G_N_ELEMENTS(PATH_COUNTS); i++) {
        g_autoptr(GBytes) data = encode_day(PATH_COUNTS[i]);
        assert_lacks(data, PATH_COUNTS[i]);
        g_autoptr(GBytes) cut = g_bytes_new_from_bytes(data, 0, g_bytes_get_size(data) - 1);
        assert_lacks(cut, PATH_COUNTS[i] - 1);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_counts_come_back),
        cmocka_unit_test(slots_are_picked_in_any_order),
        cmocka_unit_test(a_missing_slot_is_damage),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
