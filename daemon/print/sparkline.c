#include "daemon/print/sparkline.h"

#include <math.h>

constexpr int LOWEST_BLOCK = 0x2581;
constexpr int BLOCKS = 8;

typedef struct {
    double supports;
    int days;
} Bar;

static char *draw_bars(const Bar *bars, int count)
{
    double low = INFINITY, high = 0;
    for (int i = 0; i < count; i++)
        if (bars[i].days > 0) {
            low = fmin(low, bars[i].supports / bars[i].days);
            high = fmax(high, bars[i].supports / bars[i].days);
        }
    /* The full height is at least a halving, so that a flat curve's noise stays small. */
    low = fmin(low, high / 2);
    GString *line = g_string_new(nullptr);
    for (int i = 0; i < count; i++) {
        if (bars[i].days == 0) {
            g_string_append_c(line, ' ');
            continue;
        }
        double height = high > 0 ? (bars[i].supports / bars[i].days - low) / (high - low) : 0;
        g_string_append_unichar(line, LOWEST_BLOCK + (gunichar)lround(height * (BLOCKS - 1)));
    }
    return g_string_free(line, false);
}

char *sparkline_draw(const GArray *curve, int width)
{
    if (curve->len == 0)
        return g_strdup("");
    const DaySupport *points = (const DaySupport *)curve->data;
    Day last = points[curve->len - 1].day;
    int reach = last - points[0].day, days_per_bar = reach / width + 1;
    int count = reach / days_per_bar + 1;
    g_autofree Bar *bars = g_new0(Bar, count);
    for (size_t i = 0; i < curve->len; i++) {
        Bar *bar = &bars[count - 1 - (last - points[i].day) / days_per_bar];
        bar->supports += (double)points[i].sessions / points[i].group_size;
        bar->days++;
    }
    return draw_bars(bars, count);
}
