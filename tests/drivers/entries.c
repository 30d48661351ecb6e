/* Prints the fields of each line on standard input, parted by tabs, or else why it is no hit.
 * The arguments are settings, each as key=value. */
#include <stdio.h>
#include <stdlib.h>

#include "daemon/ingest/entry.h"
#include "daemon/ingest/scan.h"
#include "daemon/settings/config.h"
#include "daemon/settings/settings.h"

constexpr int LIMIT = 65536;

static void print_entry(const Entry *entry)
{
    if (entry->kind != ENTRY_HIT) {
        puts(entry->kind == ENTRY_REJECTED ? reject_name(entry->reason) : "skipped");
        return;
    }
    const Hit *hit = &entry->hit;
    printf("%s\t%" G_GINT64_FORMAT "\t%d\t%" G_GUINT64_FORMAT, entry->format, hit->time,
           hit->status, hit->bytes);
    Span texts[] = {hit->client, hit->host, hit->method, hit->path, hit->referrer, hit->agent};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        printf("\t%.*s", (int)texts[i].length, texts[i].data);
    putchar('\n');
}

int main(int count, char **arguments)
{
    g_autoptr(GHashTable) asked = config_new();
    g_autoptr(GHashTable) stored = config_new();
    g_autoptr(GError) error = nullptr;
    for (int i = 1; i < count && !error; i++)
        config_assign(asked, arguments[i], &error);
    g_autoptr(Settings) settings = error ? nullptr : settings_resolve(asked, stored, &error);
    if (!settings) {
        fprintf(stderr, "%s\n", error->message);
        return EXIT_FAILURE;
    }
    EntryReader *reader = entry_reader_new(&settings->parse, LIMIT);
    g_autofree char *line = g_malloc0(LIMIT + SCAN_WIDTH);
    while (fgets(line, LIMIT, stdin)) {
        Entry entry;
        entry_read(reader, entry_trim(span_of(line)), !strchr(line, '\\'), &entry);
        print_entry(&entry);
    }
    entry_reader_free(reader);
    return EXIT_SUCCESS;
}
