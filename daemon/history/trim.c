#include "daemon/history/trim.h"

void trim_tally(Tally *tally, size_t column, size_t kept, TrimFold *fold)
{
    if (tally->keys.count <= kept)
        return;
    g_autofree uint32_t *order = tally_rank(tally, column);
    g_autoptr(Tally) trimmed = tally_new(tally->width);
    g_autoptr(GString) key = g_string_new(nullptr);
    for (size_t i = 0; i < tally->keys.count; i++) {
        g_string_assign(key, tally->keys.entries[order[i]].data);
        if (i >= kept)
            fold(key);
        if (i < kept || key->len > 0)
            tally_add(trimmed, (Span){key->str, key->len}, tally_row_at(tally, order[i]));
    }
    Tally whole = *tally;
    *tally = *trimmed;
    *trimmed = whole;
}
