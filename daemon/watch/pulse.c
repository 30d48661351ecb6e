#include "daemon/watch/pulse.h"

/* The totals run on from bin to bin, so a sum is one subtraction, which is right across a wrap. */
typedef struct {
    Slot slot;
    uint32_t totals[MEASURE_COUNT];
} Bin;

struct Pulse {
    GArray *bins;
    GArray *marks; /* slot * MEASURE_COUNT + measure, as uint32_t; nullptr when there are none */
};

Pulse *pulse_new()
{
    Pulse *pulse = g_new0(Pulse, 1);
    pulse->bins = g_array_new(false, false, sizeof(Bin));
    g_array_append_vals(pulse->bins, &(Bin){.slot = SLOT_NONE}, 1);
    return pulse;
}

void pulse_free(Pulse *pulse)
{
    g_clear_pointer(&pulse->marks, g_array_unref);
    g_array_unref(pulse->bins);
    g_free(pulse);
}

void pulse_mark(Pulse *pulse, Slot slot, Measure measure)
{
    if (!pulse->marks)
        pulse->marks = g_array_new(false, false, sizeof(uint32_t));
    uint32_t mark = (uint32_t)MAX(slot, 0) * MEASURE_COUNT + measure;
    g_array_append_val(pulse->marks, mark);
}

static int compare_marks(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

static Bin *last_bin(const Pulse *pulse)
{
    return &g_array_index(pulse->bins, Bin, pulse->bins->len - 1);
}

void pulse_settle(Pulse *pulse)
{
    g_autoptr(GArray) marks = g_steal_pointer(&pulse->marks);
    if (!marks)
        return;
    g_array_sort(marks, compare_marks);
    for (guint i = 0; i < marks->len; i++) {
        uint32_t mark = g_array_index(marks, uint32_t, i);
        Bin bin = *last_bin(pulse);
        if (bin.slot < (Slot)(mark / MEASURE_COUNT)) {
            bin.slot = (Slot)(mark / MEASURE_COUNT);
            g_array_append_val(pulse->bins, bin);
        }
        last_bin(pulse)->totals[mark % MEASURE_COUNT]++;
    }
}

/* The first bin is before every slot. */
static const Bin *bin_before(const Pulse *pulse, Slot slot)
{
    const Bin *bin = &g_array_index(pulse->bins, Bin, 0);
    for (guint left = pulse->bins->len; left > 1; left -= left / 2)
        bin += bin[left / 2].slot < slot ? left / 2 : 0;
    return bin;
}

void pulse_cut(Pulse *pulse, Slot slot)
{
    g_clear_pointer(&pulse->marks, g_array_unref);
    g_array_set_size(pulse->bins,
                     (guint)(bin_before(pulse, slot) - &g_array_index(pulse->bins, Bin, 0)) + 1);
}

uint32_t pulse_sum(const Pulse *pulse, Measure measure, Slot end, Slot length)
{
    return bin_before(pulse, end)->totals[measure] -
           bin_before(pulse, end - length)->totals[measure];
}

Slot pulse_last_before(const Pulse *pulse, Slot slot)
{
    return bin_before(pulse, slot)->slot;
}

Slot pulse_first_from(const Pulse *pulse, Slot slot)
{
    const Bin *bin = bin_before(pulse, slot);
    return bin == last_bin(pulse) ? SLOT_NONE : bin[1].slot;
}
