#include "daemon/cluster/label.h"

#include <glib.h>
#include <string.h>

#define SECTIONS_NAMED 2

typedef struct {
    char *name;
    int64_t sessions;
} Section;

/* The host and first segment, with a star for what follows. A page at the top stands for itself. */
static char *section_of(const char *page)
{
    size_t length = strcspn(page, "/?");
    if (page[length] == '/')
        length += 1 + strcspn(page + length + 1, "/?");
    return g_strdup_printf("%.*s%s", (int)length, page, page[length] == '/' ? "/*" : "");
}

static int busiest_first(const void *first, const void *second)
{
    const Section *a = first, *b = second;
    if (a->sessions != b->sessions)
        return a->sessions > b->sessions ? -1 : 1;
    return strcmp(a->name, b->name);
}

char *label_from_sections(const char *const *pages, const int64_t *sessions, size_t count)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *name = section_of(pages[i]);
        Section *section = g_hash_table_lookup(by_name, name);
        if (!section) {
            section = g_new0(Section, 1);
            section->name = g_steal_pointer(&name);
            g_hash_table_insert(by_name, section->name, section);
        }
        section->sessions += sessions[i];
    }

    g_autoptr(GList) sections = g_list_sort(g_hash_table_get_values(by_name), busiest_first);
    GString *label = g_string_new(NULL);
    unsigned named = 0;
    for (const GList *link = sections; link && named < SECTIONS_NAMED; link = link->next)
        g_string_append_printf(label, "%s%s", named++ ? ", " : "", ((Section *)link->data)->name);
    if (g_hash_table_size(by_name) > named)
        g_string_append_printf(label, " and %u more", g_hash_table_size(by_name) - named);
    return g_string_free(label, FALSE);
}
