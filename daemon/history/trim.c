#include "daemon/history/trim.h"

void trim_tally(Tally *tally, size_t column, size_t kept, TrimFold *fold)
{
    if (tally->keys.count <= kept)
        return;
    g_autofree bool *stays = tally_mark_largest(tally, column, kept);
    g_autoptr(Tally) trimmed = tally_new(tally->width);
    g_autoptr(GString) key = g_string_new(nullptr);
    for (size_t row = 0; row < tally->keys.count; row++) {
        g_string_assign(key, tally->keys.entries[row].data);
        if (stays[row] || fold(key))
            tally_add(trimmed, (Span){key->str, key->len}, tally_row_at(tally, row));
    }
    Tally whole = *tally;
    *tally = *trimmed;
    *trimmed = whole;
}
