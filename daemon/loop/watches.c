#include "daemon/loop/watches.h"

#include <glib.h>

struct Watches {
    uv_loop_t *loop;
    WatchesChanged *changed;
    void *context;
    GHashTable *handles; /* directory to uv_fs_event_t */
};

static void free_handle(uv_handle_t *handle)
{
    g_free(handle);
}

static void close_handle(void *handle)
{
    uv_close(handle, free_handle);
}

Watches *watches_new(uv_loop_t *loop, WatchesChanged *changed, void *context)
{
    Watches *watches = g_new(Watches, 1);
    *watches = (Watches){
        .loop = loop,
        .changed = changed,
        .context = context,
        .handles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, close_handle),
    };
    return watches;
}

static void on_event(uv_fs_event_t *handle, const char *name G_GNUC_UNUSED,
                     int events G_GNUC_UNUSED, int status G_GNUC_UNUSED)
{
    Watches *watches = handle->data;
    g_hash_table_remove_all(watches->handles);
    watches->changed(watches->context);
}

static void watch(Watches *watches, const char *directory)
{
    uv_fs_event_t *handle = g_new(uv_fs_event_t, 1);
    uv_fs_event_init(watches->loop, handle);
    handle->data = watches;
    if (uv_fs_event_start(handle, on_event, directory, 0) == 0)
        g_hash_table_insert(watches->handles, g_strdup(directory), handle);
    else
        close_handle(handle);
}

void watches_arm(Watches *watches, char *const *directories)
{
    for (; *directories; directories++)
        if (!g_hash_table_contains(watches->handles, *directories))
            watch(watches, *directories);
}

void watches_free(Watches *watches)
{
    g_hash_table_unref(watches->handles);
    g_free(watches);
}
