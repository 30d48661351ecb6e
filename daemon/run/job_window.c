#include "daemon/run/job_window.h"

void job_window_describe_settings(GString *text, const Settings *settings)
{
    g_autoptr(GHashTable) remembered = settings_to_remember(settings);
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(remembered), (GCompareFunc)strcmp);
    for (const GList *key = keys; key; key = key->next)
        g_string_append_printf(text, "\n%s=%s", (char *)key->data,
                               (char *)g_hash_table_lookup(remembered, key->data));
}

/* The bit length of the hits tells another server's log from late lines. */
static char *describe_basis(const JobWindow *window, const Settings *settings)
{
    int64_t hits = 0;
    for (guint i = 0; i < window->days->len; i++)
        hits += g_array_index(window->days, DayTotals, i).hits;
    g_autoptr(GString) text = g_string_new(nullptr);
    g_string_printf(text, "%u %d %u", window->days->len,
                    window->days->len ? window->state.last_day : 0, g_bit_storage(hits));
    job_window_describe_settings(text, settings);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
}

bool job_window_load(JobWindow *window, Store *reader, const Settings *settings, GError **error)
{
    const HistoryState *state = &window->state;
    if (!store_history_state(reader, &window->state, error))
        return false;
    window->days = state->has_window && state->window_finished
                       ? store_load_days(reader, state->first_day, state->last_day, error)
                       : g_array_new(false, false, sizeof(DayTotals));
    if (window->days)
        window->basis = describe_basis(window, settings);
    return window->days != nullptr;
}

void job_window_clear(JobWindow *window)
{
    g_clear_pointer(&window->days, g_array_unref);
    g_free(window->basis);
}
