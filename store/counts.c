/* Counts are packed in strips, which stand end to end. A strip is a count, then a column. */
#include "store/counts.h"

#include "store/packing.h"

constexpr size_t STRIP_SLOTS = 4096;

GBytes *counts_encode(const uint32_t *counts, size_t path_count)
{
    g_autoptr(Packer) packer = packer_new();
    GByteArray *strips = g_byte_array_new();
    for (size_t first = 0; first == 0 || first < path_count; first += STRIP_SLOTS) {
        size_t length = MIN(STRIP_SLOTS, path_count - first);
        packer_add_number(packer, length);
        packer_add_column32(packer, counts + first, length);
        g_autoptr(GBytes) strip = packer_finish(packer);
        g_byte_array_append(strips, g_bytes_get_data(strip, nullptr),
                            (guint)g_bytes_get_size(strip));
    }
    return g_byte_array_free_to_bytes(strips);
}

/* A strip's counts and their number, which is `at_least` or more. The caller frees them. */
static uint32_t *unpack_strip(GBytes *strip, size_t at_least, size_t *length, GError **error)
{
    Unpacker unpacker;
    unpacker_open(&unpacker, strip);
    *length = unpacker_count(&unpacker);
    unpacker.damaged |= *length < at_least;
    g_autofree uint32_t *counts = unpacker_column32(&unpacker, *length);
    return unpacker_close(&unpacker, "support counts", nullptr, error) ? g_steal_pointer(&counts)
                                                                       : nullptr;
}

bool counts_decode(GBytes *data, size_t path_count, uint32_t *counts, GError **error)
{
    for (size_t first = 0, offset = 0, length; first < path_count; first += length) {
        g_autoptr(GBytes) strip = packed_take_next(data, &offset);
        g_autofree uint32_t *own = unpack_strip(strip, 1, &length, error);
        if (!own)
            return false;
        memcpy(counts + first, own, MIN(length, path_count - first) * sizeof *own);
    }
    return true;
}

static bool is_in_strip(size_t slot, size_t strip)
{
    return slot / STRIP_SLOTS == strip;
}

bool counts_pick(GBytes *data, const size_t *slots, size_t slot_count, uint32_t *counts,
                 GError **error)
{
    for (size_t number = 0, offset = 0, left = slot_count; left > 0; number++) {
        g_autoptr(GBytes) strip = packed_take_next(data, &offset);
        size_t needed = 0, length;
        for (size_t i = 0; i < slot_count; i++)
            if (is_in_strip(slots[i], number))
                needed = MAX(needed, slots[i] % STRIP_SLOTS + 1);
        if (needed == 0)
            continue;
        g_autofree uint32_t *own = unpack_strip(strip, needed, &length, error);
        if (!own)
            return false;
        for (size_t i = 0; i < slot_count; i++) {
            if (is_in_strip(slots[i], number)) {
                counts[i] = own[slots[i] % STRIP_SLOTS];
                left--;
            }
        }
    }
    return true;
}
