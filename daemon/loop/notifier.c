#include "daemon/loop/notifier.h"

#include <glib.h>

struct Notifier {
    uv_loop_t *loop;
    NotifierChanged *changed;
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

Notifier *notifier_new(uv_loop_t *loop, NotifierChanged *changed, void *context)
{
    Notifier *notifier = g_new(Notifier, 1);
    *notifier = (Notifier){
        .loop = loop,
        .changed = changed,
        .context = context,
        .handles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, close_handle),
    };
    return notifier;
}

static void on_event(uv_fs_event_t *handle, [[maybe_unused]] const char *name,
                     [[maybe_unused]] int events, [[maybe_unused]] int status)
{
    Notifier *notifier = handle->data;
    g_hash_table_remove_all(notifier->handles);
    notifier->changed(notifier->context);
}

static void watch(Notifier *notifier, const char *directory)
{
    uv_fs_event_t *handle = g_new(uv_fs_event_t, 1);
    uv_fs_event_init(notifier->loop, handle);
    handle->data = notifier;
    if (uv_fs_event_start(handle, on_event, directory, 0) == 0)
        g_hash_table_insert(notifier->handles, g_strdup(directory), handle);
    else
        close_handle(handle);
}

void notifier_arm(Notifier *notifier, char *const *directories)
{
    for (; *directories; directories++)
        if (!g_hash_table_contains(notifier->handles, *directories))
            watch(notifier, *directories);
}

void notifier_free(Notifier *notifier)
{
    g_hash_table_unref(notifier->handles);
    g_free(notifier);
}
